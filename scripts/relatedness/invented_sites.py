"""Small sites of short pages, on which related pages often share no word, and others share one.

No real labelled site is like that, though many users' sites are. The files in invented/ are
model-written and model-labelled. A line holds close siblings, each as "title | text" and divided
by " / ". The lines of a paragraph are loosely related, and all else is unrelated.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from scripts.relatedness.examples import GAINS, Judgements
from seealso import Entry, Page

_SIZES, _SIBLING = (10, 16, 24, 1_000), (GAINS[3] + GAINS[4]) / 2


def invented_sites() -> Iterator[tuple[list[Page], Judgements]]:
    for file in sorted(Path(__file__).with_name("invented").glob("*.txt")):
        lines = [
            (area, [written.split(" | ") for written in line.split(" / ")])
            for area, paragraph in enumerate(file.read_text(encoding="utf-8").split("\n\n"))
            for line in paragraph.splitlines()
        ]
        for size in _SIZES:
            random.Random(size).shuffle(lines)
            placed = [(*page, area, at) for at, (area, own) in enumerate(lines) for page in own]
            yield _site(placed[:size])


def _site(placed: list[tuple[str, str, int, int]]) -> tuple[list[Page], Judgements]:
    gains = {
        title: {
            other: _SIBLING if line == its_line else GAINS[2] * (area == its_area)
            for other, _, its_area, its_line in placed
            if other != title
        }
        for title, _, area, line in placed
    }
    return [Page(title, (Entry(text),)) for title, text, *_ in placed], Judgements(gains, True)
