"""Commands that change single pages, or record an editor's choice."""

from collections.abc import Iterable
from pathlib import Path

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
)
from seealso_cli.commands.build import counted
from seealso_cli.options import TEXT, index_argument
from seealso_cli.output import say

titles_argument = click.argument("titles", metavar="TITLE...", nargs=-1, required=True, type=TEXT)
undo_option = click.option("--undo", is_flag=True, help="Take it back.")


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
    from seealso.storage.reads.lookup import find_for_writing
    from seealso.storage.store import Store

    receipt = _apply(folder, (Hide(title, on=False) for title in titles))
    _report(receipt, f"Took back the hide of {counted(receipt.changed, 'page')}.")
    with Store.open(folder) as store, store.read() as snapshot:
        for title in titles:
            page = find_for_writing(snapshot.db, title, snapshot.language)
            if page and page.hidden:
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


@click.command()
@index_argument
@click.argument("title", type=TEXT)
@click.argument("other", type=TEXT)
@undo_option
def block(folder: Path, title: str, other: str, undo: bool) -> None:
    """Keep two pages out of each other's lists."""
    verb = "Unblocked" if undo else "Blocked"
    _report(_apply(folder, [Block(title, other, not undo)]), f"{verb} {title!r} and {other!r}.")
