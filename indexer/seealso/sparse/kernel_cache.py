"""Where compiled kernels are kept, also on a read-only install with no home folder."""

import logging
import os
import stat
import tempfile
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any

_log = logging.getLogger(__name__)


def keep_on_disk(kernel: Any) -> None:
    """Turn on Numba's cache for a function that it will compile.

    Numba tries NUMBA_CACHE_DIR, the code's own folder and the user's cache folder. If it can write
    to none, a temporary folder serves. Without even that, each process compiles for itself.
    """
    try:
        kernel.enable_caching()
    except RuntimeError:
        if not _use_a_temporary_folder():
            return
        kernel.enable_caching()
    kernel._cache.load_overload = partial(_load, kernel._cache)


def _load(stored: Any, signature: Any, context: Any) -> Any:
    """Numba's own way first imports all of its compiler, which is a third of a command's time."""
    from numba.core.runtime.nrt import rtsys

    rtsys.initialize(context)
    return stored._load_overload(signature, context)


def on_first_compile(call: Callable[[], None]) -> AbstractContextManager[object]:
    """Have `call` run before this thread first compiles a kernel that is not on disk."""
    from numba.core import event

    waiting = {threading.get_ident()}

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            if threading.get_ident() in waiting:
                waiting.clear()
                call()

        def on_end(self, _: event.Event) -> None:
            pass

    return event.install_listener("numba:compile", Listener())


@cache
def _use_a_temporary_folder() -> bool:
    import numba

    try:
        folder = Path(tempfile.gettempdir(), f"seealso-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        # What is cached gets run, so nobody else may have put it there.
        is_own = status.st_uid == os.getuid() and status.st_mode == stat.S_IFDIR | 0o700
    except OSError:
        is_own = False
    if is_own and os.access(folder, os.W_OK):
        os.environ["NUMBA_CACHE_DIR"] = str(folder)
        numba.config.reload_config()
        return True
    _log.warning("Each process has to compile its code; set NUMBA_CACHE_DIR to a writable folder")
    return False
