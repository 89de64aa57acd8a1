"""A batch of changes: all or nothing, and harmless to repeat."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby, islice

import msgspec

from seealso import changes as limits
from seealso.changes import (
    Block,
    Change,
    DeleteEntry,
    DeletePage,
    Hide,
    JudgeLink,
    NeverRecommend,
    Pin,
    Receipt,
    Rename,
)
from seealso.errors import BadInput, TooLarge
from seealso.pages import Page
from seealso.storage import lookup, marks, rows
from seealso.storage.page_writer import PageWriter
from seealso.storage.preparing import prepared_writer
from seealso.storage.records import check_name, checked_json, merged
from seealso.storage.resolving import TITLE, Bearer, bearers, closest
from seealso.storage.steps import Delete, Put, Remove, Retitle
from seealso.storage.store import Store
from seealso.text.folding import fold_case

_NAME_FIELDS = {
    DeletePage: ("page",),
    DeleteEntry: ("entry_id",),
    Rename: ("page", "title"),
    Hide: ("page",),
    NeverRecommend: ("page",),
    Pin: ("page", "other"),
    Block: ("page", "other"),
    JudgeLink: ("source", "target"),
}
_VERDICTS = ("accepted", "rejected")


def apply_changes(
    store: Store, changes: Iterable[Change], request_id: str | None = None
) -> Receipt:
    """Apply the changes in order, in one transaction that is on disk on return.

    A `request_id` is remembered for a day, so that a late retry cannot undo a newer write.
    """
    batch = list(islice(changes, limits.MAX_CHANGES + 1))
    digest = _checked_digest(batch)
    if request_id:
        check_name(request_id, "the request id")
    steps = list(_steps(batch))
    with prepared_writer(store, lambda: steps) as writer:
        if request_id and (earlier := _earlier_receipt(writer.db, request_id, digest)):
            return earlier
        editor = _Editor(writer)
        for step in steps:
            editor.apply(step)
        changed = len(writer.changed | editor.paired)
        receipt = Receipt(writer.finish(), changed, tuple(editor.missing))
        if request_id:
            _remember(writer.db, request_id, digest, receipt)
    return receipt


def _checked_digest(batch: list[Change]) -> bytes:
    if len(batch) > limits.MAX_CHANGES:
        raise TooLarge(f"a batch holds at most {limits.MAX_CHANGES:,} changes")
    digest = blake2b(digest_size=16)
    characters = 0
    for change in batch:
        kind = type(change).__name__
        if isinstance(change, Page):
            digest.update(checked_json(change))
            characters += sum(len(entry.text) for entry in change.entries)
            if characters > limits.MAX_BATCH_CHARACTERS:
                raise TooLarge(f"a batch holds at most {limits.MAX_BATCH_CHARACTERS:,} characters")
            continue
        if type(change) not in _NAME_FIELDS:
            raise BadInput(f"a {kind} is not a change")
        for field in _NAME_FIELDS[type(change)]:
            check_name(getattr(change, field), f"{kind}: the {field.replace('_', ' ')}")
        if isinstance(change, JudgeLink) and change.verdict not in (*_VERDICTS, None):
            raise BadInput(f"a verdict is 'accepted' or 'rejected', not {change.verdict!r}")
        digest.update(msgspec.json.encode((kind, change)))
    return digest.digest()


def _steps(batch: list[Change]) -> Iterator[Change | Put | Retitle]:
    """Pages that follow one another merge as the rows of a file do."""
    for _, run in groupby(batch, lambda change: isinstance(change, Page)):
        changes = list(run)
        pages = merged(change for change in changes if isinstance(change, Page))
        yield from (Put(page, whole) for page, whole in pages)
        for change in changes:
            if isinstance(change, Rename):
                yield Retitle(change.page, change.title)
            elif not isinstance(change, Page):
                yield change


def _earlier_receipt(db: sqlite3.Connection, request_id: str, digest: bytes) -> Receipt | None:
    row = db.execute(
        "SELECT digest, receipt FROM requests WHERE id = ? AND time >= ?",
        (request_id, time.time() - limits.REQUEST_ID_SECONDS),
    ).fetchone()
    if row is None:
        return None
    if row[0] != digest:
        raise BadInput(f"the request id {request_id!r} has been used for other changes")
    return replace(msgspec.json.decode(row[1], type=Receipt), repeated=True)


def _remember(db: sqlite3.Connection, request_id: str, digest: bytes, receipt: Receipt) -> None:
    now = time.time()
    db.execute("DELETE FROM requests WHERE time < ?", (now - limits.REQUEST_ID_SECONDS,))
    values = (request_id, now, digest, msgspec.json.encode(receipt))
    db.execute("INSERT OR REPLACE INTO requests VALUES (?, ?, ?, ?)", values)


class _Editor:
    """Looks up the pages that each change names, as the changes before it have left them."""

    def __init__(self, writer: PageWriter) -> None:
        self._writer = writer
        self._db = writer.db
        self._language = writer.language
        self.missing: list[str] = []
        self.paired: set[int] = set()

    def apply(self, change: Change | Put | Retitle) -> None:
        match change:
            case Put():
                self._writer.put(change)
            case DeletePage(name):
                self._delete(name)
            case DeleteEntry(entry_id):
                if not self._writer.remove(Remove(entry_id)):
                    self.missing.append(entry_id)
            case Retitle(name, title):
                self._writer.run(Retitle(self._to_rename(name, title).id, title))
            case Hide(name, on):
                self._mark(name, "hide", on)
            case NeverRecommend(name, on):
                self._mark(name, "never_recommend", on)
            case Pin(name, other, on):
                self._pair(name, other, {"pin": on})
            case Block(name, other, on):
                self._pair(name, other, {"block": on})
            case JudgeLink(source, target, verdict):
                self._pair(source, target, {kind: kind == verdict for kind in _VERDICTS})

    def _require(self, name: str) -> Bearer:
        return lookup.require_for_writing(self._db, name, self._language)

    def _delete(self, name: str) -> None:
        db, folded = self._db, fold_case(name, self._language)
        spent = db.execute("SELECT 1 FROM spent_names WHERE name = ?", (name,)).fetchone()
        page = None
        if not spent or rows.key_of(db, name):
            page = lookup.find_for_writing(db, name, self._language)
        # Even if the page is missing here, a replacement that is being built may hold it.
        self._writer.run(Delete(page.id if page else name))
        if page is None:
            self.missing.append(name)
        elif bearers(db, folded):
            db.execute("INSERT OR IGNORE INTO spent_names VALUES (?, ?)", (name, folded))

    def _to_rename(self, name: str, title: str) -> Bearer:
        """On a retry, the old name is only an alias, and another page may have a better claim."""
        if not rows.key_of(self._db, name):
            for page in closest(name, bearers(self._db, fold_case(name, self._language))):
                names = rows.stored_names(self._db, page.key)
                if any(known.kind == TITLE and known.name == title for known in names):
                    return page
        return self._require(name)

    def _mark(self, name: str, kind: str, on: bool) -> None:
        # A mark outlives its page, and can be taken back by the page's id.
        if not on and not rows.key_of(self._db, name) and self._clear_leftover(name, kind):
            return
        page = self._require(name)
        if marks.set_mark(self._db, page.id, kind, on):
            self._writer.mark_changed(page.key)
        if kind == "hide" and not on:
            marks.unhide_former_ids(self._db, page.id)

    def _clear_leftover(self, name: str, kind: str) -> bool:
        """Whether there was such a mark, and no page goes by the name."""
        cleared = marks.set_mark(self._db, name, kind, False)
        return cleared and not bearers(self._db, fold_case(name, self._language))

    def _pair(self, name: str, other_name: str, kinds: dict[str, bool]) -> None:
        page, other = self._require(name), self._require(other_name)
        if page.key == other.key:
            raise BadInput(f"{name!r} and {other_name!r} are the same page")
        for kind, on in kinds.items():
            # A block has no direction, so it is stored once and taken back either way round.
            if kind == "block" and self._is_blocked(other.id, page.id):
                if on:
                    continue
                marks.set_pair_mark(self._db, other.id, page.id, kind, False)
                self.paired.add(page.key)
            if marks.set_pair_mark(self._db, page.id, other.id, kind, on):
                self.paired.add(page.key)

    def _is_blocked(self, page_id: str, other_id: str) -> bool:
        query = "SELECT 1 FROM pair_marks WHERE page_id = ? AND other_id = ? AND kind = 'block'"
        return self._db.execute(query, (page_id, other_id)).fetchone() is not None
