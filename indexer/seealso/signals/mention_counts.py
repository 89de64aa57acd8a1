"""The pages' names as phrases of terms, and how much each page mentions them."""

import numpy as np

from seealso.sparse import phrases, rows
from seealso.sparse.kernels import Array, kernel, scratch
from seealso.sparse.phrases import PhraseTable
from seealso.sparse.rows import Rows
from seealso.text.tokens import BODY, BREAK, by_token

MENTIONS_KEPT = 256
_LONGEST_NAME = 16  # Terms. Nobody writes a longer title out by chance.


def with_names(table: PhraseTable, names: Rows, pages: Array, idf: Array) -> PhraseTable:
    """Add the pages' names, also without their qualifiers. A name of stop words is left out."""
    names = rows.take(names)
    is_term, ends = names.cells >= 0, np.flatnonzero(names.cells < 0)
    firsts = np.append(0, np.flatnonzero(names.cells == BREAK) + 1)
    starts = firsts[firsts.searchsorted(ends, side="right") - 1]
    terms, telling = (
        np.append(0, np.cumsum(flags)) for flags in (is_term, is_term & (by_token(idf, names) > 0))
    )
    kept = (telling[ends] > telling[starts]) & (terms[ends] - terms[starts] <= _LONGEST_NAME)
    owners = pages[rows.owners(names)[ends[kept]]]
    return phrases.with_phrases(table, Rows(starts[kept], ends[kept], names.cells), owners)


def find_mentions(table: PhraseTable, tokens: Rows, pages: Array, idf: Array, width: int) -> Rows:
    """For the packed tokens of these pages: the pages mentioned, and how much."""
    matches = phrases.matches(table, tokens.cells)
    found, worth = rows.room(tokens, len(matches)), np.empty(len(matches), np.float32)
    size = _weigh(matches, tokens, pages, idf, scratch("sums", width), found, worth)
    found = Rows(found.starts, found.ends, found.cells[:size])
    return rows.heaviest(found, MENTIONS_KEPT, worth[:size]) if size > MENTIONS_KEPT else found


@kernel
def _weigh(
    matches: Array, tokens: Rows, pages: Array, idf: Array, sums: Array, found: Rows, worth: Array
) -> int:
    """A name counts for less inside a longer one, and for more early in an entry."""
    terms, cells, count, at = tokens.cells, found.cells, 0, 0
    for number in range(len(pages)):
        found.starts[number], read, entry_start, covered = count, tokens.starts[number], -1, 0
        group_start, reach = -1, 0
        while at < len(matches) and matches[at]["start"] < tokens.ends[number]:
            start, end, page = matches[at]["start"], matches[at]["end"], matches[at]["owner"]
            if start != group_start:
                group_start, covered = start, max(covered, reach)
            while read < start:
                if terms[read] == BODY or (terms[read] < 0 and entry_start >= 0):
                    entry_start = read
                read += 1
            reach, at = end, at + 1
            if page == pages[number]:
                continue
            if sums[page] == 0:
                cells[count]["id"], worth[count] = page, 0
                for held in range(start, end):
                    worth[count] += idf[terms[held]]
                count += 1
            inside, longer = end <= covered, at
            while longer < len(matches) and matches[longer]["start"] == start:
                inside |= matches[longer]["end"] == end + 1
                longer += 1
            early = 100 / (50 + start - entry_start) if entry_start >= 0 else 0
            sums[page] += 0.1 if inside else 1 + early
        found.ends[number] = count
        for held in range(found.starts[number], count):
            cells[held]["value"] = np.log1p(sums[cells[held]["id"]])
            worth[held] *= cells[held]["value"]
            sums[cells[held]["id"]] = 0
    return count
