"""What events are about: items of the catalogue, and pages."""

import json
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from seealso.storage.connections import LISTED, as_list
from seealso.storage.snapshot import Snapshot
from seealso.text.normal_forms import fold_case

Subject = tuple[str | None, str | None]  # An item's id, or else a page's.

JOINED = """subjects s LEFT JOIN items i ON i.id = s.item_id
    LEFT JOIN pages p ON p.id = coalesce(s.page_id, i.page_id)"""


class Listed(NamedTuple):
    item: str
    title: str
    page: str | None
    url: str | None


def named(snapshot: Snapshot, names: Sequence[str]) -> dict[str, Subject]:
    """Each name that is an item's id, or a visible page's id, title, alias or URL."""
    query = f"SELECT id FROM items WHERE id IN {LISTED}"
    found: dict[str, Subject] = {
        name: (name, None) for (name,) in snapshot._db.execute(query, (as_list(names),))
    }
    keys = {name: key for name in names if name not in found and (key := snapshot.find(name))}
    titles = snapshot.titles(keys.values())
    return found | {name: (None, titles[key].id) for name, key in keys.items()}


def keys_of(snapshot: Snapshot, subjects: Iterable[Subject]) -> dict[Subject, int]:
    """Adds those that are new. The caller holds the transaction."""
    db, query = snapshot._db, "SELECT key FROM subjects WHERE item_id = ? OR page_id = ?"
    add = "INSERT INTO subjects (item_id, page_id) VALUES (?, ?) RETURNING key"
    return {
        subject: (db.execute(query, subject).fetchall() or db.execute(add, subject).fetchall())[0][
            0
        ]
        for subject in dict.fromkeys(subjects)
    }


def pages_after(snapshot: Snapshot, last: int) -> list[int]:
    """The key of the page, or 0, of each subject after this one. Their keys have no gaps."""
    query = f"SELECT coalesce(p.key, 0) FROM {JOINED} WHERE s.key > ? ORDER BY s.key"
    return [page for (page,) in snapshot._db.execute(query, (last,))]


def count(snapshot: Snapshot) -> int:
    return snapshot._db.execute("SELECT coalesce(max(key), 0) FROM subjects").fetchone()[0]


def all_ids(snapshot: Snapshot) -> list[Subject]:
    """Each subject's item and page, in the order of their keys."""
    return snapshot._db.execute(f"SELECT s.item_id, p.id FROM {JOINED} ORDER BY s.key").fetchall()


def listable(snapshot: Snapshot, keys: Sequence[int], categories: Set[str]) -> dict[int, Listed]:
    """Those that a list may show; with folded `categories`, if one is their genre or category."""
    rows = snapshot._db.execute(
        f"""SELECT s.key, coalesce(i.id, p.id), iif(i.listed, i.title, p.title), p.id, p.url,
            coalesce(i.genres, '[]'),
            EXISTS (SELECT 1 FROM categories WHERE page = p.key AND folded IN {LISTED})
        FROM {JOINED} WHERE s.key IN {LISTED} AND iif(p.key IS NULL, i.listed,
            NOT (p.hidden OR p.disambiguation OR EXISTS (SELECT 1 FROM marks WHERE page_id = p.id)))
        """,
        (as_list(list(categories)), as_list(keys)),
    )
    return {
        key: Listed(*names)
        for key, *names, genres, filed in rows
        if not categories
        or filed
        or any(fold_case(genre, snapshot.language) in categories for genre in json.loads(genres))
    }
