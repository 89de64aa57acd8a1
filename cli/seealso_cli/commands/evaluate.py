"""`seealso evaluate`."""

import textwrap
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from seealso.errors import BadInput
from seealso.evaluation import Report, conclusion, sections, summary, task_lines
from seealso_cli.index_access import ask
from seealso_cli.options import PATH, index_argument, json_option
from seealso_cli.output import (
    format_of,
    output_path,
    print_json,
    print_table,
    say,
    show_progress,
    tell,
)

_PICTURE_FORMATS = ("png", "svg", "pdf")
_ROWS_SHOWN = 20
_TEXT_WIDTH = 100


@click.command()
@index_argument
@click.option(
    "--pairs",
    type=PATH,
    metavar="FILE",
    help="A table of related pages: source, target and perhaps a grade from 1 to 4.",
)
@json_option
@click.option("--roc", type=PATH, metavar="FILE.png", help="Draw the ROC curves (or .svg, .pdf).")
@click.option("--html", type=PATH, metavar="FILE", help="Write the report as one web page.")
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="Chooses the hidden links and the samples.",
)
@click.option("--complete", is_flag=True, help="Sample nothing. Slow on a large site.")
def evaluate(
    folder: Path,
    pairs: Path | None,
    as_json: bool,
    roc: Path | None,
    html: Path | None,
    seed: int,
    complete: bool,
) -> None:
    """Say what to mend on this site, and measure how good each model's lists are.

    Relatedness is measured against the site's own "See also" sections, or against --pairs. Hidden
    links measure only the model `links`.
    """
    from seealso import evaluation

    if roc and html and roc.resolve() == html.resolve():
        raise BadInput(f"--roc and --html both name {roc}")
    picture_format = format_of(roc, _PICTURE_FORMATS)
    with ExitStack() as files:  # Opened first, so that a wrong path costs no waiting.
        picture, page = (
            files.enter_context(output_path(path, index=folder)) if path else None
            for path in (roc, html)
        )
        with show_progress() as progress:
            run = partial(
                evaluation.evaluate, pairs=pairs, seed=seed, complete=complete, progress=progress
            )
            report = ask(folder, lambda index: run(index.folder))
        if picture:
            evaluation.roc_figure(report).savefig(picture, format=picture_format)
        if page:
            page.write_text(evaluation.as_html(report), encoding="utf-8")
    if as_json:
        print_json(report)
    else:
        _print(report)
    for path in filter(None, (roc, html)):
        tell(f"Wrote {path}.")


def _print(report: Report) -> None:
    say("WHAT TO DO")
    for place, line in enumerate(task_lines(report), 1):
        say(f"{place}. {line}" if report.to_do else line)
    say()
    _say_wrapped(conclusion(report))
    say()
    for text in (summary(report), *report.notes):
        _say_wrapped(text)
    for section in sections(report):
        say()
        say(section.heading.upper())
        _say_wrapped(section.explanation)
        if section.rows:
            say()
            print_table(section.headers, section.rows[:_ROWS_SHOWN])
        if len(section.rows) > _ROWS_SHOWN:
            say("(--json and --html name more.)")


def _say_wrapped(text: str) -> None:
    for line in textwrap.wrap(text, _TEXT_WIDTH):
        say(line)
