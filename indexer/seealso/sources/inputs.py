"""What the command and the server use to read texts, tables and values that are no source."""

from seealso.sources.fields import from_json
from seealso.sources.io.streams import decode, open_bytes
from seealso.sources.scopes import language_tag
from seealso.sources.tables.places import opened_table
from seealso.sources.tables.records import date_of
from seealso.sources.tables.table import TableRows, read_table

__all__ = [
    "TableRows",
    "date_of",
    "decode",
    "from_json",
    "language_tag",
    "open_bytes",
    "opened_table",
    "read_table",
]
