"""Telling a database by the name that a user gives, without loading a driver."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from seealso.sources.databases.dialects import BY_SCHEME
from seealso.sources.io.file_kinds import binary_kind
from seealso.sources.live import scheme_of

_SQLITE_URL = re.compile(r"sqlite3?(?:\+\w+)?://([^?]*)", re.IGNORECASE)


def located(name: str | os.PathLike[str]) -> Path | str:
    """A path, also for an SQLite URL, or else an address."""
    if not (isinstance(name, str) and scheme_of(name)):
        return Path(name)
    if not (url := _SQLITE_URL.match(name)):
        return name
    # Some programs write an absolute path after three slashes, and others after four.
    relative, absolute = Path(unquote(url[1]).removeprefix("/")), Path(unquote(url[1]))
    return absolute if absolute.exists() and not relative.exists() else relative


def is_database(place: Path | str) -> bool:
    if isinstance(place, str):
        return scheme_of(place) in BY_SCHEME
    return place.is_file() and binary_kind(place) == "sqlite"
