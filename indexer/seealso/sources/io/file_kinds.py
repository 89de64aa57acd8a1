"""Telling archives, workbooks, Parquet and SQLite from text, by a file's first bytes."""

import zipfile
from pathlib import Path

from seealso.errors import BadInput
from seealso.sources.io.streams import open_bytes


def binary_kind(path: Path) -> str | None:
    """One of "parquet", "sqlite", "workbook", "folder" for an archive, or None for text."""
    with open_bytes(path) as stream:
        start = stream.read(512)
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    if start.startswith(b"SQLite format 3\0"):
        return "sqlite"
    if start[257:262] == b"ustar" and b"\0" in start:
        return "folder"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with open_zip(path) as archive:
        is_office = {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist())
    return "workbook" if is_office else "folder"


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise BadInput(
            f"{path}: the archive is cut short or damaged: "
            f"no list of its files before byte {path.stat().st_size:,}"
        ) from None
