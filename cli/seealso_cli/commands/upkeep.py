"""Commands that look after an index."""

import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from seealso.errors import DamagedIndex
from seealso_cli.commands.build import counted, guard_options, say_impact
from seealso_cli.options import PATH, index_argument, json_option
from seealso_cli.output import output_path, print_json, say, show_progress, tell, warn


@click.command()
@index_argument
@click.option("--out", required=True, type=PATH, metavar="FOLDER", help="A new or empty folder.")
def backup(folder: Path, out: Path) -> None:
    """Copy an index, also while it is served. The copy is an index too."""
    from seealso import indexing

    with show_progress() as progress:
        indexing.backup(folder, out, progress=progress)
    say(f"Backed up {folder} to {out}.")


@click.command()
@click.argument("saved", metavar="BACKUP")
@click.option("--out", required=True, type=PATH, metavar="INDEX", help="The index to make.")
@click.option("--replace", is_flag=True, help="Discard all that INDEX holds, ratings included.")
@guard_options
def restore(saved: str, out: Path, **options: bool) -> None:
    """Make an index what a backup is. BACKUP may also be the URL of a published index."""
    from seealso import indexing, replication

    restore_from = replication.restore if replication.is_published(saved) else indexing.restore
    with show_progress() as progress:
        impact = restore_from(saved, out, progress=progress, warn=warn, **options)
    if options["dry_run"]:
        say_impact(impact, options["allow_deletes"], options["allow_unhide"])
    else:
        say(f"Restored {out} from {saved}.")
    if impact.erased_again:
        say(
            f"Left out {counted(impact.erased_again, 'user')} who had been erased since the backup."
        )


@click.command()
@index_argument
@click.option("--repair", is_flag=True, help="Rebuild damaged derived files.")
def check(folder: Path, repair: bool) -> None:
    """Verify the store and every checksum. Exits with 1 if anything is damaged."""
    from seealso import indexing

    faults = indexing.check(folder)
    for fault in (*faults.store, *faults.derived):
        say(fault)
    if faults.store:
        raise DamagedIndex(f"the store in {folder} is damaged; restore a backup")
    if faults.derived:
        if not repair:
            raise DamagedIndex(f"derived files in {folder} are damaged; --repair rebuilds them")
        with show_progress() as progress:
            indexing.verify_or_rebuild(folder, progress=progress)
    say(f"{folder} is {'repaired' if faults else 'sound'}.")


@click.command()
@index_argument
@click.option("--out", type=PATH, metavar="FILE.jsonl", help="[default: standard output]")
def dump(folder: Path, out: Path | None) -> None:
    """Write all pages, hidden ones too, as JSON Lines that `index` reads back."""
    import bz2
    import gzip
    import lzma

    from seealso import indexing

    if out is None or str(out) == "-":
        indexing.dump(folder, sys.stdout.buffer)
        return
    opener: Any = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}.get(out.suffix, open)
    with output_path(out, index=folder) as staged, opener(staged, "wb") as file:
        pages = indexing.dump(folder, file)
    tell(f"Wrote {counted(pages, 'page')} to {out}.")


@click.command()
@index_argument
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Say what an index holds."""
    from seealso.indexing import patterns_of, sources_of
    from seealso_cli.index_access import ask

    state = ask(folder, lambda index: index.status())
    if as_json:
        print_json(asdict(state) | {"sources": [one.state() for one in sources_of(folder)]})
        return
    say(f"Language:         {state.language}")
    say(f"Pages:            {state.pages:,}")
    say(f"Links:            {state.links:,}")
    say(f"Orphans:          {state.orphans:,}")
    due = "not yet; `seealso rebuild` or a server adds it" if state.encoding_due else ""
    say(f"Encoder:          {state.encoder or due or 'none'}")
    say(f"Ranking learned:  {state.teaching.sentence}")
    for each in state.indices:
        size = f"{each.vectors:,} vectors of {each.dimensions}, {each.bytes / 1e6:,.1f} MB"
        say(f"{f'FAISS, {each.space}:':18}{each.kind}, {size}")
    say(f"Link predictor's weights: {state.ranker}")
    say(f"Generation:       {state.generation}")
    say(f"Changed since:    {counted(state.pending_changes, 'page')}")
    for source in sources_of(folder):
        options = f", read with {source.options}" if source.options not in (None, "{}") else ""
        say(
            f"Source:           {source.name}{options}{'' if source.followed else ', not followed'}"
        )
        if source.succeeded_at:
            say(f"  Last success:   {_moment(source.succeeded_at)}")
        if source.failed_at:
            say(f"  Last error:     {_moment(source.failed_at)}, {source.error}")
    for kind, pattern in patterns_of(folder):
        say(f"{'Hidden:' if kind == 'hide' else 'Not recommended:':18}{pattern}")


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(seconds))
