"""Recognising a file's format, by its content where that tells and else by its name."""

import re
import zipfile
from pathlib import Path

from seealso.errors import BadInput
from seealso.sources.io.streams import decoded_blocks, open_bytes, plain_suffix
from seealso.sources.options import ReadOptions

MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdown", ".mkd", ".mdx", ".txt", ".text"}
HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
_HEAD_SIZE = 2**16


def recognise(path: Path, options: ReadOptions) -> str:
    """One of `FORMATS`, or "folder" for a folder or archive of documents."""
    if options.format:
        return options.format
    if path.is_dir():
        return "folder"
    if binary := binary_format(path):
        return binary
    suffix = plain_suffix(path)
    if suffix in HTML_SUFFIXES:
        return "html"
    if suffix in MARKDOWN_SUFFIXES - {".txt"}:
        return "markdown"
    head = ""
    with open_bytes(path) as stream:
        for text in decoded_blocks(stream, path, options.encoding, _HEAD_SIZE):
            head += text if head else text.lstrip()
            if len(head) >= _HEAD_SIZE:
                break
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
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with open_zip(path) as archive:
            names = set(archive.namelist())
        if "xl/workbook.xml" in names:
            return "xlsx"
        if names.isdisjoint(("[Content_Types].xml", "content.xml")):
            return "folder"
    elif not start.startswith(b"\xd0\xcf\x11\xe0"):
        return None
    raise BadInput(
        f"{path}: cannot read this kind of office file; save it as xlsx or CSV, without a password"
    )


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
