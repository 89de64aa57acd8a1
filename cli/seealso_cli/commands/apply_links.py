"""apply-links."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from seealso.errors import BadInput
from seealso.queries import LinkSuggestion
from seealso.storage.provenance import known_sources
from seealso.storage.reads.accepted_links import accepted_pairs
from seealso.storage.reads.anchors import texts_of
from seealso.storage.store import Store
from seealso_cli import output
from seealso_cli.commands.build import counted
from seealso_cli.options import PATH, index_argument
from seealso_cli.output import printable, tell, warn

if TYPE_CHECKING:
    from seealso.links.edits.markdown import Edit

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
    from seealso.links.edits.accepted import as_edit, placed
    from seealso.links.mentions.finder import MentionFinder

    if (site is None) == (export is None):
        raise click.UsageError("give the FOLDER of Markdown files, or --export FILE for a wiki")
    if site and site.is_file():
        raise BadInput(f"{site} is no folder of Markdown; get its edits with --export edits.csv")
    with Store.open(folder) as store, store.read() as snapshot:
        pairs = [pair for pair in accepted_pairs(snapshot) if not pair.made]
        links = list(placed(snapshot, MentionFinder(snapshot), pairs)) if pairs else []
        indexed = {
            link.source.id: [entry.text for entry in texts_of(snapshot, pair.source)]
            for pair, link in zip(pairs, links, strict=True)
        }
        language = snapshot.language
    if export:
        _export([as_edit(link, made=False) for link in links], export, folder)
    if not links:
        tell("No accepted link is waiting. Accept some on the web page, or with suggest-links.")
    elif site and (edits := _edits(folder, site, links, indexed, language)):
        summary = (
            f"{counted(sum(e.links for e in edits), 'link')} into {counted(len(edits), 'file')}"
        )
        if not dry_run and (yes or _confirmed(f"Write {summary}?")):
            _write(site, edits)
        else:
            tell(f"Nothing was written. With --yes, it writes {summary}.")


def _export(rows: list[dict[str, str | bool | None]], path: Path, index: Path) -> None:
    as_json = output.format_of(path, ["csv", "json"]) == "json"
    with output.output_file(path, index=index) as file:
        if as_json:
            file.write(output.to_json(rows) + "\n")
        elif rows:
            output.write_csv(file, list(rows[0]), (list(row.values()) for row in rows))
    tell(f"Wrote {counted(len(rows), 'edit')} to {path}.")


def _edits(
    index: Path,
    site: Path,
    links: list[LinkSuggestion],
    indexed: dict[str, list[str]],
    language: str,
) -> list["Edit"]:
    """Shows each file's diff, and why any link is left out."""
    from seealso.indexing.inputs import Source, as_read_before
    from seealso.links.edits.markdown import Edit, MarkdownFolder
    from seealso.workers import Workers

    with Store.open(index) as store, store.read() as snapshot:
        source = as_read_before(Source("", site), known_sources(snapshot), index)
    with Workers(None) as workers:
        encoding = json.loads(source.options).get("encoding")
        files = MarkdownFolder(site, source.records(workers, warn), encoding)
    if not files.notes:
        raise BadInput(f"{site} holds no Markdown pages; get the edits with --export edits.csv")
    edits = []
    for result in files.edits(links, indexed, language):
        if isinstance(result, Edit):
            edits.append(result)
            for line in result.diff:
                click.secho("\t".join(map(printable, line.split("\t"))), fg=_COLOURS.get(line[0]))
        else:
            tell(f"Skipped {result.link.source.id} -> {result.link.target.id}: {result.why}.")
    return edits


def _confirmed(question: str) -> bool:
    """Where there is nobody to ask, the answer is no."""
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        tell("")
        return False


def _write(site: Path, edits: list["Edit"]) -> None:
    written = 0
    for edit in edits:
        path = site / edit.path
        if not path.is_file() or path.read_bytes() != edit.before:
            warn(f"skipped {edit.path}, which changed while the diff was shown")
            continue
        with output.output_path(path) as staged:
            staged.write_bytes(edit.after)
        written += 1
    tell(
        f"Changed {counted(written, 'file')}. Run `seealso sync` so that the index sees the links."
    )
