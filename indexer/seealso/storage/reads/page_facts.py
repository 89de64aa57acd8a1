"""What lists, reasons and a page's description show of the pages."""

from collections.abc import Iterable, Iterator

from seealso.pages import Entry
from seealso.queries import Title
from seealso.storage.connections import LISTED, as_list
from seealso.storage.link_resolver import ALIAS, ID
from seealso.storage.page_rows import stored_names
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links
from seealso.text.normal_forms import fold_case

_MARKUP_FACTOR = 5  # Markup is assumed to make a text at most this many times longer.


def visible_ids(snapshot: Snapshot) -> dict[int, str]:
    """The id of each visible page's key, in the order of the ids."""
    return dict(snapshot._db.execute("SELECT key, id FROM visible_pages ORDER BY id"))


def term_texts(snapshot: Snapshot) -> dict[int, str]:
    """The text of each term's id, in the order of the texts."""
    return dict(snapshot._db.execute("SELECT id, text FROM terms ORDER BY text, stop"))


def keys_of(snapshot: Snapshot, ids: list[str]) -> list[int]:
    """The keys of the visible pages with these ids, in the order of the ids."""
    query = f"SELECT key FROM visible_pages WHERE id IN {LISTED} ORDER BY id"
    return _column(snapshot, query, as_list(ids))


def titles_after(snapshot: Snapshot, page_id: str, most: int) -> dict[int, Title]:
    """The visible pages that follow this id, by key."""
    query = "SELECT key, id, title, url FROM visible_pages WHERE id > ? ORDER BY id LIMIT ?"
    return {key: Title(*named) for key, *named in snapshot._db.execute(query, (page_id, most))}


def aliases(snapshot: Snapshot, key: int) -> list[str]:
    query = f"SELECT name FROM names WHERE page = ? AND kind = {ALIAS} ORDER BY rowid"
    return _column(snapshot, query, key)


def names_in_token_order(snapshot: Snapshot, key: int) -> list[str]:
    return [row.name for row in sorted(stored_names(snapshot._db, key)) if row.kind != ID]


def categories(snapshot: Snapshot, key: int) -> list[str]:
    return _column(snapshot, "SELECT name FROM categories WHERE page = ? ORDER BY rowid", key)


def shared_categories(snapshot: Snapshot, key: int, other: int) -> list[str]:
    query = """SELECT DISTINCT name FROM categories WHERE page = ?
               AND folded IN (SELECT folded FROM categories WHERE page = ?) ORDER BY name"""
    return _column(snapshot, query, key, other)


def category_members(snapshot: Snapshot, names: Iterable[str]) -> list[int]:
    folded = as_list([fold_case(name, snapshot.language) for name in names])
    return _column(snapshot, f"SELECT page FROM categories WHERE folded IN {LISTED}", folded)


def entry_count(snapshot: Snapshot, key: int) -> int:
    return _column(snapshot, "SELECT count(*) FROM stored_entries WHERE page = ?", key)[0]


def entry_text(snapshot: Snapshot, key: int, number: int) -> str:
    """The page's entry at this place, without markup."""
    text, markup = snapshot._db.execute(
        """SELECT text, markup FROM entries WHERE key =
           (SELECT key FROM entries WHERE page = ? ORDER BY key LIMIT 1 OFFSET ?)""",
        (key, number),
    ).fetchone()
    return parse_links(text, snapshot.language_of(key))[0] if markup else text


def first_entries(snapshot: Snapshot, key: int, most: int) -> list[Entry]:
    """The page's first entries that have text, without their listed links."""
    query = "SELECT text, markup FROM entries WHERE page = ? AND text != '' ORDER BY key LIMIT ?"
    rows = snapshot._db.execute(query, (key, most))
    return [Entry(text, markup=bool(markup)) for text, markup in rows]


def opening(snapshot: Snapshot, key: int, characters: int) -> str:
    """The start of the page's first entry that has text, without markup and on one line."""
    return next(_leads(snapshot, key, characters), "")[:characters]


def openings(snapshot: Snapshot, keys: Iterable[int], characters: int) -> list[str]:
    """The start of each page's joined entries, without markup and on one line."""
    keys = list(map(int, keys))
    found = {}
    for key in sorted(keys):  # Neighbours share a compressed block.
        text = ""
        for lead in _leads(snapshot, key, characters):
            text = f"{text} {lead}".lstrip()
            if len(text) >= characters:
                break
        found[key] = text[:characters]
    return [found[key] for key in keys]


def _leads(snapshot: Snapshot, key: int, characters: int) -> Iterator[str]:
    db = snapshot._db
    query = "SELECT key, markup FROM stored_entries WHERE page = ? AND characters ORDER BY key"
    for entry, markup in db.execute(query, (int(key),)):
        query = "SELECT substr(text, 1, ?) FROM entries WHERE key = ?"
        (text,) = db.execute(query, (_MARKUP_FACTOR * characters, entry)).fetchone()
        yield " ".join(
            (parse_links(text, snapshot.language_of(key))[0] if markup else text).split()
        )


def _column(snapshot: Snapshot, query: str, *parameters: object) -> list:  # type: ignore[type-arg]
    return [value for (value,) in snapshot._db.execute(query, parameters)]
