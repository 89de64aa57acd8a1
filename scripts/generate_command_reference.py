"""Write the commands' own help into docs/reference/commands.md, below its marker.

With --check, write nothing and fail if the page is out of date.
"""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import click
from generated_files import ROOT, write_or_check

from seealso_cli.main import SECTIONS, main
from seealso_cli.options import Command, list_options, read_options, table_options

PAGE = ROOT / "docs" / "reference" / "commands.md"
MARKER = "<!-- `make generated` writes the rest of this page from the commands' help. -->\n"
CONTEXT = click.Context(main)

Records = list[tuple[str, str]]  # Each option's flag and help.


def records(command: click.Command) -> Records:
    options = [each for each in command.params if isinstance(each, click.Option)]
    return [record for option in options if (record := option.get_help_record(CONTEXT))]


def leaves(group: click.Group, names: Iterable[str]) -> Iterator[tuple[str, click.Command]]:
    """The commands that do something, each with its full name."""
    for name in names:
        command = group.get_command(CONTEXT, name)
        if isinstance(command, click.Group):
            for inner, leaf in leaves(command, command.list_commands(CONTEXT)):
                yield f"{name} {inner}", leaf
        else:
            yield name, command


def added_by(options: Callable[[Command], Command]) -> Records:
    return records(click.command()(options(lambda: None)))


# A command that takes a whole group only links to it.
GROUPS = {
    "List options": added_by(list_options),
    "Read options": added_by(read_options),
    "Table options": added_by(table_options),
}


def prose(text: str) -> str:
    """Help text as Markdown, in which it stays plain text."""
    return re.sub(r"([<*|\[])", r"\\\1", " ".join(text.split()))


def option_list(options: Records) -> str:
    return "\n".join(f"- `{flag}`: {prose(text)}" for flag, text in options)


def groups_and_rest(options: Records, groups: Iterable[str]) -> tuple[list[str], Records]:
    """Links to the groups that are among the options, and the options that are in none."""
    links = []
    for name in groups:
        if set(GROUPS[name]) <= set(options):
            links.append(f"the [{name.lower()}](#{name.lower().replace(' ', '-')})")
            options = [each for each in options if each not in GROUPS[name]]
    return links, options


def described(options: Records, groups: Iterable[str], common: Records) -> Iterator[str]:
    links, rest = groups_and_rest(options, groups)
    named = [*links, *(f"`{flag}`" for flag, text in rest if (flag, text) in common)]
    if named:
        yield f"It takes {', '.join(named)}."
    if own := [each for each in rest if each not in common]:
        yield option_list(own)


def common_options(commands: Iterable[click.Command]) -> Records:
    """The options outside the groups that three commands or more have."""
    uses = Counter(each for one in commands for each in groups_and_rest(records(one), GROUPS)[1])
    return sorted(each for each, count in uses.items() if count >= 3)


def section(name: str, command: click.Command, common: Records) -> Iterator[str]:
    arguments = command.collect_usage_pieces(CONTEXT)[1:]
    yield f"### {name}"
    yield f"    {' '.join(['seealso', name, *arguments])}"
    for paragraph in inspect.cleandoc(command.help or "").partition("\f")[0].split("\n\n"):
        verbatim = paragraph.startswith("\b")
        yield f"```text{paragraph[1:]}\n```" if verbatim else prose(paragraph)
    yield from described(records(command), GROUPS, common)


def reference() -> Iterator[str]:
    sections = {heading: dict(leaves(main, names)) for heading, names in SECTIONS.items()}
    common = common_options(chain(*(commands.values() for commands in sections.values())))
    named_only = [*common, *chain(*GROUPS.values())]
    for heading, commands in sections.items():
        yield f"## {heading}"
        for name, command in commands.items():
            yield from section(name, command, named_only)
    for name, options in GROUPS.items():
        yield f"## {name}"
        yield from described(options, [other for other in GROUPS if other != name], [])
    yield "## Other shared options"
    yield option_list([each for each in common if each not in chain(*GROUPS.values())])


if __name__ == "__main__":
    head = PAGE.read_text("utf-8").partition(MARKER)[0]
    write_or_check({PAGE: head + MARKER + "\n" + "\n\n".join(reference()) + "\n"})
