"""study: have readers rate the models' recommendations."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from seealso import Index
from seealso import study as studies
from seealso.errors import BadInput
from seealso.queries import MODELS, ModelName
from seealso_cli import output
from seealso_cli.options import PATH, TEXT, index_argument, json_option
from seealso_cli.output import print_json, print_table, say, tell
from seealso_server.options import DEFAULT_PORT

_DEFAULTS = studies.Design()
_CHART_FORMATS = ("png", "svg", "pdf")

study_option = click.option(
    "--study", "name", type=TEXT, metavar="NAME", help="Which study, if the index has several."
)
readers_argument = click.argument(
    "readers", metavar="READER...", type=TEXT, nargs=-1, required=True
)


def _count_option(flag: str, meaning: str) -> Any:
    default = getattr(_DEFAULTS, flag.removeprefix("--").replace("-", "_"))
    return click.option(flag, default=default, show_default=True, metavar="N", help=meaning)


@click.group()
def study() -> None:
    """Have readers rate the models' recommendations from 1 to 4, blind to the model.

    Create a study, invite readers, run `seealso serve` while they rate, then read the report.
    """


@study.command()
@index_argument
@click.option("--name", type=TEXT, help="What to call it.  [default: study-1, study-2, ...]")
@_count_option("--targets", "How many pages to draw.")
@_count_option("--per-model", "Recommendations from each model for a page, at most.")
@click.option(
    "--model",
    "models",
    type=click.Choice(MODELS),
    multiple=True,
    help="A model to compare. Repeatable.  [default: all]",
)
@_count_option("--subtests", "Subtests, the one that everybody rates included.")
@click.option(
    "--all-pages", is_flag=True, help="Use every page, not only long pages with few in-links."
)
@_count_option("--seed", "The seed of the draw.")
def create(folder: Path, name: str | None, models: tuple[ModelName, ...], **fields: Any) -> None:
    """Draw pages, take each model's recommendations and deal them into subtests."""
    design = studies.Design(models=models or MODELS, **fields)
    with Index(folder) as index, output.show_progress() as progress:
        made = studies.create_study(index, design, name, progress)
    say(
        f"Created {made.name}: {made.pairs:,} pairs for {made.targets:,} pages, "
        f"in {made.subtests} subtests."
    )
    each = round(made.pairs * min(2, made.subtests) / made.subtests)
    tell(
        f"Each reader rates about {each:,} pairs. Readers needed to cover them all: "
        f"{max(made.subtests - 1, 1)}. Invite them with `seealso study invite`."
    )


@study.command()
@index_argument
@readers_argument
@study_option
@click.option(
    "--url",
    type=TEXT,
    default=f"http://127.0.0.1:{DEFAULT_PORT + 1}",
    show_default=True,
    metavar="URL",
    help="Where readers reach the server's HTTP port.",
)
@json_option
def invite(
    folder: Path, readers: tuple[str, ...], name: str | None, url: str, as_json: bool
) -> None:
    """Print a personal link for each reader.

    A link is shown only once. Inviting a reader again replaces the link and keeps the answers.
    """
    page = _readers_page(url)
    with Index(folder) as index:
        invited = studies.invite(index, readers, name)
    rows = [(one.reader, one.subtest, f"{page}#{one.token}") for one in invited]
    if as_json:
        print_json([dict(zip(("reader", "subtest", "link"), row, strict=True)) for row in rows])
    else:
        print_table(("Reader", "Subtest", "Link"), rows)
    if renewed := [one.reader for one in invited if one.renewed]:
        tell(f"The earlier links of {', '.join(renewed)} no longer work.")


