"""The pages of an index as JSON Lines, which `build_index` reads back whole."""

import sqlite3
from collections.abc import Iterator
from typing import IO

from seealso.changes import MarkedPage
from seealso.indexing.inputs import PathLike
from seealso.storage import marks, page_rows
from seealso.storage.store import Store


def dump(folder: PathLike, out: IO[bytes]) -> int:
    """Write every page by id, hidden ones too, with the editors' choices. Returns their number."""
    from seealso.sources.tables.jsonl import write_pages

    with Store.open(folder) as store, store.read() as snapshot:
        write_pages(stored_pages(snapshot.db), out)
        return snapshot.db.execute("SELECT count(*) FROM pages").fetchone()[0]


def stored_pages(db: sqlite3.Connection) -> Iterator[MarkedPage]:
    for (key,) in db.execute("SELECT key FROM pages ORDER BY id").fetchall():
        page, _ = page_rows.stored_head(db, key)
        choices = marks.marks_of(db, page)
        yield MarkedPage(
            title=page.title,
            entries=tuple(stored.entry for stored in page_rows.stored_entries(db, key)),
            id=page.id,
            aliases=page.aliases,
            categories=page.categories,
            url=page.url,
            hidden=page.hidden or ("hide", "") in choices or None,
            disambiguation=page.disambiguation,
            marks=choices,
        )
