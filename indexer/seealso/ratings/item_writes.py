"""Changes to the stored items. The caller holds the transaction and writes the state."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from seealso.errors import BadInput
from seealso.ratings.page_names import NameCache, page_named
from seealso.ratings.shapes import Item, Match
from seealso.ratings.state import State
from seealso.storage.connections import LISTED, as_list
from seealso.storage.snapshot import Snapshot

WITHOUT_PAGE = "NOT page_given AND NOT EXISTS (SELECT 1 FROM pages WHERE pages.id = page_id)"


def has_catalogue(db: sqlite3.Connection) -> bool:
    """Whether most items were given as such. If not, ratings name their items by page."""
    listed, count = db.execute("SELECT total(listed), count(*) FROM items").fetchone()
    return bool(listed * 2 > count)


def stored_items(db: sqlite3.Connection, condition: str = "1") -> list[Item]:
    rows = db.execute(
        f"SELECT id, title, year, genres FROM items WHERE listed AND ({condition}) ORDER BY key"
    )
    return [
        Item(name, title, year, tuple(json.loads(genres))) for name, title, year, genres in rows
    ]


def find_pages(
    snapshot: Snapshot,
    items: Sequence[Item],
    corrections: Mapping[str, tuple[str, str]],
    kind: str,
    names: NameCache,
) -> tuple[list[Match], str]:
    """Each item's page: as corrected, as given now or earlier, or as matched. Also the kind."""
    from seealso.ratings.matching import match_items

    db = snapshot.db
    given = dict(db.execute("SELECT id, page_id FROM items WHERE page_given"))
    named = {
        str(item.id): (item.page, f"item {item.id!r}") for item in items if item.page is not None
    }
    notes = {}
    for item_id, (name, place) in {**named, **corrections}.items():
        given[item_id] = page_named(db, name, snapshot.language) if name else None
        if name and given[item_id] is None:
            if item_id in corrections:
                raise BadInput(f"{place}: no page is called {name!r}")
            given[item_id], notes[item_id] = name, "no page has this id yet"
    found: list[Match] = []
    if unnamed := [item for item in items if item.id not in given]:
        with names.of(snapshot) as pages:
            found, kind = match_items(pages, unnamed, kind)
    matches = {match.item: match for match in found}
    titles = {str(item.id): item.title for item in items}
    return [
        matches.get(name) or Match(name, title, given[name], "given", notes.get(name, ""))
        for name, title in titles.items()
    ], kind


def put_items(db: sqlite3.Connection, state: State, items: Iterable[Item]) -> None:
    before = state.ratings if has_catalogue(db) else 0  # A first catalogue is not news.
    db.executemany(
        "INSERT INTO items (id, title, year, genres, listed, ratings_before)"
        " VALUES (?, ?, ?, ?, 1, ?) ON CONFLICT (id) DO UPDATE"
        " SET title = excluded.title, year = excluded.year, genres = excluded.genres, listed = 1",
        ((item.id, item.title, item.year, as_list(item.genres), before) for item in items),
    )
    state.item_changes += 1


def put_matches(db: sqlite3.Connection, state: State, matches: Iterable[Match]) -> None:
    changed = db.executemany(
        "UPDATE items SET page_id = :page, page_given = :given"
        " WHERE id = :item AND (page_id, page_given) IS NOT (:page, :given)",
        ({"item": m.item, "page": m.page, "given": m.status == "given"} for m in matches),
    )
    state.item_changes += changed.rowcount > 0


def item_keys(
    db: sqlite3.Connection, names: Sequence[str], language: str, state: State | None = None
) -> list[int | None]:
    """The key of the item that each name stands for. With a `state`, missing items are added."""
    keys = dict(db.execute(f"SELECT id, key FROM items WHERE id IN {LISTED}", (as_list(names),)))
    missing = [name for name in dict.fromkeys(names) if name not in keys]
    by_page = bool(missing) and not has_catalogue(db)
    for name in missing:
        page = page_named(db, name, language) if by_page else None
        row = db.execute("SELECT min(key) FROM items WHERE page_id = ?", (page,)).fetchone()
        keys[name] = row[0]
        if row[0] is None and state:
            keys[name] = db.execute(
                "INSERT INTO items (id, title, page_id) VALUES (?, ?, ?)", (name, name, page)
            ).lastrowid
            state.items_named += 1
    return [keys[name] for name in names]


def link_unlisted(db: sqlite3.Connection, state: State, language: str) -> None:
    """Give items that ratings have named the pages that have come since, or have new ids."""
    if has_catalogue(db):
        return
    rows = db.execute(f"SELECT id FROM items WHERE NOT listed AND {WITHOUT_PAGE}").fetchall()
    pages = ((name, page_named(db, name, language)) for (name,) in rows)
    put_matches(db, state, [Match(name, name, page, "matched") for name, page in pages if page])


def delete_items(db: sqlite3.Connection, state: State, keys: Sequence[int]) -> int:
    listed = (as_list(keys),)
    gone = db.execute(f"DELETE FROM ratings WHERE item IN {LISTED}", listed).rowcount
    state.ratings -= gone
    state.changes += gone
    state.item_changes += 1
    return db.execute(f"DELETE FROM items WHERE key IN {LISTED}", listed).rowcount


def latest(items: Iterable[Item]) -> list[Item]:
    return list({item.id: item for item in items}.values())
