"""Checks, dumps and backups. A backup is an index itself."""

import dataclasses
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from seealso.errors import BadInput, DamagedIndex
from seealso.indexing import guard
from seealso.indexing.guard import Impact
from seealso.indexing.inputs import PARSED, PathLike
from seealso.indexing.rebuilds import is_sound, layout, make_generation
from seealso.indexing.scratch import holds_store, new_index, scratch_in
from seealso.progress import Progress, silent
from seealso.sources.options import Warn, ignore
from seealso.storage import backup_copy, generations, locks
from seealso.storage.failures import explained
from seealso.storage.reads import census
from seealso.storage.reads.whole_pages import stored_pages
from seealso.storage.snapshot import GENERATIONS, Snapshot
from seealso.storage.store import FILE_NAME, Store
from seealso.workers import Workers

_HIDDEN_SINCE = "They were hidden after the backup was made."
_UNKNOWN_SINCE = (
    "no earlier index can tell what was erased, deleted or hidden after the backup was made, so "
    "any such user or page is back; erase, delete or hide them again"
)


@dataclass(frozen=True, slots=True)
class Faults:
    store: tuple[str, ...] = ()  # Only a backup mends these.
    derived: tuple[str, ...] = ()  # A rebuild mends these.

    def __bool__(self) -> bool:
        return bool(self.store or self.derived)


def check(folder: PathLike) -> Faults:
    """Read the whole index, which may be in use, and say what is damaged."""
    try:
        with Store.open(folder) as store, store.read() as snapshot:
            derived = generations.faults(snapshot, layout())
            return Faults(tuple(backup_copy.store_faults(snapshot)), tuple(derived))
    except DamagedIndex as error:
        return Faults(store=(str(error.__cause__ or error),))


def dump(folder: PathLike, out: IO[bytes]) -> int:
    """Write every page to the binary file `out`, and return their number.

    The format is JSON Lines, which `build_index` reads back.
    """
    from seealso.sources.tables.jsonl import write_pages

    with Store.open(folder) as store, store.read() as snapshot:
        write_pages(stored_pages(snapshot), out)
        return census.page_count(snapshot)


def backup(folder: PathLike, out: PathLike, *, progress: Progress = silent) -> None:
    """Copy one moment of `folder`, which may be in use, to `out`, a new or empty folder.

    The copy is verified, and is an index itself.
    """
    with Store.open(folder, upgrade=False) as store:
        out = Path(out).resolve()
        if out.is_relative_to(store.folder.resolve()):
            raise BadInput(f"{out} lies in the index itself; name a folder outside it")
        with new_index(out) as work:
            _complete(work, _copy(store, work, progress), progress)


def restore(
    backup_folder: PathLike,
    out: PathLike,
    *,
    replace: bool = False,
    dry_run: bool = False,
    allow_deletes: bool = False,
    allow_unhide: bool = False,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Impact:
    """Make `out` what the backup is. With `replace`, `out` may be an index, also a served one.

    BadInput stops a restore that would lose a large share of the pages, text, links or ratings,
    unless `allow_deletes`, or show any hidden page, unless `allow_unhide`. With `dry_run`, nothing
    changes. Returns what goes and what appears.

    Users whom `out` has erased since the backup stay erased. `warn` is told what else comes back.
    """
    out = Path(out).resolve()
    with Store.open(backup_folder, upgrade=False) as saved:
        if not holds_store(out):
            if not dry_run:
                backup(backup_folder, out, progress=progress)
            warn(_UNKNOWN_SINCE)
            return Impact()
        if not replace:
            raise BadInput(
                f"{out} holds an index; --replace discards all that it holds for the backup"
            )
        with locks.building(out), scratch_in(out) as work:
            outdated = _copy(saved, work, progress)
            erased = _carry_over(out, work)
            if (impact := _impact(out, work)) is None:
                warn(_UNKNOWN_SINCE)
                impact = Impact()
            if not dry_run:
                impact.check(allow_deletes, allow_unhide)
                generation = _complete(work, outdated, progress)
                erased += _carry_over(out, work)  # Of the time that a rebuild has taken.
                _put_in_place(work, out, generation, progress)
                if impact.returning:
                    warn(f"what had been deleted is back: {', '.join(impact.returning)}")
    return dataclasses.replace(impact, erased_again=erased)


def _copy(store: Store, work: Path, progress: Progress) -> bool:
    """Returns whether the copied generation holds erased text."""
    progress("Copying", 0, None)
    with store.read() as snapshot:
        original = snapshot.generation_folder(snapshot.state().generation)
        name = generations.new_name(original.name)  # A reader may know the old name.
        outdated = backup_copy.copy_store(snapshot, work, name)
        copied = work / GENERATIONS / name
        with explained(work):
            copied.mkdir(parents=True)
            for file in () if outdated else filter(Path.is_file, original.rglob("*")):
                place = copied / file.relative_to(original)
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, place)
            for path in (*copied.rglob("*"), copied, copied.parent):
                generations.sync_to_disk(path)
    return outdated


