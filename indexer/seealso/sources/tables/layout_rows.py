"""The rows of a known export, with a column for each role and rule of its layout."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import polars as pl

from seealso.sources.tables.columns import UNREAD, header_key
from seealso.sources.tables.json_rows import decode
from seealso.sources.tables.layouts import Layout, Name, names_in, numbered

_PAIRS = re.compile(r"(\w+):([^|]*)")  # WooCommerce's plug-ins write "name:Cup|sku:C1;name:...".
_JSON = r'^(\["|\[\]|\{")'
_NESTED = r"^([\[{]|\w+:)"
_WHOLE_NUMBER = r"^('?-?\d+)\.0$"  # As a data frame with a gap in its column writes it.
_DEEPEST = 8


def by_role(layout: Layout, frame: pl.DataFrame) -> pl.DataFrame:
    """Texts for the roles, and booleans for the rules. Columns that have a role already stay.

    A row with parts, such as an order with its items, becomes one row for each of them.
    """
    names = {c: numbered(c.removeprefix(UNREAD))[0] for c in frame.columns if c.startswith(UNREAD)}
    assigned = [column for column in frame.columns if column not in names]
    if any(
        name[1] or frame[column].str.contains(_NESTED if name in layout.containers else _JSON).any()
        for column, name in names.items()
    ):
        frame = _parts(layout, frame)
    else:
        renamed = {str(name): pl.col(column) for column, name in reversed(names.items())}
        frame = frame.select(*assigned, depth=0, **renamed)

    def first_value(columns: str, replacements: list[tuple[str, str]]) -> pl.Expr:
        """A part has only its own values, for a role that parts have."""
        by_depth: dict[int, list[pl.Expr]] = defaultdict(list)
        for name in names_in(columns):
            cell = pl.col(str(name)) if str(name) in frame else pl.lit("")
            for pattern, replacement in [(_WHOLE_NUMBER, "$1"), *replacements]:
                cell = cell.str.replace_all(pattern, replacement)
            by_depth[name[1]].append(pl.when(cell != "").then(cell))
        value = pl.lit("")
        for depth, cells in sorted(by_depth.items()):
            first = pl.coalesce(*cells, pl.lit(""))
            value = pl.when(pl.col("depth") >= depth).then(first).otherwise(value)
        return value

    roles = {
        role: first_value(c, layout.replace.get(role, [])) for role, c in layout.columns.items()
    }
    roles |= {role: pl.lit(value) for role, value in layout.fixed.items()}
    for name, rule in layout.rules.items():
        roles[name] = pl.any_horizontal(
            first_value(columns, []).str.contains(f"(?i)^(?:{pattern})$")
            for columns, pattern in rule.items()
        )
    return frame.select(*assigned, **{r: value for r, value in roles.items() if r not in assigned})


def _parts(layout: Layout, frame: pl.DataFrame) -> pl.DataFrame:
    """A row for each innermost part, which also has the cells of the parts around it."""
    unread = [column for column in frame.columns if column.startswith(UNREAD)]
    rows: list[dict[str, str]] = []
    origins: list[int] = []
    depths: list[int] = []
    for origin, row in enumerate(frame.select(unread).iter_rows()):
        parts: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict, {(): {}})
        for column, cell in zip(unread, row, strict=True):
            if cell:
                header = column.removeprefix(UNREAD)
                for name, numbers, text in _cells(layout, header, _parsed(layout, header, cell)):
                    parts[numbers].setdefault(str(name), text)
        outer = {numbers[:depth] for numbers in parts for depth in range(len(numbers))}
        for numbers in [numbers for numbers in parts if numbers not in outer]:
            around = (parts[numbers[:depth]] for depth in range(len(numbers) + 1))
            rows.append({name: text for part in around for name, text in part.items()})
            origins.append(origin)
            depths.append(len(numbers))
    names = {name for row in rows for name in row}
    return frame.drop(unread)[origins].with_columns(
        *(pl.Series(name, [row.get(name, "") for row in rows], pl.String) for name in names),
        depth=pl.Series(depths, dtype=pl.Int8),
    )


def _parsed(layout: Layout, header: str, cell: str) -> Any:
    name = numbered(header)[0]
    if name not in layout.containers and not re.match(_JSON, cell):
        return cell
    if _PAIRS.match(cell) and name not in layout.cells:
        items = [dict(_PAIRS.findall(item)) for item in re.split(r";(?=\w+:)", cell)]
        return items[0] if name[1] else items
    with suppress(msgspec.DecodeError, RecursionError):
        value = decode(cell)
        # BigQuery wraps a column's value in an object of the column's name.
        return value[header] if type(value) is dict and list(value) == [header] else value
    return cell


def _cells(layout: Layout, path: str, value: Any) -> Iterator[tuple[Name, tuple[str, ...], str]]:
    name, numbers = numbered(path)
    if type(value) not in (dict, list):
        if name in layout.cells and value not in (None, "", False):
            yield name, numbers, str(value).strip()
    elif type(value) is list and all(type(item) is str for item in value):
        yield from _cells(layout, path, ", ".join(value))
    elif name in layout.containers and path.count(".") < _DEEPEST:
        for key, member in value.items() if type(value) is dict else enumerate(value):
            if type(member) is dict and member.keys() == {"key", "value"}:  # GA4's parameters.
                key, member = member["key"], member["value"]
            if type(key) is int or header_key(str(key)):
                yield from _cells(layout, f"{path}.{key}", member)
