"""Two words in a row, early in the text: names such as "Viola Dana", which single words blur."""

import numpy as np

from seealso.generation.pages import Tokens
from seealso.generation.parts import Batch
from seealso.signals.labels import Labels
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.rows import Rows
from seealso.text.tokens import BODY

_WORDS_READ = 120


class WordPairs(Labels):
    NAME = "word_pairs"
    FEWEST_PAGES = 2
    MOST_MEMBERS = 256
    CANDIDATES = 1.5

    def labels(self, batch: Batch) -> Rows:
        tokens = batch.corpus.tokens
        found = Rows(
            tokens.starts.copy(), tokens.ends.copy(), np.empty(len(tokens.cells), np.int64)
        )
        size = _pairs(tokens.cells, self.generation[Tokens].stop, found)
        return Rows(found.starts, found.ends, found.cells[:size])


@kernel
def _pairs(tokens: Array, stop: Array, found: Rows) -> int:
    """`found` comes with the bounds of the pages' tokens."""
    size = 0
    for number in range(len(found.starts)):
        body, end = found.starts[number], found.ends[number]
        while tokens[body] != BODY:
            body += 1
        found.starts[number], before = size, -1
        for at in range(body, min(body + _WORDS_READ, end)):
            term = tokens[at] if tokens[at] >= 0 and not stop[tokens[at]] else -1
            if before >= 0 and term >= 0:
                found.cells[size] = before << 32 | term
                size += 1
            before = term
        found.ends[number] = size
    return size
