"""Which unchanged pages' lists a changed page should be tried in, until the next build."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable
from seealso.generation.parts import Described, Generation, Part
from seealso.models.blend.features import candidates_in_scope
from seealso.search.faiss_index import SEARCHED_ALONE
from seealso.signals import SIGNALS
from seealso.sparse.kernels import Array

_CANDIDATES = 6  # From each signal, roughly.
_NOBODY = np.empty(0, np.int32)


class _Offers(NamedTuple):
    hosts: Array
    guests: Array  # The changed page that is offered to the host in the same place.
    is_host: Array  # By page.


_OFFERS = Slot[_Offers](Lifetime.STATE)


class Arrivals(Part):
    """A changed page is offered to its own candidates.

    Those that its content finds are sought among the pages as they were built, so they hold until
    the page changes again. Those of links and mentions are sought anew after every change.
    """

    @cached_property
    def _by_content(self) -> dict[int, Array]:
        return {}

    def update(self, pages: Array, described: Described) -> None:
        for start in range(0, len(pages), SEARCHED_ALONE):
            some = pages[start : start + SEARCHED_ALONE]
            asking, hosts = self._hosts(self.generation.as_built, some, between_pages=False)
            pieces = np.split(hosts, asking.searchsorted(np.arange(1, len(some))))
            self._by_content.update(zip(some.tolist(), pieces, strict=True))

    def any(self) -> bool:
        """Whether any page has changed since the build."""
        return bool(self._by_content)

    def at(self, page: int) -> Array:
        """The changed pages that are offered to this one."""
        hosts, guests, is_host = self.generation.cache.get(_OFFERS, self._offers)
        return np.unique(guests[hosts == page]) if is_host[page] else _NOBODY

    def _offers(self) -> _Offers:
        changed, by_content = np.array(list(self._by_content)), list(self._by_content.values())
        asking, by_links = self._hosts(self.generation, changed, between_pages=True)
        hosts = np.concatenate([*by_content, by_links])
        guests = np.append(changed.repeat([*map(len, by_content)]), changed[asking])
        recommendable = self.generation[PageTable].recommendable
        is_host, kept = np.zeros_like(recommendable), recommendable[guests]
        is_host[hosts[kept]] = True
        return _Offers(hosts[kept], guests[kept].astype(np.int32), is_host)

    def _hosts(self, among: Generation, pages: Array, between_pages: bool) -> tuple[Array, Array]:
        signals = [among[kind] for kind in SIGNALS if between_pages == kind.BETWEEN_PAGES]
        return candidates_in_scope(among, signals, self.generation.query(pages), _CANDIDATES)
