"""Telling which pages an import has moved to other ids, from the store before it and after it.

A page is known by the part of its text that no other page had, so a template or a shared
description proves nothing. Where the text does not tell, a name or the URL may.

A wrong move would give one page another's events, so a move needs a close and single match. A
missed one could publish a hidden page, so a hide goes to every page that holds half of its text.
Where a hidden page has gone and had too little text of its own to tell, the most like it is hidden.
"""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from seealso.sparse.kernels import Array
from seealso.storage import identities, page_rows
from seealso.storage.link_resolver import ALIAS, ID, IS_HIDDEN
from seealso.storage.sketches import Sketch, SketchSet, digest_of
from seealso.storage.snapshot import Snapshot

_HASHES, _HASHES_OF_HIDDEN = 64, 256  # The sizes of sketches.
_SHARE_TO_HIDE, _SHARE_TO_MOVE = 0.5, 0.6  # Of the hashes that only the old page had.
_LEAST_OWN_HASHES = 4  # Fewer tell only a text that is exactly the same.
_AMPLE_OWN_HASHES = 32  # With fewer, a small edit may have changed all of them.
_SIZE_RATIO = 2  # A page that is still itself, and of another size than this allows, is no other.
_TEMPLATE_PAGES = 50  # Text that more pages share does not make them candidates.
_PAGE_CHARACTERS = 200_000  # The start of a longer page stands for it.
_SCANNED_CHARACTERS = 256_000_000  # Other writers wait while the old pages are searched.
_UNNEEDED_PAGES = 5_000  # If more have gone, only those that something refers to are followed.
# A page that has left its source may remain for its comments, which have ids and came by the API.
_PAGE_WITH_TEXT = f"""SELECT 1 FROM pages WHERE id = {{}} AND (source != '{page_rows.API}'
    OR EXISTS (SELECT 1 FROM stored_entries WHERE page = pages.key AND id IS NULL))"""


class Origin(NamedTuple):
    """A text of the old store, which may have gone elsewhere."""

    page_id: str | None
    identity: int | None
    sketch: Sketch
    hidden: bool  # By an editor.
    stays: Array  # Which of its hashes the page with that id still has.
    earlier: bool = False  # It had left before this import.


class _Match(NamedTuple):
    origin: Origin
    page_id: str
    held: Array  # Which of the origin's hashes the page has.
    exact: bool
    same_size: bool
    anew: bool  # Whether the page has come, or has lost most of its earlier text.


@dataclass
class Moves:
    moved: dict[str, Origin] = field(default_factory=dict)  # By the new id.
    hidden: set[str] = field(default_factory=set)  # Ids that an editor's hide must cover too.
    departed: list[Origin] = field(default_factory=list)  # Texts that were not found again.


def text_of(db: sqlite3.Connection, page_id: str) -> str | None:
    """What the page's own source wrote, without the comments that came from elsewhere."""
    page = db.execute("SELECT key, source FROM pages WHERE id = ?", (page_id,)).fetchone()
    if page is None:
        return None
    texts, room = [], _PAGE_CHARACTERS
    query = "SELECT text FROM entries WHERE page = ? AND source = ? ORDER BY key"
    for (text,) in db.execute(query, page):
        texts.append(text[:room])
        if (room := room - len(text)) <= 0:
            break
    return " ".join(texts)


def sketch_of_hidden(db: sqlite3.Connection, page_id: str) -> bytes:
    """Packed, and empty if the page has too little text or is not there."""
    sketch = Sketch.of(text_of(db, page_id) or "", _HASHES_OF_HIDDEN)
    return sketch.pack() if len(sketch.hashes) else b""


def differences(old: sqlite3.Connection, new: sqlite3.Connection) -> tuple[list[str], set[str]]:
    """For `find_moves`, of two whole stores: the ids whose records differ, and those that left."""
    query = """SELECT id, source,
        (SELECT group_concat(quote(digest)) FROM stored_imports WHERE page = key) FROM pages"""
    before = {page_id: rest for page_id, *rest in old.execute(query)}
    written, gone = [], set()
    for page_id, source, digests in new.execute(query):
        earlier = before.pop(page_id, None)
        if earlier and source == page_rows.API != earlier[0]:
            gone.add(page_id)  # It stays only for the entries that came through the API.
        elif not earlier or earlier[1] != digests:
            written.append(page_id)
    return written, gone.union(before)


def moves_between(old: Snapshot, new: Snapshot) -> Moves:
    return find_moves(old._db, new._db, *differences(old._db, new._db))


