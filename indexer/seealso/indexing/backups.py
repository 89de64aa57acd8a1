"""A backup is an index folder itself, so it can be checked, queried and served as a replica."""

import secrets
import shutil
from contextlib import closing, suppress
from pathlib import Path

from seealso.errors import BadInput, DamagedIndex
from seealso.indexing.inputs import PathLike
from seealso.indexing.integrity import store_faults
from seealso.indexing.rebuilds import is_sound, make_generation
from seealso.indexing.scratch import holds_store, new_index, scratch_in
from seealso.progress import Progress, silent
from seealso.storage import generations, locks
from seealso.storage.connections import connect, write_meta
from seealso.storage.snapshot import GENERATIONS
from seealso.storage.store import FILE_NAME, Store
from seealso.storage.writes import journal
from seealso.workers import Workers


def backup(folder: PathLike, out: PathLike, *, progress: Progress = silent) -> None:
    """Copy one moment of an index, which may be in use, to a new or empty folder; verify it."""
    with Store.open(folder) as store:
        out = Path(out).resolve()
        if out.is_relative_to(store.folder.resolve()):
            raise BadInput(f"{out} lies in the index itself; name a folder outside it")
        with new_index(out) as work:
            _copy(store, work, progress)


def restore(
    backup_folder: PathLike, out: PathLike, *, replace: bool = False, progress: Progress = silent
) -> None:
    """Make `out` what the backup is. With `replace`, `out` may be an index, also a served one."""
    out = Path(out).resolve()
    if not holds_store(out):
        return backup(backup_folder, out, progress=progress)
    if not replace:
        raise BadInput(f"{out} holds an index; --replace discards all that it holds for the backup")
    with Store.open(backup_folder) as saved, locks.building(out), scratch_in(out) as work:
        name = _copy(saved, work, progress)
        progress("Restoring", 0, None)
        try:
            live = Store.open(out)
        except DamagedIndex:
            _replace_file(work, out, name)
            live = Store.open(out)
        else:
            _overwrite(work, live, name)
        with live:
            generations.remove_old(live)


def _copy(store: Store, work: Path, progress: Progress) -> str:
    """Copy and verify. Returns the generation's new name: a reader may know the old one."""
    progress("Copying", 0, None)
    with store.read() as snapshot, closing(connect(work / FILE_NAME, "mode=rwc")) as target:
        snapshot.db.backup(target)
        old_name = snapshot.state().generation
        name = generations.new_name(old_name)
        copied = work / GENERATIONS / name
        copied.mkdir(parents=True)
        original = snapshot.generation_folder(old_name)
        for file in filter(Path.is_file, original.rglob("*")):
            place = copied / file.relative_to(original)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, place)
    for path in (*copied.rglob("*"), copied, copied.parent):
        generations.sync_to_disk(path)
    progress("Verifying", 0, None)
    with Store.open(work) as copy:
        with copy.read() as snapshot:
            if faults := store_faults(snapshot.db):
                raise DamagedIndex(f"the store in {store.folder} is damaged: {faults[0]}")
        with copy.write() as db:
            write_meta(db, generation=name, epoch=secrets.token_hex(8))
            journal.stop(db)
        if not is_sound(copy):
            with Workers() as workers:
                name = make_generation(copy, work, workers, progress).name
            generations.remove_old(copy)
    return name


def _overwrite(work: Path, live: Store, name: str) -> None:
    """SQLite's backup is one transaction of the target, so open readers simply see a change."""
    generations.move_in(work / GENERATIONS / name, live.folder, name)
    with live.writer() as db, closing(connect(work / FILE_NAME)) as source:
        source.backup(db)


def _replace_file(work: Path, out: Path, name: str) -> None:
    """SQLite cannot write to a file that it cannot open. The damaged one is kept beside it."""
    if locks.is_served(out):
        raise BadInput(f"the store in {out} cannot be opened; stop its server, then restore")
    generations.move_in(work / GENERATIONS / name, out, name)
    generations.sync_to_disk(work / FILE_NAME)
    for ending in ("-shm", "-wal"):
        with suppress(FileNotFoundError):
            (out / f"{FILE_NAME}{ending}").rename(out / f"damaged.sqlite{ending}")
    (out / "damaged.sqlite").unlink(missing_ok=True)
    (out / "damaged.sqlite").hardlink_to(out / FILE_NAME)
    (work / FILE_NAME).rename(out / FILE_NAME)
    generations.sync_to_disk(out)
