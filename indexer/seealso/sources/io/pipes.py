"""Standard input and other pipes, which readers could not go through twice."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from seealso.errors import BadInput
from seealso.sources.options import Warn

STANDARD_INPUT = "-"


def is_pipe(name: str | os.PathLike[str]) -> bool:
    return os.fspath(name) == STANDARD_INPUT or Path(name).is_fifo()


@contextmanager
def saved(pipe: str | os.PathLike[str], warn: Warn) -> Iterator[tuple[Path, Warn]]:
    """A file with all that the pipe gives. Errors, and the `Warn` with it, name only the pipe."""
    is_standard = os.fspath(pipe) == STANDARD_INPUT
    with TemporaryDirectory() as folder:
        file = Path(folder, "standard input" if is_standard else Path(pipe).name)
        with (
            nullcontext(sys.stdin.buffer) if is_standard else Path(pipe).open("rb") as stream,
            file.open("wb") as copy,
        ):
            shutil.copyfileobj(stream, copy)
        try:
            yield file, lambda message: warn(message.replace(folder + os.sep, ""))
        except BadInput as error:
            raise type(error)(str(error).replace(folder + os.sep, "")) from None
