"""A model's lists by page number, and how often each page stands in them."""

import numpy as np

from seealso.evaluation import intervals
from seealso.evaluation.report import Recommended
from seealso.queries import ListOptions
from seealso.query.lists import Question, make_list
from seealso.query.reader import Reader
from seealso.sparse.kernels import Array

_MOST_RECOMMENDED = 10


class ModelLists:
    """A model's own lists, without editors' pins and blocks. Each is made once."""

    def __init__(self, reader: Reader, options: ListOptions) -> None:
        self._model, self._options = reader.model(options.model), options
        self._generation, self._allowed = reader.generation, reader.allowed(options)
        self._made: dict[int, list[int]] = {}

    def __call__(self, page: int) -> list[int]:
        if page not in self._made:
            question = Question([self._generation.query(page)])
            self._made[page] = make_list(self._model, question, self._allowed, self._options).pages
        return self._made[page]


def times_shown(lists: list[list[int]], pages: int) -> Array:
    return np.bincount(np.array([page for shown in lists for page in shown], int), minlength=pages)


def most_recommended(
    reader: Reader, times: Array, lists: int, complete: bool, most: int = _MOST_RECOMMENDED
) -> tuple[Recommended, ...]:
    pages = np.argsort(-times, kind="stable")[: min(most, np.count_nonzero(times))]
    return tuple(
        Recommended(page.id, page.title, page.url, intervals.counted(count, lists, complete))
        for page, count in zip(reader.titles(pages), times[pages].tolist(), strict=True)
    )
