"""CSV and its relatives. Lines without quotes are split by Polars, the others by `csv`."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import polars as pl

from seealso.errors import BadInput
from seealso.sources.io.limits import MAX_PAGE_SIZE, page_too_large
from seealso.sources.io.streams import line_blocks
from seealso.sources.options import ReadOptions
from seealso.sources.tables.columns import Roles
from seealso.sources.tables.header import (
    HEAD_ROWS,
    Layout,
    Positions,
    Row,
    filled_width,
    find_layout,
    header_row,
    named_roles,
)

SEPARATORS = ("\t", "::", "|", ";", ",", " ")  # A tie goes to the one that is rarer in text.


class _Lines:
    """Numbered lines. `waiting` holds the rest of the current block."""

    def __init__(self, blocks: Iterator[tuple[int, str]], path: Path) -> None:
        self.blocks, self.path = blocks, path
        self.waiting: deque[tuple[int, str]] = deque()

    def load(self, first: int, block: str) -> None:
        self.waiting.extend(enumerate(block.split("\n"), first))

    def rows(self, separator: str) -> Iterator[Row]:
        """Rows, up to the first one that ends together with a block."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_PAGE_SIZE))
        while self.waiting:
            number, line = self.waiting.popleft()
            if '"' not in line or separator == "::":
                yield number, line.split(separator)
                continue
            taken = [(number, line)]
            reader = csv.reader(
                self._record(taken), delimiter=separator, strict=True, skipinitialspace=True
            )
            try:
                yield number, next(reader)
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
    path: Path, roles: Roles, headerless: Positions, options: ReadOptions, ragged: bool
) -> tuple[Layout, Iterator[pl.DataFrame]]:
    blocks = (block for block in line_blocks(path, options.encoding) if block[1].strip())
    start = list(islice(blocks, 2))
    heads = {separator: _head(start, separator, path) for separator in SEPARATORS}
    separator = max(heads, key=lambda separator: _fit(heads[separator], separator, roles))
    if start and not heads[separator]:
        raise BadInput(f"{path}, line {start[0][0]}: this row cannot be split into columns")
    layout = find_layout(heads[separator], roles, headerless, path)
    return layout, _frames(_Lines(chain(start, blocks), path), separator, layout, ragged)


def _head(blocks: list[tuple[int, str]], separator: str, path: Path) -> list[Row]:
    lines = _Lines(iter(blocks[1:]), path)
    if blocks:
        lines.load(*blocks[0])
    head: list[Row] = []
    with suppress(BadInput):  # With the right separator, reading the rows reports it.
        head.extend(islice((r for r in lines.rows(separator) if filled_width(r[1])), HEAD_ROWS))
    return head


def _fit(head: list[Row], separator: str, roles: Roles) -> tuple[float, ...]:
    """Higher for a separator that reveals a header, or at least rows of one width."""
    widths = Counter(len(cells) for _, cells in head if len(cells) > 1)
    even: float = max(widths.values(), default=0)
    if separator == " ":  # Any sentence has spaces, and may hold a role's name.
        if even < len(head):
            return (-1,)
        even = 0.5
    header = header_row(head, roles)
    return (named_roles(header[1], roles) if header else 0, even)


def _frames(lines: _Lines, separator: str, layout: Layout, ragged: bool) -> Iterator[pl.DataFrame]:
    for first, block in lines.blocks:
        frame = None if '"' in block else _split_plain(first, block, separator, layout)
        if frame is None:
            lines.load(first, block)
            frame = frame_of(_checked(lines.rows(separator), layout, ragged, lines.path), layout)
        yield frame


def _split_plain(first: int, block: str, separator: str, layout: Layout) -> pl.DataFrame | None:
    """The rows of a block with no quotes, or None unless they are all of the right width."""
    frame = (
        pl.Series("cells", block.split("\n"))
        .to_frame()
        .with_columns(line=pl.int_range(pl.len(), dtype=pl.Int64) + first)
        .filter(pl.col("line") >= layout.first_line, pl.col("cells") != "")
        .with_columns(pl.col("cells").str.split(separator))
    )
    if not (frame["cells"].list.len() == layout.width).all():
        return None
    cells = pl.col("cells").list
    return frame.select("line", **{role: cells.get(i) for role, i in layout.places.items()})


def _checked(rows: Iterable[Row], layout: Layout, ragged: bool, path: Path) -> Iterator[Row]:
    width = layout.width
    for line, cells in rows:
        if line < layout.first_line:
            continue
        if len(cells) != width:
            filled = filled_width(cells)
            if not filled:
                continue
            if filled > width or len(cells) < (layout.needed if ragged else width):
                hint = "; put quotes around a cell that holds the separator" * (filled > width)
                raise BadInput(
                    f"{path}, line {line}: expected {width} cells but found {len(cells)}{hint}"
                )
            cells += [""] * (width - len(cells))
        yield line, cells


def frame_of(rows: Iterable[Row], layout: Layout) -> pl.DataFrame:
    rows = list(rows)
    return pl.DataFrame(
        [pl.Series("line", [line for line, _ in rows], pl.Int64)]
        + [
            pl.Series(role, [cells[place] for _, cells in rows], pl.String)
            for role, place in layout.places.items()
        ]
    )
