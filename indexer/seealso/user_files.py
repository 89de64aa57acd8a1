"""The one way to rewrite a user's file: all that is not its content stays as it was.

The new content is staged in another file, which is then renamed into place, so that a reader or a
crash sees the old file or the new. A rename would part hard links, and only root can give a file
away, so in those cases the file itself is written over.
"""

import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

STAGED_PREFIX = ".seealso-"


def rewrite(path: Path, data: bytes, staging: Iterable[Path] = (), *, sync: bool = True) -> None:
    """Give an existing file new content.

    Args:
        staging: Folders to try before the file's own, so that a kill leaves nothing beside it.
            A rename works only within one file system.
        sync: Whether to wait for the disk.
    """
    target = path.resolve()
    for folder in (*staging, target.parent):
        staged = staged_in(folder)
        try:
            staged.touch(0o600, exist_ok=False)
            staged.write_bytes(data)
            if _take_place(staged, target, sync):
                return
            break
        except PermissionError:
            continue
        except OSError:
            if folder == target.parent:
                raise
        finally:
            with suppress(OSError):
                staged.unlink()
    _write_over(target, data, sync)


def staged_in(folder: Path, suffix: str = "") -> Path:
    return folder / f"{STAGED_PREFIX}{secrets.token_hex(6)}{suffix}"


def put_in_place(staged: Path, target: Path) -> None:
    """The same for content that is staged already, and for a target that may be new."""
    if not _take_place(staged, target, sync=True):
        _write_over(target, staged.read_bytes(), sync=True)


def _take_place(staged: Path, target: Path, sync: bool) -> bool:
    """False if a rename would lose the target's owner or links."""
    if sync:
        with staged.open("rb") as file:
            os.fsync(file.fileno())
    if target.exists():
        old, new = target.stat(), staged.stat()
        if old.st_nlink > 1:
            return False
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            try:
                os.chown(staged, old.st_uid, old.st_gid)
            except OSError:
                return False
        shutil.copystat(target, staged)  # With its extended attributes, such as access lists.
        os.utime(staged)
    staged.replace(target)
    return True


def _write_over(target: Path, data: bytes, sync: bool) -> None:
    """The file grows before any old byte changes, so that a full disk leaves it as it was."""
    size = target.stat().st_size
    try:
        with target.open("r+b") as file:
            file.seek(size)
            file.write(data[size:])
    except OSError:
        if target.stat().st_size != size:
            os.truncate(target, size)
        raise
    with target.open("r+b") as file:
        file.write(data[:size])
        file.truncate(len(data))
        if sync:
            os.fsync(file.fileno())