def _readers_page(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise BadInput(f"--url must be like https://example.org:50052, not {url!r}")
    return f"{url.rstrip('/')}/study"


@study.command()
@index_argument
@readers_argument
@study_option
@click.option("--erase", is_flag=True, help="Delete their names and answers too.")
def revoke(folder: Path, readers: tuple[str, ...], name: str | None, erase: bool) -> None:
    """Make readers' links stop working."""
    with Index(folder) as index:
        studies.revoke(index, readers, name, erase=erase)
    say("Erased them and their answers." if erase else "Revoked their links; the answers stay.")


@study.command()
@index_argument
@study_option
@click.option("--chart", type=PATH, metavar="FILE", help="Draw FILE.png, FILE.svg or FILE.pdf.")
@json_option
def report(folder: Path, name: str | None, chart: Path | None, as_json: bool) -> None:
    """Compare the models by the ratings so far."""
    with Index(folder) as index:
        found = studies.make_report(index, name)
    if chart:
        image_format = output.format_of(chart, _CHART_FORMATS)
        with output.output_path(chart, index=folder) as staged:
            studies.bar_chart(found).savefig(staged, format=image_format)
    if as_json:
        print_json(found)
    else:
        _print_report(found)


def _print_report(found: studies.StudyReport) -> None:
    say(
        f"{found.study}: {found.ratings:,} ratings and {found.skips:,} skips, "
        f"on {found.pairs:,} pairs for {found.targets:,} pages."
    )
    if found.withdrawn:
        say(f"Pairs left out, as a page of theirs is hidden or deleted: {found.withdrawn:,}.")
    say()
    print_table(
        ("Model", "Mean", "95 % from", "to", "Rated pairs", "Pairs", "A title"),
        [
            (m.model, m.mean, m.low, m.high, m.rated_pairs, m.pairs, m.per_title)
            for m in found.models
        ],
    )
    if found.comparisons:
        say()
        print_table(
            ("Higher", "Lower", "By", "t", "df", "p", "p (Holm)"),
            [
                (c.higher, c.lower, c.difference, c.t, c.degrees_of_freedom, c.p, c.p_adjusted)
                for c in found.comparisons
            ],
        )
    say()
    if found.agreement is None:
        say("Agreement needs two readers with varied ratings of the common subtest.")
    else:
        say(
            f"Agreement (mean Spearman's rho): {found.agreement:.3f}. "
            f"Pairs of readers compared: {found.reader_pairs:,}."
        )
    if found.readers:
        say()
        print_table(
            ("Reader", "Subtest", "Rated", "Skipped", "Of"),
            [(r.reader, r.subtest, r.rated, r.skipped, r.pairs) for r in found.readers],
        )


@study.command()
@index_argument
@study_option
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write here, not to standard output.")
def answers(folder: Path, name: str | None, out: Path | None) -> None:
    """Write every answer as CSV. A skip has an empty rating."""
    output.format_of(out, ["csv"])
    with Index(folder) as index:
        rows = [
            (a.reader, a.subtest, a.target, a.other, " ".join(a.models), a.rating, _moment(a.time))
            for a in studies.all_answers(index, name)
        ]
    headers = ("reader", "subtest", "target", "recommended", "models", "rating", "time")
    with output.output_file(out, index=folder) as file:
        output.write_csv(file, headers, rows)


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


@study.command("list")
@index_argument
def list_studies(folder: Path) -> None:
    """List the studies of an index."""
    with Index(folder) as index:
        found = studies.all_studies(index)
    print_table(
        ("Study", "State", "Pairs", "Readers", "Answers"),
        [(s.name, "closed" if s.closed else "open", s.pairs, s.readers, s.answers) for s in found],
    )


@study.command()
@index_argument
@study_option
@click.option("--undo", is_flag=True, help="Open it again.")
def close(folder: Path, name: str | None, undo: bool) -> None:
    """Take no more answers."""
    with Index(folder) as index:
        found = studies.set_closed(index, name, not undo)
    say(f"{'Closed' if found.closed else 'Opened'} {found.name}.")


@study.command()
@index_argument
@click.argument("name", type=TEXT)
@click.option("--with-answers", is_flag=True, help="Needed once anybody has answered.")
def delete(folder: Path, name: str, with_answers: bool) -> None:
    """Delete a study for good."""
    with Index(folder) as index:
        gone = studies.delete_study(index, name, with_answers=with_answers)
    say(f"Deleted {gone.name}.")
