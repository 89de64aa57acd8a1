"""Commands that change single pages, or record an editor's choice."""

import datetime
import functools
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from seealso.changes import (
    Block,
    ById,
    ByPath,
    Change,
    DeleteEntry,
    DeletePage,
    Hide,
    MarkAnswer,
    NeverRecommend,
    PageName,
    Pages,
    Pin,
    Receipt,
    Rename,
    SetFields,
)
from seealso.errors import UnknownTitle
from seealso_cli.commands.build import counted
from seealso_cli.options import TEXT, index_argument
from seealso_cli.output import say, show_progress, tell, warn

titles_argument = click.argument("titles", metavar="TITLE...", nargs=-1, required=True, type=TEXT)
undo_option = click.option("--undo", is_flag=True, help="Take it back.")
id_option = click.option(
    "--id",
    "named",
    is_flag=True,
    callback=lambda _context, _option, by_id: ById if by_id else str,
    help="Name pages by id alone, and never by title, alias or URL.",
)
Naming = Callable[[str], PageName]


def _apply(folder: Path, changes: Iterable[Change]) -> Receipt:
    from seealso.indexing import edit

    with show_progress() as progress:
        return edit(folder, changes, progress=progress, warn=warn)


def _report(receipt: Receipt, done: str) -> None:
    say(done if receipt.changed else "Nothing changed: it was so already.")


@click.command()
@index_argument
@titles_argument
@click.option("--entries", is_flag=True, help="The names are entry ids: remove those entries.")
@id_option
def remove(folder: Path, titles: tuple[str, ...], entries: bool, named: Naming) -> None:
    """Delete pages. If one of them is unknown, none is deleted.

    A title that could be another page's id is refused; give the id or the URL.
    """
    names = dict.fromkeys(titles)
    if entries:
        _apply(folder, map(DeleteEntry, names))
        say(f"Removed {counted(len(names), 'entry', 'entries')}.")
        return
    receipt = _apply(folder, (DeletePage(named(name)) for name in names))
    say(f"Removed {counted(receipt.changed, 'page')}.")
    for name in receipt.missing:
        say(f"{name!r} was removed already; to remove another page of that name, give its id.")


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("new_title", type=TEXT)
@id_option
def rename(folder: Path, title: str, new_title: str, named: Naming) -> None:
    """Give a page a new title. The old one stays as an alias."""
    receipt = _apply(folder, [Rename(named(title), new_title)])
    _report(receipt, f"Renamed {title!r} to {new_title!r}.")


@click.command("set-fields")
@index_argument
@click.argument("title", type=TEXT)
@click.argument("settings", metavar="NAME=VALUE...", nargs=-1, required=True, type=TEXT)
@id_option
def set_fields(folder: Path, title: str, settings: tuple[str, ...], named: Naming) -> None:
    """Change some fields of a page, such as price=19.90 in_stock=false. NAME= removes one.

    A value is a number, true or false, a date such as 2024-03-31, a list such as '["a", "b"]',
    or else text. Quotes keep it text: sku='"1234"'.
    """
    pairs = [setting.partition("=") for setting in settings]
    if not all(name and mark for name, mark, _ in pairs):
        raise click.UsageError("write each field as NAME=VALUE, such as price=19.90")
    fields = {name: _field_value(value) for name, _, value in pairs}
    receipt = _apply(folder, [SetFields(named(title), fields)])
    _report(receipt, f"Set {counted(len(fields), 'field')} of {title!r}.")


def _field_value(written: str) -> Any:
    with suppress(ValueError, RecursionError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", written):
            return datetime.date.fromisoformat(written)
        spelling = written.lower() if written.lower() in ("true", "false") else written
        return json.loads(spelling, parse_constant=str)
    return written or None


def pages_argument(command: Callable[..., None]) -> Any:
    """Add titles and path patterns; the command gets them as `pages`."""

    @click.argument("titles", metavar="[TITLE]...", nargs=-1, type=TEXT)
    @click.option(
        "--path",
        "patterns",
        type=TEXT,
        multiple=True,
        metavar="GLOB",
        help="Pages, now or later, whose id or URL path matches, such as '*/legal'. Repeatable.",
    )
    @id_option
    @functools.wraps(command)
    def with_pages(
        titles: tuple[str, ...], patterns: tuple[str, ...], named: Naming, **given: Any
    ) -> None:
        if not (titles or patterns):
            raise click.UsageError("give a TITLE, or a pattern with --path")
        try:
            command(pages=[*map(named, titles), *map(ByPath, patterns)], **given)
        except UnknownTitle as error:
            if "*" in error.title:
                tell(f"To give a pattern, write --path {error.title!r}.")
            raise

    return with_pages


def _report_marks(receipt: Receipt, done: str, pages: list[Pages], on: bool) -> None:
    if not any(isinstance(page, ByPath) for page in pages):
        return _report(receipt, done)
    say(f"{done} The pattern holds for later pages too." if on else done)


@click.command()
@index_argument
@pages_argument
def hide(folder: Path, pages: list[Pages]) -> None:
    """Hide pages from readers. No import shows them again."""
    receipt = _apply(folder, map(Hide, pages))
    _report_marks(receipt, f"Hid {counted(receipt.changed, 'page')}.", pages, True)


@click.command()
@index_argument
@pages_argument
def unhide(folder: Path, pages: list[Pages]) -> None:
    """Take back an editor's hide. A page that its source hides stays hidden."""
    receipt = _apply(folder, (Hide(page, on=False) for page in pages))
    done = f"Took back the hide of {counted(receipt.changed, 'page')}."
    _report_marks(receipt, done, pages, False)


@click.command("never-recommend")
@index_argument
@pages_argument
@undo_option
def never_recommend(folder: Path, pages: list[Pages], undo: bool) -> None:
    """Keep pages out of every list. They keep lists of their own."""
    receipt = _apply(folder, (NeverRecommend(page, not undo) for page in pages))
    verb = "may be recommended again" if undo else "will stand in no list"
    _report_marks(receipt, f"{counted(receipt.changed, 'page')} {verb}.", pages, not undo)


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("other", type=TEXT)
@undo_option
@id_option
def pin(folder: Path, title: str, other: str, undo: bool, named: Naming) -> None:
    """Put OTHER first in the list of TITLE."""
    verb = "Unpinned" if undo else "Pinned"
    receipt = _apply(folder, [Pin(named(title), named(other), not undo)])
    _report(receipt, f"{verb} {other!r} in the list of {title!r}.")


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("other", type=TEXT)
@undo_option
@id_option
def block(folder: Path, title: str, other: str, undo: bool, named: Naming) -> None:
    """Keep two pages out of each other's lists."""
    verb = "Unblocked" if undo else "Blocked"
    receipt = _apply(folder, [Block(named(title), named(other), not undo)])
    _report(receipt, f"{verb} {title!r} and {other!r}.")


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("other", type=TEXT)
@click.argument("opinion", type=click.Choice(["good", "bad", "none"]))
@id_option
def mark(folder: Path, title: str, other: str, opinion: Any, named: Naming) -> None:
    """Say whether OTHER is a good answer in the list of TITLE.

    A bad one leaves that list at once, and the next build learns from both.
    """
    given = None if opinion == "none" else opinion
    receipt = _apply(folder, [MarkAnswer(named(title), named(other), given)])
    _report(receipt, f"{other!r} is {given or 'unmarked'} in the list of {title!r}.")
