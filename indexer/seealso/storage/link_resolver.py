"""The one rule by which a link finds its page, in an import and in a live change alike."""

import re
import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from seealso.text.folding import fold_case

ID, TITLE, ALIAS = range(3)

# Of a row of `pages`.
IS_HIDDEN = "(hidden OR EXISTS (SELECT 1 FROM marks WHERE page_id = pages.id AND kind = 'hide'))"
BEARERS = f"SELECT {IS_HIDDEN}, kind, id, key, name FROM names JOIN pages ON key = page"

# "C#", "C# basics" and "issue #5" hold no anchor.
_ANCHOR = re.compile(r"(?<=\S)#(?=[^\s#])")
_MOST_ANCHORS = 6
_CACHED_TARGETS = 2**18


class Bearer(NamedTuple):
    """A page under one of its names. Of those that fit a link equally, the least wins."""

    hidden: int
    kind: int
    id: str
    key: int
    name: str


def bearers(db: sqlite3.Connection, folded: str) -> list[Bearer]:
    return list(map(Bearer._make, db.execute(f"{BEARERS} WHERE folded = ?", (folded,))))


def closest(name: str, candidates: list[Bearer]) -> list[Bearer]:
    """Those that bear the name exactly, if any do."""
    return [bearer for bearer in candidates if bearer.name == name] or candidates


def without_anchors(target: str) -> Iterator[str]:
    """`a#b#c` gives `a#b`, then `a`."""
    cuts = [match.start() for match in _ANCHOR.finditer(target)][:_MOST_ANCHORS]
    return (target[:cut] for cut in reversed(cuts))


def exact_names(db: sqlite3.Connection) -> dict[str, int]:
    """What `Resolver` gives for each name as it is written, found in one pass."""
    least_last = db.execute(f"{BEARERS} ORDER BY 1 DESC, 2 DESC, 3 DESC")
    return {name: key for _, _, _, key, name in least_last}


class Resolver:
    """It remembers its answers, so it serves only while no name or visibility changes."""

    def __init__(self, db: sqlite3.Connection, language: str) -> None:
        @lru_cache(_CACHED_TARGETS)
        def named(name: str, folded: str) -> int | None:
            candidates = bearers(db, folded)
            return min(closest(name, candidates)).key if candidates else None

        self._named = named
        self._language = language

    def resolve(self, target: str, folded: str) -> int | None:
        key = self._named(target, folded)
        if key is None and "#" in target:
            for name in without_anchors(target):
                if key := self._named(name, fold_case(name, self._language)):
                    break
        return key

    def repoint(self, db: sqlite3.Connection, folded: str) -> set[int]:
        """Resolve again the links that this name could take. Returns their old and new targets."""
        rows = db.execute(
            """SELECT rowid, target, folded, resolved FROM links WHERE folded = ?1 UNION ALL
            SELECT rowid, target, folded, resolved FROM links
            WHERE folded > ?1 || '#' AND folded < ?1 || '$'""",
            (folded,),
        ).fetchall()
        ends: set[int | None] = set()
        for row, target, folded_target, old in rows:
            new = self.resolve(target, folded_target)
            if new != old:
                db.execute("UPDATE links SET resolved = ? WHERE rowid = ?", (new, row))
                ends |= {old, new}
        return {key for key in ends if key is not None}
