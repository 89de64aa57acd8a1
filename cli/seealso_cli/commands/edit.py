"""Commands that change single pages, or record an editor's choice."""

import datetime
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from seealso.changes import (
    Block,
    Change,
    DeleteEntry,
    DeletePage,
    Hide,
    NeverRecommend,
    Pin,
    Receipt,
    Rename,
    SetFields,
)
from seealso_cli.commands.build import counted
from seealso_cli.options import TEXT, index_argument
from seealso_cli.output import say, warn

titles_argument = click.argument("titles", metavar="TITLE...", nargs=-1, required=True, type=TEXT)
undo_option = click.option("--undo", is_flag=True, help="Take it back.")
_IDLE_PINS = {
    "deleted": "one of the pages is deleted",
    "hidden": "one of the pages is hidden",
    "blocked": "the two pages are blocked",
    "never_recommend": "the pinned page is never recommended",
}


def _apply(folder: Path, changes: Iterable[Change]) -> Receipt:
    from seealso.storage.store import Store
    from seealso.storage.writes.batches import apply_changes

    with Store.open(folder) as store:
        return apply_changes(store, changes, must_exist=True)


def _report(receipt: Receipt, done: str) -> None:
    say(done if receipt.changed else "Nothing changed: it was so already.")


@click.command()
@index_argument
@titles_argument
@click.option("--entries", is_flag=True, help="The names are entry ids: remove those entries.")
def remove(folder: Path, titles: tuple[str, ...], entries: bool) -> None:
    """Delete pages. If one of them is unknown, none is deleted."""
    names = dict.fromkeys(titles)
    if entries:
        _apply(folder, map(DeleteEntry, names))
        say(f"Removed {counted(len(names), 'entry', 'entries')}.")
        return
    receipt = _apply(folder, map(DeletePage, names))
    say(f"Removed {counted(receipt.changed, 'page')}.")
    for name in receipt.missing:
        say(f"{name!r} was removed already; to remove another page of that name, give its id.")


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("new_title", type=TEXT)
def rename(folder: Path, title: str, new_title: str) -> None:
    """Give a page a new title. The old one stays as an alias."""
    _report(_apply(folder, [Rename(title, new_title)]), f"Renamed {title!r} to {new_title!r}.")


@click.command("set-fields")
@index_argument
@click.argument("title", type=TEXT)
@click.argument("settings", metavar="NAME=VALUE...", nargs=-1, required=True, type=TEXT)
def set_fields(folder: Path, title: str, settings: tuple[str, ...]) -> None:
    """Change some fields of a page, such as price=19.90 in_stock=false. NAME= removes one.

    A value is a number, true or false, a date such as 2024-03-31, a list such as '["a", "b"]',
    or else text. Quotes keep it text: sku='"1234"'.
    """
    pairs = [setting.partition("=") for setting in settings]
    if not all(name and mark for name, mark, _ in pairs):
        raise click.UsageError("write each field as NAME=VALUE, such as price=19.90")
    fields = {name: _field_value(value) for name, _, value in pairs}
    receipt = _apply(folder, [SetFields(title, fields)])
    _report(receipt, f"Set {counted(len(fields), 'field')} of {title!r}.")


def _field_value(written: str) -> Any:
    with suppress(ValueError, RecursionError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", written):
            return datetime.date.fromisoformat(written)
        spelling = written.lower() if written.lower() in ("true", "false") else written
        return json.loads(spelling, parse_constant=str)
    return written or None


@click.command()
@index_argument
@titles_argument
def hide(folder: Path, titles: tuple[str, ...]) -> None:
    """Hide pages from readers. No import shows them again."""
    receipt = _apply(folder, map(Hide, titles))
    _report(receipt, f"Hid {counted(receipt.changed, 'page')}.")


@click.command()
@index_argument
@titles_argument
def unhide(folder: Path, titles: tuple[str, ...]) -> None:
    """Take back an editor's hide. A page that its source hides stays hidden."""
    from seealso.storage.store import Store

    receipt = _apply(folder, (Hide(title, on=False) for title in titles))
    _report(receipt, f"Took back the hide of {counted(receipt.changed, 'page')}.")
    with Store.open(folder) as store, store.read() as snapshot:
        for title in titles:
            if snapshot.is_hidden(title):
                say(f"{title!r} stays hidden, because its source hides it.")


@click.command("never-recommend")
@index_argument
@titles_argument
@undo_option
def never_recommend(folder: Path, titles: tuple[str, ...], undo: bool) -> None:
    """Keep pages out of every list. They keep lists of their own."""
    receipt = _apply(folder, (NeverRecommend(title, not undo) for title in titles))
    verb = "may be recommended again" if undo else "will stand in no list"
    _report(receipt, f"{counted(receipt.changed, 'page')} {verb}.")


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("other", type=TEXT)
@undo_option
def pin(folder: Path, title: str, other: str, undo: bool) -> None:
    """Put OTHER first in the list of TITLE."""
    verb = "Unpinned" if undo else "Pinned"
    receipt = _apply(folder, [Pin(title, other, not undo)])
    _report(receipt, f"{verb} {other!r} in the list of {title!r}.")
    if receipt.changed and not undo:
        from seealso.storage.reads.choices import editors_choices
        from seealso.storage.store import Store

        with Store.open(folder) as store, store.read() as snapshot:
            for newest in editors_choices(snapshot, "pin", "", -1, 0)[-1:]:
                if newest.idle:
                    warn(f"the pin has no effect while {_IDLE_PINS[newest.idle]}")


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("other", type=TEXT)
@undo_option
def block(folder: Path, title: str, other: str, undo: bool) -> None:
    """Keep two pages out of each other's lists."""
    verb = "Unblocked" if undo else "Blocked"
    _report(_apply(folder, [Block(title, other, not undo)]), f"{verb} {title!r} and {other!r}.")