def find_moves(
    old: sqlite3.Connection, new: sqlite3.Connection, written: Collection[str], gone: set[str]
) -> Moves:
    """`written` are the ids that the import added or changed; `gone` have left their source."""
    moves, origins = Moves(), list(_origins(old, new, written, gone))
    arrived = {name for name in written if origins and not page_rows.key_of(old, name)}
    matches = list(_matches(old, new, origins, written))
    suspects = _follow_texts(old, new, matches, origins, gone, arrived, moves) if matches else []
    vanished = [one for one in origins if one.page_id in gone and not one.earlier]
    _follow_names(old, new, vanished, arrived, moves)
    found = {origin.page_id for origin in moves.moved.values()}
    likeliest = {
        one.origin.page_id: one.page_id for one in suspects if one.page_id not in moves.moved
    }
    moves.hidden.update(likeliest[name] for name in gone.intersection(likeliest) - found)
    moves.departed = [
        origin
        for origin in origins
        if not origin.earlier and origin.page_id not in found
        if origin.page_id in gone
        or origin.page_id in moves.moved
        or (origin.hidden and not origin.stays.all())
    ]
    return moves


def _origins(
    old: sqlite3.Connection, new: sqlite3.Connection, written: Collection[str], gone: set[str]
) -> Iterator[Origin]:
    query = "SELECT page_id FROM marks WHERE kind = 'hide' AND NOT by_pattern"
    hidden = {name for (name,) in old.execute(query)}
    follow_all = bool(written) and len(gone) <= _UNNEEDED_PAGES
    for page_id in sorted({*written, *gone, *(hidden if written else ())}):
        identity = identities.find(old, page_id)
        if not (identity or (follow_all and page_id in gone)):
            continue
        if (text := text_of(old, page_id)) is None:
            continue
        now = "" if page_id in gone else text_of(new, page_id) or ""
        if now != text or page_id in gone or page_id in hidden:
            sketch = Sketch.of(text, _HASHES_OF_HIDDEN if page_id in hidden else _HASHES)
            yield Origin(page_id, identity, sketch, page_id in hidden, sketch.held_by(now))
    if written:
        rows = old.execute(
            f"""SELECT page_id, key, sketch, key IN {identities.HIDDEN_BY_EDITORS} AS by_editor
            FROM departures JOIN identities ON key = identity
            WHERE by_editor OR NOT EXISTS ({_PAGE_WITH_TEXT.format("page_id")})"""
        )
        for name, identity, packed, by_editor in rows:
            sketch = Sketch.unpack(packed)
            yield Origin(
                name, identity, sketch, bool(by_editor), np.zeros(len(sketch.hashes), bool), True
            )


def _matches(
    old: sqlite3.Connection,
    new: sqlite3.Connection,
    origins: list[Origin],
    written: Collection[str],
) -> Iterator[_Match]:
    """The pages that hold much of an origin's text, and more of it than before."""
    if not (origins := [origin for origin in origins if len(origin.sketch.hashes)]):
        return
    sought = SketchSet([origin.sketch for origin in origins])
    for page_id in sorted(written):
        text = text_of(new, page_id) or ""
        places = sought.places_in(text)
        for origin in map(origins.__getitem__, sought.owners(places, _TEMPLATE_PAGES)):
            if origin.page_id == page_id and not origin.earlier:
                continue
            sketch = origin.sketch
            held = np.isin(sketch.hashes, sought.hashes[places], assume_unique=True)
            # A reader cuts a template or not by how many pages have it, so little may be held.
            if _share(held) < _SHARE_TO_HIDE and held.sum() < _LEAST_OWN_HASHES:
                continue
            if (held & ~sketch.held_by(before := text_of(old, page_id) or "")).any():
                shorter, longer = sorted((len(text), sketch.characters))
                exact = digest_of(text) == sketch.digest
                anew = _share(Sketch.of(before, _HASHES).held_by(text)) < _SHARE_TO_HIDE
                yield _Match(origin, page_id, held, exact, longer <= _SIZE_RATIO * shorter, anew)


