"""The private folders that a server's processes share, which go when it ends."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from seealso.errors import Busy
from seealso.index_folder import locked

_PREFIX = "seealso-server-"
_MEMORY = Path("/dev/shm")
_SECONDS_TO_LOCK = 60  # A younger folder may be that of a server which is just starting.


def shared_folder() -> AbstractContextManager[Path]:
    """For metrics, sockets and the index list.

    It lies in memory if possible: on a full disk, a write to a mapped file kills the writer.
    """
    return private_folder(_MEMORY if os.access(_MEMORY, os.W_OK) else None)


@contextmanager
def private_folder(parent: Path | None = None) -> Iterator[Path]:
    parent = parent or Path(tempfile.gettempdir())
    for left in parent.glob(f"{_PREFIX}*"):  # A server that was killed leaves its folder.
        with suppress(OSError, Busy):
            if left.stat().st_mtime < time.time() - _SECONDS_TO_LOCK:
                with locked(left / "lock"):
                    shutil.rmtree(left)
    scratch = tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True)
    with scratch as folder, locked(Path(folder) / "lock"):
        yield Path(folder)
