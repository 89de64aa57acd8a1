"""The one way in: a path to its pages."""

from collections.abc import Iterator
from pathlib import Path

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.formats import recognise
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.sources.rows import read_rows
from seealso.workers import Workers


def read_pages(
    path: Path, options: ReadOptions = DEFAULTS, workers: Workers | None = None, warn: Warn = ignore
) -> Iterator[Page]:
    """Stream a source's pages. Records with one id are parts of one page."""
    path = Path(path)
    empty = True
    for page in read_rows(path, recognise(path, options), options, warn):
        empty = False
        yield page
    if empty:
        raise BadInput(f"{path}: no pages found; the source is empty")