def _complete(work: Path, outdated: bool, progress: Progress) -> str:
    """Give the copy a sound generation, and return its name."""
    progress("Verifying", 0, None)
    with Store.open(work) as copy:
        if outdated or not is_sound(copy):
            with Workers() as workers:
                make_generation(copy, work, workers, progress)
            generations.remove_old(copy)
        with copy.read() as snapshot:
            return snapshot.state().generation


def _carry_over(out: Path, work: Path) -> int:
    """Repeat in the copy the erasures and hides since the backup. Returns the users erased."""
    from seealso.feedback.erasure import repeat_erasures

    with (
        Store.open(work) as copy,
        suppress(DamagedIndex),
        Store.open(out) as live,
        live.read() as old,
    ):
        backup_copy.keep_hides(old, copy)
        return repeat_erasures(old, copy)
    return 0


def _impact(out: Path, work: Path) -> Impact | None:
    """None if the index is too damaged to be compared with the backup."""
    with (
        suppress(DamagedIndex),
        Store.open(out) as live,
        live.read() as old,
        Store.open(work) as copy,
        copy.read() as new,
    ):
        return _impact_of_restoring(old, new)
    return None


def _impact_of_restoring(live: Snapshot, saved: Snapshot) -> Impact:
    from seealso.storage.reads.moved_pages import moves_between

    before, after, moves = census.census(live), census.census(saved), moves_between(live, saved)
    # A page that is hidden now may have had another id when the backup was made.
    hidden = moves.hidden | {name for name, origin in moves.moved.items() if origin.hidden}
    shown_again = {
        name: after[name]._replace(hidden=1) for name in hidden if not after[name].hidden
    }
    impact = guard.impact_on_pages(before | shown_again, after, _HIDDEN_SINCE)
    had, has = census.feedback_counts(live), census.feedback_counts(saved)
    lost = (guard.loss(what, max(0, had[what] - has[what]), had[what]) for what in had)

    moved = {name for name, origin in moves.moved.items() if not origin.earlier}
    pages = sorted(after.keys() - moved - census.page_ids(live))
    entries = sum(not census.has_entry(live, name) for name in census.entry_ids(saved))
    counts = {"entries": entries} | {what: has[what] - had[what] for what in had}
    returning = [f"{what} ({count:,})" for what, count in counts.items() if count > 0]
    if pages:
        returning.insert(0, f"pages ({guard.some_of(pages)})")
    return dataclasses.replace(impact, lost=(*impact.lost, *lost), returning=tuple(returning))


def _put_in_place(work: Path, out: Path, name: str, progress: Progress) -> None:
    progress("Restoring", 0, None)
    generations.move_in(work / GENERATIONS / name, out, name)
    try:
        with Store.open(out) as live:
            backup_copy.overwrite(live, work)
    except DamagedIndex:
        _replace_file(work, out)
    shutil.rmtree(out / PARSED, ignore_errors=True)
    with Store.open(out) as live:
        generations.remove_old(live)


def _replace_file(work: Path, out: Path) -> None:
    """SQLite cannot write to a file that it cannot open. The damaged one is kept beside it."""
    if locks.is_served(out):
        raise BadInput(f"the store in {out} cannot be opened; stop its server, then restore")
    generations.sync_to_disk(work / FILE_NAME)
    for ending in ("-shm", "-wal"):
        with suppress(FileNotFoundError):
            (out / f"{FILE_NAME}{ending}").rename(out / f"damaged.sqlite{ending}")
    (out / "damaged.sqlite").unlink(missing_ok=True)
    (out / "damaged.sqlite").hardlink_to(out / FILE_NAME)
    generations.sync_to_disk(out)  # The old log must be gone before the new store is there.
    (work / FILE_NAME).rename(out / FILE_NAME)
    generations.sync_to_disk(out)
