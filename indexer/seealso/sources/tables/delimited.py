"""CSV and its relatives. Lines without quotes are split by Polars, the others by `csv`."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from seealso.errors import BadInput
from seealso.sources.io.limits import MAX_PAGE_SIZE, page_too_large
from seealso.sources.io.streams import line_blocks
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables.columns import Roles
from seealso.sources.tables.header import (
    HEAD_ROWS,
    Grid,
    Positions,
    Row,
    filled_width,
    find_grid,
    header_row,
)

_SEPARATOR = re.compile(r"::|[\t|;,]")
_SAMPLE_SIZE = 2**16


def _csv_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_PAGE_SIZE))
    return csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)


class _Lines:
    """Numbered lines. `waiting` holds the rest of the current block."""

    def __init__(self, blocks: Iterator[tuple[int, str]], path: Path) -> None:
        self.blocks, self.path = blocks, path
        self.waiting: deque[tuple[int, str]] = deque()

    def load(self, first: int, block: str) -> None:
        self.waiting.extend(enumerate(block.split("\n"), first))

    def rows(self, separator: str) -> Iterator[Row]:
        """Rows, up to the first one that ends together with a block."""
        while self.waiting:
            number, line = self.waiting.popleft()
            if '"' not in line or separator == "::":
                yield number, line.split(separator)
                continue
            taken = [(number, line)]
            try:
                yield number, next(_csv_rows(self._record(taken), separator))
            except csv.Error:
                if separator not in "\t|":
                    raise BadInput(
                        f"{self.path}, line {number}: a quoted cell is not closed properly; "
                        'write a quote inside it as ""'
                    ) from None
                # Many programs write these two kinds with no quoting: a quote is then just text.
                self.waiting.extendleft(reversed(taken[1:]))
                yield number, line.split(separator)

    def _record(self, taken: list[tuple[int, str]]) -> Iterator[str]:
        size = 0
        while True:
            size += len(taken[-1][1]) + 1
            if size > MAX_PAGE_SIZE or len(taken) > MAX_PAGE_SIZE // 16:
                raise page_too_large(f"{self.path}, line {taken[0][0]} (is a quote left open?)")
            yield taken[-1][1] + "\n"
            if not self.waiting:
                if (block := next(self.blocks, None)) is None:
                    return
                self.load(*block)
            taken.append(self.waiting.popleft())


def read_delimited(
    path: Path, roles: Roles, headerless: Positions, options: ReadOptions, ragged: bool, warn: Warn
) -> tuple[Grid, Iterator[pl.DataFrame]]:
    blocks = (block for block in line_blocks(path, options.encoding, warn) if block[1].strip())
    start = list(islice(blocks, 2))
    lines = _Lines(iter(start[1:]), path)
    if start:
        lines.load(*start[0])
    separator = _separator(list(islice((r for r in lines.waiting if r[1]), HEAD_ROWS)), roles)
    head = list(islice((row for row in lines.rows(separator) if filled_width(row[1])), HEAD_ROWS))
    grid = find_grid(head, roles, headerless, path)
    return grid, _frames(_Lines(chain(start, blocks), path), separator, grid, ragged)


def _separator(lines: list[tuple[int, str]], roles: Roles) -> str:
    """It is taken from the header where there is one, since prose has every mark in it."""
    header = header_row([(number, _SEPARATOR.split(line)) for number, line in lines], roles)
    if header and not any(name.isdecimal() for name in roles.chosen.values()):
        lines = [row for row in lines if row[0] == header[0]]
    sample = "".join(f"{line}\n" for _, line in lines)[:_SAMPLE_SIZE]
    # A lone word such as "post title" is one column; "1 7 4" is three.
    marks = set(_SEPARATOR.findall(sample)) or {" " if len(roles.required) > 1 else "\t"}
    if len(marks) == 1:
        return marks.pop()
    from clevercsv import Detector

    dialect = Detector().detect(sample.replace("::", "\x1f"), delimiters=[*marks - {"::"}, "\x1f"])
    return ((dialect and dialect.delimiter) or min(marks)).replace("\x1f", "::")


def _frames(lines: _Lines, separator: str, grid: Grid, ragged: bool) -> Iterator[pl.DataFrame]:
    for first, block in lines.blocks:
        frame = _split_lines(first, block, separator, grid)
        if frame is None:
            lines.load(first, block)
            frame = frame_of(_checked(lines.rows(separator), grid, ragged, lines.path), grid)
        yield frame


def _split_lines(first: int, block: str, separator: str, grid: Grid) -> pl.DataFrame | None:
    """A block's rows, or None unless each stands on one line and has the right width."""
    lines = (
        pl.Series("cells", block.split("\n"))
        .to_frame()
        .with_columns(line=pl.int_range(pl.len(), dtype=pl.Int64) + first)
        .filter(pl.col("line") >= grid.first_line, pl.col("cells") != "")
    )
    frame = lines.with_columns(pl.col("cells").str.split(separator))
    if '"' in block:
        is_quoted = lines["cells"].str.contains('"', literal=True)
        quoted = lines.filter(is_quoted)
        try:
            rows = list(_csv_rows(quoted["cells"].to_list(), separator))
        except (csv.Error, TypeError):  # `csv` takes no "::".
            return None
        if len(rows) != len(quoted) or any(len(row) != grid.width for row in rows):
            return None
        numbered = zip(quoted["line"], rows, strict=True)
        rest = _columns(frame.filter(~is_quoted), grid)
        return None if rest is None else pl.concat([rest, frame_of(numbered, grid)]).sort("line")
    return _columns(frame, grid)


def _columns(frame: pl.DataFrame, grid: Grid) -> pl.DataFrame | None:
    if not (frame["cells"].list.len() == grid.width).all():
        return None
    cells = pl.col("cells").list
    return frame.select("line", **{role: cells.get(i) for role, i in grid.places.items()})


def _checked(rows: Iterable[Row], grid: Grid, ragged: bool, path: Path) -> Iterator[Row]:
    width = grid.width
    for line, cells in rows:
        if line < grid.first_line:
            continue
        if len(cells) != width:
            filled = filled_width(cells)
            if not filled:
                continue
            if filled > width or len(cells) < (grid.needed if ragged else width):
                hint = "; put quotes around a cell that holds the separator" * (filled > width)
                raise BadInput(
                    f"{path}, line {line}: expected {width} cells but found {len(cells)}{hint}"
                )
        yield line, cells


def frame_of(rows: Iterable[Row], grid: Grid) -> pl.DataFrame:
    rows = list(rows)
    return pl.DataFrame(
        [pl.Series("line", [line for line, _ in rows], pl.Int64)]
        + [
            pl.Series(role, [c[place] if place < len(c) else "" for _, c in rows], pl.String)
            for role, place in grid.places.items()
        ]
    )
