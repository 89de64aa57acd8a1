"""The one way in: a path to its pages. A reader is imported when its format is met."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.io.formats import recognise
from seealso.sources.io.streams import check_exists
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.workers import Workers


def read_pages(
    path: Path, options: ReadOptions = DEFAULTS, workers: Workers | None = None, warn: Warn = ignore
) -> Iterator[Page]:
    """Stream a source's pages. Records with one id are parts of one page."""
    path = Path(path)
    check_exists(path)
    if options.links is None:
        pages = _read(path, options, workers, warn)
    else:
        from seealso.sources.tables.link_tables import link_columns, with_links

        taken = link_columns(options)
        columns = {role: name for role, name in options.columns.items() if role not in taken}
        pages = _read(path, replace(options, columns=columns), workers, warn)
        pages = with_links(pages, Path(options.links), options, warn)
    first = next(pages, None)
    if first is None:
        raise BadInput(f"{path}: no pages found; the source is empty")
    yield first
    yield from pages


def separate_links(paths: list[Path], options: ReadOptions) -> tuple[list[Path], ReadOptions]:
    """Where one of two sources is a table of links, take it as `options.links`."""
    if len(paths) == 2 and options.links is None:
        from seealso.sources.tables.link_tables import is_link_table

        for table, other in (paths[::-1], paths):
            if is_link_table(table, options):
                return [other], replace(options, links=table)
    return paths, options


def _read(path: Path, options: ReadOptions, workers: Workers | None, warn: Warn) -> Iterator[Page]:
    kind = recognise(path, options)
    if kind in ("folder", "markdown", "html") or path.is_dir():
        from seealso.sources.folders import data_files, read_tree
        from seealso.sources.io.trees import open_tree

        tree = open_tree(path, warn)
        parts = data_files(tree) if kind not in ("markdown", "html") else []
        for name in parts:
            yield from _read(path / name, options, workers, warn)
        if not parts:
            if kind not in ("folder", "markdown", "html"):
                raise BadInput(f"{path}: a folder, where a {kind} file was expected")
            yield from read_tree(tree, kind, options, workers, warn)
    elif kind == "mediawiki":
        from seealso.sources.wiki.mediawiki import read_dump

        yield from read_dump(path, options, workers)
    elif kind == "wordpress":
        from seealso.sources.wiki.wordpress import read_export

        yield from read_export(path, options, warn)
    else:
        from seealso.sources.tables.row_pages import read_rows

        yield from read_rows(path, kind, options, warn)
