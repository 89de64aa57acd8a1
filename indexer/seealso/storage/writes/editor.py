"""From changes that name pages as people do to the steps and marks that carry them out."""

from collections.abc import Collection

from seealso.changes import (
    Block,
    Change,
    DeleteEntry,
    DeletePage,
    Hide,
    JudgeLink,
    NeverRecommend,
    Pin,
    SetFields,
    Unless,
)
from seealso.errors import BadInput, NotReady
from seealso.storage import marks, page_rows
from seealso.storage.link_resolver import TITLE, NamedPage, closest, named
from seealso.storage.reads import lookup
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.steps import Delete, EditFields, Put, Remove, Retitle
from seealso.text.normal_forms import fold_case

VERDICTS = ("accepted", "rejected")


class Editor:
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
            case SetFields(name, fields):
                self._writer.run(EditFields(self._require(name).id, dict(fields)))
            case Hide(name, on):
                self._mark(name, "hide", on)
            case NeverRecommend(name, on):
                self._mark(name, "never_recommend", on)
            case Pin(name, other, on):
                self._pair(name, other, {"pin": on})
            case Block(name, other, on):
                self._pair(name, other, {"block": on})
            case JudgeLink(source, target, verdict):
                self._pair(source, target, {kind: kind == verdict for kind in VERDICTS})
            case Unless(kind, page_id, other_id):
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

    def _require(self, name: str) -> NamedPage:
        return lookup.require_for_writing(self._db, name, self._language)

    def _delete(self, name: str) -> None:
        db, folded = self._db, fold_case(name, self._language)
        spent = db.execute("SELECT 1 FROM spent_names WHERE name = ?", (name,)).fetchone()
        page = None
        if not spent or page_rows.key_of(db, name):
            page = lookup.find_for_writing(db, name, self._language)
        # Even if the page is missing here, a replacement that is being built may hold it.
        self._writer.run(Delete(page.id if page else name))
        if page is None:
            self.missing.append(name)
        elif named(db, name, self._language):
            db.execute("INSERT OR IGNORE INTO spent_names VALUES (?, ?)", (name, folded))

    def _to_rename(self, name: str, title: str) -> NamedPage:
        """On a retry, the old name is only an alias, and another page may have a better claim."""
        if not page_rows.key_of(self._db, name):
            for page in closest(name, named(self._db, name, self._language)):
                names = page_rows.stored_names(self._db, page.key)
                if any(known.kind == TITLE and known.name == title for known in names):
                    return page
        return self._require(name)

    def _mark(self, name: str, kind: str, on: bool) -> None:
        # A mark outlives its page, and can be taken back by the page's id.
        if not on and not page_rows.key_of(self._db, name) and self._clear_leftover(name, kind):
            return
        page = self._require(name)
        if marks.set_mark(self._db, page.id, kind, on):
            self._writer.mark_changed(page.key)
        if kind == "hide":  # A source that lags behind may send the page under an earlier id.
            for former_id in marks.former_ids(self._db, page.id):
                marks.set_mark(self._db, former_id, kind, on)

    def _clear_leftover(self, name: str, kind: str) -> bool:
        """Whether there was such a mark, and no page goes by the name."""
        cleared = marks.set_mark(self._db, name, kind, False)
        return cleared and not named(self._db, name, self._language)

    def _pair(self, name: str, other_name: str, kinds: dict[str, bool]) -> None:
        if not any(kinds.values()) and self._clear_leftover_pair(name, other_name, kinds):
            return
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
