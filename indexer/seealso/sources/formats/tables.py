"""Rows in JSON, delimited text, workbooks, Parquet and Python's own tables."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from seealso.errors import BadInput
from seealso.sources.formats.base import Sample, TableFormat, TableJob

if TYPE_CHECKING:
    from seealso.sources.formats.base import Frames
    from seealso.sources.tables.json_rows import Records

_ARRAY_START = re.compile(r"\[\s*[{\]]")
_GHOST_START = re.compile(
    r'\{\s*(?:"db"\s*:\s*\[\s*\{\s*"(?:meta|data)"|"meta"\s*:\s*\{[^{}]*"exported_on"'
    r'|"data"\s*:\s*\{\s*"(?:posts|tags|users)"(?s:.*)"(?:html|lexical|mobiledoc)"\s*:)'
)


class Delimited(TableFormat):
    NAMES = ("csv", "tsv")
    DATA_SUFFIXES = (".csv", ".tsv")
    UNIT = "line"

    def fits(self, sample: Sample) -> bool:
        return not sample.is_markup

    def frames(self, job: TableJob) -> Frames:
        from seealso.sources.tables.delimited import read_delimited

        grid, frames = read_delimited(
            job.table, job.roles, job.headerless, job.options, job.ragged, job.warn
        )
        return grid.headers, frames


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


class Ghost(_Json):
    """Ghost's export, which holds its database's tables. Only the posts and their tags are read."""

    NAMES = ("ghost",)
    UNIT = "post"

    def fits(self, sample: Sample) -> bool:
        return bool(_GHOST_START.match(sample.head))

    def records(self, job: TableJob) -> Iterable[Records]:
        from seealso.sources.tables.json_rows import role_keyer, whole_json

        export = whole_json(job.table, job.options.encoding, job.warn)
        signs = dict.fromkeys(("lexical", "slug"))  # Other programs write only some columns.
        try:
            data = export.get("db", [export])[0]["data"]
            tags = {tag["id"]: tag for tag in data.get("tags", ())}
            tags_of = defaultdict(list)
            for pair in data.get("posts_tags", ()):
                tags_of[pair["post_id"]].append(tags.get(pair["tag_id"]))
            posts = [signs | {"tags": tags_of[post.get("id")]} | post for post in data["posts"]]
        except (LookupError, TypeError, AttributeError):
            raise BadInput(f"{job.table}: not Ghost's export; it has no posts") from None
        by_role = role_keyer(job.roles, f"{job.table}, post")
        return [[(number, by_role(number, post)) for number, post in enumerate(posts, 1)]]


class Workbook(TableFormat):
    NAMES = ("xlsx", "xls", "ods")
    DATA_SUFFIXES = (".xlsx", ".xls", ".ods")

    def fits(self, sample: Sample) -> bool:
        return sample.binary_kind == "workbook"

    def frames(self, job: TableJob) -> Frames:
        from seealso.sources.io.bounded import bounded
        from seealso.sources.tables.delimited import frame_of
        from seealso.sources.tables.header import HEAD_ROWS, find_grid
        from seealso.sources.tables.workbooks import sheet_rows

        parts = bounded(sheet_rows, job.table, job.roles, job.options.sheet)
        first = next(parts, [])
        grid = find_grid(first[:HEAD_ROWS], job.roles, job.headerless, job.table)
        rows = chain([[row for row in first if row[0] >= grid.first_line]], parts)
        return grid.headers, (frame_of(some, grid) for some in rows)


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
