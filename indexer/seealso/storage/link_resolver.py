"""The one rule by which a link finds its page, in an import and in a live change alike."""

import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from seealso.sources.addresses import ADDRESS
from seealso.storage.urls import pages_at_address
from seealso.text.normal_forms import fold_accents, fold_case

ID, TITLE, ALIAS = range(3)

# A condition on a row of `pages`.
IS_HIDDEN = "(hidden OR EXISTS (SELECT 1 FROM marks WHERE page_id = pages.id AND kind = 'hide'))"
_NAMED_PAGES = f"""
    SELECT {IS_HIDDEN}, iif(name = id, {ID}, kind), id, key, name, scope, language
    FROM names JOIN pages ON key = page
"""
_LINK = "page, entry, listed, position"

# "C#", "C# basics" and "issue #5" hold no anchor.
_ANCHOR = re.compile(r"(?<=\S)#(?=[^\s#])")
_MOST_ANCHORS = 6
_CACHED_TARGETS = 2**18

Aim = tuple[str | int, int | None, int | None]  # A link's `target`, `target_hash` and `resolved`.


class NamedPage(NamedTuple):
    """A page under one of its names. The fields stand in the order in which they break ties."""

    hidden: int
    kind: int
    id: str
    key: int
    name: str
    scope: str
    language: str


def page_with_key(db: sqlite3.Connection, key: int) -> NamedPage:
    query = f"{_NAMED_PAGES} WHERE key = ? AND kind = {TITLE}"
    return NamedPage._make(db.execute(query, (key,)).fetchone())


def named_loosely(db: sqlite3.Connection, name: str, language: str) -> list[NamedPage]:
    """The pages with this name, apart from letter case and accents."""
    rows = db.execute(f"{_NAMED_PAGES} WHERE plain = ?", (fold_accents(name, language),))
    return list(map(NamedPage._make, rows))


def named(db: sqlite3.Connection, name: str, language: str) -> list[NamedPage]:
    """The pages with this name apart from letter case, by the rules of each page's language."""
    return [
        page
        for page in named_loosely(db, name, language)
        if page.name == name
        or fold_case(page.name, own := page.language or language) == fold_case(name, own)
    ]


def closest(name: str, candidates: list[NamedPage]) -> list[NamedPage]:
    """The candidates that have exactly this name, or all of them if none has."""
    return [page for page in candidates if page.name == name] or candidates


def winner(name: str, candidates: list[NamedPage], scope: str = "") -> int | None:
    return _best(name, candidates, scope).key if candidates else None


def _best(name: str, candidates: list[NamedPage], scope: str) -> NamedPage:
    return min(closest(name, candidates), key=lambda page: (page.hidden, page.scope != scope, page))


def _hash_of_plain(plain: str) -> int:
    """Hash a name that has no case or accents. An anchor after the name changes nothing."""
    bare = plain[:1] + plain[1:].partition("#")[0]
    return zlib.crc32(bare.encode()) - 2**31


def hash_of_target(target: str) -> int:
    return _hash_of_plain(fold_accents(target, ""))


def without_anchors(target: str) -> Iterator[str]:
    """`a#b#c` gives `a#b`, then `a`."""
    cuts = [match.start() for match in _ANCHOR.finditer(target)][:_MOST_ANCHORS]
    return (target[:cut] for cut in reversed(cuts))


class Resolver:
    """Finds links' pages. It caches them, so make a new one when names or visibility change."""

    def __init__(self, db: sqlite3.Connection, language: str) -> None:
        @lru_cache(_CACHED_TARGETS)
        def aim(target: str, scope: str) -> Aim:
            for name in (target, *without_anchors(target)) if "#" in target else (target,):
                if candidates := named(db, name, language):
                    page = _best(name, candidates, scope)
                    if page.name == target and page.kind != ALIAS:
                        return page.kind, None, page.key
                    return target, hash_of_target(target), page.key
            keys = pages_at_address(db, target) if target.startswith(ADDRESS) else []
            pages = [page_with_key(db, key)._replace(name=target) for key in keys]
            return target, hash_of_target(target), winner(target, pages, scope)

        self._db = db
        self.aim = aim

    def repoint(self, condition: str, *parameters: object) -> set[int]:
        """Resolve the links that meet the condition. Returns the targets that they left or took."""
        rows = self._db.execute(
            f"""SELECT links.target, scope, stored.target, target_hash, stored.resolved, {_LINK}
            FROM (SELECT * FROM stored_links WHERE {condition}) stored
            CROSS JOIN links USING ({_LINK}) CROSS JOIN pages ON key = page""",
            parameters,
        ).fetchall()
        moved = [(new, row) for row in rows if (new := self.aim(*row[:2])) != row[2:5]]
        self._db.executemany(
            f"""UPDATE stored_links SET (target, target_hash, resolved) = (?, ?, ?)
            WHERE ({_LINK}) = (?, ?, ?, ?)""",
            (new + row[5:] for new, row in moved),
        )
        return {key for new, row in moved if new[2] != row[4] for key in (new[2], row[4]) if key}

    def repoint_names(self, plains: Iterable[str]) -> set[int]:
        """`repoint` for all links that these names, without case and accents, could take."""
        to_name = "resolved IN (SELECT page FROM stored_names WHERE plain = ?)"
        ends: set[int] = set()
        for plain in plains:
            ends |= self.repoint("target_hash = ?", _hash_of_plain(plain))
            ends |= self.repoint(f"{to_name} AND target IN ({ID}, {TITLE})", plain)
        return ends


class BulkResolver(Resolver):
    """Holds all ids and titles, so that most links need no search."""

    def __init__(self, db: sqlite3.Connection, language: str) -> None:
        super().__init__(db, language)
        self.scopes = dict(db.execute("SELECT key, scope FROM pages WHERE scope != ''"))
        self._ids: dict[str, int] = {}
        self._titles: dict[str, int] = {}
        if not self.scopes:
            self._ids.update(db.execute("SELECT id, key FROM visible_pages"))
            titled = "SELECT title, key FROM visible_pages WHERE own_title NOT NULL"
            self._titles.update(db.execute(f"{titled} ORDER BY +id DESC"))

    def known(self, targets: Iterable[str]) -> list[Aim | None]:
        """The aim of each target that is an id or a title, else None. It does not use the store."""
        by_id, by_title = self._ids.get, self._titles.get
        return [
            (ID, None, key)
            if (key := by_id(t))
            else (TITLE, None, key)
            if (key := by_title(t))
            else None
            for t in targets
        ]
