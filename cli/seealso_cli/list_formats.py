"""Related lists as a table, JSON Lines, CSV, and one JSON data file."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TextIO

import msgspec

from seealso.queries import Reason, Related, RelatedList, Title
from seealso_cli.output import json_for_terminals, print_table, write_csv

ENDINGS = ("jsonl", "json", "csv")
_DETAILS = ("fields", "date", "image", "summary", "reasons")
_CSV_HEADERS = (
    "id", "title", "url", "rank", "related_id", "related_title", "related_url", "score", "reasons"
)  # fmt: skip


class FormattedLists(NamedTuple):
    """Some lists of a file."""

    text: str
    lists: int
    empty: int


def page_record(page: Title | Related | RelatedList) -> dict[str, Any]:
    if page.url:
        return {"id": page.id, "title": page.title, "url": page.url}
    return {"id": page.id, "title": page.title}


def list_json(found: RelatedList) -> str:
    """The list on one line. Keys with nothing to say are left out."""
    record = page_record(found) | {"related": list(map(_answer, found.related))}
    return _json(record | {"note": found.note} if found.note else record)


def _answer(page: Related) -> dict[str, Any]:
    record = page_record(page)
    record["score"] = page.score
    if page.fields or page.date or page.image or page.summary or page.reasons:
        record |= {name: value for name in _DETAILS if (value := getattr(page, name))}
    return record


def _json(value: object) -> str:
    return json_for_terminals(msgspec.json.format(msgspec.json.encode(value), indent=0).decode())


def _reasons(reasons: Iterable[Reason]) -> str:
    return "; ".join(reason.text for reason in reasons)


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
        columns["Why"] = [_reasons(page.reasons) for page in pages]
    print_table(list(columns), zip(*columns.values(), strict=True))


def part_of(ending: str, fields: Sequence[str], lists: Iterable[RelatedList]) -> FormattedLists:
    """These lists as they stand in a file with this ending. Only CSV needs the fields' names."""
    file, count, empty = io.StringIO(newline=""), 0, 0
    for found in lists:
        if ending == "csv":
            write_csv(file, None, _rows(found, fields))
        elif ending == "json":  # From id to list, which a template can look a page up in.
            file.write(f",\n{_json(found.id)}: {list_json(found)}")
        else:
            file.write(f"{list_json(found)}\n")
        count, empty = count + 1, empty + (not found.related)
    return FormattedLists(file.getvalue(), count, empty)


def _rows(found: RelatedList, fields: Sequence[str]) -> Iterator[tuple[object, ...]]:
    """A row for each answer, so a page with an empty list has none."""
    own = (found.id, found.title, found.url)
    for rank, page in enumerate(found.related, 1):
        why, cells = _reasons(page.reasons), (_cell(page, name) for name in fields)
        yield *own, rank, page.id, page.title, page.url, page.score, why, *cells


def write_parts(
    file: TextIO, ending: str, fields: Sequence[str], parts: Iterable[FormattedLists]
) -> tuple[int, int]:
    """Returns how many lists there were, and how many of those were empty."""
    lists = empty = 0
    if ending == "csv":
        write_csv(file, (*_CSV_HEADERS, *(f"field_{name}" for name in fields)), ())
    elif ending == "json":
        file.write("{")
    for part in parts:
        file.write(part.text[1:] if ending == "json" and not lists else part.text)
        lists, empty = lists + part.lists, empty + part.empty
    if ending == "json":
        file.write("\n}\n")
    return lists, empty
