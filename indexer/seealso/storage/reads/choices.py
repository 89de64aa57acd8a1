"""Editors' choices about pages and pairs of pages."""

from typing import NamedTuple

from seealso.queries import Title
from seealso.storage.connections import LISTED, as_list, read_meta
from seealso.storage.link_resolver import ID, closest, named, named_loosely
from seealso.storage.marks import LABEL_KINDS, is_navigation
from seealso.storage.reads.lookup import could_be_a_name
from seealso.storage.snapshot import Snapshot

_CHOICES = """
    SELECT kind, key FROM (
        SELECT kind, other_id AS partner, rowid AS turn FROM pair_marks WHERE page_id = ?1
        UNION ALL
        SELECT 'from ' || kind, page_id, rowid FROM pair_marks WHERE other_id = ?1
    ) CROSS JOIN pages ON id = partner ORDER BY turn
"""
_ALL_CHOICES = f"""
    SELECT kind, page_id, coalesce(page.title, ''), page.url,
           other_id, coalesce(other.title, ''), other.url,
           CASE WHEN kind != 'pin' THEN ''
                WHEN page.key IS NULL OR other.key IS NULL THEN 'deleted'
                WHEN (SELECT count(*) FROM visible_pages WHERE key IN (page.key, other.key)) < 2
                    THEN 'hidden'
                WHEN EXISTS (SELECT 1 FROM pair_marks AS m WHERE m.kind = 'block' AND (
                    (m.page_id = page.id AND m.other_id = other.id)
                    OR (m.page_id = other.id AND m.other_id = page.id))) THEN 'blocked'
                WHEN EXISTS (SELECT 1 FROM marks AS m WHERE m.kind = 'never_recommend'
                    AND m.page_id = other.id) THEN 'never_recommend'
                WHEN {is_navigation("other")} THEN 'navigation'
                ELSE '' END
    FROM (
        SELECT 0 AS age, kind, page_id, NULL AS other_id FROM marks
        WHERE NOT by_pattern AND kind != 'recommend'
        UNION ALL SELECT rowid, kind, page_id, other_id FROM pair_marks
    )
    LEFT JOIN pages AS page ON page.id = page_id
    LEFT JOIN pages AS other ON other.id = other_id
    WHERE ?1 IN ('', kind) AND ?2 IN ('', page_id, other_id)
    ORDER BY age, page_id, kind LIMIT ?3 OFFSET ?4
"""


class Choice(NamedTuple):
    kind: str
    page: Title
    other: Title | None
    idle: str  # Why a pin has no effect: deleted, hidden, blocked, never_recommend, navigation.


def pair_choices(snapshot: Snapshot, page_id: str) -> list[tuple[str, int]]:
    """Each choice's kind and other page, oldest first. "from " marks one in that page's list."""
    return snapshot._db.execute(_CHOICES, (page_id,)).fetchall()


def any_pair_choices(snapshot: Snapshot) -> bool:
    return bool(snapshot._db.execute("SELECT 1 FROM pair_marks LIMIT 1").fetchone())


def answer_labels(snapshot: Snapshot) -> list[tuple[int, int, str]]:
    """The pins, blocks and marks between visible pages, oldest first: both keys, and the kind."""
    query = f"""SELECT page.key, other.key, kind FROM pair_marks
                JOIN visible_pages AS page ON page.id = page_id
                JOIN visible_pages AS other ON other.id = other_id
                WHERE kind IN {LISTED} ORDER BY pair_marks.rowid"""
    return snapshot._db.execute(query, (as_list(LABEL_KINDS),)).fetchall()


def changed_labels(snapshot: Snapshot) -> int:
    """How many of those have been given or taken back since the generation was published."""
    return int(read_meta(snapshot._db, "changed_labels") or 0)


def editors_choices(
    snapshot: Snapshot, kind: str, page_id: str, most: int, offset: int
) -> list[Choice]:
    """Each choice's kind and pages, hidden ones too. An empty `kind` or `page_id` means all."""
    rows = snapshot._db.execute(_ALL_CHOICES, (kind, page_id, most, offset))
    return [
        Choice(row[0], Title(*row[1:4]), Title(*row[4:7]) if row[4] else None, row[7])
        for row in rows
    ]


def hidden_page(snapshot: Snapshot, name: str, by_title: bool) -> dict[str, str | bool] | None:
    """The page that this name fits best, if it is hidden, and who hides it.

    Readers are given the next best, such as one whose title differs by case. With `by_title`, an id
    counts only where it is the title too.
    """
    db, language = snapshot._db, snapshot.language
    if not could_be_a_name(name):
        return None
    pages = named(db, name, language) or named_loosely(db, name, language)
    if by_title:
        titles = snapshot.titles(page.key for page in pages)
        pages = [p for p in pages if p.kind != ID or p.name == titles[p.key].title] or pages
    best = min(closest(name, pages), key=lambda page: (page.kind, page.hidden), default=None)
    if best is None or not best.hidden:
        return None
    query = """SELECT title, hidden, id IN (SELECT page_id FROM marks WHERE kind = 'hide')
               FROM pages WHERE key = ?"""
    title, by_source, by_editor = db.execute(query, (best.key,)).fetchone()
    return {
        "id": best.id,
        "title": title,
        "by_source": bool(by_source),
        "by_editor": bool(by_editor),
    }
