"""The pages of a known export, in which a product's variants and images are rows of their own."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import polars as pl

from seealso.sources.fields import from_text
from seealso.sources.tables.columns import UNREAD
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.json_rows import Records
from seealso.sources.tables.layout_rows import by_role
from seealso.sources.tables.layouts import Layout
from seealso.sources.tables.numbers import shows_decimal_comma
from seealso.sources.tables.row_pages import without_total
from seealso.sources.tables.text_cells import from_records
from seealso.sources.visibility import flag

Row = dict[str, Any]
_LISTS = ("categories", "tags", "related", "upsells")
_TEXTS = ("id", "title", "text", "text_format", "summary", "url", "image", "date")


def export_records(layout: Layout, batches: Iterable[Records]) -> Records:
    """One record for each page, as a table with one column for each role would give it."""
    pages: dict[object, list[Row]] = {}
    variants = []
    for row in without_total([row for some in batches if some for row in _rows(layout, some)]):
        if row.get("variant"):
            variants.append(row)
        else:
            pages.setdefault(row["id"] or row["title"], []).append(row)
    parents = {rows[0].get("sku"): rows for rows in pages.values()} | pages
    for row in variants:
        if row["parent"] in parents and row["parent"] and not row["draft"]:
            parents[row["parent"]].append(row)
    comma = shows_decimal_comma(row.get("price", "") for rows in pages.values() for row in rows)
    return [(rows[0]["line"], _record(rows, comma)) for rows in pages.values()]


def _rows(layout: Layout, records: Records) -> list[Row]:
    """The layout's roles. Under "own" are those of the columns that the user chose or added."""
    unread = [
        (at, {key: value for key, value in record.items() if key.startswith(UNREAD)})
        for at, (_, record) in enumerate(records)
    ]
    rows = by_role(layout, from_records(unread, "").with_columns(pl.exclude("line").fill_null("")))
    found = []
    for row in rows.iter_rows(named=True):
        line, record = records[row["line"]]
        own = {role: value for role, value in record.items() if not role.startswith(UNREAD)}
        found.append(row | {"line": line, "own": own, "id": str(own.get("id") or row["id"])})
    return found


def _record(rows: list[Row], decimal_comma: bool) -> Row:
    own = [row for row in rows if not row.get("variant")]

    def values(role: str, among: list[Row] = rows) -> list[str]:
        return list(dict.fromkeys(row[role] for row in among if row.get(role)))

    def numbers(role: str) -> list[float]:
        found = []
        for row in rows:
            with suppress(ValueError):
                found.append(from_text(role, row.get(role, ""), DateReader(), decimal_comma))
        return [number for number in found if isinstance(number, int | float)]

    record: Row = {role: next(iter(values(role, own)), "") for role in _TEXTS}
    record["text"] = record["text"] or record["summary"]
    record |= {role: "\n".join(values(role, own)).split("\n") for role in _LISTS}
    record["related"] += record.pop("upsells")
    # Orders name a product by its codes. A bare number would be found in any text that has it.
    record["aliases"] = [sku for sku in values("sku") if not sku.isdecimal()]
    record["hidden"] = bool(values("draft", own)) or None
    record["title"] = record["title"] or (record["id"] if record["hidden"] else "")
    record["paywall"] = bool(values("members_only", own))
    stock, available = numbers("stock"), [flag(cell) for cell in values("in_stock")]
    record["fields"] = {
        "vendor": next(iter(values("vendor")), None),
        "price": min(numbers("price"), default=None),
        "stock": int(sum(max(count, 0) for count in stock)) if stock else None,
        "in_stock": any(available) if available else None,
    }
    given = {k: v for row in reversed(own) for k, v in row["own"].items() if v not in (None, "")}
    return record | given | {"hidden": record["hidden"] or given.get("hidden")}
