"""The stored items. For a change, the caller holds the transaction and its state."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from seealso.storage import identities
from seealso.storage.connections import LISTED, as_list
from seealso.storage.feedback.item_pages import page_named
from seealso.storage.feedback.state import RatingState
from seealso.storage.marks import is_navigation
from seealso.storage.snapshot import Snapshot

_PAGE_ID = "(SELECT page_id FROM identities WHERE key = identity)"
_HAS_PAGE = f"EXISTS (SELECT 1 FROM pages WHERE pages.id = {_PAGE_ID})"
_WITHOUT_PAGE = f"NOT page_given AND NOT {_HAS_PAGE}"
_IS_HIDDEN = f"(SELECT {identities.IS_HIDDEN} FROM identities d WHERE d.key = items.identity)"
_NEVER = "EXISTS (SELECT 1 FROM stored_marks WHERE identity = d.key AND kind = 'never_recommend')"
# Where ratings name pages, an item that has not been given a page yet has the one with its id.
_NAMED_PAGE = "iif(:by_page AND NOT i.page_given AND i.identity IS NULL, i.id, NULL)"
_ITEMS = f"""
    SELECT i.key, i.id, iif(i.listed OR p.key IS NULL, i.title, p.title), i.year, i.genres,
           i.ratings_before, p.key, p.id, p.url,
           {_NEVER} OR ({is_navigation("p")} AND NOT i.listed),
           p.hidden IS 1 OR {identities.IS_HIDDEN}
               OR (p.key IS NULL AND d.key NOT NULL AND NOT i.listed)
    FROM items i
    LEFT JOIN identities d
        ON d.key = coalesce(i.identity, (SELECT key FROM identities WHERE page_id = {_NAMED_PAGE}))
    LEFT JOIN pages p ON p.id = coalesce(d.page_id, {_NAMED_PAGE})
"""
_PAGES = f"""
    SELECT 0, id, title, NULL, '[]', 0, p.key, id, url, {_NEVER} OR {is_navigation("p")}, 0
    FROM visible_pages p LEFT JOIN identities d ON page_id = id
"""


class ItemRow(NamedTuple):
    key: int  # 0 for a page that is an item but has no row in `items` yet.
    id: str
    title: str
    year: int | None
    genres: str  # A JSON list.
    ratings_before: int
    page_key: int | None
    page: str | None
    url: str | None
    never_recommend: bool
    hidden: bool  # Its page is hidden, or was when it went; or it was only a page, now deleted.


def item_sources(snapshot: Snapshot) -> tuple[bool, bool]:
    """Whether ratings name items by page, and whether every page is then an item."""
    count, listed, with_page = snapshot._db.execute(
        "SELECT count(*), total(listed), count(identity) FROM items"
    ).fetchone()
    by_page = listed * 2 <= count
    return by_page, by_page and with_page * 2 >= count


def has_catalogue(snapshot: Snapshot) -> bool:
    """Whether most items came from a catalogue, and were not just named by a rating."""
    return not item_sources(snapshot)[0]


def stored(snapshot: Snapshot, by_page: bool, after: int = 0) -> list[ItemRow]:
    query = f"{_ITEMS} WHERE i.key > :after ORDER BY i.key"
    return list(
        map(ItemRow._make, snapshot._db.execute(query, {"by_page": by_page, "after": after}))
    )


def pages_as_items(snapshot: Snapshot, keys: list[int] | None = None) -> list[ItemRow]:
    """Every visible page, or those with these keys."""
    some, given = ("", ()) if keys is None else (f"WHERE p.key IN {LISTED}", (as_list(keys),))
    return list(map(ItemRow._make, snapshot._db.execute(f"{_PAGES} {some} ORDER BY id", given)))


def listed_items(snapshot: Snapshot, everything: bool) -> list[tuple[str, str, int | None, str]]:
    """Id, title, year and genres of the catalogue's items: all, or those that lack a page."""
    return snapshot._db.execute(
        f"SELECT id, title, year, genres FROM items WHERE listed AND (? OR {_WITHOUT_PAGE})"
        " ORDER BY key",
        (everything,),
    ).fetchall()


def titles_of(snapshot: Snapshot, ids: Iterable[str]) -> dict[str, str]:
    query = f"SELECT id, title FROM items WHERE id IN {LISTED}"
    return dict(snapshot._db.execute(query, (as_list(list(ids)),)))


def given_pages(snapshot: Snapshot) -> dict[str, str | None]:
    """The page of each item for which a person has named it."""
    return dict(snapshot._db.execute(f"SELECT id, {_PAGE_ID} FROM items WHERE page_given"))


def ids_by_page(snapshot: Snapshot, page_ids: Sequence[str]) -> dict[str, str]:
    """The first item of each of these pages that has one."""
    query = f"""SELECT page_id, id FROM identities d CROSS JOIN items ON identity = d.key
        WHERE page_id IN {LISTED} ORDER BY items.key DESC"""
    return dict(snapshot._db.execute(query, (as_list(page_ids),)))


