"""`seealso events` and `seealso trending`: learning from what visitors do."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from seealso.errors import BadInput
from seealso.queries import ModelName
from seealso.sources.options import ReadOptions
from seealso_cli.index_access import ask
from seealso_cli.options import (
    TEXT,
    database_options,
    index_argument,
    json_option,
    list_option,
    table_options,
)
from seealso_cli.output import print_items, print_json, print_table, say, show_progress, tell, warn

if TYPE_CHECKING:
    from seealso.events import Events

Result = TypeVar("Result")


def _with_events(folder: Path, action: Callable[["Events"], Result]) -> Result:
    from seealso.events import Events

    return ask(folder, lambda index: action(Events(index)))


@click.group()
def events() -> None:
    """Learn from what visitors view, click and buy."""


@events.command()
@index_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--items", metavar="FILE", help="A catalogue, where items are not named as pages.")
@database_options
@table_options
@json_option
def add(
    folder: Path, files: tuple[Path, ...], items: Path | None, read: ReadOptions, as_json: bool
) -> None:
    """Store the events of tables, such as one of session, item and time, or of access logs."""
    add_files(folder, files, items, read, as_json)


def add_files(
    folder: Path, files: tuple[Path, ...], items: Path | None, read: ReadOptions, as_json: bool
) -> None:
    from seealso import Index
    from seealso.events import Events

    for file in files:
        with Index(folder) as index, show_progress() as progress:
            receipt = Events(index).add(file, items=items, read=read, progress=progress, warn=warn)
        items = None
        if not (receipt.stored or receipt.repeated):
            raise BadInput(
                f"{file}: its {receipt.expired:,} events are too old to keep; "
                "`seealso events expire INDEX --days N` raises the limit"
            )
        if receipt.unknown:
            names = ", ".join(map(repr, receipt.unknown_items))
            warn(f"{file}: {receipt.unknown:,} events name an unknown item, such as {names}")
        others = {"were stored already": receipt.repeated, "are too old to keep": receipt.expired}
        rest = "".join(f" {count:,} {what}." for what, count in others.items() if count)
        if as_json:
            print_json(receipt)
        else:
            say(f"Stored {receipt.stored:,} events.{rest}")


@events.command()
@index_argument
@click.argument("user", type=TEXT, required=False)
@click.option(
    "--recent",
    type=TEXT,
    multiple=True,
    metavar="ITEM",
    help="A page or item that the visitor has just seen. Repeatable.",
)
@list_option("k")
@list_option("offset")
@list_option("exclude")
@list_option("categories")
@json_option
def recommend(folder: Path, user: str | None, as_json: bool, **given: Any) -> None:
    """List what USER, or a visitor with these --recent pages, is likeliest to take next."""
    print_personal_list(folder, user, as_json, **given)


def print_personal_list(folder: Path, user: str | None, as_json: bool, **given: Any) -> None:
    found = _with_events(folder, lambda events: events.recommend(user, warn=warn, **given))
    if as_json:
        return print_json({"user": user, "items": found})
    rows = [(each.item, each.title, each.score) for each in found]
    print_items(["item", "title", "score"], rows, "No item is left to recommend.")


@click.command()
@index_argument
@list_option("k")
@list_option("offset")
@list_option("categories")
@click.option("--days", default=7.0, show_default=True, help="How many days count as lately.")
@json_option
def trending(folder: Path, as_json: bool, **given: Any) -> None:
    """List what visitors have taken most of late, and more than before."""
    found = _with_events(folder, lambda events: events.trending(**given))
    if as_json:
        return print_json({"items": found})
    rows = [(each.item, each.title, each.score, each.visitors) for each in found]
    otherwise = "Nothing has had three visitors lately; `seealso events add` takes events."
    print_items(["item", "title", "score", "visitors"], rows, otherwise)


@events.command()
@index_argument
@click.option("--on/--off", default=None, help="Whether the box reports views and clicks.")
@click.option(
    "--compare",
    nargs=2,
    type=click.Choice(get_args(ModelName)),
    metavar="MODEL MODEL",
    help="Show half of the visitors the one model's lists, and half the other's.",
)
def box(folder: Path, on: bool | None, compare: tuple[ModelName, ...] | None) -> None:
    """Let the box report what it shows and what is clicked. With no option, say whether it does."""
    if on is None and compare:
        raise BadInput("a comparison needs the box's reports; give --on too")
    if on is not None:
        _with_events(folder, lambda events: events.set_box(on, compare or ()))
    now = _with_events(folder, lambda events: events.box_settings())
    say(f"The box reports {'views and clicks' if now.on else 'nothing'}.")
    if now.compare:
        say(f"Visitors are split between {' and '.join(now.compare)}.")


@events.command()
@index_argument
@json_option
def clicks(folder: Path, as_json: bool) -> None:
    """Show how often lists were clicked, by model and position, and compare two models."""
    from seealso.evaluation import click_sections

    found = _with_events(folder, lambda events: events.click_through())
    if as_json:
        return print_json(found)
    if not found.models:
        return tell("No list has been reported; `seealso events box INDEX --on` starts that.")
    for section in click_sections(found):
        say(f"{section.heading}. {section.explanation}")
        print_table(section.headers, section.rows)
        say()


@events.command()
@index_argument
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Show how many events are stored, and for how long."""
    found = _with_events(folder, lambda events: events.status())
    if as_json:
        return print_json(found)
    say(
        f"{found.events:,} events by {found.visitors:,} visitors on {found.pages:,} pages or items."
    )
    effect = "move" if found.clicks_count else "do not move"
    say(f"{found.impressions:,} answers were shown, and their clicks {effect} the default lists.")
    say(f"Events are kept for {found.keep_days:,} days.")


@events.command()
@index_argument
@click.option("--days", type=int, metavar="N", help="Keep only N days, now and from now on.")
def expire(folder: Path, days: int | None) -> None:
    """Delete the events that are past their time. Adding events and serving do this daily."""
    say(f"Deleted {_with_events(folder, lambda events: events.expire(days)):,} events.")


@events.command()
@index_argument
@click.argument("user", type=TEXT)
def erase(folder: Path, user: str) -> None:
    """Remove the events and ratings of USER, or of a session, from every file of the index."""
    gone = _with_events(folder, lambda events: events.erase_user(user))
    say(f"Erased {gone:,} events and ratings." if gone else f"Nothing is stored of {user!r}.")
