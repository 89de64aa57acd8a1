"""A JSON array of objects, alone or as a member of an object, read without loading it whole."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from seealso.errors import BadInput, TooLarge
from seealso.sources.io.limits import MAX_PAGE_SIZE, page_too_large
from seealso.sources.io.streams import decoded_blocks, open_bytes
from seealso.sources.tables.jsonl import Objects, parse_object

_BATCH_ROWS = 500
_SPACE = re.compile(r"\s*")
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*\{")
_scan = json.JSONDecoder(parse_int=str).raw_decode


class _Cursor:
    def __init__(self, blocks: Iterator[str], path: Path) -> None:
        self._blocks, self.path = blocks, path
        self.text, self.at, self.line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            if space := _SPACE.match(self.text, self.at):
                self._advance(space.end())
            if len(self.text) - self.at > 1000 or not self._read_more():
                return self.text[self.at : self.at + 1]

    def take(self, marks: str) -> str:
        mark = self.peek()
        if not mark or mark not in marks:
            wanted = " or ".join(map(repr, marks))
            raise self.error(f"expected {wanted}" if mark else "the file is cut short")
        self.at += 1
        return mark

    def value(self) -> str:
        """The next value, as written."""
        self.peek()
        while True:
            try:
                end = _scan(self.text, self.at)[1]
            except RecursionError:
                raise TooLarge(
                    f"{self.path}, line {self.line}: the JSON is nested too deeply"
                ) from None
            except json.JSONDecodeError as error:
                end = len(self.text)
                may_go_on = error.pos > end - 20 or error.msg.startswith("Unterminated")
                if not may_go_on or end - self.at <= MAX_PAGE_SIZE:
                    if may_go_on and self._read_more():
                        continue
                    self._advance(error.pos)
                    raise self.error("the file is cut short" if may_go_on else error.msg) from None
            if end - self.at > MAX_PAGE_SIZE:
                raise page_too_large(f"{self.path}, line {self.line}")
            value = self.text[self.at : end]
            self._advance(end)
            return value

    def error(self, reason: str) -> BadInput:
        return BadInput(f"{self.path}, line {self.line}: not valid JSON: {reason}")

    def _advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _read_more(self) -> bool:
        block = next(self._blocks, None)
        if block is not None:
            self.text, self.at = self.text[self.at :] + block, 0
        return block is not None


def read_array(path: Path, encoding: str | None) -> Iterator[Objects]:
    with open_bytes(path) as stream:
        objects = _documents(_Cursor(decoded_blocks(stream, path, encoding), path))
        while batch := list(islice(objects, _BATCH_ROWS)):
            yield batch


def _documents(cursor: _Cursor) -> Iterator[tuple[int, dict[str, Any]]]:
    while mark := cursor.peek():
        yield from _object(cursor) if mark == "{" else _array(cursor)


def _array(cursor: _Cursor) -> Iterator[tuple[int, dict[str, Any]]]:
    cursor.take("[")
    while cursor.peek() != "]":
        line = cursor.line
        yield line, parse_object(cursor.value(), cursor.path, line)
        if cursor.take(",]") == "]":
            return
    cursor.take("]")


def _object(cursor: _Cursor) -> Iterator[tuple[int, dict[str, Any]]]:
    """The rows that an object wraps, or else the object itself as a row."""
    line, members, wrapped = cursor.line, "", None
    cursor.take("{")
    while cursor.peek() != "}":
        key = cursor.value()
        cursor.take(":")
        cursor.peek()
        if key != '"links"' and _ARRAY_OF_OBJECTS.match(cursor.text, cursor.at):
            if wrapped:
                raise BadInput(
                    f"{cursor.path}, line {cursor.line}: both {wrapped[:40]} and {key[:40]} "
                    "could hold the rows; save one array alone"
                )
            wrapped = key
            yield from _array(cursor)
        else:
            members += f",{key}:{cursor.value()}"
            if len(members) > MAX_PAGE_SIZE:
                raise page_too_large(f"{cursor.path}, line {line}")
        if cursor.peek() != "}":
            cursor.take(",")
    cursor.take("}")
    if not wrapped:
        yield line, parse_object(f"{{{members[1:]}}}", cursor.path, line)
