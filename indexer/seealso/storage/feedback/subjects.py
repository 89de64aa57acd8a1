"""What events are about: items of the catalogue, and pages."""

import json
import sqlite3
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

import numpy as np

from seealso.storage import identities
from seealso.storage.connections import LISTED, as_list
from seealso.storage.feedback.event_rows import EVENT
from seealso.storage.marks import is_navigation
from seealso.storage.snapshot import Snapshot
from seealso.text.normal_forms import fold_case

Subject = tuple[str | None, str | None]  # An item's id, or else a page's.

JOINED = """subjects s LEFT JOIN items i ON i.id = s.item_id
    LEFT JOIN identities d ON d.key = coalesce(s.identity, i.identity)
    LEFT JOIN pages p ON p.id = d.page_id"""


class Listed(NamedTuple):
    item: str
    title: str
    page: str | None
    url: str | None


def named(snapshot: Snapshot, names: Sequence[str]) -> dict[str, Subject]:
    """Each name that is an item's id, or a visible page's id, title, alias or URL."""
    query = f"""SELECT id FROM items WHERE id IN {LISTED}
        AND (listed OR NOT EXISTS (SELECT 1 FROM visible_pages p WHERE p.id = items.id))"""
    found: dict[str, Subject] = {
        name: (name, None) for (name,) in snapshot._db.execute(query, (as_list(names),))
    }
    keys = {name: key for name in names if name not in found and (key := snapshot.find(name))}
    titles = snapshot.titles(keys.values())
    return found | {name: (None, titles[key].id) for name, key in keys.items()}


def keys_of(snapshot: Snapshot, subjects: Iterable[Subject]) -> dict[Subject, int]:
    """The key of each subject; new ones are added. The caller holds the transaction."""
    db, keys = snapshot._db, {}
    query = "SELECT key FROM subjects WHERE item_id = ? OR identity = ?"
    add = "INSERT INTO subjects (item_id, identity) VALUES (?, ?) RETURNING key"
    for item_id, page_id in dict.fromkeys(subjects):
        about = item_id, page_id and identities.identify(db, page_id)
        found = db.execute(query, about).fetchall() or db.execute(add, about).fetchall()
        keys[item_id, page_id] = found[0][0]
    return keys


def last_in_use(db: sqlite3.Connection) -> int:
    """The highest key that an event or an impression holds."""
    last: int = db.execute("SELECT coalesce(max(max(page, other)), 0) FROM impressions").fetchone()[
        0
    ]
    for (events,) in db.execute("SELECT events FROM event_segments"):
        last = int(np.frombuffer(events, EVENT)["subject"].max(initial=last))
    return last


def pages_after(snapshot: Snapshot, last: int) -> list[int]:
    """The key of the page, or 0, of each subject after this one. Their keys have no gaps."""
    query = f"SELECT coalesce(p.key, 0) FROM {JOINED} WHERE s.key > ? ORDER BY s.key"
    return [page for (page,) in snapshot._db.execute(query, (last,))]


def count(snapshot: Snapshot) -> int:
    return snapshot._db.execute("SELECT coalesce(max(key), 0) FROM subjects").fetchone()[0]


def all_ids(snapshot: Snapshot) -> list[Subject]:
    """Each subject's item and page, in the order of their keys."""
    return snapshot._db.execute(f"SELECT s.item_id, p.id FROM {JOINED} ORDER BY s.key").fetchall()


def page_keys(snapshot: Snapshot) -> list[int]:
    """Of the subjects that have a page."""
    query = f"SELECT p.key FROM {JOINED} WHERE p.key IS NOT NULL"
    return [key for (key,) in snapshot._db.execute(query)]


def listable(snapshot: Snapshot, keys: Sequence[int], categories: Set[str]) -> dict[int, Listed]:
    """The subjects that a list may show, and that have one of the folded `categories` if any."""
    rows = snapshot._db.execute(
        f"""SELECT s.key, coalesce(i.id, p.id), iif(i.listed, i.title, p.title), p.id, p.url,
            coalesce(i.genres, '[]'),
            EXISTS (SELECT 1 FROM categories WHERE page = p.key AND folded IN {LISTED})
        FROM {JOINED} WHERE s.key IN {LISTED}
            AND iif(p.key IS NULL, i.listed, NOT {is_navigation("p")})
            AND NOT coalesce(p.hidden, d.was_hidden, 0)
            AND NOT EXISTS (SELECT 1 FROM stored_marks
                WHERE identity = d.key AND kind != 'recommend')""",
        (as_list(list(categories)), as_list(keys)),
    )
    return {
        key: Listed(*names)
        for key, *names, genres, filed in rows
        if not categories
        or filed
        or any(fold_case(genre, snapshot.language) in categories for genre in json.loads(genres))
    }
