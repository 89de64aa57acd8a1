"""How much of an exact search's top ten the FAISS indices and the models' lists return."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seealso.evaluation.intervals import mean
from seealso.evaluation.report import LIST_LENGTH, Estimate, SearchRecall
from seealso.evaluation.sampler import Sampler
from seealso.progress import Progress
from seealso.queries import ListOptions, ModelName
from seealso.query.reader import Reader
from seealso.search.vector_space import VectorSpace
from seealso.signals.spaces import spaces_of
from seealso.sparse.kernels import Array

_MODELS: tuple[ModelName, ...] = ("blend", "trm", "con")
_PAGES, _PAIRS = 200, 10_000_000  # An exact list compares all pages, so a large site gets fewer.

_Scores = Callable[[int, bool], Array]  # Of a page's top ten, by the usual or the exact search.


def search_recall(reader: Reader, sampler: Sampler, progress: Progress) -> SearchRecall:
    shown = np.flatnonzero(reader.table.shown)
    pages = sampler.some(shown, min(_PAGES, max(_PAIRS // max(len(shown), 1), 10))).tolist()

    def recall(scores: _Scores) -> Estimate | None:
        shares = []
        for done, page in enumerate(pages, 1):
            if len(exact := scores(page, True)):  # A page that ties with the last is as right.
                found = np.count_nonzero(scores(page, False) >= exact.min())
                shares.append(min(found / len(exact), 1))
            progress("Comparing with exact searches", done, len(pages))
        return mean(np.array(shares), len(pages) == len(shown))

    spaces = spaces_of(reader.generation)
    return SearchRecall(
        {name: recall(partial(_in_space, reader, space)) for name, space in spaces.items()},
        {name: recall(partial(_in_list, reader, name)) for name in _MODELS},
    )


def _in_space(reader: Reader, space: VectorSpace, page: int, exact: bool) -> Array:
    (vector,), allowed = space.vectors(np.array([page])), reader.table.recommendable.copy()
    allowed[page] = False
    return space.cosines(vector, space.nearest(vector, LIST_LENGTH, allowed, exact))


def _in_list(reader: Reader, model: ModelName, page: int, exact: bool) -> Array:
    options = ListOptions(k=LIST_LENGTH, model=model, exact=exact)
    found = reader.related([int(reader.table.keys[page])], options)
    return np.array([answer.score for answer in found.related])
