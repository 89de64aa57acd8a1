"""Locks between processes. The system releases them when their process dies."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from seealso.errors import Busy, SeealsoError
from seealso.storage.failures import explained

BUILD_LOCK = "build.lock"
SERVE_LOCK = "serve.lock"
TIDY_LOCK = "tidy.lock"


@contextmanager
def locked(
    file: Path, *, wait: bool = False, shared: bool = False, busy: str = ""
) -> Iterator[None]:
    """Hold the lock on a file, which is made if need be. Unless told to wait, raise Busy."""
    import portalocker

    flags = portalocker.LOCK_SH if shared else portalocker.LOCK_EX
    with explained(file.parent):  # It is opened for reading, because another user may own it.
        descriptor = os.open(file, os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        try:
            portalocker.lock(descriptor, flags if wait else flags | portalocker.LOCK_NB)
        except portalocker.AlreadyLocked:
            raise Busy(busy or f"another process holds {file}") from None
        yield
    finally:
        os.close(descriptor)


@contextmanager
def building(folder: Path, wait: bool = False) -> Iterator[None]:
    """Admit one builder at a time."""
    busy = f"another build is running in {folder}; try again when it ends"
    with locked(folder / BUILD_LOCK, wait=wait, busy=busy):
        yield


def syncing(folder: Path, source: str) -> AbstractContextManager[None]:
    """Admit one sync of a source at a time, lest an older reading be stored after a newer one."""
    return locked(folder / f"sync-{source}.lock", wait=True)


@contextmanager
def serving(folder: str | os.PathLike[str]) -> Iterator[None]:
    """While a server holds this, commands leave rebuilding to it."""
    with ExitStack() as stack:
        with suppress(OSError, SeealsoError):  # Nobody rebuilds a read-only index.
            stack.enter_context(locked(Path(folder) / SERVE_LOCK, wait=True, shared=True))
        yield


def is_building(folder: Path) -> bool:
    with suppress(Busy), building(folder):
        return False
    return True


def is_served(folder: Path) -> bool:
    with suppress(Busy), locked(folder / SERVE_LOCK):
        return False
    return True
