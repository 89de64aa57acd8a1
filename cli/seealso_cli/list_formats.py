"""Related lists as a table, JSON Lines, CSV, and one JSON data file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TextIO

import msgspec

from seealso.queries import Related, RelatedList, Title
from seealso_cli.output import json_for_terminals, print_table, to_json, write_csv

SCORE_PLACES = 6  # About what the engine's 32-bit floats hold.
_DETAILS = ("fields", "date", "image", "summary", "reasons")
_CSV_HEADERS = (
    "id", "title", "url", "rank", "related_id", "related_title", "related_url", "score", "reasons"
)  # fmt: skip


def page_record(page: Title | Related | RelatedList) -> dict[str, Any]:
    if page.url:
        return {"id": page.id, "title": page.title, "url": page.url}
    return {"id": page.id, "title": page.title}


def list_record(found: RelatedList) -> dict[str, Any]:
    """The JSON shape of a list. Keys with nothing to say are left out."""
    record = page_record(found) | {"related": [_answer_record(page) for page in found.related]}
    if found.note:
        record["note"] = found.note
    return record


def list_json(found: RelatedList) -> str:
    """As `to_json` writes it, in a third of the time."""
    text = msgspec.json.format(msgspec.json.encode(list_record(found)), indent=0).decode()
    return json_for_terminals(text)


def _answer_record(page: Related) -> dict[str, Any]:
    record = page_record(page)
    record["score"] = page.score
    if page.fields or page.date or page.image or page.summary or page.reasons:
        record |= {name: value for name in _DETAILS if (value := getattr(page, name))}
    return record


def _reasons(page: Related) -> str:
    return "; ".join(reason.text for reason in page.reasons)


def _cell(page: Related, field: str) -> str:
    value = page.fields.get(field, "")
    if isinstance(value, bool):
        return str(value).lower()
    return "; ".join(value) if isinstance(value, tuple) else str(value)


def print_list(found: RelatedList) -> None:
    """Print a table, with ids, dates, fields and reasons only where they add something."""
    pages = found.related
    columns: dict[str, list[Any]] = {
        "Score": [float(page.score) for page in pages],
        "Title": [page.title for page in pages],
    }
    if any(page.id != page.title for page in pages):
        columns["Id"] = [page.id for page in pages]
    if any(page.date for page in pages):
        columns["Date"] = [page.date and page.date[:10] for page in pages]
    for name in dict.fromkeys(name for page in pages for name in page.fields):
        columns[f"field {name}" if name in (*columns, "Why") else name] = [
            _cell(page, name) for page in pages
        ]
    if any(page.reasons for page in pages):
        columns["Why"] = [_reasons(page) for page in pages]
    print_table(list(columns), zip(*columns.values(), strict=True))


def write_lines(file: TextIO, lists: Iterable[RelatedList]) -> None:
    for found in lists:
        file.write(list_json(found) + "\n")


def write_data_file(file: TextIO, lists: Iterable[RelatedList]) -> None:
    """One object from id to list, which a template can look a page up in; a page a line."""
    file.write("{")
    for number, found in enumerate(lists):
        file.write(f"{',' if number else ''}\n{to_json(found.id)}: {list_json(found)}")
    file.write("\n}\n")


def write_rows(file: TextIO, lists: Iterable[RelatedList], fields: Sequence[str] = ()) -> None:
    """A row for each answer, so a page with an empty list has none."""

    def rows() -> Iterator[tuple[object, ...]]:
        for found in lists:
            for rank, page in enumerate(found.related, 1):
                answer = (page.id, page.title, page.url, page.score)
                cells = (_cell(page, name) for name in fields)
                yield found.id, found.title, found.url, rank, *answer, _reasons(page), *cells

    write_csv(file, (*_CSV_HEADERS, *(f"field_{name}" for name in fields)), rows())


WRITERS: dict[str, Callable[[TextIO, Iterable[RelatedList]], None]] = {
    "jsonl": write_lines,
    "json": write_data_file,
    "csv": write_rows,
}
