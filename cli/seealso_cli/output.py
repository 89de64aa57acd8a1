"""What commands show and write. Results go to standard output, all else to standard error."""

import csv
import dataclasses
import datetime
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from seealso import user_files
from seealso.errors import BadInput
from seealso.progress import Notice, Progress

# Control characters, line separators and direction overrides: each can rewrite a terminal's screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_SECONDS_BETWEEN_LOG_LINES = 10
STANDARD_OUTPUT = Path("-")


def printable(text: str) -> str:
    """`text` on one line, with whatever a terminal would obey written as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str = "") -> None:
    """Print one line of a result."""
    print(printable(message))


def tell(message: str) -> None:
    """Print one line that is about the result, not part of it."""
    print(printable(message), file=sys.stderr)


def warn(message: str) -> None:
    tell(message if isinstance(message, Notice) else f"Warning: {message}")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, numbers to the right. No cell is cut, so titles can be copied."""
    from rich.cells import cell_len

    values = list(rows)
    lines = [list(headers), *([_table_cell(value) for value in row] for row in values)]
    columns = range(len(headers))
    widths = [max(cell_len(line[column]) for line in lines) for column in columns]
    numeric = [any(isinstance(row[column], int | float) for row in values) for column in columns]
    for line in lines:
        cells = []
        for cell, width, right in zip(line, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if right else cell + padding)
        print("  ".join(cells).rstrip())


def print_items(headers: list[str], rows: Sequence[Sequence[object]], otherwise: str) -> None:
    """A table whose first two columns are ids and titles; or, with no rows, `otherwise`."""
    if not rows:
        return tell(otherwise)
    first = int(all(row[0] == row[1] for row in rows))  # Ids that are titles are shown once.
    print_table(headers[first:], [row[first:] for row in rows])


def _table_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if type(value) is int:
        return f"{value:,}"
    return "" if value is None else printable(str(value))


def to_json(value: Any) -> str:
    """One line of JSON, in which dataclasses are objects and letters stay readable."""
    return json_for_terminals(json.dumps(value, ensure_ascii=False, default=_as_json))


def json_for_terminals(text: str) -> str:
    """The same JSON, with whatever a terminal would obey as an escape."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _as_json(value: Any) -> object:
    return value.isoformat() if isinstance(value, datetime.date) else dataclasses.asdict(value)


def print_json(value: Any) -> None:
    print(to_json(value))


def write_csv(
    file: TextIO, headers: Sequence[str] | None, rows: Iterable[Sequence[object]]
) -> None:
    """Write CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    writer = csv.writer(file)
    if headers:
        writer.writerow(headers)
    writer.writerows([_csv_cell(value) for value in row] for row in rows)


def _csv_cell(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def unguarded(cell: str) -> str:
    """The text that `write_csv` wrote as `cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def format_of(path: Path | None, formats: Sequence[str]) -> str:
    """The one of `formats` that the ending of `path` names; the first if it names no format."""
    ending = path.suffix.lower().removeprefix(".") if path else ""
    ending = {"ndjson": "jsonl"}.get(ending, ending)
    if ending in ("", "txt", "tmp", "out"):
        return formats[0]
    if ending not in formats:
        endings = " or ".join(f".{name}" for name in formats)
        raise BadInput(f"cannot write {path}: end its name in {endings}")
    return ending


@contextmanager
def output_path(
    path: Path, *, index: Path | None = None, inputs: Iterable[Path | None] = ()
) -> Iterator[Path]:
    """Yield a scratch path with the same ending, which becomes `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise BadInput(f"{path} is a folder; name a file to write")
    if not target.parent.is_dir():
        raise BadInput(f"cannot write {path}: there is no folder {target.parent}")
    if index is not None and target.is_relative_to(os.path.realpath(index)):
        raise BadInput(f"{path} is inside the index; write it somewhere else")
    if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
        yield path
        return
    if target.exists() and any(read and read.exists() and target.samefile(read) for read in inputs):
        raise BadInput(f"{path} is an input of this command; write to another file")

    staged = user_files.staged_in(target.parent, path.suffix)
    try:
        staged.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, staged)
        yield staged
        user_files.put_in_place(staged, target)
    except OSError as error:
        if error.filename == str(staged):
            error.filename = str(path)
        raise
    finally:
        staged.unlink(missing_ok=True)


@contextmanager
def output_file(
    path: Path | None, *, index: Path | None = None, inputs: Iterable[Path | None] = ()
) -> Iterator[TextIO]:
    """Open `path` for UTF-8 text that lands whole or not at all. None or `-`: standard output."""
    if path is None or path in (STANDARD_OUTPUT, Path("/dev/stdout")):
        yield sys.stdout
        return
    with (
        output_path(path, index=index, inputs=inputs) as staged,
        staged.open("w", encoding="utf-8", newline="") as file,
    ):
        yield file


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line for each step and one now and then within it."""
    if not sys.stderr.isatty():
        yield _ProgressLog()
        return

    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    tasks: dict[str, bars.TaskID] = {}

    def update(step: str, done: int, total: int | None) -> None:
        if step not in tasks:
            tasks[step] = display.add_task(printable(step), total=total, count="")
        for name, task in tasks.items():
            display.update(task, visible=name == step)
        display.update(tasks[step], completed=done, total=total, count=_count(done, total))

    with display:
        yield update


class _ProgressLog:
    def __init__(self) -> None:
        self._steps: set[str] = set()
        self._logged_at = 0.0

    def __call__(self, step: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if step not in self._steps:
            self._steps.add(step)
            tell(f"{step}...")
        elif now - self._logged_at >= _SECONDS_BETWEEN_LOG_LINES:
            tell(f"{step}... {_count(done, total)}")
        else:
            return
        self._logged_at = now


def _count(done: int, total: int | None) -> str:
    if total:
        return f"{done:,} of {total:,}"
    return f"{done:,}" if done else ""
