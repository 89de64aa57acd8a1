"""Draws a study's targets and asks each model for its recommendations."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count

from seealso.errors import BadInput
from seealso.index import Index, engine_of
from seealso.progress import Progress, silent
from seealso.queries import MODELS, ListOptions, ModelName
from seealso.query.page_facts import page_ids
from seealso.storage.reads.page_facts import keys_of
from seealso.storage.study import Study, StudyPair, changing_studies
from seealso.study.studies import checked_name, find_study
from seealso.study.subtests import deal


@dataclass(frozen=True, slots=True)
class Design:
    """The defaults are those of Aygün and Herdağdelen's experiment 2, with the blend added."""

    targets: int = 100
    per_model: int = 3  # Recommendations for a target, at most.
    models: tuple[ModelName, ...] = MODELS
    subtests: int = 11  # The common one included.
    all_pages: bool = False  # Draw from every page, not only long pages with few in-links.
    seed: int = 0

    def __post_init__(self) -> None:
        for name, most in (("targets", 10_000), ("per_model", 10), ("subtests", 1_000)):
            if not 1 <= getattr(self, name) <= most:
                raise BadInput(f"{name} must lie in 1 to {most:,}, not {getattr(self, name)}")
        if not self.models or not set(self.models) <= set(MODELS):
            raise BadInput(f"models must be one or more of {', '.join(MODELS)}")
        object.__setattr__(self, "models", tuple(m for m in MODELS if m in self.models))


def create_study(
    index: Index,
    design: Design | None = None,
    name: str | None = None,
    progress: Progress = silent,
) -> Study:
    """Store a new study. Its pairs stay as drawn, whatever the lists become later."""
    design = design or Design()
    name = None if name is None else checked_name(name, "the study's")
    chance = random.Random(design.seed)
    targets, pairs = _draw(index, design, chance, progress)
    if not pairs:
        remedy = "" if design.all_pages else "; try drawing from all pages"
        raise BadInput(f"the models recommend nothing for the {targets} pages drawn{remedy}")
    chance.shuffle(pairs)
    dealt = list(zip(pairs, deal(pairs, min(design.subtests, len(pairs))), strict=True))

    with changing_studies(engine_of(index).store) as tables:
        taken = {study.name for study in tables.studies()}
        if name in taken:
            raise BadInput(f"there is a study called {name!r} already")
        name = name or next(free for n in count(1) if (free := f"study-{n}") not in taken)
        tables.add_study(name, design.models, targets, dealt)
        return find_study(tables, name)


def _draw(
    index: Index, design: Design, chance: random.Random, progress: Progress
) -> tuple[int, list[StudyPair]]:
    """How many targets were drawn, and their pairs."""
    models_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    # Pins would credit every model with an editor's choice.
    options = ListOptions(design.per_model, targets=not design.all_pages, ignore_pins=True)
    with engine_of(index).reading() as reader:
        ids = page_ids(reader, only_targets=not design.all_pages)
        drawn = sorted(chance.sample(ids, min(design.targets, len(ids))))
        for done, target in enumerate(drawn, 1):
            keys = keys_of(reader.snapshot, [target])
            for model in design.models:
                for other in reader.related(keys, replace(options, model=model)).related:
                    models_of[target, other.id].append(model)
            progress("Listing", done, len(drawn))
    return len(drawn), [StudyPair(*ends, tuple(models)) for ends, models in models_of.items()]
