"""The objects in JSON Lines, or in a JSON array that stands alone or is a member of an object."""

import html
import mmap
import re
import tempfile
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw

from seealso.errors import BadInput, TooLarge
from seealso.sources.io.limits import MAX_PAGE_SIZE, page_too_large
from seealso.sources.io.streams import text_blocks, utf8_blocks, wrong_encoding
from seealso.sources.options import Warn
from seealso.sources.tables.columns import Roles

Records = list[tuple[int, dict[str, Any]]]  # Each with its line.

# Decimal keeps a title such as 1.10 as it was written.
decode = msgspec.json.Decoder(float_hook=Decimal).decode
_BATCH_BYTES = 2**18
_KINDS_OF_ROW = 1024
_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*\{")
_FAULTS = (ValueError, ArithmeticError, msgspec.DecodeError, RecursionError)


def read_records(
    path: Path, kind: str, roles: Roles, encoding: str | None, warn: Warn
) -> Iterator[Records]:
    """The objects in batches, with roles for keys. `kind` is "json" or "jsonl"."""
    by_role = role_keyer(roles, f"{path}, line")
    rows = (_array_rows if kind == "json" else _lines)(path, encoding, warn)
    records: Records = []
    size = 0
    for line, text in rows:
        if (length := len(text)) > MAX_PAGE_SIZE:
            raise page_too_large(f"{path}, line {line}")
        try:
            row = decode(text)
        except _FAULTS as error:
            if not bytes(text).decode(errors="replace").strip():
                continue
            raise _invalid(path, line, error) from None
        if type(row) is not dict:
            raise BadInput(f"{path}, line {line}: a row must be a JSON object, in {{braces}}")
        records.append((line, by_role(line, row)))
        if (size := size + length) > _BATCH_BYTES:
            yield records
            records, size = [], 0
    yield records


def role_keyer(roles: Roles, place: str) -> Callable[[int, dict[str, Any]], dict[str, Any]]:
    """A function that is given a row's number and the row, and returns it with roles for keys."""
    known: dict[tuple[str, ...], Callable[[dict[str, Any]], dict[str, Any]] | None] = {}
    dotted = [name for name in (*roles.chosen.values(), *roles.fields) if "." in name]

    def keyer(line: int, row: dict[str, Any]) -> Callable[[dict[str, Any]], dict[str, Any]] | None:
        """None where the keys are the roles."""
        nested = [name for name in dotted if name not in row and name.partition(".")[0] in row]
        keys = [*row, *nested]
        found = {r: keys[at] for r, at in roles.assign(keys, f"{place} {line}", "field").items()}
        if nested or any(_is_rendered(row[key]) for key in found.values()):
            return lambda row: {role: _member(row, key, role) for role, key in found.items()}
        if found == {key: key for key in keys}:
            return None
        return lambda row: {role: row[key] for role, key in found.items()}

    def by_role(line: int, row: dict[str, Any]) -> dict[str, Any]:
        if (keys := tuple(row)) not in known:
            if len(known) == _KINDS_OF_ROW:
                known.clear()
            known[keys] = keyer(line, row)
        return rename(row) if (rename := known[keys]) else row

    return by_role


def _is_rendered(value: object) -> bool:
    """WordPress's API gives each text as HTML, in a member called `rendered`."""
    return type(value) is dict and "rendered" in value


def _member(row: dict[str, Any], name: str, role: str) -> Any:
    """The value of a key, or of a path such as `author.name` or `images.0.src`."""
    value: Any = row
    for key in [name] if name in row else name.split("."):
        if type(value) is list:
            value = dict(zip(map(str, count()), value, strict=False))
        value = value.get(key) if type(value) is dict else None
    if _is_rendered(value):
        value, name = value["rendered"], "rendered"
    is_html_title = role == "title" and name.endswith("rendered") and type(value) is str
    return html.unescape(value) if is_html_title else value


def whole_json(path: Path, encoding: str | None, warn: Warn) -> Any:
    data = "".join(text_blocks(path, encoding, warn)).encode()
    try:
        return decode(data)
    except _FAULTS as error:
        raise _invalid(path, _line_of(error, data), error) from None


def _line_of(error: BaseException, data: bytes | mmap.mmap) -> int:
    byte = re.search(r"\(byte (\d+)\)", str(error))
    return data[: int(byte[1]) if byte else -1].count(b"\n") + 1


def _invalid(path: Path, line: int, error: BaseException) -> BadInput:
    if isinstance(error, UnicodeError):
        return wrong_encoding(path, line, "utf-8")
    if isinstance(error, RecursionError):
        return TooLarge(f"{path}, line {line}: the JSON is nested too deeply")
    reason = str(error).removeprefix("JSON is malformed: ")
    reason = reason.replace("Input data was truncated", "it is cut short")
    return BadInput(f"{path}, line {line}: not valid JSON: {reason}")


def _lines(path: Path, encoding: str | None, warn: Warn) -> Iterator[tuple[int, Any]]:
    for first, block in utf8_blocks(path, encoding, warn):
        if not block.isspace():
            yield from filter(itemgetter(1), enumerate(block.split(b"\n"), first))


def _array_rows(path: Path, encoding: str | None, warn: Warn) -> Iterator[tuple[int, Any]]:
    with tempfile.TemporaryFile() as file:  # Mapped, so that the text need not fit in memory.
        file.writelines(text.encode() for text in text_blocks(path, encoding, warn))
        if not file.tell():
            return
        file.flush()
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        values = msgspec.json.Decoder(Raw).decode_lines(data)
        rows = [row for value in values for row in _rows_in(value, len(values) == 1, path)]
    except BadInput:
        raise
    except _FAULTS as error:
        raise _invalid(path, _line_of(error, data), error) from None
    line, done = 1, 0
    for row in rows:
        start = data.find(row, done)
        line, done = line + data[done:start].count(b"\n"), start
        yield line, row
        line, done = line + bytes(row).count(b"\n"), start + len(row)


def _rows_in(value: Any, alone: bool, path: Path) -> list[Raw]:
    """An array's items, the rows that a lone object wraps, or else the value itself."""
    if alone and re.match(rb"\{", value):
        members: dict[str, Any] = msgspec.json.decode(value, type=dict[str, Raw])
        keys = [key for key in members if key != "links" and _ARRAY_OF_OBJECTS.match(members[key])]
        if len(keys) > 1:
            raise BadInput(
                f"{path}: both {keys[0][:40]!r} and {keys[1][:40]!r} could hold the rows; "
                "save one array alone"
            )
        value = members[keys[0]] if keys else value
    return msgspec.json.decode(value, type=list[Raw]) if re.match(rb"\[", value) else [value]
