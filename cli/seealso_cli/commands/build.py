"""Commands that import pages or build from them."""

import dataclasses
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seealso.errors import BadInput, SeealsoError
from seealso.settings import Settings
from seealso.sources.options import DEFAULTS
from seealso_cli.options import PATH, cluster_option, index_argument, json_option, read_options
from seealso_cli.output import print_json, say, show_progress, tell, warn

if TYPE_CHECKING:
    from seealso.indexing import Impact, Summary, Update
    from seealso.sources.options import ReadOptions

_DEFAULTS = Settings()
_COUNTS = {
    "skip_terms": "The most frequent terms, which trm and con leave out.",
    "terms": "How many of the next terms they use.",
    "concepts": "Concepts for con: the pages with most in-links.",
    "concept_words": "The fewest words of a concept.",
    "targets": "Targets: the longest pages with few in-links.",
    "target_in_links": "The most in-links of a target.",
}

# Sources stay strings, because a `Path` would drop a slash from an address.
sources_argument = partial(click.argument, "sources", metavar="SOURCE...", nargs=-1)


encoder_option = click.option(
    "--encoder",
    metavar="NAME|FOLDER|none",
    help="The sentence encoder, which the index remembers.  [default: auto, by language and size]",
)
forget_option = click.option(
    "--forget-options", is_flag=True, help="Do not read a source with the options that it had."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and stop.")
allow_deletes_option = click.option(
    "--allow-deletes", is_flag=True, help="Go on though a large share of the content would go."
)


def guard_options(command: Any) -> Any:
    """The options of every command that replaces pages."""
    allow_unhide = click.option(
        "--allow-unhide", is_flag=True, help="Go on though hidden pages would become public."
    )
    return dry_run_option(allow_deletes_option(allow_unhide(command)))


def say_impact(impact: "Impact", allow_deletes: bool, allow_unhide: bool = False) -> None:
    """End a dry run."""
    say(f"Nothing was changed. Without --dry-run, {impact}.")
    if flags := impact.missing_flags(allow_deletes, allow_unhide):
        say(f"The command would stop, unless it is given {' and '.join(flags)}.")


def settings_options(command: Any) -> Any:
    command = click.option(
        "--large-site/--small-site",
        default=None,
        help="Force or forbid the search methods of large sites.  [default: by size]",
    )(command)
    for name, text in reversed(_COUNTS.items()):
        flag, shown = f"--{name.replace('_', '-')}", f"[default: {getattr(_DEFAULTS, name)}]"
        command = click.option(flag, type=int, metavar="N", help=f"{text}  {shown}")(command)
    return command


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


@click.command()
@sources_argument()
@click.option("--empty", is_flag=True, help="Start with no pages, for a back end that sends them.")
@click.option("--out", required=True, type=PATH, metavar="INDEX", help="The folder to make.")
@click.option("--language", metavar="CODE", help="Such as en or tr.  [default: detected]")
@click.option(
    "--replace",
    is_flag=True,
    help="Replace the imported pages of an index. Ratings and editors' choices stay.",
)
@guard_options
@read_options
@forget_option
@encoder_option
@settings_options
@cluster_option
@json_option
def index(
    sources: tuple[str, ...],
    empty: bool,
    out: Path,
    language: str | None,
    replace: bool,
    dry_run: bool,
    allow_deletes: bool,
    allow_unhide: bool,
    read: "ReadOptions",
    forget_options: bool,
    cluster: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Index files, folders, a site's address or a database. The SOURCE - is standard input."""
    from seealso.indexing import NO_SOURCES, build_index, settings_of

    if empty == bool(sources):
        raise click.UsageError("give either a SOURCE or --empty")
    given = {name: value for name, value in settings.items() if value is not None}
    earlier = settings_of(out) if replace else _DEFAULTS
    with show_progress() as progress:
        summary = build_index(
            sources or NO_SOURCES,
            out,
            language=language,
            replace=replace,
            dry_run=dry_run,
            allow_deletes=allow_deletes,
            allow_unhide=allow_unhide,
            forget_options=forget_options,
            settings=dataclasses.replace(earlier, **given),
            read=read,
            cluster=cluster,
            progress=progress,
            warn=warn,
        )
    if as_json:
        print_json(summary)
    elif summary.impact:
        say(f"Would index {counted(summary.pages, 'page')} into {out}.")
        say_impact(summary.impact, allow_deletes, allow_unhide)
    elif not summary.pages:
        told = "that its first pages show" if summary.language_detected else summary.language
        say(f"Made the empty index {out}, with the language {told}.")
    else:
        _say_summary(summary, out)


def _say_summary(summary: "Summary", out: Path) -> None:
    pages = counted(summary.pages, "page")
    if summary.hidden:
        pages += f" ({summary.hidden:,} hidden)"
    if summary.entries > summary.pages:
        pages += f" with {summary.entries:,} entries"
    say(f"Indexed {pages} into {out} in {summary.seconds:.1f} s.")
    say(f"Links: {summary.links_resolved:,} resolved, {summary.links_dangling:,} dangling.")
    how = " (detected; --language names another)" if summary.language_detected else ""
    say(f"Language: {summary.language}{how}.")


@click.command()
@index_argument
@sources_argument(required=True)
@read_options
@forget_option
@json_option
def add(folder: Path, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Add or replace pages. A row with an entry_id adds or replaces that entry alone."""
    from seealso import indexing

    with show_progress() as progress:
        update = indexing.add(folder, sources, progress=progress, warn=warn, **options)
    _report(update, as_json)


@click.command()
@index_argument
@click.argument("source", required=False)
@click.option("--was", metavar="SOURCE", help="The path or address that the source had before.")
@click.option("--full", is_flag=True, help="Read all of a site or database, not only its changes.")
@click.option(
    "--unfollow", is_flag=True, help="Only leave SOURCE out of later syncs of all sources."
)
@click.option("--watch", is_flag=True, help="Sync again after every change, until Ctrl-C.")
@guard_options
@read_options
@forget_option
@json_option
def sync(
    folder: Path, source: str | None, watch: bool, unfollow: bool, as_json: bool, **options: Any
) -> None:
    """Apply what has changed in a source since it was last read, deletions included.

    Without SOURCE, all the sources that the index follows are synced.
    """
    from seealso import indexing

    def report(update: "Update", lead: str = "") -> None:
        _report(update, as_json, lead + ("Would be: " if update.impact else ""))
        if update.impact and not as_json:
            say_impact(update.impact, options["allow_deletes"], options["allow_unhide"])

    if source is None:
        if (
            watch
            or unfollow
            or options.pop("was")
            or options["forget_options"]
            or options["read"] != DEFAULTS
        ):
            raise click.UsageError("name the SOURCE that these options are for")
        return _sync_all(folder, report, options)
    if unfollow:
        indexing.unfollow(folder, source, options["read"].query)
        return say("The index no longer follows that source. Its pages stay.")
    if not watch:
        with show_progress() as progress:
            update = indexing.sync(folder, source, progress=progress, warn=warn, **options)
        return report(update)
    tell(f"Watching {source}; Ctrl-C stops.")
    with suppress(KeyboardInterrupt):
        for outcome in indexing.watch(folder, source, warn=warn, **options):
            if isinstance(outcome, Exception):
                warn(f"{outcome}; waiting for the next change")
            else:
                report(outcome)
                sys.stdout.flush()


def _sync_all(folder: Path, report: Callable[["Update", str], None], options: Any) -> None:
    from seealso import indexing

    with show_progress() as progress:
        outcomes = list(indexing.sync_all(folder, progress=progress, warn=warn, **options))
    if not outcomes:
        raise BadInput(f"{folder} follows no file, site or database; name a SOURCE")
    errors = [outcome for _, outcome in outcomes if isinstance(outcome, Exception)]
    if errors and len(outcomes) == 1:
        raise errors[0]
    for source, outcome in outcomes:
        if isinstance(outcome, Exception):
            tell(f"{source.name} failed: {outcome}")
        else:
            report(outcome, f"{source.name}: " if len(outcomes) > 1 else "")
    if errors:
        raise SeealsoError(f"{len(errors)} of {len(outcomes)} sources could not be synced")


def _report(update: "Update", as_json: bool, lead: str = "") -> None:
    if as_json:
        print_json(update)
        return
    deleted = f"{update.deleted:,} deleted, " if update.deleted else ""
    say(
        f"{lead}{counted(update.added, 'page')} added, {update.changed:,} changed, "
        f"{deleted}{update.unchanged:,} unchanged."
    )
    if update.moved:
        say(
            f"Followed {counted(update.moved, 'moved page')}. Choices, events and ratings go along."
        )
    if update.rebuilt:
        say("Rebuilt the index, as changes had piled up.")


@click.command()
@index_argument
@encoder_option
@cluster_option
def rebuild(folder: Path, encoder: str | None, cluster: str | None) -> None:
    """Build anew from the stored pages. Queries and writes go on meanwhile."""
    from seealso import indexing

    with show_progress() as progress:
        indexing.rebuild(folder, encoder=encoder, cluster=cluster, progress=progress)
    say(f"Rebuilt {folder}.")
