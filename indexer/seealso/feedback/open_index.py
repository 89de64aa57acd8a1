"""What ratings and events need of an `Engine`, which lies above them."""

from contextlib import AbstractContextManager
from typing import Protocol

from seealso.query.reader import Reader
from seealso.storage.store import Store


class OpenIndex(Protocol):
    store: Store

    def reading(self) -> AbstractContextManager[Reader]: ...
