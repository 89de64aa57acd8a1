"""How an index folder was made, which can be read without loading it for queries."""

from pathlib import Path

from seealso.indexing.inputs import PathLike
from seealso.indexing.scratch import holds_store
from seealso.settings import Settings
from seealso.storage.path_patterns import patterns_in
from seealso.storage.provenance import KnownSource, known_sources
from seealso.storage.store import Store


def settings_of(folder: PathLike) -> Settings:
    """The settings of the index in `folder`, or the defaults if it holds none."""
    if not holds_store(Path(folder)):
        return Settings()
    with Store.open(folder) as store, store.read() as snapshot:
        return snapshot.settings


def patterns_of(folder: PathLike) -> list[tuple[str, str]]:
    """The patterns of the paths that are marked, each after "hide" or "never_recommend"."""
    with Store.open(folder) as store, store.read() as snapshot:
        return patterns_in(snapshot)


def sources_of(folder: PathLike) -> list[KnownSource]:
    """What the index has read, each with its `name`, `options`, last success and last error."""
    with Store.open(folder) as store, store.read() as snapshot:
        return known_sources(snapshot)
