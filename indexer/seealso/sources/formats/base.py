"""What a source format declares.

Every command imports the formats, so a format imports its parser only when it reads.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from seealso.errors import BadInput
from seealso.sources.live.base import Checkpoint

if TYPE_CHECKING:
    import polars as pl

    from seealso.pages import Page
    from seealso.sources.options import ReadOptions, Warn
    from seealso.sources.tables.columns import Roles
    from seealso.sources.tables.header import Positions
    from seealso.sources.tables.json_rows import Records
    from seealso.workers import Workers

    Frames = tuple[Mapping[str, str], Iterable[pl.DataFrame]]

_HEAD_SIZE = 2**16
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")


class Sample:
    """The name and the start of a source, by which a format knows its own."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        from seealso.sources.io.file_kinds import binary_kind
        from seealso.sources.io.streams import plain_suffix

        self.path, self._encoding = path, encoding
        self.suffix = plain_suffix(path)  # Without that of its compression.
        self.binary_kind = "folder" if path.is_dir() else binary_kind(path)

    @cached_property
    def head(self) -> str:
        """The start of its text, without the space before it."""
        from seealso.sources.io.streams import text_blocks

        blocks = map(str.lstrip, text_blocks(self.path, self._encoding))
        if not (head := next(filter(None, blocks), "")):
            raise BadInput(f"{self.path}: the file is empty")
        return head[:_HEAD_SIZE]

    @property
    def is_markup(self) -> bool:
        starts_with_tag = self.head.startswith("<") and self.suffix not in _TABLE_SUFFIXES
        return starts_with_tag or self.suffix == ".xml"


@dataclass(frozen=True)
class ReadJob:
    path: Path
    options: ReadOptions
    workers: Workers | None
    warn: Warn
    parts: tuple[str, ...] = ("",)  # In a folder, only the paths that start so are given.
    checkpoint: Checkpoint = field(default_factory=Checkpoint)


@dataclass(frozen=True)
class TableJob:
    """`read_table` explains the fields."""

    table: Any  # A path, or the `MemoryTable` of the format `InMemory`.
    roles: Roles
    options: ReadOptions
    headerless: Positions
    ragged: bool
    warn: Warn


class SourceFormat(ABC):
    NAMES: ClassVar[tuple[str, ...]] = ()  # For `--format`.
    DATA_SUFFIXES: ClassVar[tuple[str, ...]] = ()  # A folder of such files is read file by file.
    READS_FOLDERS: ClassVar[bool] = False

    @abstractmethod
    def fits(self, sample: Sample) -> bool: ...

    @abstractmethod
    def pages(self, job: ReadJob) -> Iterator[Page]:
        """Stream the pages. Their texts may be left as they are, since `cleaning` reads them."""


class TableFormat(SourceFormat):
    """Rows and columns. With `frames` alone it serves pages, links, ratings and events."""

    UNIT: ClassVar[str] = "row"  # What a message counts.

    @abstractmethod
    def frames(self, job: TableJob) -> Frames:
        """The headers by role, and frames with "line" and a column of strings for each role."""

    def records(self, job: TableJob) -> Iterable[Records]:
        """The rows of pages. A format whose cells have types gives them as JSON would."""
        from seealso.sources.tables.row_pages import interpreted, without_total
        from seealso.sources.tables.table import batches_of

        return interpreted(without_total(rows.frame.to_dicts()) for rows in batches_of(self, job))

    def pages(self, job: ReadJob) -> Iterator[Page]:
        from seealso.sources.tables.row_pages import read_rows

        return read_rows(self, job.path, job.options, job.warn)
