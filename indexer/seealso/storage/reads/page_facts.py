"""What lists, reasons and a page's description show of the pages."""

from collections.abc import Iterable

from seealso.queries import Title
from seealso.storage.connections import LISTED, as_list
from seealso.storage.link_resolver import ALIAS, ID
from seealso.storage.page_rows import stored_names
from seealso.storage.snapshot import Snapshot
from seealso.text.folding import fold_case
from seealso.text.markup import parse_links


def visible_ids(snapshot: Snapshot) -> dict[int, str]:
    """The id of each visible page's key, in the order of the ids."""
    return dict(snapshot.db.execute("SELECT key, id FROM visible_pages ORDER BY id"))


def keys_of(snapshot: Snapshot, ids: list[str]) -> list[int]:
    """Of the visible pages among these, in the order of their ids."""
    query = f"SELECT key FROM visible_pages WHERE id IN {LISTED} ORDER BY id"
    return _column(snapshot, query, as_list(ids))


def titles_after(snapshot: Snapshot, page_id: str, most: int) -> dict[int, Title]:
    """The visible pages that follow this id, by key."""
    query = "SELECT key, id, title, url FROM visible_pages WHERE id > ? ORDER BY id LIMIT ?"
    return {key: Title(*named) for key, *named in snapshot.db.execute(query, (page_id, most))}


def aliases(snapshot: Snapshot, key: int) -> list[str]:
    query = f"SELECT name FROM names WHERE page = ? AND kind = {ALIAS} ORDER BY rowid"
    return _column(snapshot, query, key)


def names_in_token_order(snapshot: Snapshot, key: int) -> list[str]:
    return [row.name for row in sorted(stored_names(snapshot.db, key)) if row.kind != ID]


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
    return _column(snapshot, "SELECT count(*) FROM entries WHERE page = ?", key)[0]


def entry_text(snapshot: Snapshot, key: int, number: int) -> str:
    """The page's entry at this place, without markup."""
    text, markup = snapshot.db.execute(
        """SELECT text, markup FROM entries WHERE key =
           (SELECT key FROM entries WHERE page = ? ORDER BY key LIMIT 1 OFFSET ?)""",
        (key, number),
    ).fetchone()
    return parse_links(text, snapshot.language)[0] if markup else text


def opening(snapshot: Snapshot, key: int, characters: int) -> str:
    """So much of the page's first entry that has text, without markup and on one line."""
    first = """SELECT substr(text, 1, ?), markup FROM entries
               WHERE page = ? AND text != '' ORDER BY key LIMIT 1"""
    text, markup = snapshot.db.execute(first, (10 * characters, key)).fetchone() or ("", 0)
    plain = parse_links(text, snapshot.language)[0] if markup else text
    return " ".join(plain.split())[:characters]


def _column(snapshot: Snapshot, query: str, *parameters: object) -> list:  # type: ignore[type-arg]
    return [value for (value,) in snapshot.db.execute(query, parameters)]
