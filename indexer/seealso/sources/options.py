"""The options that say how to read a source."""

import codecs
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from seealso.errors import BadInput
from seealso.sources.formats import format_names as format_names
from seealso.sources.text_formats import TEXT_FORMATS as TEXT_FORMATS
from seealso.sources.text_formats import checked_text_format

DATE_ORDERS = ("dmy", "mdy")

Warn = Callable[[str], None]


def ignore(message: str) -> None:
    """The default `Warn`: report nothing."""


def checked_encoding(name: str, place: str = "") -> str:
    """Python's own name for an encoding of text."""
    try:
        codecs.encode("", name).decode(name)
    except (LookupError, ValueError, TypeError, AttributeError):
        raise BadInput(f"{place}unknown encoding {name!r}") from None
    return codecs.lookup(name).name


def path_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Whether a path matches patterns that are written as in .gitignore."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(line.removeprefix("./") for line in patterns).match_file
    except ValueError as error:
        raise BadInput(f"a path pattern is wrong: {error}") from None


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read a source.

    Attributes:
        encoding: The files' encoding. By default it is the one that they declare, or a guess.
        format: A name such as "csv". By default the content tells.
        columns: For a role such as "title", its column's header, or its number from 1.
        links: A table of links between the pages.
        base_url: Where the site is served. It makes the pages' URLs absolute.
        date_order: How to read 01/02/2024: "dmy" or "mdy".
        sheet: The sheet to read in a workbook.
        fields: The columns and front matter to keep as fields, which readers may see.
        include: Patterns as in .gitignore. If there are any, only matching paths are read.
        exclude_paths: Patterns for the paths to leave out.
        text_format: What the rows' texts are written in, unless a row says so itself. By default
            it is detected for each text.
        cache: A file in which to keep parsed documents between readings. An index sets it.
        query: The SELECT that gives a database's rows.
        change_column: A column of the query that grows whenever its row changes.
    """

    encoding: str | None = None
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    links: Path | None = None
    base_url: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    fields: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()
    cache: Path | None = field(default=None, repr=False)
    text_format: str | None = None
    query: str | None = None
    change_column: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *format_names()):
            names = ", ".join(format_names())
            raise BadInput(f"unknown format {self.format!r}; choose from {names}")
        if self.date_order not in (None, *DATE_ORDERS):
            raise BadInput(f"unknown date order {self.date_order!r}; choose dmy or mdy")
        if self.text_format is not None:
            checked_text_format(self.text_format)
        if self.encoding is not None:
            checked_encoding(self.encoding)
        for name in ("fields", "include", "exclude_paths"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))

    def path_filter(self) -> Callable[..., bool]:
        """Whether to read a page, given the paths by which a user may know it."""
        if not self.include and not self.exclude_paths:
            return lambda *paths: True
        wanted, unwanted = map(path_matcher, (self.include or ("*",), self.exclude_paths))
        return lambda *paths: any(map(wanted, paths)) and not any(map(unwanted, paths))


DEFAULTS = ReadOptions()
