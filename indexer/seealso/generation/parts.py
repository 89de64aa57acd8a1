"""A generation is made of parts. Each owns some arrays, and knows how to build and change them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from inspect import get_annotations
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import msgspec
import numpy as np

from seealso.cache import Cache
from seealso.generation.array_files import load, save
from seealso.progress import Progress, silent
from seealso.settings import Settings
from seealso.sparse import in_place
from seealso.sparse.kernels import Array
from seealso.sparse.tables import Table
from seealso.storage.generations import read_verified
from seealso.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from seealso.storage.reads.corpus import Corpus
    from seealso.workers import Workers

LAYOUT = 7  # Raise it when a released part's files change. See `layout_of`.
FACTS = "facts.json"

# Fields of these types have a row for each page, and grow when pages are added.
PageArray = Annotated[Array, "page"]
PageRows = Annotated[Table, "page"]
Described = dict[str, Any]  # Packed rows of some pages, by the name of their field.
SomePart = TypeVar("SomePart", bound="Part")


class Facts(msgspec.Struct, frozen=True):
    settings: Settings
    language: str
    pages: int  # At the build.
    layout: int = 0

    @property
    def large(self) -> bool:
        """Whether searches trade more recall for speed."""
        return self.settings.is_large(self.pages)


class Generation:
    """`generation[Terms]` is that part. Its files are mapped as they are first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.facts = msgspec.json.decode(read_verified(folder / FACTS), type=Facts)
        self.cache = Cache()
        self._parts: dict[type, Any] = {}

    def __getitem__(self, kind: type[SomePart]) -> SomePart:
        return self._parts.get(kind) or self._parts.setdefault(kind, self._open(kind))

    def _open(self, kind: type[SomePart]) -> SomePart:
        return kind(self)

    @cached_property
    def as_built(self) -> "Generation":
        """A second mapping, which takes no changes."""
        return Generation(self.folder)

    def query(self, pages: Array | int) -> "Query":
        numbers = np.array(pages, np.int64, ndmin=1)
        return Query(self, numbers, numbers)

    def close(self) -> None:
        """Unmap the files now; parts and their generation refer to each other."""
        self._parts.clear()
        if built := self.__dict__.pop("as_built", None):
            built.close()
        self.cache.pages_changed()

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A cluster's worker maps the files for itself."""
        return Generation, (self.folder,)


@dataclass
class Query:
    """Pages that ask for lists, or that are being described."""

    source: Generation  # Where their rows are: the site, or a draft beside it.
    rows: Array
    pages: Array  # Their numbers on the site; -1 for a draft.

    @property
    def row(self) -> int:
        return int(self.rows[0])

    @property
    def page(self) -> int:
        return int(self.pages[0])

    @property
    def is_draft(self) -> bool:
        return type(self.source) is not Generation

    def times(self, count: int) -> "Query":
        return Query(self.source, self.rows.repeat(count), self.pages.repeat(count))

    def some(self, chosen: Array | slice) -> "Query":
        return Query(self.source, self.rows[chosen], self.pages[chosen])


@dataclass
class Batch(Query):
    """The same, with what the store says of each: all pages at a build, or some that changed."""

    corpus: "Corpus"
    snapshot: Snapshot
    shown: Array  # False for a page that is gone, which the corpus has as empty.
    workers: "Workers | None" = None
    progress: Progress = field(default=silent)
    hurried: bool = False  # Whether somebody waits for a first answer, so slow work is put off.


class Part:
    """Its annotated fields are its arrays. It may read the parts that are listed before it.

    A build calls `fit`, `describe` and `index`. A change calls `extend`, `describe` and `update`.
    A draft is only described. Any number of threads may read a part between changes.

    After changes, a part must hold the same whether they came at once or one by one, so that every
    process gives the same lists. That is so by itself if a page's rows depend on that page alone.
    """

    STEP: ClassVar[str] = ""  # If set, a build describes pages in parallel under this name.
    # Then `describe` gets no more than a `Query`, or with this a `Batch` without links or snapshot.
    READS_TEXT: ClassVar[bool] = False
    READS_FIELDS: ClassVar[bool] = False  # Whether it needs `Corpus.fields`.
    IN_DRAFTS: ClassVar[bool] = True  # False for what a free text never has, such as a title.
    ON_DEMAND: ClassVar[bool] = False  # Whether it describes changed pages only when they are read.

    blank = False  # Whether all its rows are known to be empty.

    def __init__(self, generation: Generation) -> None:
        self.generation = generation

    def fit(self, batch: Batch) -> None:
        """Store what has to be learned from the whole site before a page can be described."""

    def extend(self, batch: Batch) -> None:
        """Add to that what changed pages bring. No part's rows have changed yet."""

    def describe(self, batch: Batch) -> Described:
        """The pages' own rows. Those that a draft leaves out are empty."""
        return {}

    def index(self, batch: Batch) -> None:
        """Store what is made of all pages' rows."""

    def update(self, pages: Array, described: Described) -> None:
        """Give pages new rows, in this process's memory alone."""
        for name, new in described.items():
            if isinstance(new, Table):
                setattr(self, name, in_place.assigned(getattr(self, name), pages, new))
            else:
                getattr(self, name)[pages] = new

    def store(self, **arrays: Any) -> None:
        for name, value in arrays.items():
            self.__dict__.pop(name, None)
            save(self.generation.folder, self._file_name(name), value)

    def grow(self, pages: int) -> None:
        for name in page_fields(type(self)):
            old = getattr(self, name)
            grow: Any = in_place.with_rows if isinstance(old, Table) else in_place.grown
            setattr(self, name, grow(old, pages))

    def _file_name(self, name: str) -> str:
        return f"{type(self).__name__.lower()}.{name}"

    def __init_subclass__(cls) -> None:
        for name, hint in get_annotations(cls, eval_str=True).items():
            origin: object = get_origin(hint)
            if origin is not ClassVar:
                setattr(cls, name, _Mapped(name, Table if hint == PageRows else hint))


class _Mapped:
    """A field whose file is mapped when it is first read."""

    def __init__(self, name: str, kind: type) -> None:
        self._name, self._kind = name, kind

    def __get__(self, part: Part | None, owner: type) -> Any:
        if part is None:
            return self
        loaded: Any = load(part.generation.folder, part._file_name(self._name), self._kind)
        return part.__dict__.setdefault(self._name, loaded)


@cache
def _fields(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def layout_of(parts: Sequence[type[Part]]) -> int:
    """A generation with another number is rebuilt from its store, as after a part is added."""
    return zlib.crc32(" ".join(kind.__name__ for kind in parts).encode(), LAYOUT)


def page_fields(kind: type) -> list[str]:
    return [name for name, hint in _fields(kind).items() if "page" in get_args(hint)]
