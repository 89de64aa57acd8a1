"""A batch of changes: all or nothing, and harmless to repeat."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby, islice
from typing import Any

import msgspec

from seealso import changes as limits
from seealso.changes import (
    Block,
    ById,
    ByPath,
    Change,
    DeleteEntry,
    DeletePage,
    Hide,
    JudgeLink,
    MarkAnswer,
    NeverRecommend,
    Pages,
    PageWithDigest,
    Pin,
    Receipt,
    Rename,
    SetFields,
    Unless,
)
from seealso.errors import BadInput, TooLarge
from seealso.pages import Page
from seealso.storage.store import Store
from seealso.storage.writes.editor import ANSWER_MARKS, VERDICTS, Editor
from seealso.storage.writes.heads import merged
from seealso.storage.writes.preparation import prepared_writer
from seealso.storage.writes.steps import Put
from seealso.storage.writes.validation import (
    check_text,
    checked,
    checked_fields,
    checked_name,
    lasting_json,
)

_NAME_FIELDS = {
    DeletePage: ("page",),
    DeleteEntry: ("entry_id",),
    Rename: ("page", "title"),
    Hide: ("page",),
    SetFields: ("page",),
    NeverRecommend: ("page",),
    Pin: ("page", "other"),
    Block: ("page", "other"),
    Unless: ("page", "other"),
    MarkAnswer: ("page", "other"),
    JudgeLink: ("source", "target"),
}


def apply_changes(
    store: Store,
    changes: Iterable[Change],
    request_id: str | None = None,
    *,
    must_exist: bool = False,
) -> Receipt:
    """Apply the changes in order, in one transaction that is on disk on return.

    A `request_id` is remembered for a day, so that a late retry cannot undo a newer write.
    With `must_exist`, deleting what is not there is an error rather than a line in the receipt.
    """
    batch, digest = _checked_batch(list(islice(changes, limits.MAX_CHANGES + 1)))
    if request_id:
        checked_name(request_id, "the request id")
    steps = list(_steps(batch))
    with prepared_writer(store, lambda: steps) as writer:
        if request_id and (earlier := _earlier_receipt(writer.db, request_id, digest)):
            return earlier
        editor = Editor(writer)
        if must_exist:
            editor.require_deleted(batch)
        for step in steps:
            editor.apply(step)
            writer.resolve_links()  # So that the log is the same however changes are batched.
        changed = len(writer.changed | writer.retouched | editor.paired)
        receipt = Receipt(writer.finish(), changed, tuple(editor.missing))
        if request_id:
            _remember(writer.db, request_id, digest, receipt)
    return receipt


def _checked_batch(given: list[Change]) -> tuple[list[Change], bytes]:
    """The changes with tidy names, and their digest."""
    if len(given) > limits.MAX_CHANGES:
        raise TooLarge(f"a batch holds at most {limits.MAX_CHANGES:,} changes")
    batch: list[Change] = []
    digest = blake2b(digest_size=16)
    characters = 0
    for change in given:
        if isinstance(change, Page):
            change, _ = checked(change)
            if isinstance(change, PageWithDigest):
                check_text(change.digest, "the digest", limits.MAX_NAME_CHARACTERS)
            encoded = lasting_json(change)
            characters += sum(len(entry.text) for entry in change.entries)
            if characters > limits.MAX_BATCH_CHARACTERS:
                raise TooLarge(f"a batch holds at most {limits.MAX_BATCH_CHARACTERS:,} characters")
        else:
            change = _checked_edit(change)
            encoded = msgspec.json.encode((type(change).__name__, change))
        batch.append(change)
        digest.update(encoded)
    return batch, digest.digest()


def _checked_edit(change: Any) -> Change:
    kind = type(change).__name__
    if type(change) not in _NAME_FIELDS:
        raise BadInput(f"a {kind} is not a change")
    if isinstance(change, JudgeLink) and change.verdict not in (*VERDICTS, None):
        raise BadInput(f"a verdict is 'accepted' or 'rejected', not {change.verdict!r}")
    if isinstance(change, JudgeLink):
        check_text(change.sentence or "", "the sentence")
    if isinstance(change, MarkAnswer) and change.mark not in (*ANSWER_MARKS, None):
        raise BadInput(f"a mark is 'good' or 'bad', not {change.mark!r}")
    names: dict[str, Any] = {
        field: _checked_name(getattr(change, field), kind, field)
        for field in _NAME_FIELDS[type(change)]
    }
    if isinstance(change, SetFields):
        names["fields"] = checked_fields(change.fields)
    return replace(change, **names)


def _checked_name(name: Any, kind: str, field: str) -> Pages:
    what = f"{kind}: the {field.replace('_', ' ')}"
    if isinstance(name, ById) and field not in ("title", "entry_id"):
        return ById(checked_name(name.id, what))
    if isinstance(name, ByPath) and kind in ("Hide", "NeverRecommend"):
        return ByPath(checked_name(name.pattern, f"{kind}: the pattern"))
    return checked_name(name, what)


def _steps(batch: list[Change]) -> Iterator[Change | Put]:
    """Pages that follow one another merge as the rows of a file do."""
    for _, run in groupby(batch, lambda change: isinstance(change, Page)):
        changes = list(run)
        yield from merged(change for change in changes if isinstance(change, Page))
        yield from (change for change in changes if _is_left_over(change))


def _is_left_over(change: Change) -> bool:
    """Whether it needs a step besides the merged pages."""
    return not isinstance(change, Page) or isinstance(change, PageWithDigest)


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
