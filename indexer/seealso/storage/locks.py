"""Locks on an index folder. The system releases them when their process dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from seealso.errors import Busy

BUILD_LOCK = "build.lock"
SERVE_LOCK = "serve.lock"
TIDY_LOCK = "tidy.lock"


@contextmanager
def _locked(file: Path, operation: int) -> Iterator[None]:
    descriptor = os.open(file, os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, operation)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def building(folder: Path, wait: bool = False) -> Iterator[None]:
    """Admit one builder at a time."""
    with ExitStack() as stack:
        try:
            operation = fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB
            stack.enter_context(_locked(folder / BUILD_LOCK, operation))
        except BlockingIOError:
            raise Busy(f"another build is running in {folder}; try again when it ends") from None
        yield


@contextmanager
def tidying(folder: Path) -> Iterator[None]:
    """Held for a moment, so that nobody takes a new scratch folder for an abandoned one."""
    with _locked(folder / TIDY_LOCK, fcntl.LOCK_EX):
        yield


@contextmanager
def serving(folder: str | os.PathLike[str]) -> Iterator[None]:
    """While a server holds this, commands leave rebuilding to it."""
    with ExitStack() as stack:
        with suppress(OSError):  # Nobody rebuilds a read-only index.
            stack.enter_context(_locked(Path(folder) / SERVE_LOCK, fcntl.LOCK_SH))
        yield


def is_served(folder: Path) -> bool:
    try:
        with _locked(folder / SERVE_LOCK, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True
