"""The usual request, for one page or for thousands: stored lists with nothing to filter.

It gives what `lists.make_list` gives, several times sooner, and leaves to that every page for which
there is more to do than read.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation
from seealso.models.blend.model import Blend
from seealso.models.copies import Copies
from seealso.queries import ListOptions
from seealso.query.lists import FAILING_AT_THE_END
from seealso.storage.snapshot import Snapshot

# A list as the keys and scores of its answers, and whether there are more.
PlainList = tuple[list[int], list[float], bool]


@lru_cache(64)
def is_plain(options: ListOptions) -> bool:
    return replace(options, k=1, offset=0) == ListOptions(k=1)


class PlainLists:
    """Editors' choices and visitors' clicks are not in them."""

    def __init__(self, generation: Generation, snapshot: Snapshot) -> None:
        table, self._blend = generation[PageTable], Blend(generation, snapshot)
        # A list looks at a dozen candidates, for which single cells cost less than NumPy's calls.
        arrays = table.numbers, table.keys, table.scopes, table.recommendable
        self._cells = [array.data for array in (*arrays, generation[Copies].originals)]

    def of(self, keys: list[int], options: ListOptions) -> dict[int, PlainList]:
        """By key, for those of these pages whose lists are stored, current and not empty."""
        number_of, key_of, scope_of, offered, original_of = self._cells
        pages = [number_of[key] - 1 for key in keys]
        candidates, scores, current = self._blend.stored(np.array(pages))
        columns = (np.lexsort((candidates, -scores)), candidates, scores, current)
        floor, end, lists = Blend.floor, options.offset + options.k, {}
        for key, page, order, others, row, usable in zip(
            keys, pages, *[column.tolist() for column in columns], strict=True
        ):
            scope, failing = scope_of[page], 0
            answers: dict[int, int] = {}  # Places by original, since near copies take one slot.
            for place in order if usable else ():
                other = others[place]
                if other >= 0 and offered[other] and scope_of[other] == scope:
                    if row[place] >= floor:
                        answers.setdefault(original_of[other], place)
                    else:
                        failing += 1
                    if len(answers) > end or failing >= FAILING_AT_THE_END:
                        if shown := list(answers.values())[options.offset : end]:
                            found = [key_of[others[at]] for at in shown], [row[at] for at in shown]
                            lists[key] = (*found, len(answers) > end)
                        break
        return lists
