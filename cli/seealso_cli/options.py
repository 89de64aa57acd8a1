"""Arguments and options that several commands share."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from seealso.queries import MODELS, ExcludeLinked, ListOptions
from seealso.sources.options import DATE_ORDERS, FORMATS, ReadOptions

Command = Callable[..., Any]


class _Text(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """Refuses bytes that are no text, which Python lets through in arguments."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            value.encode()
        except UnicodeEncodeError:
            self.fail(f"{value!a} is not text in this terminal's encoding", param, ctx)
        return value


TEXT = _Text()
PATH = click.Path(path_type=Path, readable=False)  # Whoever opens it says what is wrong with it.

index_argument = click.argument("folder", metavar="INDEX", type=PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The files' encoding, such as cp1254.  [default: detected]"
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Run on the Dask scheduler at this address."
)
model_option = click.option(
    "--model", type=click.Choice(MODELS), default="blend", show_default=True, help="How to score."
)


def _roles(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(role and header for role, _, header in pairs):
        raise click.BadParameter("write it as ROLE=HEADER, such as title=Name")
    return {role.strip().lower(): header for role, _, header in pairs}


columns_option = click.option(
    "--column",
    "columns",
    metavar="ROLE=HEADER",
    multiple=True,
    callback=_roles,
    help="The header of a column that is not recognised by its name. Repeatable.",
)

sheet_option = click.option("--sheet", metavar="NAME", help="The sheet to read in a workbook.")
date_order_option = click.option(
    "--date-order", type=click.Choice(DATE_ORDERS), help="How to read dates such as 01/02/2024."
)

_READ_OPTIONS = (
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        metavar="NAME",
        help=f"One of {', '.join(FORMATS)}.  [default: detected]",
    ),
    encoding_option,
    columns_option,
    sheet_option,
    date_order_option,
    click.option("--links", type=PATH, metavar="FILE", help="A separate table of links."),
    click.option("--base-url", metavar="URL", help="Where the site is published, for page URLs."),
)

_LIST_OPTIONS = (
    click.option("-k", default=10, show_default=True, metavar="N", help="The length of a list."),
    click.option("--offset", default=0, metavar="N", help="Skip this many answers first."),
    model_option,
    click.option(
        "--exclude-linked",
        type=click.Choice(get_args(ExcludeLinked)),
        default="none",
        show_default=True,
        help="Leave out the pages that this one links to (out), and those that link to it (both).",
    ),
    click.option(
        "--exclude", type=TEXT, multiple=True, metavar="TITLE", help="Leave this out. Repeatable."
    ),
    click.option(
        "--category",
        "categories",
        type=TEXT,
        multiple=True,
        metavar="C",
        help="Only pages in this category, or in any of several.",
    ),
    click.option(
        "--exclude-category",
        "exclude_categories",
        type=TEXT,
        multiple=True,
        metavar="C",
        help="No pages in this category. Repeatable.",
    ),
    click.option("--max-in-links", type=int, metavar="N", help="Only pages with so few in-links."),
    click.option("--targets", is_flag=True, help="Only targets: long pages with few in-links."),
    click.option(
        "--min-score", type=float, metavar="S", help="The lowest score.  [default: the model's]"
    ),
    click.option(
        "--diversity",
        default=0.0,
        metavar="0..1",
        help="How far to avoid answers that resemble earlier ones.",
    ),
    click.option("--keep-copies", is_flag=True, help="Give each near copy its own slot."),
    click.option("--exact", is_flag=True, help="No approximate search."),
    click.option("--reasons", is_flag=True, help="Say why each page is listed."),
)


def read_options(command: Command) -> Command:
    """Add the options that say how to read sources; the command gets `read: ReadOptions`."""

    @functools.wraps(command)
    def with_read(**given: Any) -> Any:
        read = ReadOptions(**_take_fields(ReadOptions, given))
        return command(read=read, **given)

    return _decorated(with_read, _READ_OPTIONS)


def list_options(command: Command) -> Command:
    """Add an option for each field of `ListOptions`; the command gets `options: ListOptions`."""

    @functools.wraps(command)
    def with_options(**given: Any) -> Any:
        options = ListOptions(**_take_fields(ListOptions, given))
        return command(options=options, **given)

    return _decorated(with_options, _LIST_OPTIONS)


def _take_fields(shape: type, given: dict[str, Any]) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(shape)]
    return {name: given.pop(name) for name in names if name in given}


def _decorated(command: Command, options: tuple[Callable[[Command], Command], ...]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
