"""Writing many rows with one statement, which is twice as quick and seldom needs the GIL."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

_ROWS_AT_ONCE = 512


def insert_columns(db: sqlite3.Connection, table: str, **columns: Sequence[Any]) -> None:
    """The columns are of one length. They must have no default, if None is to mean NULL."""
    given = {
        name: values
        for name, values in columns.items()
        if values and (values[0] is not None or values.count(None) < len(values))
    }
    width = len(given)
    cells: list[Any] = [None] * sum(map(len, given.values()))
    for at, values in enumerate(given.values()):
        cells[at::width] = values
    done, rows = 0, _ROWS_AT_ONCE
    while done < len(cells):
        while done + rows * width > len(cells):  # So few sizes that their statements stay cached.
            rows //= 8
        db.execute(_statement(table, tuple(given), rows), cells[done : done + rows * width])
        done += rows * width


def insert_rows(
    db: sqlite3.Connection, table: str, names: str, rows: Iterable[Sequence[Any]]
) -> None:
    """`names` are those of the columns, as SQL lists them."""
    columns = zip(names.split(", "), zip(*rows, strict=True), strict=False)
    insert_columns(db, table, **dict(columns))


@lru_cache(256)
def _statement(table: str, names: tuple[str, ...], rows: int) -> str:
    """OR FAIL spares SQLite a journal for the statement; the transaction undoes a failure."""
    values = ", ".join([f"({', '.join('?' * len(names))})"] * rows)
    return f"INSERT OR FAIL INTO {table} ({', '.join(names)}) VALUES {values}"
