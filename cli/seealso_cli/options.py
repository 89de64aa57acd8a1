"""Arguments and options that several commands share."""

import dataclasses
import functools
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from seealso.queries import DECLARATIONS, ListOptions
from seealso.sources.options import DATE_ORDERS, TEXT_FORMATS, ReadOptions, format_names
from seealso_cli.output import warn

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

query_option = click.option(
    "--query", type=TEXT, metavar="SQL", help="The SELECT that gives a database's rows."
)

_READ_OPTIONS = (
    query_option,
    click.option(
        "--change-column",
        type=TEXT,
        metavar="NAME",
        help="A column of the query that grows with each edit, so a sync need not check old texts.",
    ),
    click.option(
        "--format",
        type=click.Choice(format_names()),
        metavar="NAME",
        help=f"One of {', '.join(format_names())}.  [default: detected]",
    ),
    click.option(
        "--text-format",
        type=click.Choice(TEXT_FORMATS),
        metavar="NAME",
        help=f"What the rows' texts are written in: {', '.join(TEXT_FORMATS)}.  "
        "[default: detected]",
    ),
    encoding_option,
    columns_option,
    sheet_option,
    date_order_option,
    click.option("--links", type=PATH, metavar="FILE", help="A separate table of links."),
    click.option("--base-url", metavar="URL", help="Where the site is published, for page URLs."),
    click.option(
        "--field",
        "fields",
        type=TEXT,
        multiple=True,
        metavar="NAME",
        help="Keep this column or front matter as a field, which readers may see. Repeatable.",
    ),
    click.option(
        "--include",
        type=TEXT,
        multiple=True,
        metavar="GLOB",
        help="Read only the paths that match, such as 'blog/**'. Repeatable.",
    ),
    click.option(
        "--exclude-path",
        "exclude_paths",
        type=TEXT,
        multiple=True,
        metavar="GLOB",
        help="Leave out the paths that match. Repeatable.",
    ),
)


def list_option(name: str) -> Callable[[Command], Command]:
    """The flag of one field of `ListOptions`."""
    declared = DECLARATIONS[name]
    details: dict[str, Any] = {"is_flag": True}
    if declared.kind is not bool:
        free = TEXT if declared.kind is str else declared.kind
        details = {
            "type": click.Choice(declared.choices) if declared.choices else free,
            "default": declared.default,
            "show_default": bool(declared.default),
            "multiple": declared.repeated,
            "metavar": declared.metavar or None,
        }
    flag = declared.flag or "--" + name.replace("_", "-")
    meaning = declared.meaning + (" Repeatable." if declared.repeated else "")
    return click.option(flag, name, help=meaning, **details)


model_option = list_option("model")


def read_options(command: Command) -> Command:
    """Add the options that say how to read sources; the command gets `read: ReadOptions`."""

    @functools.wraps(command)
    def with_read(**given: Any) -> Any:
        read = ReadOptions(**_take_fields(ReadOptions, given))
        return command(read=read, **given)

    return _decorated(with_read, _READ_OPTIONS)


def table_options(command: Command) -> Command:
    """Add the options that say how to read tables; the command gets `read: ReadOptions`."""

    @encoding_option
    @columns_option
    @sheet_option
    @date_order_option
    @functools.wraps(command)
    def with_read(**given: Any) -> Any:
        names = ("encoding", "columns", "sheet", "date_order")
        return command(read=ReadOptions(**{name: given.pop(name) for name in names}), **given)

    return with_read


def database_options(command: Command) -> Command:
    """Let the argument `file`, or each of `files`, be a database or a pipe as well."""

    @query_option
    @click.option(
        "--items-query",
        type=TEXT,
        metavar="SQL",
        help="The SELECT that gives the catalogue, from that database or the one in --items.",
    )
    @functools.wraps(command)
    def with_tables(query: str | None, items_query: str | None, **given: Any) -> Any:
        from seealso.sources.inputs import opened_table

        names = given.get("files") or [given["file"]]
        if (query and not names[0]) or (items_query and not (given["items"] or names[0])):
            raise click.UsageError("name the database that the query is for")
        with ExitStack() as stack:

            def table(name: str | None, query: str | None) -> Any:
                return name and stack.enter_context(opened_table(name, query, warn))

            given["items"] = table(given["items"] or (items_query and names[0]), items_query)
            tables = [table(name, query) for name in names]
            return command(
                **given | ({"files": tables} if "files" in given else {"file": tables[0]})
            )

    return with_tables


def list_options(command: Command) -> Command:
    """Add an option for each field of `ListOptions`; the command gets `options: ListOptions`."""

    @functools.wraps(command)
    def with_options(**given: Any) -> Any:
        options = ListOptions(**_take_fields(ListOptions, given))
        return command(options=options, **given)

    return _decorated(with_options, tuple(map(list_option, DECLARATIONS)))


def _take_fields(shape: type, given: dict[str, Any]) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(shape)]
    return {name: given.pop(name) for name in names if name in given}


def _decorated(command: Command, options: tuple[Callable[[Command], Command], ...]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
