"""Titles that count: "Month 24" stands between "Month 23" and "Month 25"."""

import re
from collections.abc import Iterator

from seealso.generation.page_text import PageText
from seealso.generation.parts import Batch
from seealso.queries import Reason
from seealso.signals.labels import Labels, hashed
from seealso.sparse.rows import Rows

_NUMBER = re.compile(r"(?<!\w)\d{1,4}(?!\w)")
_SUBTITLE = re.compile(r"[:,.] | [-–—|(]")


class Series(Labels):
    """A page has its own place in the series as a label, and the next."""

    NAME = "series"
    FORGETS = True
    IN_DRAFTS = False

    def labels(self, batch: Batch) -> Rows:
        return hashed(map(_places, batch.corpus.titles))

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        if self.likeness(asked.query, other):
            yield Reason("similar_title", "beside it in a series")


def _places(title: str) -> list[str]:
    """The rest of the title names the series, but for a subtitle after the number."""
    found = []
    for number in list(_NUMBER.finditer(title))[-3:]:
        before, after = title[: number.start()], title[number.end() :]
        after = _SUBTITLE.split(after)[0] if before else after
        if before or after:
            found += [f"{before}{int(number[0]) + step}{after}".casefold() for step in (0, 1)]
    return found
