"""What the commands that query an index share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from seealso.errors import DamagedIndex, TooLarge
from seealso.queries import MAX_QUERY_CHARACTERS
from seealso_cli.output import show_progress, warn

if TYPE_CHECKING:
    from seealso import Index

Result = TypeVar("Result")
_MAX_TEXT_BYTES = 4 * MAX_QUERY_CHARACTERS


def ask(folder: Path, question: Callable[["Index"], Result]) -> Result:
    """Put `question` to the index in `folder`, rebuilding its derived files if they are damaged."""
    from seealso import Index

    try:
        with Index(folder, repair=False) as index:
            return question(index)
    except DamagedIndex as error:
        from seealso.indexing import verify_or_rebuild

        warn(f"{error}; rebuilding from the stored pages")
        with show_progress() as progress:
            verify_or_rebuild(folder, progress=progress)
    with Index(folder) as index:
        return question(index)


def given_text(text: str | None, file: Path | None, encoding: str | None) -> str | None:
    """The text of --text or of --text-file, where `-` is standard input."""
    if file is None:
        return text
    from seealso.sources.inputs import decode, open_bytes

    if text is not None:
        raise click.UsageError("give --text or --text-file, not both")
    if file == Path("-"):
        name, data = "standard input", sys.stdin.buffer.read(_MAX_TEXT_BYTES + 1)
    else:
        with open_bytes(file) as stream:
            name, data = str(file), stream.read(_MAX_TEXT_BYTES + 1)
    if len(data) > _MAX_TEXT_BYTES:
        raise TooLarge(f"{name}: a text may have at most {MAX_QUERY_CHARACTERS:,} characters")
    return decode(data, name, encoding)
