"""The pages as they were given, for a dump."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from seealso.changes import MarkedPage
from seealso.storage import marks, page_rows
from seealso.storage.field_values import from_stored
from seealso.storage.snapshot import Snapshot


def stored_pages(snapshot: Snapshot) -> Iterator[MarkedPage]:
    """In the order of their ids, hidden ones too, with the editors' choices."""
    db = snapshot._db
    for (key,) in db.execute("SELECT key FROM pages ORDER BY id").fetchall():
        head, _ = page_rows.stored_head(db, key)
        stored = page_rows.stored_entries(db, key)
        choices = marks.marks_of(db, head.id)
        # The mark tells the source's hide from an editor's, and an import to keep the text.
        only_copy = any(one.entry.text and one.source == page_rows.API for one in stored)
        if head.hidden and (("hide", "") in choices or only_copy):
            choices += (("source_hide", ""),)
        values: dict[str, Any] = {
            field.name: getattr(head, field.name) for field in fields(head)
        } | {
            "entries": tuple(one.entry for one in stored),
            "hidden": head.hidden or ("hide", "") in choices or None,
            "fields": {name: from_stored(value) for name, value in head.fields.items()},
        }
        yield MarkedPage(**values, marks=choices)
