"""apply-links."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from seealso.errors import BadInput
from seealso_cli import output
from seealso_cli.commands.build import counted
from seealso_cli.index_access import ask
from seealso_cli.options import PATH, index_argument
from seealso_cli.output import printable, tell, warn

if TYPE_CHECKING:
    from seealso.accepted_links import EditRow, FileEdit, Skipped

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("apply-links")
@index_argument
@click.argument("site", metavar="[FOLDER]", type=PATH, required=False)
@click.option("--yes", "-y", is_flag=True, help="Write the files without asking.")
@click.option("--dry-run", is_flag=True, help="Show the changes, and write nothing.")
@click.option(
    "--export",
    type=PATH,
    metavar="FILE",
    help="For a wiki or a CMS: write the edits to FILE.csv or FILE.json, and change no page.",
)
def apply_links(
    folder: Path, site: Path | None, yes: bool, dry_run: bool, export: Path | None
) -> None:
    """Write the accepted link suggestions into the Markdown files in FOLDER.

    It shows the changes as a diff and asks before it writes. Links take the style of those that the
    folder has already. A file that has changed since it was indexed is skipped.
    """
    from seealso.accepted_links import AcceptedLinks

    if (site is None) == (export is None):
        raise click.UsageError("give the FOLDER of Markdown files, or --export FILE for a wiki")
    if export:
        rows, _ = ask(folder, lambda index: AcceptedLinks(index).rows())
        _export([row for row in rows if not row["linked"]], export, folder)
    elif site and (edits := _shown(ask(folder, lambda i: AcceptedLinks(i).file_edits(site, warn)))):
        summary = (
            f"{counted(sum(e.links for e in edits), 'link')} into {counted(len(edits), 'file')}"
        )
        if not dry_run and (yes or _confirmed(f"Write {summary}?")):
            _write(edits)
        else:
            tell(f"Nothing was written. With --yes, it writes {summary}.")


def _export(rows: list["EditRow"], path: Path, index: Path) -> None:
    as_json = output.format_of(path, ["csv", "json"]) == "json"
    with output.output_file(path, index=index) as file:
        if as_json:
            file.write(output.to_json(rows) + "\n")
        elif rows:
            output.write_csv(file, list(rows[0]), (list(row.values()) for row in rows))
    tell(f"Wrote {counted(len(rows), 'edit')} to {path}.")


def _shown(results: list["FileEdit | Skipped"]) -> list["FileEdit"]:
    """Shows each file's diff, and why any link is left out."""
    from seealso.accepted_links import FileEdit

    if not results:
        tell("No accepted link is waiting. Accept some on the web page, or with suggest-links.")
    for result in results:
        if isinstance(result, FileEdit):
            for line in result.diff:
                click.secho("\t".join(map(printable, line.split("\t"))), fg=_COLOURS.get(line[0]))
        else:
            tell(f"Skipped {result.link.source.id} -> {result.link.target.id}: {result.why}.")
    return [result for result in results if isinstance(result, FileEdit)]


def _confirmed(question: str) -> bool:
    """Where there is nobody to ask, the answer is no."""
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        tell("")
        return False


def _write(edits: list["FileEdit"]) -> None:
    written = failed = 0
    for edit in edits:
        try:
            if edit.write():
                written += 1
            else:
                warn(f"skipped {edit.path}, which changed while the diff was shown")
        except OSError as error:
            warn(f"{edit.path}: left as it was: {error.strerror}")
            failed += 1
    tell(
        f"Changed {counted(written, 'file')}. Run `seealso sync` so that the index sees the links."
    )
    if failed:
        raise BadInput(f"{counted(failed, 'file')} could not be written")
