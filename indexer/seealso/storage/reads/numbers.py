"""Columns of whole numbers as arrays, without a Python object for each cell."""

import sqlite3
from collections.abc import Sequence

import numpy as np

from seealso.sparse.kernels import Array

_KEYS_AT_ONCE = 100_000


def numbers_in(
    db: sqlite3.Connection, columns: Sequence[str], rows: str, *parameters: object
) -> list[Array]:
    """`rows` is what follows FROM. The columns hold no NULL, and are sorted by the first."""
    joined = ", ".join(f"group_concat({column})" for column in columns)
    texts = db.execute(f"SELECT {joined} FROM {rows}", parameters).fetchone()
    found = [np.fromstring(text or "", np.int64, sep=",") for text in texts]
    order = found[0].argsort(kind="stable")
    return [column[order] for column in found]


def all_numbers_in(
    db: sqlite3.Connection, columns: Sequence[str], table: str, condition: str = "1"
) -> list[Array]:
    """In pieces, since a text's length is limited. The first column leads the primary key."""
    (last,) = db.execute(f"SELECT coalesce(max({columns[0]}), 0) FROM {table}").fetchone()
    rows = f"{table} WHERE {columns[0]} BETWEEN ? AND ? AND {condition}"
    parts = [
        numbers_in(db, columns, rows, first, first + _KEYS_AT_ONCE - 1)
        for first in range(0, last + 1, _KEYS_AT_ONCE)
    ]
    return list(map(np.concatenate, zip(*parts, strict=True)))
