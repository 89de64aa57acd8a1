"""Building a generation from the store, while writes go on."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from seealso.errors import Busy
from seealso.indexing.inputs import PathLike
from seealso.indexing.scratch import scratch_in
from seealso.progress import Progress, silent
from seealso.settings import Settings
from seealso.storage import generations, locks
from seealso.storage.generations import Sealed
from seealso.storage.store import Store
from seealso.storage.writes import journal
from seealso.workers import Workers


def layout() -> int:
    from seealso.generation.parts import layout_of
    from seealso.models import PARTS

    return layout_of(PARTS)


def make_generation(
    store: Store,
    scratch: Path,
    workers: Workers,
    progress: Progress,
    previous: str | None = None,
    encoder: str | None = None,
    hurried: bool = False,
) -> Sealed:
    """Build from one snapshot of the store, and publish there.

    A `hurried` build leaves a long encoding to `complete`.
    """
    from seealso.generation.build import build_generation
    from seealso.generation.parts import Generation
    from seealso.models import PARTS
    from seealso.models.concept_norms import prepare_if_used
    from seealso.signals.meaning import Meaning

    built = scratch / "generation"
    built.mkdir()
    with store.read() as snapshot:
        state = snapshot.state()
        if encoder:
            snapshot.settings = with_encoder(snapshot.settings, encoder)
        build_generation(PARTS, snapshot, built, workers, progress, hurried=hurried)
        provisional = bool(Generation(built)[Meaning].put_off[0])
        if state.generation:
            prepare_if_used(built, snapshot.generation_folder(state.generation))
    name = generations.new_name(state.generation if previous is None else previous)
    sealed = Sealed(name, generations.seal(built, layout()))
    generations.move_in(built, store.folder, name)
    generations.publish(store, sealed, state.head, snapshot.settings, provisional)
    return sealed


def with_encoder(settings: Settings, encoder: str) -> Settings:
    """A folder is stored by its full path, since a rebuild may start anywhere."""
    if encoder not in ("auto", "none"):
        from seealso.text.encoder.names import canonical

        encoder = canonical(encoder)
    return replace(settings, encoder=encoder)


def rebuild(
    folder: PathLike,
    *,
    encoder: str | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> None:
    """Build a new generation, which readers take up with their next query.

    An `encoder` takes the place of the one in the index's settings, once the build has succeeded.
    `cluster` is the address of a Dask scheduler to build on.
    """
    with Store.open(folder) as store, locks.building(store.folder):
        _rebuild(store, cluster, progress, encoder)


def complete(folder: PathLike, cluster: str | None, progress: Progress) -> None:
    """Add what a hurried build has put off, unless a server is at it already."""

    def reassuring(step: str, done: int, total: int | None) -> None:
        progress(f"{step} (the index answers already)", done, total)

    with Store.open(folder) as store, suppress(Busy), locks.building(store.folder):
        with store.read() as snapshot:
            provisional = generations.is_provisional(snapshot)
        if provisional:
            _rebuild(store, cluster, reassuring)


def _rebuild(
    store: Store,
    cluster: str | None,
    progress: Progress,
    encoder: str | None = None,
    hurried: bool = False,
) -> None:
    journal.stop_abandoned(store)
    with scratch_in(store.folder) as scratch, Workers(cluster) as workers:
        make_generation(store, scratch, workers, progress, encoder=encoder, hurried=hurried)
    generations.remove_old(store)


def verify_or_rebuild(
    folder: PathLike, *, progress: Progress = silent, hurried: bool = False
) -> bool:
    """Verify every checksum, and rebuild if one fails or the layout is another. True if it did.

    If `hurried`, it returns once the index answers, and a long encoding stays due.
    """
    with Store.open(folder) as store:
        if is_sound(store):
            return False
        with locks.building(store.folder, wait=True):
            if not is_sound(store):  # Unless the builder that we waited for has mended it.
                _rebuild(store, None, progress, hurried=True)
    if not hurried:
        complete(folder, None, progress)
    return True


def is_sound(store: Store) -> bool:
    with store.read() as snapshot:
        return not generations.faults(snapshot, layout())
