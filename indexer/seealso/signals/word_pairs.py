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

    def labels(self, batch: Batch) -> Rows:
        tokens = batch.corpus.tokens
        starts = tokens.bounds[:, 0] + rows.lengths(up_to(tokens, BODY))
        sizes = np.minimum(tokens.bounds[:, 1] - starts, _WORDS_READ)
        terms = tokens.cells[rows.positions(starts, sizes)].astype(np.int64)
        # Each row starts with BODY, so no pair runs from one page into the next.
        telling = (terms >= 0) & ~np.append(self.generation[Tokens].stop, True)[terms.clip(-1)]
        pairs = rows.packed(sizes, terms << 32 | np.roll(terms, -1))
        return rows.where(pairs, telling & np.roll(telling, -1))
