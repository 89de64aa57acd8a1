"""Building a generation from the store, while writes go on."""

from pathlib import Path

from seealso.errors import Busy
from seealso.indexing.inputs import PathLike
from seealso.indexing.scratch import scratch_in
from seealso.progress import Progress, silent
from seealso.storage import generations, locks
from seealso.storage.generations import Sealed
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store
from seealso.storage.writes import journal
from seealso.workers import Workers

# A rebuild is due when this share of the pages has changed, within these bounds.
_DUE_SHARE = 0.1
_DUE_PAGES_LEAST = 20
_DUE_PAGES_MOST = 2_000
_DUE_LOG_ROWS = 50_000


def layout() -> int:
    from seealso.building.generation import LAYOUT

    return LAYOUT


def make_generation(
    store: Store, scratch: Path, workers: Workers, progress: Progress, previous: str | None = None
) -> Sealed:
    """Build from one snapshot of the store, and publish there."""
    from seealso.building.generation import build_generation

    built = scratch / "generation"
    built.mkdir()
    with store.read() as snapshot:
        state = snapshot.state()
        build_generation(snapshot, built, workers, progress)
    name = generations.new_name(state.generation if previous is None else previous)
    sealed = Sealed(name, generations.seal(built, layout()))
    generations.move_in(built, store.folder, name)
    with store.write() as db:
        generations.point_to(db, sealed, state.head)
    return sealed


def rebuild(folder: PathLike, *, cluster: str | None = None, progress: Progress = silent) -> None:
    """Build a new generation, which readers take up with their next query."""
    with Store.open(folder) as store, locks.building(store.folder):
        _rebuild(store, cluster, progress)


def _rebuild(store: Store, cluster: str | None, progress: Progress) -> None:
    journal.stop_abandoned(store)
    with scratch_in(store.folder) as scratch, Workers(cluster) as workers:
        make_generation(store, scratch, workers, progress)
    generations.remove_old(store)


def pending_pages(snapshot: Snapshot) -> int:
    """How many pages have changed since the generation was built."""
    query = "SELECT count(DISTINCT page) FROM log WHERE position > ?"
    return snapshot.db.execute(query, (snapshot.state().built_at,)).fetchone()[0]


def rebuild_due(store: Store) -> bool:
    with store.read() as snapshot:
        state = snapshot.state()
        logged = state.head - state.built_at
        if logged < _DUE_PAGES_LEAST:
            return False
        (pages,) = snapshot.db.execute("SELECT count(*) FROM pages").fetchone()
        enough = max(_DUE_PAGES_LEAST, min(_DUE_PAGES_MOST, _DUE_SHARE * pages))
        return logged >= _DUE_LOG_ROWS or pending_pages(snapshot) >= enough


def rebuild_if_due(store: Store, progress: Progress = silent) -> bool:
    """Rebuild once changes pile up, unless a server or another builder will see to it."""
    if not rebuild_due(store) or locks.is_served(store.folder):
        return False
    try:
        with locks.building(store.folder):
            _rebuild(store, None, progress)
    except Busy:
        return False
    return True


def verify_or_rebuild(folder: PathLike, *, progress: Progress = silent) -> bool:
    """Verify every checksum, and rebuild if one fails or the layout is another. True if it did."""
    with Store.open(folder) as store:
        if is_sound(store):
            return False
        with locks.building(store.folder, wait=True):
            if not is_sound(store):  # Unless the builder that we waited for has mended it.
                _rebuild(store, None, progress)
    return True


def is_sound(store: Store) -> bool:
    with store.read() as snapshot:
        return not generations.faults(snapshot, layout())
