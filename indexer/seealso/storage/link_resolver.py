"""The one rule by which a link finds its page, in an import and in a live change alike."""

import re
import sqlite3
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from seealso.text.normal_forms import fold_accents, fold_case

ID, TITLE, ALIAS = range(3)

# Of a row of `pages`.
IS_HIDDEN = "(hidden OR EXISTS (SELECT 1 FROM marks WHERE page_id = pages.id AND kind = 'hide'))"
_NAMED_PAGES = f"""
    SELECT {IS_HIDDEN}, iif(name = id, {ID}, kind), id, key, name, scope, language
    FROM names JOIN pages ON key = page
"""

# "C#", "C# basics" and "issue #5" hold no anchor.
_ANCHOR = re.compile(r"(?<=\S)#(?=[^\s#])")
_MOST_ANCHORS = 6
_CACHED_TARGETS = 2**18


class NamedPage(NamedTuple):
    """A page under one of its names. Of those that fit a name equally, the least wins."""

    hidden: int
    kind: int
    id: str
    key: int
    name: str
    scope: str
    language: str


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
    """Those that have the name exactly, if any do."""
    return [page for page in candidates if page.name == name] or candidates


def winner(name: str, candidates: list[NamedPage], scope: str = "") -> int | None:
    fitting = closest(name, candidates)
    best = min(fitting, key=lambda page: (page.hidden, page.scope != scope, page), default=None)
    return best.key if best else None


def target_hash(plain: str) -> int:
    """Of a name without case and accents. It is the same with an anchor after the name."""
    bare = plain[:1] + plain[1:].partition("#")[0]
    return zlib.crc32(bare.encode()) - 2**31


def without_anchors(target: str) -> Iterator[str]:
    """`a#b#c` gives `a#b`, then `a`."""
    cuts = [match.start() for match in _ANCHOR.finditer(target)][:_MOST_ANCHORS]
    return (target[:cut] for cut in reversed(cuts))


def exact_names(db: sqlite3.Connection) -> dict[str, int]:
    """What `Resolver` gives for each name as it is written, on a site without scopes."""
    least_last = db.execute(f"{_NAMED_PAGES} ORDER BY 1 DESC, 2 DESC, 3 DESC")
    return {row[4]: row[3] for row in least_last}


class Resolver:
    """It remembers its answers, so it serves only while no name or visibility changes."""

    def __init__(self, db: sqlite3.Connection, language: str) -> None:
        @lru_cache(_CACHED_TARGETS)
        def resolve(target: str, scope: str) -> int | None:
            for name in (target, *without_anchors(target)):
                if key := winner(name, named(db, name, language), scope):
                    return key
            return None

        self._db = db
        self.resolve = resolve

    def repoint(self, condition: str, *parameters: object) -> set[int]:
        """Resolve the links that meet the condition. Returns the targets that they left or took."""
        rows = self._db.execute(
            f"""SELECT target, scope, resolved, page, entry, position
            FROM stored_links CROSS JOIN pages ON key = page WHERE {condition}""",
            parameters,
        ).fetchall()
        moved = [
            (old, new, *link)
            for target, scope, old, *link in rows
            if (new := self.resolve(target, scope)) != old
        ]
        self._db.executemany(
            "UPDATE stored_links SET resolved = ?2 WHERE (page, entry, position) = (?3, ?4, ?5)",
            moved,
        )
        return {key for old, new, *_ in moved for key in (old, new) if key}