def _follow_texts(
    old: sqlite3.Connection,
    new: sqlite3.Connection,
    matches: list[_Match],
    origins: list[Origin],
    gone: set[str],
    arrived: set[str],
    moves: Moves,
) -> list[_Match]:
    """Returns the new pages that may be a hidden one with little own text, the likeliest last."""
    reached = {match.page_id for match in matches}
    overwritten = {
        one.page_id: one for one in origins if one.page_id in reached and not one.earlier
    }
    sought = SketchSet(
        [one.sketch for one in (*(m.origin for m in matches), *overwritten.values())]
    )
    in_all, in_visible = _count_holders(old, sought)

    def own(origin: Origin) -> Array:
        return in_all[sought.hashes.searchsorted(origin.sketch.hashes)] <= (not origin.earlier)

    def has_left(origin: Origin) -> bool:
        return _share(origin.stays[own(origin)]) < _SHARE_TO_HIDE

    close: dict[tuple[object, str], Origin] = {}
    suspects: list[_Match] = []
    for match in matches:
        origin, page_id, left = match.origin, match.page_id, has_left(match.origin)
        could_be_it = match.same_size or (left and match.anew)
        if origin.hidden and could_be_it:
            secret = in_visible[sought.hashes.searchsorted(origin.sketch.hashes)] == 0
            if _holds(match, secret, _SHARE_TO_HIDE):
                moves.hidden.add(page_id)
            is_alike = page_id in arrived and _share(match.held) >= _SHARE_TO_HIDE
            if secret.sum() < _AMPLE_OWN_HASHES and is_alike:
                suspects.append(match)
        if not (left and could_be_it and _holds(match, own(origin), _SHARE_TO_MOVE)):
            continue
        if page_id in overwritten and not has_left(overwritten[page_id]):
            continue  # The text was merged into a page that is still itself.
        if (
            origin.earlier
            and new.execute(_PAGE_WITH_TEXT.format("?"), (origin.page_id,)).fetchall()
        ):
            continue  # The page is back under its own id, with whatever text.
        # A table's ids are given on purpose, so only a row that has gone, word for word, has moved.
        has_gone = origin.earlier or origin.page_id in gone
        if _is_file(new, page_id) or (match.exact and has_gone and page_id in arrived):
            close[origin.identity or origin.page_id, page_id] = origin
    # A page that was there until now has a better claim than a text that left earlier.
    claimed = {page_id for (_, page_id), origin in close.items() if not origin.earlier}
    close = {at: one for at, one in close.items() if not (one.earlier and at[1] in claimed)}
    choices, claims = Counter(who for who, _ in close), Counter(name for _, name in close)
    for (who, page_id), origin in close.items():
        if choices[who] == claims[page_id] == 1:
            moves.moved[page_id] = origin
    return sorted(suspects, key=lambda match: _share(match.held))


def _count_holders(old: sqlite3.Connection, sought: SketchSet) -> tuple[Array, Array]:
    """For each hash: how many of the old pages had it, and how many of the visible ones."""
    in_all, in_visible = np.zeros((2, len(sought.hashes)), np.int32)
    room = _SCANNED_CHARACTERS
    for page_id, hidden in old.execute(f"SELECT id, {IS_HIDDEN} FROM pages ORDER BY key"):
        text = text_of(old, page_id) or ""
        places = sought.places_in(text)
        in_all[places] += 1
        in_visible[places] += not hidden
        if (room := room - len(text)) < 0:
            break
    return in_all, in_visible


def _holds(match: _Match, own: Array, share: float) -> bool:
    enough = own.sum() >= (1 if match.exact else _LEAST_OWN_HASHES)
    return bool(enough) and _share(match.held[own]) >= share


def _share(held: Array) -> float:
    return np.count_nonzero(held) / max(1, len(held))


def _is_file(db: sqlite3.Connection, page_id: str) -> bool:
    query = "SELECT path FROM pages JOIN sources ON sources.key = source WHERE id = ?"
    return any(os.path.isdir(path) for (path,) in db.execute(query, (page_id,)).fetchall())  # noqa: PTH112


def _follow_names(
    old: sqlite3.Connection,
    new: sqlite3.Connection,
    vanished: list[Origin],
    arrived: set[str],
    moves: Moves,
) -> None:
    """A page has moved if its id, title or URL is a name of one new page, or the reverse."""
    if not vanished:
        return
    named: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    twins: defaultdict[int, set[str]] = defaultdict(set)
    any_hidden = any(origin.hidden for origin in vanished)
    for page_id in arrived:
        for kind, name in _names_of(new, page_id):
            named[name].append((kind, page_id))
        if any_hidden:
            twins[digest_of(text_of(new, page_id) or "")].add(page_id)
    found = {origin.page_id: page_id for page_id, origin in moves.moved.items()}
    claims: defaultdict[str, list[Origin]] = defaultdict(list)
    for origin in vanished:
        fitting = {
            page_id
            for old_kind, name in _names_of(old, origin.page_id)
            for new_kind, page_id in named.get(name, ())
            if (old_kind, new_kind) != (ALIAS, ALIAS) and page_id not in moves.moved
        }
        if origin.page_id in found:
            continue
        if origin.hidden:
            # Its text may be too short or too common to tell by, and yet be all that is left of it.
            same_text = twins[origin.sketch.digest] - moves.moved.keys()
            moves.hidden |= fitting if fitting & same_text else fitting | same_text
        if len(fitting) == 1:
            claims[fitting.pop()].append(origin)
    for page_id, origins in claims.items():
        if len(known := [one for one in origins if one.identity] or origins) == 1:
            moves.moved[page_id] = known[0]


def _names_of(db: sqlite3.Connection, page_id: str | None) -> list[tuple[int, str]]:
    return db.execute(
        f"""SELECT kind, name FROM pages CROSS JOIN names ON page = key WHERE id = ?1
        UNION ALL SELECT {ID}, url FROM pages WHERE id = ?1 AND url NOT NULL""",
        (page_id,),
    ).fetchall()
