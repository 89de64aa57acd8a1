"""Write the commands' own help into docs/reference/commands.md, below its marker.

With --check, write nothing and fail if the page is out of date.
"""

import inspect
import re
from collections.abc import Iterator

import click
from generated_files import ROOT, write_or_check

from seealso.queries import DECLARATIONS
from seealso_cli.main import COMMANDS, SECTIONS, main
from seealso_cli.options import list_option

PAGE = ROOT / "docs" / "reference" / "commands.md"
MARKER = "<!-- `make generated` writes the rest of this page from the commands' help. -->\n"
LIST_OPTIONS = click.command()(lambda: None)
for name in DECLARATIONS:
    list_option(name)(LIST_OPTIONS)


def prose(text: str) -> str:
    """Help text as Markdown, in which it stays plain text."""
    return re.sub(r"([<*|\[])", r"\\\1", " ".join(text.split()))


def option_table(options: list[click.Parameter], context: click.Context) -> Iterator[str]:
    records = [record for option in options if (record := option.get_help_record(context))]
    if records:
        rows = (
            f"| `{flag.replace('|', chr(92) + '|')}` | {prose(text)} |" for flag, text in records
        )
        yield "\n".join(["| Option | Meaning |", "|---|---|", *rows])


def sections(command: click.Command, words: list[str]) -> Iterator[str]:
    context = click.Context(command)
    yield f"{'#' * (1 + len(words))} {' '.join(words)}"
    yield f"```text\n{' '.join(['seealso', *words, *command.collect_usage_pieces(context)])}\n```"
    for paragraph in inspect.cleandoc(command.help or "").partition("\f")[0].split("\n\n"):
        verbatim = paragraph.startswith("\b")
        yield f"```text{paragraph[1:]}\n```" if verbatim else prose(paragraph)
    options = [each for each in command.params if isinstance(each, click.Option)]
    if DECLARATIONS.keys() <= {each.name for each in options}:
        options = [each for each in options if each.name not in DECLARATIONS]
        yield "It takes all of the [list options](#list-options)."
    yield from option_table(list(options), context)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from sections(command.get_command(context, name), [*words, name])


def reference() -> Iterator[str]:
    context = click.Context(main)
    yield "## All commands"
    rows = (
        f"| {heading} | [`{name}`](#{name}) | {summary} |"
        for heading, commands in SECTIONS.items()
        for name, (_, summary) in commands.items()
    )
    yield "\n".join(["| Group | Command | What it does |", "|---|---|---|", *rows])
    yield "## List options"
    yield "Python, gRPC and HTTP take the same options, under the names in [the API](api.md)."
    yield from option_table(LIST_OPTIONS.params, context)
    for name in COMMANDS:
        yield from sections(main.get_command(context, name), [name])


if __name__ == "__main__":
    head = PAGE.read_text("utf-8").partition(MARKER)[0]
    write_or_check({PAGE: head + MARKER + "\n" + "\n\n".join(reference()) + "\n"})
