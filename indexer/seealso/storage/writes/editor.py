"""From changes that name pages as people do to the steps and marks that carry them out."""

import re
from collections.abc import Collection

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
    PageName,
    Pages,
    PageWithDigest,
    Pin,
    Rename,
    SetFields,
    Unless,
)
from seealso.errors import BadInput, NotReady
from seealso.storage import identities, marks, page_rows
from seealso.storage.link_resolver import ALIAS, NamedPage, closest, named
from seealso.storage.page_digests import note_sent_digest
from seealso.storage.path_patterns import set_pattern
from seealso.storage.reads import lookup
from seealso.storage.reads.lookup import spelling
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.steps import Delete, EditFields, Put, Remove, Retitle
from seealso.text.normal_forms import fold_case

VERDICTS = ("accepted", "rejected")
ANSWER_MARKS = ("good", "bad")
# Digits, capitals, small letters and spaces, as both GLOB and `re` spell them.
_KINDS_OF_CHARACTERS = ("[0-9]", "[A-Z]", "[a-z]", " ")


class Editor:
    """Looks up the pages that each change names, as the changes before it have left them."""

    def __init__(self, writer: PageWriter) -> None:
        self._writer = writer
        self._db = writer.db
        self._language = writer.language
        self._ids_have: dict[str, bool] = {}  # By kind of character.
        self.missing: list[str] = []
        self.paired: set[int] = set()

    def apply(self, change: Change | Put) -> None:
        match change:
            case Put():
                self._writer.put(change)
            case DeletePage(name):
                self._delete(name)
            case DeleteEntry(entry_id):
                if not self._writer.remove(Remove(entry_id)):
                    self.missing.append(entry_id)
            case Rename(name, title):
                self._writer.run(Retitle(self._to_rename(name, title).id, title))
            case SetFields(name, fields):
                self._writer.run(EditFields(self._require(name).id, dict(fields)))
            case PageWithDigest():
                self._writer.entries.flush()
                note_sent_digest(self._db, change.id, change.digest)
            case Hide(pages, on):
                self._mark(pages, "hide", on)
            case NeverRecommend(pages, on):
                self._mark(pages, "never_recommend", on)
            case Pin(name, other, on):
                self._pair(name, other, {"pin": on})
            case Block(name, other, on):
                self._pair(name, other, {"block": on})
            case JudgeLink(source, target, verdict, sentence):
                self._pair(source, target, {kind: kind == verdict for kind in VERDICTS})
                if verdict == "accepted" and sentence:
                    ids = self._require(source).id, self._require(target).id
                    marks.note_sentence(self._db, *ids, sentence)
            case MarkAnswer(name, other, mark):
                self._pair(name, other, {kind: kind == mark for kind in ANSWER_MARKS})
            case Unless(kind, name, other):
                page_id, other_id = spelling(name), spelling(other)
                if kind not in marks.PAIR_KINDS:
                    raise BadInput(f"{kind!r} is not a choice about two pages")
                ends = [(page_id, other_id), *[(other_id, page_id)] * (kind == "block")]
                if any(marks.has_pair_mark(self._db, *pair, kind) for pair in ends):
                    raise NotReady(
                        f"an editor has chosen {kind!r} for {page_id!r} and {other_id!r}"
                    )

    def require_deleted(self, batch: list[Change]) -> None:
        for change in batch:
            if isinstance(change, DeletePage):
                self._require(change.page)
            elif isinstance(change, DeleteEntry) and not self._writer.entries.named(
                change.entry_id
            ):
                raise BadInput(f"no entry has the id {change.entry_id!r}")

    def _require(self, name: PageName) -> NamedPage:
        return lookup.require_for_writing(self._db, name, self._language)

    def _delete(self, name: PageName) -> None:
        db, spelled = self._db, spelling(name)
        spent = db.execute("SELECT 1 FROM spent_names WHERE name = ?", (spelled,)).fetchone()
        page = lookup.find_for_writing(db, ById(spelled) if spent else name, self._language)
        if page and not self._is_beyond_doubt(spelled, page):
            raise BadInput(
                f"no page has the id {spelled!r}, and a deletion does not guess; if you mean the "
                f"page with that name, give its id, {page.id!r}"
            )
        # Even if the page is missing here, a replacement that is being built may hold it.
        self._writer.run(Delete(page.id if page else spelled))
        if page is None:
            self.missing.append(spelled)
        elif named(db, spelled, self._language):
            folded = fold_case(spelled, self._language)
            db.execute("INSERT OR IGNORE INTO spent_names VALUES (?, ?)", (spelled, folded))

    def _is_beyond_doubt(self, name: str, page: NamedPage) -> bool:
        """Whether the name cannot be the id of some other page, which the index does not have."""
        if name == page.id:
            return True
        if not named(self._db, name, self._language):  # It was found by its URL.
            return name.startswith("/") or "://" in name
        kinds = (kind for kind in _KINDS_OF_CHARACTERS if re.search(kind, name))
        return page.kind != ALIAS and not all(map(self._some_id_has, kinds))

    def _some_id_has(self, kind: str) -> bool:
        if kind not in self._ids_have:
            found = self._db.execute("SELECT 1 FROM pages WHERE id GLOB ? LIMIT 1", (f"*{kind}*",))
            self._ids_have[kind] = bool(found.fetchall())
        return self._ids_have[kind]

    def _to_rename(self, name: PageName, title: str) -> NamedPage:
        """On a retry, the old name is only an alias, and another page may have a better claim."""
        db, spelled = self._db, spelling(name)
        if isinstance(name, ById):
            return self._require(
                ById(title) if spelled in identities.former_ids(db, title) else name
            )
        if not page_rows.key_of(db, spelled):
            for page in closest(spelled, named(db, spelled, self._language)):
                if page_rows.stored_names(db, page.key)[0].name == title:
                    return page
        return self._require(name)

    def _mark(self, name: Pages, kind: str, on: bool) -> None:
        if isinstance(name, ByPath):
            for key in set_pattern(self._db, kind, name.pattern, on):
                self._writer.mark_changed(key)
            return
        if not on and self._clear_leftover(name, kind):
            return
        page = self._require(name)
        overruled = kind == "never_recommend" and marks.set_recommended(self._db, page.id, not on)
        if marks.set_mark(self._db, page.id, kind, on) or overruled:
            self._writer.mark_changed(page.key)
        if kind == "hide":  # A source that lags behind may send the page under an earlier id.
            for former_id in identities.former_ids(self._db, page.id):
                marks.set_mark(self._db, former_id, kind, on)

    def _clear_leftover(self, name: PageName, kind: str) -> bool:
        """Take back the mark of a deleted page. False unless that is all that the name can mean."""
        db, page_id = self._db, spelling(name)
        if page_rows.key_of(db, page_id) or not marks.set_mark(db, page_id, kind, False):
            return False
        return isinstance(name, ById) or not named(db, name, self._language)

    def _pair(self, name: PageName, other_name: PageName, kinds: dict[str, bool]) -> None:
        spelled = spelling(name), spelling(other_name)
        if not any(kinds.values()) and self._clear_leftover_pair(*spelled, kinds):
            return
        page, other = self._require(name), self._require(other_name)
        if page.key == other.key:
            raise BadInput(f"{spelled[0]!r} and {spelled[1]!r} are the same page")
        for kind, on in kinds.items():
            # A block has no direction, so it is stored once and taken back either way round.
            if kind == "block" and self._is_blocked(other.id, page.id):
                if on:
                    continue
                marks.set_pair_mark(self._db, other.id, page.id, kind, False)
                self.paired.add(page.key)
            if marks.set_pair_mark(self._db, page.id, other.id, kind, on):
                self.paired.add(page.key)

    def _clear_leftover_pair(self, page_id: str, other_id: str, kinds: Collection[str]) -> bool:
        """Whether there was such a mark on these ids, though one of the pages is gone."""
        if page_rows.key_of(self._db, page_id) and page_rows.key_of(self._db, other_id):
            return False
        if "block" in kinds and self._is_blocked(other_id, page_id):
            page_id, other_id = other_id, page_id
        cleared = [marks.set_pair_mark(self._db, page_id, other_id, kind, False) for kind in kinds]
        return any(cleared)

    def _is_blocked(self, page_id: str, other_id: str) -> bool:
        return marks.has_pair_mark(self._db, page_id, other_id, "block")