def have_items(snapshot: Snapshot, page_keys: Sequence[int]) -> bool:
    query = f"""SELECT 1 FROM pages p CROSS JOIN identities d ON page_id = p.id
        CROSS JOIN items ON identity = d.key WHERE p.key IN {LISTED}"""
    return bool(snapshot._db.execute(query, (as_list(page_keys),)).fetchone())


def counts(snapshot: Snapshot) -> tuple[int, int]:
    """The items, and those with a page."""
    query = f"SELECT count(*), count(*) FILTER (WHERE {_HAS_PAGE}) FROM items"
    return snapshot._db.execute(query).fetchone()


def undescribed(snapshot: Snapshot) -> tuple[int, str]:
    """How many items are known by their ratings alone, and one of them."""
    query = "SELECT count(*), min(id) FROM items WHERE NOT listed AND identity IS NULL"
    return snapshot._db.execute(query).fetchone()


def pairs_to_compare(snapshot: Snapshot) -> tuple[int, int]:
    """The numbers of items and of rated items."""
    things = "visible_pages" if item_sources(snapshot)[1] else "items"
    query = f"SELECT (SELECT count(*) FROM {things}), count(DISTINCT item) FROM ratings"
    return snapshot._db.execute(query).fetchone()


def put_items(
    snapshot: Snapshot,
    state: RatingState,
    items: Sequence[tuple[str, str, int | None, Sequence[str]]],
    replace: bool = False,
) -> None:
    """Store (id, title, year, genres), and with `replace` delete all other items."""
    if replace:
        ids = as_list([item[0] for item in items])
        snapshot._db.execute(f"DELETE FROM items WHERE id NOT IN {LISTED}", (ids,))
    before = state.ratings if has_catalogue(snapshot) else 0  # A first catalogue is not news.
    snapshot._db.executemany(
        "INSERT INTO items (id, title, year, genres, listed, ratings_before)"
        " VALUES (?, ?, ?, ?, 1, ?) ON CONFLICT (id) DO UPDATE"
        " SET title = excluded.title, year = excluded.year, genres = excluded.genres, listed = 1",
        ((name, title, year, as_list(genres), before) for name, title, year, genres in items),
    )
    state.item_changes += 1


def put_pages(
    snapshot: Snapshot, state: RatingState, pages: Iterable[tuple[str, str | None, bool]]
) -> None:
    """Store (item, page, whether a person has named it).

    An item whose page was hidden when it went keeps that page, and so stays hidden, until it is
    given another.
    """
    db = snapshot._db
    rows = [(item, page and identities.identify(db, page), given) for item, page, given in pages]
    changed = db.executemany(
        f"""UPDATE items SET identity = ?2, page_given = ?3
        WHERE id = ?1 AND (identity, page_given) IS NOT (?2, ?3)
            AND NOT (?2 IS NULL AND {_IS_HIDDEN} IS 1 AND NOT {_HAS_PAGE})""",
        rows,
    )
    state.item_changes += changed.rowcount > 0


def item_keys(
    snapshot: Snapshot, names: Sequence[str], state: RatingState | None = None
) -> list[int | None]:
    """The key of the item that each name stands for. With a `state`, missing items are added."""
    db = snapshot._db
    keys = dict(db.execute(f"SELECT id, key FROM items WHERE id IN {LISTED}", (as_list(names),)))
    missing = [name for name in dict.fromkeys(names) if name not in keys]
    by_page = bool(missing) and not has_catalogue(snapshot)
    for name in missing:
        page = page_named(snapshot, name) if by_page else None
        identity = page and (identities.identify if state else identities.find)(db, page)
        row = db.execute("SELECT min(key) FROM items WHERE identity = ?", (identity,)).fetchone()
        keys[name] = row[0]
        if row[0] is None and state:
            keys[name] = db.execute(
                "INSERT INTO items (id, title, identity) VALUES (?, ?, ?)", (name, name, identity)
            ).lastrowid
            state.items_named += 1
    return [keys[name] for name in names]


def link_unlisted(snapshot: Snapshot, state: RatingState) -> None:
    """Give items that ratings have named the pages that have come since, or have new ids."""
    if not has_catalogue(snapshot):
        rows = snapshot._db.execute(f"SELECT id FROM items WHERE NOT listed AND {_WITHOUT_PAGE}")
        pages = [(name, page_named(snapshot, name), False) for (name,) in rows.fetchall()]
        put_pages(snapshot, state, [row for row in pages if row[1]])


def delete_items(snapshot: Snapshot, state: RatingState, names: Sequence[str]) -> int:
    listed = (as_list([key for key in item_keys(snapshot, names) if key is not None]),)
    gone = snapshot._db.execute(f"DELETE FROM ratings WHERE item IN {LISTED}", listed).rowcount
    state.ratings -= gone
    state.changes += gone
    state.item_changes += 1
    return snapshot._db.execute(f"DELETE FROM items WHERE key IN {LISTED}", listed).rowcount
