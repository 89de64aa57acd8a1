"""What the mention finder reads: names, texts, and the words of links."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from seealso.pages import Span
from seealso.storage.connections import LISTED, as_list
from seealso.storage.link_resolver import ID
from seealso.storage.page_rows import spans_in
from seealso.storage.snapshot import Snapshot

Anchor = tuple[str, int | None]  # A link's words, and the page that it leads to if there is one.


class StoredText(NamedTuple):
    text: str
    markup: bool
    anchors: list[Anchor]
    unlinkable: tuple[Span, ...]


def page_languages(snapshot: Snapshot, keys: Collection[int] | None = None) -> dict[int, str]:
    """The language of each visible page among these, or of every visible page."""
    query = "SELECT key, iif(language = '', ?, language) FROM visible_pages"
    if keys is None:
        return dict(snapshot._db.execute(query, (snapshot.language,)))
    chosen = (snapshot.language, as_list(list(keys)))
    return dict(snapshot._db.execute(f"{query} WHERE key IN {LISTED}", chosen))


def names_of(snapshot: Snapshot, keys: Collection[int]) -> Iterator[tuple[int, str]]:
    """Each title and alias of these pages, with its page's key."""
    query = f"SELECT page, name FROM names WHERE page IN {LISTED} AND kind != {ID}"
    return snapshot._db.execute(query, (as_list(list(keys)),))


def texts_of(snapshot: Snapshot, key: int) -> list[StoredText]:
    anchors: defaultdict[int, list[Anchor]] = defaultdict(list)
    query = (
        "SELECT entry, words, resolved FROM links WHERE page = ? ORDER BY entry, listed, position"
    )
    for entry, words, target in snapshot._db.execute(query, (key,)):
        anchors[entry].append((words, target))
    query = "SELECT key, text, markup, unlinkable FROM entries WHERE page = ? ORDER BY key"
    return [
        StoredText(text, bool(markup), anchors[entry], spans_in(spans))
        for entry, text, markup, spans in snapshot._db.execute(query, (key,))
    ]


def anchors_of(snapshot: Snapshot, keys: Collection[int]) -> Iterator[tuple[int, str, int]]:
    """The source, words and target of these pages' links, for the links that have all three."""
    query = f"""SELECT DISTINCT page, words, resolved FROM links
                WHERE page IN {LISTED} AND words != '' AND resolved IS NOT NULL"""
    return snapshot._db.execute(query, (as_list(list(keys)),))


def characters_of(snapshot: Snapshot, key: int) -> int:
    query = "SELECT total(characters) FROM stored_entries WHERE page = ?"
    return int(snapshot._db.execute(query, (key,)).fetchone()[0])
