"""Sparse rows as they are kept, and as kernels read them.

A cell is an id and then a code, in as few bits as the table needs. In a table of counts the code is
the value. Elsewhere the value is `step` times its square, which keeps small weights apart.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seealso.errors import BadInput
from seealso.sparse import rows
from seealso.sparse.kernels import Array, kernel, leaf, variable
from seealso.sparse.memory import address_of, load_word, prefetch, store_word
from seealso.sparse.rows import Rows

COUNTS, UNIT = 0.0, 1 / 63**2  # Steps. The second gives a weight up to 1 six bits.
_WORD_BYTES = 8  # A cell is read as a whole word, so the data runs on for one.
_CELLS_AT_ONCE = 1 << 20
_MOST_CELLS = 4_000_000_000  # Offsets have 32 bits, and changes need room too.
_ALL = slice(None)


class Table(NamedTuple):
    """Row i is the cells from starts[i] up to ends[i]."""

    starts: Array
    ends: Array
    data: Array
    id_bits: int
    code_bits: int
    step: float
    tight: int  # So many cells were packed end to end. Rows after them have room to grow.
    size: int  # The cells in use.


def bytes_for(cells: int, id_bits: int, code_bits: int) -> int:
    return cells * (id_bits + code_bits) // 8 + _WORD_BYTES


def blank(sizes: Array, id_bits: int = 1, code_bits: int = 1, step: float = COUNTS) -> Table:
    """Packed rows of these sizes, to be filled."""
    ends, size = sizes.cumsum(dtype=np.uint32), int(sizes.sum())
    if size > _MOST_CELLS:
        raise BadInput(f"the site is too large: it needs a table of over {_MOST_CELLS:,} cells")
    data = np.zeros(bytes_for(size, id_bits, code_bits), np.uint8)
    return Table(ends - sizes.astype(np.uint32), ends, data, id_bits, code_bits, step, size, size)


def empty(count: int, step: float = COUNTS) -> Table:
    return blank(np.zeros(count, np.uint32), step=step)


NO_ROWS = empty(0)


def of(given: Rows, step: float = UNIT) -> Table:
    """Keep packed rows. No value is rounded down to 0."""
    size = len(given.cells)
    starts, ends = given.starts.astype(np.uint32), given.ends.astype(np.uint32)
    data = np.zeros(bytes_for(size, 32, 32), np.uint8)
    bits = pack(given.cells, starts, data, step)
    return Table(starts, ends, data[: bytes_for(size, *bits)].copy(), *bits, step, size, size)


@leaf
def _code_of(value: np.float32, step: float) -> int:
    return int(max(np.sqrt(value / np.float32(step)) + np.float32(0.5), 1) if step else value)


@kernel
def pack(cells: Array, starts: Array, data: Array, step: float) -> tuple[int, int]:
    highest, heaviest = 0, np.float32(0)
    for at in range(len(cells)):
        highest, heaviest = max(highest, cells[at]["id"]), max(heaviest, cells[at]["value"])
    id_bits = code_bits = 1
    while highest >> id_bits:
        id_bits += 1
    while _code_of(heaviest, step) >> code_bits:
        code_bits += 1
    table = Table(starts, starts, data, id_bits, code_bits, step, len(cells), len(cells))
    for at in range(len(cells)):
        put(table, at, variable(cells[at]["id"]), _code_of(cells[at]["value"], step))
    return id_bits, code_bits


def _unpacked(words: Array, like: Table, id_bits: int = 32) -> Table:
    """An array of int64 as the data of a table."""
    return Table(like.starts, like.ends, words.view(np.uint8), id_bits, 64 - id_bits, 0.0, 0, 0)


def lengths(table: Table, numbers: Array | slice = _ALL) -> Array:
    return np.subtract(table.ends[numbers], table.starts[numbers], dtype=np.int64)


def take(table: Table, numbers: Array | slice = _ALL) -> Rows:
    """Some rows, packed. It needs no kernel, so that a command that only reads loads none."""
    sizes = lengths(table, numbers)
    return rows.packed(sizes, _cells(table, rows.positions(table.starts[numbers], sizes)))


def _cells(table: Table, places: Array) -> Array:
    bits, data = places * (table.id_bits + table.code_bits), table.data
    words = np.ndarray(len(data) - _WORD_BYTES + 1, "<i8", data, strides=(1,))[bits >> 3]
    words >>= bits & 7
    codes = (words >> table.id_bits & (1 << table.code_bits) - 1).astype(np.float32)
    values = codes * codes * np.float32(table.step) if table.step else codes
    return rows.cells_of(words & (1 << table.id_bits) - 1, values)


def copied(table: Table, numbers: Array) -> Table:
    """Some rows as a table of their own. -1 gives an empty row."""
    sizes, starts = np.zeros((2, len(numbers)), np.int64)
    known = numbers >= 0
    sizes[known], starts[known] = lengths(table, numbers[known]), table.starts[numbers[known]]
    copy = blank(sizes, table.id_bits, table.code_bits, table.step)
    copy_rows(table, starts, copy, np.arange(len(numbers)))
    return copy


def row(table: Table, number: int) -> Array:
    return _cells(table, np.arange(int(table.starts[number]), int(table.ends[number])))


def joined(parts: list[Table]) -> Table:
    """One table from several packed ones, which are let go of on the way."""
    bits = max(part.id_bits for part in parts), max(part.code_bits for part in parts)
    table = blank(np.concatenate([lengths(part) for part in parts]), *bits, parts[0].step)
    end = table.size
    while parts:
        part = parts.pop()
        end -= part.size
        copy_cells(part, 0, table, end, part.size)
    return table


def _pieces(table: Table) -> Iterator[tuple[slice, Array]]:
    """A packed table's cells as (code << 32 | id), in pieces that fit the processor's cache."""
    for start in range(0, table.size, _CELLS_AT_ONCE):
        words = np.empty(min(_CELLS_AT_ONCE, table.size - start), np.int64)
        copy_cells(table, start, _unpacked(words, table), 0, len(words))
        yield slice(start, start + len(words)), words


def inverted(table: Table, width: int, most: int | None = None) -> Table:
    """For each id, the packed rows that hold it: the heaviest first, and up to `most`."""
    count, code_bits = len(table.starts), table.code_bits
    row_bits = max(count.bit_length(), 1)
    reversal = (1 << code_bits) - 1 << row_bits
    keys = np.arange(count).repeat(lengths(table))
    for places, words in _pieces(table):
        keys[places] |= ((words & 0xFFFFFFFF) << code_bits | words >> 32) << row_bits ^ reversal
    keys.sort()
    keys ^= reversal
    # The bits of the id stand above all others, so the reversal has left the ids in order.
    bounds = keys.searchsorted(np.arange(width + 1) << code_bits + row_bits)
    result = blank(np.diff(bounds).clip(0, most), row_bits, code_bits, table.step)
    copy_rows(_unpacked(keys, result, row_bits), bounds, result, np.arange(width))
    return result


@leaf
def span(table: Table, number: int) -> tuple[int, int]:
    return variable(table.starts[number]), variable(table.ends[number])


@leaf
def coded(table: Table, at: int) -> tuple[int, int]:
    """A cell's id and code."""
    bit = at * (table.id_bits + table.code_bits)
    word = load_word(address_of(table.data) + (bit >> 3)) >> (bit & 7)
    return word & ~(-1 << table.id_bits), word >> table.id_bits & ~(-1 << table.code_bits)


