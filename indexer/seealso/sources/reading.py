"""The one way in: a path to its pages. A reader is imported when its format is met."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.io.formats import HTML_SUFFIXES, MARKDOWN_SUFFIXES, recognise
from seealso.sources.io.streams import check_exists
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.workers import Workers

_MAX_WARNINGS = 30
_DOCUMENTS = ("markdown", "notes", "html")


def read_pages(
    path: Path,
    options: ReadOptions = DEFAULTS,
    workers: Workers | None = None,
    warn: Warn = ignore,
    only: Sequence[Path] = (),
) -> Iterator[Page]:
    """Stream a source's pages. Records with one id are parts of one page.

    Args:
        path: A file, a folder or an archive.
        options: What cannot be told from the source itself.
        workers: Where to parse documents; by default in this process.
        warn: Receives a message for each thing that was guessed or left out.
        only: Files or folders inside the folder `path`. Just their pages are given, as they are
            when the whole folder is read.
    """
    path, warn = Path(path), _at_most(_MAX_WARNINGS, warn)
    check_exists(path)
    inside = (Path(one).resolve().relative_to(path.resolve()) for one in only)
    part = tuple(normalize("NFC", f"{one.as_posix()}/") for one in inside) or ("",)
    if options.links is None:
        pages = _read(path, options, workers, warn, part)
    else:
        from seealso.sources.tables.link_tables import link_columns, with_links

        taken = link_columns(options)
        columns = {role: name for role, name in options.columns.items() if role not in taken}
        pages = _read(path, replace(options, columns=columns), workers, warn, part)
        pages = with_links(pages, Path(options.links), options, warn)
    return _audited(pages, only[0] if only else path, options, warn)


def _at_most(count: int, warn: Warn) -> Warn:
    given = itertools.count(1)

    def limited(message: str) -> None:
        if (number := next(given)) <= count + 1:
            warn(message if number <= count else "more warnings about this source are not shown")

    return limited


def _audited(pages: Iterator[Page], path: Path, options: ReadOptions, warn: Warn) -> Iterator[Page]:
    """A source that gives nothing, or much less than it seems to hold, never does so in silence."""
    count = hidden = empty = 0
    unseen = set(options.fields)
    for page in pages:
        count += 1
        if page.hidden:
            hidden += 1
        elif not (page.entries and page.entries[0].text.strip()) and not page.disambiguation:
            empty += 1
        if unseen:
            unseen.difference_update(page.fields)
        yield page
    if not count:
        chosen = options.include or options.exclude_paths
        reason = "--include and --exclude-path leave none" if chosen else "it holds none to show"
        raise BadInput(f"{path}: no pages found; {reason}")
    if 2 * hidden > count:
        warn(f"{path}: {hidden:,} of {count:,} pages are unpublished or hidden by the source")
    if 2 * empty > count - hidden:
        warn(f"{path}: {empty:,} of {count - hidden:,} pages have no text, only a title")
    if unseen:
        warn(f"{path}: no page has a value for --field {', '.join(sorted(unseen))}")


def is_part_of(path: Path, folder: Path) -> bool:
    """Whether reading the folder reads this document, or this folder of documents, too."""
    if folder.resolve() not in path.resolve().parents or not folder.is_dir():
        return False
    suffixes = (file.suffix.lower() for file in (path.rglob("*") if path.is_dir() else [path]))
    return not (MARKDOWN_SUFFIXES | HTML_SUFFIXES).isdisjoint(suffixes)


def separate_links(paths: list[Path], options: ReadOptions) -> tuple[list[Path], ReadOptions]:
    """Where one of two sources is a table of links, take it as `options.links`."""
    if len(paths) == 2 and options.links is None:
        from seealso.sources.tables.link_tables import is_link_table

        for table, other in (paths[::-1], paths):
            if is_link_table(table, options):
                return [other], replace(options, links=table)
    return paths, options


def _read(
    path: Path,
    options: ReadOptions,
    workers: Workers | None,
    warn: Warn,
    part: tuple[str, ...] = ("",),
) -> Iterator[Page]:
    kind = recognise(path, options)
    if kind in ("folder", *_DOCUMENTS) or path.is_dir():
        from seealso.sources.folders import data_files, read_tree
        from seealso.sources.io.trees import open_tree

        tree = open_tree(path, warn)
        files = data_files(tree) if kind not in _DOCUMENTS else []
        for name in files:
            if f"{name}/".startswith(part):
                yield from _read(path / name, options, workers, warn)
        if not files:
            if kind not in ("folder", *_DOCUMENTS):
                raise BadInput(f"{path}: a folder, where a {kind} file was expected")
            documents = read_tree(tree, kind, options, workers, warn)
            yield from (page for name, page in documents if f"{name}/".startswith(part))
    elif kind == "mediawiki":
        from seealso.sources.wiki.mediawiki import read_dump

        yield from read_dump(path, options, workers, warn)
    elif kind == "wordpress":
        from seealso.sources.wiki.wordpress import read_export

        yield from read_export(path, options, warn)
    else:
        from seealso.sources.tables.row_pages import read_rows

        yield from read_rows(path, kind, options, warn)
