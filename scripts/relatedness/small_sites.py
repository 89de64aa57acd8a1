"""Small sites cut from a large one, on which a page's nearest neighbour is often unrelated."""

import random
from collections.abc import Iterator
from pathlib import Path

from scripts.relatedness.examples import Judgements
from seealso import Page
from seealso.sources.reading import read_pages

_SIZES = (8, 16, 30, 60, 150)
_FEWEST_PAGES = 2_000  # On such a site, two random pages can be taken as unrelated.


def small_sites(site: Path, judged: Judgements) -> Iterator[tuple[list[Page], Judgements]]:
    """Each has some labelled pages, up to three labelled partners of each, and random pages."""
    records = list(read_pages(site / "pages.jsonl.gz")) if judged.graded else []
    everyone, rng = sorted({page.id for page in records}), random.Random(0)
    for size in _SIZES if judged.graded and len(everyone) >= _FEWEST_PAGES else ():
        asked = rng.sample(sorted(judged.gains), min(size // 3, 30))
        chosen = {*asked, *rng.sample(everyone, size // 4)}
        for page in asked:
            related = [other for other, gain in sorted(judged.gains[page].items()) if gain]
            chosen |= set(rng.sample(related, min(rng.randint(0, 3), len(related))))
        gains = {
            page: {other: judged.gains[page].get(other, 0.0) for other in sorted(chosen - {page})}
            for page in asked
        }
        yield [page for page in records if page.id in chosen], Judgements(gains, graded=True)
