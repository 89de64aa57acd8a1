"""`seealso related`, `seealso export` and `seealso similarity`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from seealso.errors import UnknownTitle
from seealso.queries import ListOptions, ModelName
from seealso.sources.options import ReadOptions
from seealso_cli import list_formats
from seealso_cli.index_access import ask, given_text
from seealso_cli.options import (
    PATH,
    TEXT,
    cluster_option,
    columns_option,
    encoding_option,
    index_argument,
    json_option,
    list_options,
    model_option,
    sheet_option,
)
from seealso_cli.output import (
    format_of,
    output_file,
    show_progress,
    tell,
    unguarded,
    warn,
    write_csv,
)

if TYPE_CHECKING:
    from seealso import Index
    from seealso.sources.inputs import TableRows

_PAIR_HEADERS = {
    "a": ("title a", "id a", "page a", "title 1", "id 1", "page 1", "first", "source", "from"),
    "b": ("title b", "id b", "page b", "title 2", "id 2", "page 2", "second", "target", "to"),
}


@click.command()
@index_argument
@click.argument("titles", metavar="[TITLE]...", nargs=-1, type=TEXT)
@click.option("--text", type=TEXT, help="Free text to find pages for.")
@click.option("--text-file", type=PATH, metavar="FILE", help="The same from a file; - is stdin.")
@encoding_option
@click.option(
    "--unlike", type=TEXT, multiple=True, metavar="TITLE", help="A negative example. Repeatable."
)
@list_options
@json_option
def related(
    folder: Path,
    titles: tuple[str, ...],
    text: str | None,
    text_file: Path | None,
    encoding: str | None,
    unlike: tuple[str, ...],
    options: ListOptions,
    as_json: bool,
) -> None:
    """List the pages related to a TITLE, to several together, or to a text.

    A TITLE is a page's id, title, alias or URL. Quote one that has spaces.
    """
    text = given_text(text, text_file, encoding)
    if not titles and text is None:
        raise click.UsageError("give a TITLE, or --text")
    found = ask(
        folder, lambda index: index.related(*titles, text=text, unlike=unlike, options=options)
    )
    if as_json:
        print(list_formats.list_json(found))
    elif found.related:
        list_formats.print_list(found)
    else:
        tell(f"No related pages: {found.note}")


@click.command()
@index_argument
@list_options
@cluster_option
@click.option(
    "--out",
    type=PATH,
    required=True,
    metavar="FILE",
    help="FILE.jsonl, FILE.csv or FILE.json; - prints JSON Lines.",
)
def export(folder: Path, options: ListOptions, cluster: str | None, out: Path) -> None:
    """Write the list of every page that readers may see.

    \b
    FILE.jsonl  a line for each page
    FILE.csv    a row for each page and answer
    FILE.json   one object from id to list, for static site generators
    """
    from seealso.overview import export_in_parts, field_names

    ending = format_of(out, list_formats.ENDINGS)

    def run(index: "Index") -> tuple[int, int]:
        fields = field_names(index) if ending == "csv" else []
        convert = partial(list_formats.part_of, ending, fields)
        with output_file(out, index=folder) as file, show_progress() as progress:
            parts = export_in_parts(index, convert, options, cluster, progress)
            return list_formats.write_parts(file, ending, fields, parts)

    lists, empty = ask(folder, run)
    tell(f"Lists written: {lists:,}, of which empty: {empty:,}.")


@click.command()
@index_argument
@click.argument("pairs", type=PATH)
@model_option
@encoding_option
@columns_option
@sheet_option
@click.option("--out", type=PATH, metavar="FILE.csv", help="[default: standard output]")
def similarity(
    folder: Path,
    pairs: Path,
    model: ModelName,
    encoding: str | None,
    columns: dict[str, str],
    sheet: str | None,
    out: Path | None,
) -> None:
    """Score each pair of pages in the table PAIRS: a,b -> a,b,score, in the same order."""
    from seealso.sources.inputs import read_table

    format_of(out, ["csv"])
    read = ReadOptions(encoding=encoding, columns=columns, sheet=sheet)

    def run(index: "Index") -> None:
        with output_file(out, index=folder, inputs=[pairs]) as file:
            batches = read_table(pairs, _PAIR_HEADERS, ("a", "b"), read, warn=warn)
            # Every row is scored before any is written, so a wrong row leaves no output.
            rows = [row for batch in batches for row in _scored(index, batch, model)]
            write_csv(file, ("a", "b", "score"), rows)

    ask(folder, run)


def _scored(
    index: "Index", batch: "TableRows", model: ModelName
) -> Iterator[tuple[str, str, float]]:
    from seealso.overview import known_names

    # Our own CSV files have an apostrophe before titles such as `-oid`.
    columns = batch.strings("a"), batch.strings("b")
    guarded = {cell for column in columns for cell in column if unguarded(cell) != cell}
    meant = {cell: unguarded(cell) for cell in guarded - known_names(index, guarded)}
    pairs = [(meant.get(a, a), meant.get(b, b)) for a, b in zip(*columns, strict=True)]
    try:
        scores = index.similarity(pairs, model=model)
    except UnknownTitle as error:
        row = next(row for row, pair in enumerate(pairs) if error.title in pair)
        raise batch.error(row, str(error)) from None
    for (a, b), score in zip(pairs, scores, strict=True):
        yield a, b, score