@leaf
def cell(table: Table, at: int) -> tuple[np.uint32, np.float32]:
    """Its id and value. Indexing by an unsigned id needs no check for < 0."""
    number, code = coded(table, at)
    value = np.float32(code)
    return np.uint32(number), value * (value * np.float32(table.step) + np.float32(not table.step))


@leaf
def put(table: Table, at: int, number: int, code: int) -> None:
    width = table.id_bits + table.code_bits
    address, shift = address_of(table.data) + (at * width >> 3), at * width & 7
    mask = ~(-2 << width - 1) << shift
    word = (code << table.id_bits | number) << shift
    store_word(address, load_word(address) & ~mask | word & mask)


@leaf
def prefetch_row(table: Table, number: int) -> None:
    start, end = span(table, number)
    width, data = table.id_bits + table.code_bits, address_of(table.data)
    first = data + (start * width >> 3)
    for line in range(first & -64, min(data + (end * width >> 3), first + 512), 64):
        prefetch(line)


@kernel
def count_rows(table: Table, found: Array) -> None:
    """Count the rows that hold each id."""
    for number in range(len(table.starts)):
        last = -1
        for at in range(*span(table, number)):
            held = coded(table, at)[0]
            found[held] += held != last
            last = held


@kernel
def copy_cells(source: Table, start: int, target: Table, to: int, count: int) -> None:
    for at in range(count):
        number, code = coded(source, start + at)
        put(target, to + at, number, code)


@kernel
def copy_rows(source: Table, starts: Array, target: Table, numbers: Array) -> None:
    """Fill these rows of the target with the cells that begin at `starts`."""
    for at in range(len(numbers)):
        to, end = span(target, numbers[at])
        copy_cells(source, starts[at], target, to, end - to)
