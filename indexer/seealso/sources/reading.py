"""The one way in: a path to its pages."""

from collections.abc import Iterator
from pathlib import Path

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources import jsonl
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.workers import Workers

DEFAULTS = ReadOptions()


def read_pages(
    path: Path, options: ReadOptions = DEFAULTS, workers: Workers | None = None, warn: Warn = ignore
) -> Iterator[Page]:
    """Stream a source's pages. Records with one id are parts of one page."""
    path = Path(path)
    empty = True
    for page in jsonl.pages_of(jsonl.read_objects(path, options.encoding), path, options):
        empty = False
        yield page
    if empty:
        raise BadInput(f"{path}: no pages found; the source is empty")
