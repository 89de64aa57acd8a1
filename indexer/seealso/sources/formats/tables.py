"""Rows in JSON, delimited text, workbooks, Parquet and Python's own tables."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from seealso.sources.formats.base import Sample, TableFormat, TableJob

if TYPE_CHECKING:
    from seealso.sources.formats.base import Frames
    from seealso.sources.tables.json_rows import Records

_ARRAY_START = re.compile(r"\[\s*[{\]]")


class Delimited(TableFormat):
    NAMES = ("csv", "tsv")
    DATA_SUFFIXES = (".csv", ".tsv")
    UNIT = "line"

    def fits(self, sample: Sample) -> bool:
        return not sample.is_markup

    def frames(self, job: TableJob) -> Frames:
        from seealso.sources.tables.delimited import read_delimited

        layout, frames = read_delimited(
            job.table, job.roles, job.headerless, job.options, job.ragged, job.warn
        )
        return layout.headers, frames


class _Json(TableFormat):
    UNIT = "line"

    def records(self, job: TableJob) -> Iterable[Records]:
        from seealso.sources.tables.json_rows import read_records

        return read_records(job.table, self.NAMES[0], job.roles, job.options.encoding, job.warn)

    def frames(self, job: TableJob) -> Frames:
        from seealso.sources.tables.text_cells import from_records

        return {}, (from_records(some, f"{job.table}, line") for some in self.records(job))


class JsonLines(_Json):
    NAMES = ("jsonl",)
    DATA_SUFFIXES = (".jsonl", ".ndjson")

    def fits(self, sample: Sample) -> bool:
        if sample.suffix in Delimited.DATA_SUFFIXES or _ARRAY_START.match(sample.head):
            return False
        has_two_lines = re.match(r"\{.*\}[ \t]*\n\s*\{", sample.head)
        return sample.suffix in self.DATA_SUFFIXES or bool(has_two_lines)


class JsonArray(_Json):
    NAMES = ("json",)
    DATA_SUFFIXES = (".json",)

    def fits(self, sample: Sample) -> bool:
        if sample.suffix in Delimited.DATA_SUFFIXES:
            return False
        starts_so = _ARRAY_START.match(sample.head) or re.match(r'\{\s*"', sample.head)
        return sample.suffix in self.DATA_SUFFIXES or bool(starts_so)


class Workbook(TableFormat):
    NAMES = ("xlsx", "xls", "ods")
    DATA_SUFFIXES = (".xlsx", ".xls", ".ods")

    def fits(self, sample: Sample) -> bool:
        return sample.binary_kind == "workbook"

    def frames(self, job: TableJob) -> Frames:
        from seealso.sources.io.bounded import bounded
        from seealso.sources.tables.delimited import frame_of
        from seealso.sources.tables.header import HEAD_ROWS, find_layout
        from seealso.sources.tables.workbooks import sheet_rows

        parts = bounded(sheet_rows, job.table, job.roles, job.options.sheet)
        first = next(parts, [])
        layout = find_layout(first[:HEAD_ROWS], job.roles, job.headerless, job.table)
        rows = chain([[row for row in first if row[0] >= layout.first_line]], parts)
        return layout.headers, (frame_of(some, layout) for some in rows)


class Parquet(TableFormat):
    NAMES = ("parquet",)
    DATA_SUFFIXES = (".parquet",)

    def fits(self, sample: Sample) -> bool:
        return sample.binary_kind == "parquet"

    def frames(self, job: TableJob) -> Frames:
        from seealso.sources.tables.parquet import read_parquet
        from seealso.sources.tables.text_cells import with_joined_lists

        headers, frames = read_parquet(job.table, job.roles)
        return headers, (with_joined_lists(frame, job.table) for frame in frames)

    def records(self, job: TableJob) -> Iterable[Records]:
        from seealso.sources.tables.parquet import page_rows
        from seealso.sources.tables.row_pages import interpreted

        return interpreted(page_rows(job.table, job.roles))


class InMemory(TableFormat):
    """A `MemoryTable`. It is no file, so it is not registered."""

    def fits(self, sample: Sample) -> bool:
        return False

    def frames(self, job: TableJob) -> Frames:
        from seealso.sources.tables.text_cells import from_columns, from_records

        if job.table.frame is None:
            records = job.table.records(job.roles, job.headerless)
            return {}, (from_records(some, f"{job.table}, row") for some in records)
        headers, columns = job.table.columns(job.roles)
        return headers, [from_columns(columns, job.table)]

    def records(self, job: TableJob) -> Iterable[Records]:
        """A dict is read as a JSON row is. In a frame, as in a file, a text may hold a list."""
        from seealso.sources.tables.row_pages import interpreted

        records = job.table.records(job.roles, ("title", "text"))
        if job.table.frame is None:
            return records
        return interpreted([row | {"line": line} for line, row in some] for some in records)
