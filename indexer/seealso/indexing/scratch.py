"""Folders in which things are made, so that nobody sees them half done."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from seealso.errors import BadInput, Busy
from seealso.storage import locks
from seealso.storage.failures import explained
from seealso.storage.generations import sync_to_disk
from seealso.storage.store import FILE_NAME

_PREFIX = ".scratch-"
_UNFINISHED = ".unfinished"


def holds_store(folder: Path) -> bool:
    return (folder / FILE_NAME).exists()


def unfinished_folder(index: Path, key: str) -> Path:
    """Where an interrupted reading of a source waits, also if the index is not there yet."""
    name = f"{_UNFINISHED}-{key}"
    return index / name if index.exists() else index.with_name(f".{index.name}{name}")


@contextmanager
def scratch_in(index: Path) -> Iterator[Path]:
    """A folder on the index's own disk. Those of killed processes are removed first."""
    with explained(index), ExitStack() as stack:
        with locks.locked(index / locks.TIDY_LOCK, wait=True):  # Or a new one may seem abandoned.
            for left in index.glob(f"{_PREFIX}*"):
                with suppress(Busy, FileNotFoundError), locks.building(left):
                    shutil.rmtree(left, ignore_errors=True)
            folder = index / f"{_PREFIX}{secrets.token_hex(6)}"
            folder.mkdir()
            stack.enter_context(locks.building(folder))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        work = folder / "work"
        work.mkdir()
        yield work


@contextmanager
def new_index(out: Path) -> Iterator[Path]:
    """Yield a folder to fill with a closed store and its generation; then it becomes `out`."""
    _require_vacant(out)
    existed = out.exists()
    # An empty folder may be a mount point or someone's working directory, so it is filled in place.
    outer = out / f"{_PREFIX}new" if existed else out.with_name(f".{out.name}.building")
    with explained(out):
        outer.mkdir(parents=True, exist_ok=True)
        with locks.building(outer):
            try:
                work = outer / "index"
                shutil.rmtree(work, ignore_errors=True)
                work.mkdir()
                yield work
                sync_to_disk(work / FILE_NAME)
                sync_to_disk(work)
                _require_vacant(out)
                if existed:
                    (work / FILE_NAME).rename(out / FILE_NAME)
                    for derived in filter(Path.is_dir, list(work.iterdir())):
                        derived.rename(out / derived.name)
                else:
                    work.rename(out)
                sync_to_disk(outer.parent)
            finally:
                shutil.rmtree(outer, ignore_errors=True)


def _require_vacant(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise BadInput(f"{out} is a file; an index needs a new or empty folder")
    if holds_store(out):
        raise BadInput(f"{out} already holds an index; name a new or empty folder")
    ignored = (_PREFIX, _UNFINISHED, "lost+found")
    if any(not path.name.startswith(ignored) for path in out.iterdir()):
        raise BadInput(f"{out} is not an index and is not empty; name a new or empty folder")
