"""The experiment of Katz et al. (2011) on any ratings: error as the ratings get sparser."""

from collections.abc import Sequence

from seealso.errors import BadInput
from seealso.feedback.catalogue.item_matches import find_pages
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.catalogue.page_names import NameCache
from seealso.feedback.imports import rating_import, tables
from seealso.feedback.ratings.experiment import MODELS, Score, score_split
from seealso.feedback.ratings.fits import Material
from seealso.feedback.ratings.splits import (
    checked_split,
    training_mask,
)
from seealso.feedback.records import Given
from seealso.index import Index, engine_of
from seealso.progress import Progress, silent
from seealso.query.reader import Reader
from seealso.ratings import Ratings
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.storage.feedback.state import scratch_copy

__all__ = ["MODELS", "SPLITS", "Score", "evaluate_ratings"]

SPLITS = ("5", "10", "20", "40", "60", "80", "cold")


def evaluate_ratings(
    rated: Ratings,
    ratings: Given | None = None,
    *,
    items: Given | None = None,
    splits: Sequence[str | int] = SPLITS,
    models: Sequence[str] = MODELS,
    seed: int = 0,
    read: ReadOptions = DEFAULTS,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> list[Score]:
    """Score the models on the stored ratings, or on these. Nothing is stored."""
    names = list(dict.fromkeys(map(checked_split, splits)))
    if unknown := set(models) - set(MODELS):
        raise BadInput(f"a model is one of {', '.join(MODELS)}, not {min(unknown)!r}")
    progress("Reading", 0, None)
    material = load_material(rated.index, ratings, items, read, warn)
    scores: list[Score] = []
    for done, split in enumerate(names):
        progress("Evaluating", done, len(names))
        mask = training_mask(material.table, split, seed)
        if mask.all():
            warn(f"split {split} is left out: there are too few ratings to hide any")
        else:
            with engine_of(rated.index).reading() as reader:
                scores += score_split(reader.generation, material, mask, split, models, warn)
    if not scores:
        raise BadInput("there are too few ratings to evaluate")
    return scores


def load_material(
    index: Index,
    ratings: Given | None,
    items: Given | None,
    read: ReadOptions = DEFAULTS,
    warn: Warn = ignore,
) -> Material:
    """What is given goes into a scratch copy of the store."""
    if ratings is None and items is None:
        with engine_of(index).reading() as reader:
            return Material.read(reader, Catalogue(reader))
    given, listed = tables.ratings_and_items(ratings, items, read, warn)
    with engine_of(index).reading() as reader, scratch_copy(reader.snapshot) as copy:
        with copy.read() as snapshot:
            matches, _ = find_pages(snapshot, NameCache(), listed, {})
        rating_import.take_in(copy, given, listed, matches, {"model": "blend"}, given is not None)
        with copy.read() as snapshot:
            trial = Reader(snapshot, reader.generation, reader.models)
            return Material.read(trial, Catalogue(trial))
