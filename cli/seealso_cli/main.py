"""The entry point: finds a command, and turns what stops it into a message and an exit code."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from seealso.errors import SeealsoError
from seealso_cli.output import printable
from seealso_cli.stop_signals import ending_on_signals

# Heading -> command -> (module, summary). The summaries are here so that --help imports nothing.
SECTIONS = {
    "Start": {
        "demo": ("demo", "Index three small sites, serve them and show their lists."),
        "index": ("build", "Build an index from a site's files."),
        "serve": ("serve", "Answer over gRPC and HTTP."),
    },
    "Ask": {
        "related": ("lists", "List the pages related to titles or to a text."),
        "export": ("lists", "Write every page's list to a file."),
        "inject": ("inject", "Write every page's list into a built site."),
        "similarity": ("lists", "Score pairs of pages."),
        "vectors": ("vectors", "Write the pages' vectors, for NumPy and FAISS."),
        "suggest-links": ("links", "Propose links to orphans, or to or from a page."),
        "ratings": ("ratings", "Predict ratings and make personal lists."),
        "events": ("events", "Learn from what visitors view, click and buy."),
        "trending": ("events", "List what visitors have taken most of late."),
    },
    "Change": {
        "add": ("build", "Add or replace pages and entries."),
        "sync": ("build", "Apply what changed in a source, deletions included."),
        "apply-links": ("apply_links", "Write accepted links into a site's Markdown files."),
        "remove": ("edit", "Delete pages or entries."),
        "rename": ("edit", "Give a page a new title; old links still resolve."),
        "set-fields": ("edit", "Change a page's fields, such as its price."),
        "hide": ("edit", "Keep pages from readers."),
        "unhide": ("edit", "Show hidden pages again."),
        "never-recommend": ("edit", "Keep pages out of every list."),
        "pin": ("edit", "Put a page first in another's list."),
        "block": ("edit", "Keep two pages out of each other's lists."),
        "mark": ("edit", "Mark an answer good or bad, for the ranking to learn from."),
    },
    "Measure": {
        "evaluate": ("evaluate", "Measure how good each model's lists are on this site."),
        "study": ("study", "Have readers rate the models' lists."),
    },
    "Look after": {
        "status": ("upkeep", "Show an index's size and pending changes."),
        "rebuild": ("build", "Build a new generation from the stored pages."),
        "check": ("upkeep", "Verify an index's files."),
        "backup": ("upkeep", "Copy an index, also while it is in use."),
        "restore": ("upkeep", "Make an index from a backup."),
        "publish": ("publish", "Send an index to a folder or to S3, for read replicas."),
        "dump": ("upkeep", "Write the stored pages as JSON Lines."),
    },
}
COMMANDS = {name: place for section in SECTIONS.values() for name, place in section.items()}

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
PIPE_CLOSED = 141  # What a shell reports for a program that SIGPIPE ended.


class Commands(click.Group):
    """A group that imports a command only to run it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            from difflib import get_close_matches

            if not ctx.resilient_parsing and (close := get_close_matches(name, COMMANDS, n=1)):
                ctx.fail(f"No such command {name!r}. Did you mean {close[0]!r}?")
            return None
        module = import_module(f"seealso_cli.commands.{COMMANDS[name][0]}")
        return getattr(module, name.replace("-", "_"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, section in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), at[1]) for name, at in section.items()])

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()  # So that a full disk or a closed pipe shows here, not at exit.
        except BrokenPipeError:
            _drop_output()
            sys.exit(PIPE_CLOSED)
        except SeealsoError as error:
            _fail(str(error))
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            _fail(place + (error.strerror or str(error)))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the program, which owns the process's streams and signals."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
        # Collecting garbage while libraries load, and at exit, would make a query a tenth slower.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        with ending_on_signals():
            return super().__call__(*args, **kwargs)


def _drop_output() -> None:
    """Give Python's last flush somewhere to go, or it reports the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        _drop_output()
    raise click.ClickException(printable(message))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="seealso", prog_name="seealso")
def main() -> None:
    """Find what else is related to a page, on a wiki, sözlük, docs site, blog or catalogue."""
