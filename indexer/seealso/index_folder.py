"""What the command and the server ask of an index by its folder. Only the store is opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seealso.storage.locks import locked as locked
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import FILE_NAME, REPLICA_MARK, Store
from seealso.storage.store import is_replica as is_replica


def store_identity(folder: Path) -> tuple[int, int] | None:
    """Tells the folder's store from one that has taken its place. None if it has no store."""
    try:
        status = (folder / (REPLICA_MARK if is_replica(folder) else FILE_NAME)).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def is_index(folder: Path) -> bool:
    return store_identity(folder) is not None


def require_index(folder: Path) -> None:
    """Raise an error that says why, unless the folder is an index."""
    Store.open(folder).close()


def is_sound(folder: Path) -> bool:
    """Whether the derived files are whole, and of this release."""
    from seealso.indexing import rebuilds

    with Store.open(folder) as store:
        return rebuilds.is_sound(store)


def log_position(folder: Path) -> int:
    """A number that grows with every change to a page."""
    with _snapshot(folder) as snapshot:
        return snapshot.state().head


@contextmanager
def _snapshot(folder: Path) -> Iterator[Snapshot]:
    with Store.open(folder) as store, store.read() as snapshot:
        yield snapshot
