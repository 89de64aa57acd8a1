"""The fenced examples of the docs, and a way to run those for the shell."""

import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


class Example(NamedTuple):
    heading: str
    language: str
    file: str  # A block that is marked `csv title="pairs.csv"` shows that file.
    text: str


def examples(page, heading=None):
    tokens = MarkdownIt().parse((ROOT / page).read_text("utf-8"))
    found, under = [], ""
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type == "heading_open":
            under = following.content
        elif token.type == "fence":
            kind, _, title = token.info.partition(" title=")
            found.append(Example(under, kind, title.strip('"'), token.content))
    return [each for each in found if heading in (None, each.heading)]


def commands(example):
    """Each command of an `sh` or `console` block, with the output that the block shows for it."""
    text = example.text.replace("\\\n", " ")
    if example.language == "console":
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    return [(line, "") for line in text.splitlines() if line]


def run_command(seealso, line):
    """What the line prints. seealso runs in this process, which saves its start."""
    if line.startswith("seealso "):
        return seealso(*shlex.split(line, comments=True)[1:]).output
    return subprocess.check_output(line, shell=True, text=True)
