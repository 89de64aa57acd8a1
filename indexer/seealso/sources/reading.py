"""Reading a file, a folder, an archive, a site or a database as pages."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.progress import Progress
from seealso.sources.cleaning import cleaned
from seealso.sources.formats import recognise
from seealso.sources.formats.base import ReadJob
from seealso.sources.formats.documents import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from seealso.sources.io.pipes import saved
from seealso.sources.io.streams import check_exists
from seealso.sources.live import live_source
from seealso.sources.live.base import Checkpoint, LiveJob
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.workers import Workers

_MAX_WARNINGS = 30


def read_pages(
    path: Path,
    options: ReadOptions = DEFAULTS,
    workers: Workers | None = None,
    warn: Warn = ignore,
    only: Sequence[Path] = (),
) -> Iterator[Page]:
    """Stream a source's pages, as an index stores them. Records with one id are parts of one page.

    Args:
        path: A file, a folder or an archive.
        options: What cannot be told from the source itself.
        workers: Where to parse documents; by default in this process.
        warn: Receives a message for each thing that was guessed or left out.
        only: Files or folders inside the folder `path`. Just their pages are given, as they are
            when the whole folder is read.
    """
    return map(cleaned, raw_pages(path, options, workers, warn, only))


def raw_pages(
    path: Path,
    options: ReadOptions,
    workers: Workers | None,
    warn: Warn,
    only: Sequence[Path] = (),
    checkpoint: Checkpoint | None = None,
) -> Iterator[Page]:
    """`read_pages` without the cleaning, for the store, which cleans all that it is given."""
    path, warn = Path(path), _at_most(_MAX_WARNINGS, warn)
    checkpoint = checkpoint or Checkpoint()
    check_exists(path)
    inside = (Path(one).resolve().relative_to(path.resolve()) for one in only)
    parts = tuple(normalize("NFC", f"{one.as_posix()}/") for one in inside) or ("",)

    def read(options: ReadOptions) -> Iterator[Page]:
        job = ReadJob(path, options, workers, warn, parts, checkpoint)
        yield from recognise(path, options).pages(job)

    pages = joined_with_links(read, options, warn)
    return _audited(pages, only[0] if only else path, options, warn, checkpoint)


def live_pages(
    address: str,
    options: ReadOptions,
    workers: Workers | None,
    warn: Warn,
    checkpoint: Checkpoint,
    progress: Progress,
) -> Iterator[Page]:
    """`raw_pages` for a site or a database."""
    source, warn = live_source(address), _at_most(_MAX_WARNINGS, warn)

    def read(options: ReadOptions) -> Iterator[Page]:
        return source.pages(LiveJob(address, options, workers, warn, checkpoint, progress))

    pages = joined_with_links(read, options, warn)
    return _audited(pages, source.public_address(address), options, warn, checkpoint)


def piped_pages(
    pipe: str, options: ReadOptions, workers: Workers | None, warn: Warn
) -> Iterator[Page]:
    """`raw_pages` for standard input or another pipe."""
    with saved(pipe, warn) as (file, warn_of_pipe):
        yield from raw_pages(file, options, workers, warn_of_pipe)


def joined_with_links(
    read: Callable[[ReadOptions], Iterator[Page]], options: ReadOptions, warn: Warn
) -> Iterator[Page]:
    """The pages that `read` gives, with the links of the table that the options name, if any."""
    if options.links is None:
        return read(options)
    from seealso.sources.tables.link_tables import link_columns, with_links

    taken = link_columns(options)
    columns = {role: name for role, name in options.columns.items() if role not in taken}
    return with_links(read(replace(options, columns=columns)), Path(options.links), options, warn)


def _at_most(count: int, warn: Warn) -> Warn:
    given = itertools.count(1)

    def limited(message: str) -> None:
        if (number := next(given)) <= count + 1:
            warn(message if number <= count else "more warnings about this source are not shown")

    return limited


def _audited(
    pages: Iterator[Page], path: object, options: ReadOptions, warn: Warn, checkpoint: Checkpoint
) -> Iterator[Page]:
    """Pass the pages on, and report a source that gives none, or mostly hidden or empty ones."""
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
    if checkpoint.deleted is not None:  # These were only the changes.
        return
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
