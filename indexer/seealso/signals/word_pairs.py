"""Two words in a row, early in the text: names such as "Viola Dana", which single words blur."""

import numpy as np

from seealso.generation.pages import Tokens
from seealso.generation.parts import Batch
from seealso.signals.labels import Labels
from seealso.sparse import rows
from seealso.sparse.rows import Rows
from seealso.text.tokens import BODY, up_to

_WORDS_READ = 120


class WordPairs(Labels):
    NAME = "word_pairs"
    FEWEST_PAGES = 2
    MOST_MEMBERS = 256

    def labels(self, batch: Batch) -> Rows:
        tokens = batch.corpus.tokens
        starts = up_to(tokens, BODY).ends
        first = rows.take(Rows(starts, np.minimum(starts + _WORDS_READ, tokens.ends), tokens.cells))
        terms = first.cells.astype(np.int64)
        # Each row starts with BODY, so no pair runs from one page into the next.
        telling = terms >= 0
        telling[telling] = ~self.generation[Tokens].stop[terms[telling]]
        telling[1:] &= telling[:-1]
        terms[1:] |= terms[:-1] << 32
        return rows.where(first._replace(cells=terms), telling)
