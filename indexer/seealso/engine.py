"""The inside of an open index: its store, and readers that are level with it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from seealso.errors import DamagedIndex
from seealso.query.cards import CardCache
from seealso.query.mappings import Mappings
from seealso.query.reader import Reader
from seealso.registry import MODELS
from seealso.storage.store import Store

if TYPE_CHECKING:
    from seealso.indexing.freshness import Rebuilder

_Query = TypeVar("_Query", bound=Callable[..., Any])


class _RepairedError(DamagedIndex):
    """The damage has been repaired, and the same call will now succeed."""


def retried_after_repair(query: _Query) -> _Query:
    """Files are verified as they are first used, so a query may find damage half-way."""

    @wraps(query)
    def retried(*arguments: Any, **options: Any) -> Any:
        try:
            return query(*arguments, **options)
        except _RepairedError:
            return query(*arguments, **options)

    return cast(_Query, retried)


class Engine:
    """Threads may share it. With `repair`, it rebuilds derived files that are damaged."""

    def __init__(self, folder: str | os.PathLike[str], repair: bool = True) -> None:
        self.store = Store.open(folder)
        self._repair = repair
        self._mappings = Mappings(self.store)
        self._cards = CardCache()
        self._rebuilders: dict[None, Rebuilder] = {}  # At most one, whichever thread is first.

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """One snapshot of the store, with arrays that are level with it."""
        try:
            with ExitStack() as stack:
                try:
                    snapshot, generation = stack.enter_context(self._mappings.lease())
                except DamagedIndex:
                    if not self._repaired():
                        raise
                    snapshot, generation = stack.enter_context(self._mappings.lease())
                self._cards = cards = self._cards.for_generation_of(snapshot)
                yield Reader(snapshot, generation, MODELS, cards)
        except DamagedIndex as error:
            if self._repaired():
                raise _RepairedError(f"{error}; it has been rebuilt, so ask again") from error
            raise

    def _repaired(self) -> bool:
        if not (self._repair and os.access(self.store.folder, os.W_OK)):
            return False
        from seealso.indexing import verify_or_rebuild

        verify_or_rebuild(self.store.folder)
        return True

    def rebuilder(self) -> "Rebuilder":
        """It is made by the first write, as its import would slow a query by a fifth."""
        from seealso.indexing.freshness import Rebuilder

        return self._rebuilders.setdefault(None, Rebuilder(self.store))

    def finish_rebuilds(self) -> None:
        for rebuilder in self._rebuilders.values():
            rebuilder.close()

    def close(self) -> None:
        self._mappings.close()
        self.store.close()
