"""Runs every measurement on one snapshot of an index, which it leaves as it is."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from seealso.errors import BadInput
from seealso.evaluation.click_through import click_through
from seealso.evaluation.health import check_health
from seealso.evaluation.held_out_links import hold_out_links
from seealso.evaluation.link_recall import NEIGHBOURS_ASKED, run_hidden_links
from seealso.evaluation.linked_pairs import run_experiment
from seealso.evaluation.relatedness import run_relatedness
from seealso.evaluation.report import Experiment, Health, HiddenLinks, Quality, Relatedness, Report
from seealso.evaluation.sampler import Sampler
from seealso.evaluation.search_recall import search_recall
from seealso.evaluation.to_do import things_to_do
from seealso.links.predictor.ranker import ranker_origin
from seealso.progress import Progress, silent
from seealso.queries import Status
from seealso.query import page_facts
from seealso.query.mappings import open_generation
from seealso.query.reader import Reader
from seealso.registry import MODELS
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store

_FEW_HIDDEN_PAIRS = 100
_FEW_LABELLED_PAGES = 30


def evaluate(
    folder: str | os.PathLike[str],
    *,
    pairs: str | os.PathLike[str] | None = None,
    seed: int = 0,
    complete: bool = False,
    progress: Progress = silent,
) -> Report:
    """Measure every model on the site: how related its lists are, and whether it finds links.

    Args:
        folder: The index, which is only read.
        pairs: A table of related pages, with a source, a target and perhaps a grade from 1 to 4.
            Without it, the site's own "See also" sections say what is related.
        seed: Chooses the hidden links and the samples.
        complete: Sample nothing. This is slow on a large site.
        progress: Told of each step.
    """
    if seed < 0:
        raise BadInput(f"seed must be at least 0, not {seed}")
    with Store.open(folder) as store, store.read() as snapshot:
        return measure(snapshot, Sampler(seed, complete), progress, Path(pairs) if pairs else None)


def measure(
    snapshot: Snapshot, sampler: Sampler, progress: Progress = silent, pairs: Path | None = None
) -> Report:
    live = Reader(snapshot, open_generation(snapshot), MODELS)
    status = page_facts.status(live, ranker_origin(live.generation))
    relatedness = run_relatedness(live, pairs, sampler, progress)
    with TemporaryDirectory(prefix="seealso-", ignore_cleanup_errors=True) as folder:
        held_out = hold_out_links(live, Path(folder), sampler, progress) if status.links else None
        with threadpool_limits(1):  # One list's sums are too small to share out.
            hidden = run_hidden_links(held_out, sampler, progress) if held_out else None
            all_pages, targets = (
                run_experiment(live, held_out, among_targets, sampler, progress)
                for among_targets in (False, True)
            )
    health = check_health(live, sampler, progress)
    clicks = click_through(snapshot)
    return Report(
        status.language,
        status.pages,
        status.links,
        status.orphans,
        status.generation,
        status.pending_changes,
        sampler.seed,
        all_pages,
        targets,
        hidden,
        health,
        (*_notes(status, all_pages, hidden, health, sampler), *_caveats(relatedness, sampler)),
        relatedness,
        clicks if clicks.models else None,
        search_recall(live, sampler, progress),
        things_to_do(live, health),
        _quality(health, relatedness),
        status.teaching,
    )


def _quality(health: Health, test: Relatedness | None) -> Quality:
    strong = round(health.strong_lists, 2)
    if test is None or test.pages < _FEW_LABELLED_PAGES:
        return Quality(strong)
    if not ((own := test.models["blend"].recall) and (words := test.models["trm"].recall)):
        return Quality(strong)
    found, by_words = round(own.value, 2), round(words.value, 2)
    if own.low > words.value or own.high < words.value:
        return Quality(strong, found, by_words, "better" if own.low > words.value else "worse")
    return Quality(strong, found, by_words, "alike")


def _caveats(relatedness: Relatedness | None, sampler: Sampler) -> Iterator[str]:
    if relatedness is None:
        yield (
            'Relatedness was not measured, because the site has no "See also" sections. '
            "To measure it, give a file of related pages with --pairs."
        )
    elif relatedness.pages < _FEW_LABELLED_PAGES:
        yield "Few pages have known related pages, so the figures for relatedness say little."
    elif relatedness.pages > sampler.lists and not sampler.complete:
        yield f"Relatedness rests on a sample of {sampler.lists:,} pages."


def _notes(
    status: Status, pairs: Experiment, hidden: HiddenLinks | None, health: Health, sampler: Sampler
) -> Iterator[str]:
    if hidden is None:
        yield "The site has no links between its pages, so there are none to test the models on."
    else:
        if hidden.hidden_pairs < _FEW_HIDDEN_PAIRS:
            yield "Few links could be hidden, so intervals are wide and another seed will differ."
        if status.pending_changes:
            yield "Links were hidden in the site as the next rebuild will make it."
        if sampled := [name for name, model in hidden.models.items() if model.sampled]:
            yield (
                f"In the hidden-link test, the lists of {', '.join(sampled)} were sampled. There, "
                f"orphans reached is a lower bound: up to {sampler.orphans} orphans were sought "
                f"in the lists of their {NEIGHBOURS_ASKED} nearest pages."
            )
    if not sampler.complete:
        if pairs.linked_pairs > sampler.pairs:
            yield f"Each AUC rests on a sample of at most {sampler.pairs:,} linked pairs."
        if status.pages > sampler.counted_lists:
            yield "Recommendations a title were counted on a sample where they have an interval."
    if health.never_recommended_count is None:
        yield (
            f"Default lists were read for a sample of {health.lists:,} pages, which cannot tell "
            "the pages that are never recommended. A complete evaluation can."
        )
