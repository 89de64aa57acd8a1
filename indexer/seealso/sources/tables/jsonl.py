"""JSON Lines: a row is an entry of a page. Pages written here are read back whole."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import msgspec

from seealso.changes import marks_in
from seealso.errors import BadInput, TooLarge
from seealso.pages import Entry, Link, Page
from seealso.sources.io.streams import line_blocks
from seealso.sources.tables.columns import Roles

# Lines with their objects.
Objects = list[tuple[int, dict[str, Any]]]

# Decimal keeps a title such as 1.10 as it was written.
decode = msgspec.json.Decoder(float_hook=Decimal).decode


def parse_object(text: str, path: Path, line: int) -> dict[str, Any]:
    try:
        value = decode(text)
    except (ValueError, ArithmeticError, msgspec.DecodeError) as error:
        reason = str(error).removeprefix("JSON is malformed: ")
        raise BadInput(f"{path}, line {line}: not valid JSON: {reason}") from None
    except RecursionError:
        raise TooLarge(f"{path}, line {line}: the JSON is nested too deeply") from None
    if not isinstance(value, dict):
        raise BadInput(f"{path}, line {line}: a row must be a JSON object, in {{braces}}")
    return value


def read_objects(path: Path, encoding: str | None) -> Iterator[Objects]:
    for first, block in line_blocks(path, encoding):
        if block.strip():
            yield [
                (line, parse_object(text, path, line))
                for line, text in enumerate(block.split("\n"), first)
                if text and not text.isspace()
            ]


def records_of(batches: Iterable[Objects], roles: Roles, place: str) -> Iterator[Objects]:
    """The objects with roles for keys. `place` stands before a row's number in a message."""
    line = 0

    @lru_cache(maxsize=1024)
    def keys_by_role(keys: tuple[str, ...]) -> dict[str, str] | None:
        places = roles.assign(keys, f"{place} {line}", "field")
        found = {role: keys[place] for role, place in places.items()}
        return None if found == {key: key for key in keys} else found

    for batch in batches:
        records = []
        for line, row in batch:
            keys = keys_by_role(tuple(row))
            records.append((line, {role: row[key] for role, key in keys.items()} if keys else row))
        yield records


def rows_of(page: Page) -> Iterator[dict[str, Any]]:
    """A row for each entry. The first also holds what belongs to the page."""
    about: dict[str, Any] = {
        "aliases": list(page.aliases),
        "categories": list(page.categories),
        "url": page.url,
        "disambiguation": page.disambiguation,
        "editor_marks": [list(mark) for mark in marks_in(page)],
    }
    about = {field: value for field, value in about.items() if value}
    name: dict[str, Any] = {"title": page.title}
    if page.id != page.title:
        name["id"] = page.id
    if page.hidden is not None:
        name["hidden"] = page.hidden
    for fields in map(_entry_fields, page.entries) if page.entries else [{"text": None}]:
        yield name | about | fields
        about = {}


def write_pages(pages: Iterable[Page], out: IO[bytes]) -> None:
    encoder = msgspec.json.Encoder()
    for page in pages:
        out.write(encoder.encode_lines(rows_of(page)))


def _entry_fields(entry: Entry) -> dict[str, Any]:
    fields = {
        "entry_id": entry.id,
        "date": entry.date,
        "text": entry.text,
        "links": [_link_field(link) for link in entry.links] or None,
        "markup": None if entry.markup else False,
    }
    return {field: value for field, value in fields.items() if value is not None}


def _link_field(link: Link) -> str | dict[str, str]:
    more = {
        key: value for key, value in (("words", link.words), ("section", link.section)) if value
    }
    return {"target": link.target, **more} if more else link.target
