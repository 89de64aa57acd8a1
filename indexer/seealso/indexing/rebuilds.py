"""Building a generation from the store, while writes go on."""

from dataclasses import replace
from pathlib import Path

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
) -> Sealed:
    """Build from one snapshot of the store, and publish there."""
    from seealso.generation.build import build_generation
    from seealso.models import PARTS
    from seealso.models.concept_norms import prepare_if_used

    built = scratch / "generation"
    built.mkdir()
    with store.read() as snapshot:
        state = snapshot.state()
        if encoder:
            snapshot.settings = with_encoder(snapshot.settings, encoder)
        build_generation(PARTS, snapshot, built, workers, progress)
        if state.generation:
            prepare_if_used(built, snapshot.generation_folder(state.generation))
    name = generations.new_name(state.generation if previous is None else previous)
    sealed = Sealed(name, generations.seal(built, layout()))
    generations.move_in(built, store.folder, name)
    generations.publish(store, sealed, state.head, snapshot.settings)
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


def _rebuild(
    store: Store, cluster: str | None, progress: Progress, encoder: str | None = None
) -> None:
    journal.stop_abandoned(store)
    with scratch_in(store.folder) as scratch, Workers(cluster) as workers:
        make_generation(store, scratch, workers, progress, encoder=encoder)
    generations.remove_old(store)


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
