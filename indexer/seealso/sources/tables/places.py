"""Where a table of ratings, items or events may be: in a file, a database or a pipe."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seealso.errors import BadInput
from seealso.sources.databases.names import is_database, located
from seealso.sources.io.pipes import is_pipe, saved
from seealso.sources.options import Warn, ignore
from seealso.sources.tables.memory import MemoryTable


def table_at(
    name: str | os.PathLike[str], query: str | None, warn: Warn = ignore
) -> Path | MemoryTable:
    """The file, or the rows that the query gives if the name is that of a database."""
    if is_database(place := located(name)):
        from seealso.sources.databases.frames import query_table

        return query_table(place, query, warn)
    if isinstance(place, str):
        raise BadInput("a table is read from a file or a database, and from no other address")
    return place


@contextmanager
def opened_table(name: str, query: str | None, warn: Warn) -> Iterator[Path | MemoryTable]:
    """`table_at` for a command, which also takes a pipe and refuses a query that it cannot use."""
    if query and not is_database(place := located(name)):
        raise BadInput(f"{place if isinstance(place, Path) else 'the address'} is no database")
    if is_pipe(name):
        with saved(name, warn) as (file, _):
            yield file
    else:
        yield table_at(name, query, warn)
