"""Finding a table's header among its first rows, or finding that it has none."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from seealso.errors import BadInput
from seealso.sources.tables.columns import Roles

HEAD_ROWS = 40  # The header is among this many rows that are not empty.

Row = tuple[int, list[str]]  # The line on which it starts, and its cells.
Positions = Sequence[str | None] | None


@dataclass(frozen=True)
class Grid:
    """Where a table's cells stand."""

    places: dict[str, int]
    headers: dict[str, str]  # Empty without a header.
    width: int
    needed: int  # A shorter row lacks a required cell.
    first_line: int  # Rows of data start here.


def filled_width(cells: Sequence[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def named_roles(cells: Sequence[str], roles: Roles) -> int:
    """How many roles this row would name as a header."""
    by_name = {role: name for role, name in roles.chosen.items() if not name.isdecimal()}
    return len(replace(roles, chosen=by_name).candidates([cell[:200] for cell in cells[:2000]]))


def header_row(head: Sequence[Row], roles: Roles) -> Row | None:
    """The row that names every required role, and the most roles."""
    whole = [
        row
        for row in head
        if named_roles(row[1], roles) and not roles.missing(roles.candidates(row[1]))
    ]
    if all(roles.chosen.get(role, "").isdecimal() for role in roles.required):
        # Any row has what is required, so one name further down is data.
        first, enough = _table_rows(head)[:1], math.inf if roles.required else 2
        whole = [row for row in whole if row in first or named_roles(row[1], roles) >= enough]
    return max(whole, key=lambda row: named_roles(row[1], roles), default=None)


def find_grid(head: Sequence[Row], roles: Roles, headerless: Positions, name: object) -> Grid:
    if not head:
        raise BadInput(f"{name}: the file is empty")
    rows = _table_rows(head)
    header = header_row(head, roles)
    if header is None:
        line, cells = rows[0]
        places = {role: i for i, role in enumerate(headerless or ()) if role and i < len(cells)}
        numbered = {r: int(n) - 1 for r, n in roles.chosen.items() if n.isdecimal()}
        places = {
            role: place
            for role, place in places.items()
            if role not in roles.chosen and place not in numbered.values()
        } | {role: place for role, place in numbered.items() if 0 <= place < len(cells)}
        if not roles.missing(places):
            if not _starts_with_header(rows, roles):
                return Grid(places, {}, len(cells), len(cells), line)
            if numbered:
                headers = {role: cells[place].strip() for role, place in places.items()}
                return Grid(places, headers, len(cells), len(cells), line + 1)
        header = max(rows, key=lambda row: named_roles(row[1], roles))
    line, cells = header
    places = roles.assign(cells, f"{name}, line {line}")
    headers = {role: cells[place].strip() for role, place in places.items()}
    width = max(filled_width(cells), max(places.values(), default=0) + 1)
    needed = max((places[role] + 1 for role in roles.required if role in places), default=1)
    return Grid(places, headers, width, needed, line + 1)


def _table_rows(head: Sequence[Row]) -> Sequence[Row]:
    """The rows without the one-cell titles that stand above a table."""
    return [row for row in head if filled_width(row[1]) > 1] or head


def _starts_with_header(rows: Sequence[Row], roles: Roles) -> bool:
    """Whether the first row names a role, or has a word above a column of numbers."""
    first, *others = (cells for _, cells in rows)
    return named_roles(first, roles) > 0 or any(
        re.search(r"[^\W\d]", top) and below and all(re.fullmatch(r"[-\d., ]+", c) for c in below)
        for top, *below in zip(first, *others, strict=False)
    )
