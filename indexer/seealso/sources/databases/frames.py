"""A query's rows as a table of ratings, items or events."""

from pathlib import Path

import polars as pl

from seealso.errors import BadInput
from seealso.sources.databases.connection import opened
from seealso.sources.options import Warn
from seealso.sources.tables.memory import MemoryTable
from seealso.sources.tables.text_cells import from_columns


def query_table(database: Path | str, text: str | None, warn: Warn) -> MemoryTable:
    """It is fetched whole, since those readers go through a table's start several times."""
    with opened(database, text, warn) as query:
        if len(set(query.columns)) < len(query.columns):
            raise BadInput(f"{query.name}: two columns have the same name; rename one with AS")
        frames = [pl.DataFrame(schema=dict.fromkeys(query.columns, pl.String))]
        for rows in query.batches(f"SELECT * FROM {query.table}"):
            columns = zip(query.columns, zip(*rows, strict=True), strict=True)
            frames.append(from_columns(dict(columns), query.name).select(frames[0].columns))
    return MemoryTable(pl.concat(frames), query.name)
