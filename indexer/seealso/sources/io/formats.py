"""Recognising a file's format, by its content where that tells and else by its name."""

import re
import zipfile
from pathlib import Path

from seealso.errors import BadInput
from seealso.sources.io.streams import open_bytes, plain_suffix, text_blocks
from seealso.sources.options import ReadOptions

MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdown", ".mkd", ".mdx", ".txt", ".text"}
HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
_HEAD_SIZE = 2**16


def recognise(path: Path, options: ReadOptions) -> str:
    """One of `FORMATS`, with "xlsx" for any workbook, or "folder" for a folder or archive."""
    if options.format:
        return "xlsx" if options.format in ("xls", "ods") else options.format
    if path.is_dir():
        return "folder"
    if binary := binary_format(path):
        return binary
    suffix = plain_suffix(path)
    if suffix in HTML_SUFFIXES:
        return "html"
    if suffix in MARKDOWN_SUFFIXES - {".txt"}:
        return "markdown"
    blocks = map(str.lstrip, text_blocks(path, options.encoding))
    head = next(filter(None, blocks), "")[:_HEAD_SIZE]
    if not head:
        raise BadInput(f"{path}: the file is empty")
    if suffix in (".csv", ".tsv"):
        return "csv"
    if re.match(r"\[\s*[{\]]", head):
        return "json"
    if suffix in (".jsonl", ".ndjson") or re.match(r"\{.*\}[ \t]*\n\s*\{", head):
        return "jsonl"
    if suffix == ".json" or re.match(r'\{\s*"', head):
        return "json"
    if head.startswith("<") or suffix == ".xml":
        return _markup_format(path, head)
    return "csv"


def binary_format(path: Path) -> str | None:
    """ "parquet", "xlsx", "folder" for an archive, or None for text."""
    with open_bytes(path) as stream:
        start = stream.read(512)
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    if start[257:262] == b"ustar" and b"\0" in start:
        return "folder"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "xlsx"
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with open_zip(path) as archive:
        is_office = {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist())
    return "xlsx" if is_office else "folder"


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise BadInput(
            f"{path}: the archive is cut short or damaged: "
            f"no list of its files before byte {path.stat().st_size:,}"
        ) from None


def _markup_format(path: Path, head: str) -> str:
    if re.search(r"<(\w+:)?mediawiki[\s>]", head):
        return "mediawiki"
    if "wordpress.org/export/" in head:
        return "wordpress"
    if re.search(r"<(!doctype )?html[\s>]", head, re.IGNORECASE):
        return "html"
    raise BadInput(f"{path}: this is neither a MediaWiki dump nor a WordPress export")
