"""Locks between processes. The system releases them when their process dies."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from seealso.errors import Busy, SeealsoError
from seealso.storage.failures import explained

BUILD_LOCK = "build.lock"
ENCODE_LOCK = "encode.lock"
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


def serving(folder: str | os.PathLike[str]) -> AbstractContextManager[None]:
    """While a server holds this, commands leave rebuilding to it."""
    return _announced(Path(folder) / SERVE_LOCK)


def encoding(folder: Path) -> AbstractContextManager[None]:
    """A writer holds this from before its commit until it has cached its pages' vectors."""
    return _announced(folder / ENCODE_LOCK)


@contextmanager
def _announced(file: Path) -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(OSError, SeealsoError):  # Nobody changes a read-only index.
            stack.enter_context(locked(file, wait=True, shared=True))
        yield


def is_building(folder: Path) -> bool:
    return _is_held(folder / BUILD_LOCK)


def is_served(folder: Path) -> bool:
    return _is_held(folder / SERVE_LOCK)


def is_encoding(folder: Path) -> bool:
    return _is_held(folder / ENCODE_LOCK)


def _is_held(file: Path) -> bool:
    with suppress(Busy), locked(file) if file.exists() else nullcontext():
        return False
    return True
