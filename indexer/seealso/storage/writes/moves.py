"""Carrying all that belongs to a page to the id under which an import has found it."""

import sqlite3
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from seealso.storage import identities, marks, page_rows
from seealso.storage.field_values import stored_in
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.steps import EditFields

if TYPE_CHECKING:
    from seealso.storage.reads.moved_pages import Moves


class Followed(NamedTuple):
    new_ids: dict[str, str]  # Of the pages that have moved, by their old ids.
    also_hidden: list[str]  # Other pages, with the text, a name or the id of a hidden one.


def follow_moves(
    old: sqlite3.Connection, writer: PageWriter, written: Collection[str], gone: set[str]
) -> Followed:
    """`old` sees the store as it was before the writer added or changed the `written` ids.

    The `gone` ids have left their source. A page that is still there goes if it has moved.
    """
    if not gone and not old.execute("SELECT 1 FROM identities").fetchone():
        return Followed({}, [])
    from seealso.storage.reads.moved_pages import find_moves

    db = writer.db
    writer.entries.flush()
    moves = find_moves(old, db, written, gone)
    keys = {
        origin.identity or identities.identify(db, origin.page_id or ""): page_id
        for page_id, origin in moves.moved.items()
    }
    identities.move(db, keys)
    newly_hidden = {name for name in moves.hidden if marks.set_mark(db, name, "hide", True)}
    for origin in moves.departed:
        if origin.identity and len(origin.sketch.hashes):
            identities.note_departure(db, origin.identity, origin.sketch.pack())

    new_ids = {one.page_id or "": name for name, one in moves.moved.items() if not one.earlier}
    for new_id, origin in moves.moved.items():
        old_id = origin.page_id or ""
        if not origin.earlier and (edit := edited_fields(old, db, old_id, new_id)):
            writer.run(edit)
        if (origin.earlier or old_id in gone) and page_rows.key_of(db, old_id):
            (source,) = old.execute(
                "SELECT source FROM pages WHERE id = ?", (old_id,)
            ).fetchone() or (None,)
            writer.merge(old_id, new_id, source or None)
    touched = sorted({*moves.moved, *newly_hidden, *new_ids})
    for key in filter(None, (page_rows.key_of(db, page_id) for page_id in touched)):
        writer.mark_changed(key)
    return Followed(new_ids, [name for name in touched if _is_also_hidden(db, name, moves)])


def edited_fields(
    old: sqlite3.Connection, new: sqlite3.Connection, old_id: str, new_id: str
) -> EditFields | None:
    """What `SetFields` has set on the old page, but for the fields that the new one's file has."""
    query = "SELECT fields, edited_fields FROM pages WHERE id = ? AND edited_fields != '[]'"
    edited = old.execute(query, (old_id,)).fetchone()
    found = new.execute("SELECT source, fields FROM pages WHERE id = ?", (new_id,)).fetchone()
    if not (edited and found):
        return None
    values, in_file = stored_in(edited[0]), stored_in(found[1]) if found[0] != page_rows.API else {}
    names = set(msgspec.json.decode(edited[1])).difference(in_file)
    return EditFields(new_id, {name: values[name] for name in sorted(names)})


def _is_also_hidden(db: sqlite3.Connection, page_id: str, moves: "Moves") -> bool:
    hidden_itself = page_id in moves.moved and moves.moved[page_id].hidden
    query = "SELECT 1 FROM pages JOIN marks ON page_id = id WHERE id = ? AND kind = 'hide'"
    return not hidden_itself and db.execute(query, (page_id,)).fetchone() is not None
