"""What ratings read of the pages: their names, first lines, categories, links and terms."""

from collections.abc import Iterable, Sequence

from seealso.storage.connections import LISTED, as_list
from seealso.storage.link_resolver import closest, named
from seealso.storage.snapshot import Snapshot
from seealso.text.normal_forms import fold_case


def page_named(snapshot: Snapshot, name: str) -> str | None:
    """The id of the page, hidden or not, with this id, title or alias: exactly, else by case."""
    pages = closest(name, named(snapshot._db, name, snapshot.language))
    return min((page.kind, page.id) for page in pages)[1] if pages else None


def keys_named(snapshot: Snapshot, name: str) -> list[int]:
    """Every page that the name could mean."""
    return [page.key for page in named(snapshot._db, name, snapshot.language)]


def titles_and_aliases(snapshot: Snapshot) -> Iterable[tuple[int, str]]:
    return snapshot._db.execute("SELECT page, name FROM names WHERE kind > 0")


def all_keys(snapshot: Snapshot) -> list[int]:
    return [key for (key,) in snapshot._db.execute("SELECT key FROM pages ORDER BY id")]


def opening(snapshot: Snapshot, page: int, characters: int) -> tuple[str, str, bool, str]:
    """A page's id and title, whether it is a disambiguation page, and the start of its text."""
    return snapshot._db.execute(
        "SELECT id, title, disambiguation, coalesce((SELECT substr(text, 1, ?) FROM entries"
        " WHERE page = pages.key ORDER BY key LIMIT 1), '') FROM pages WHERE key = ?",
        (characters, page),
    ).fetchone()


def categories(snapshot: Snapshot, pages: Sequence[int]) -> Iterable[tuple[int, str]]:
    """Each page with each of its categories, without letter case."""
    query = f"SELECT page, folded FROM categories WHERE page IN {LISTED}"
    return snapshot._db.execute(query, (as_list(pages),))


def links(snapshot: Snapshot, pages: Sequence[int]) -> Iterable[tuple[int, int | str, str | None]]:
    """Page, target and section. A target is a visible page, or the name of a missing one."""
    rows = snapshot._db.execute(
        f"SELECT page, resolved, target, section FROM stored_links WHERE page IN {LISTED}"
        " AND (resolved IS NULL OR EXISTS (SELECT 1 FROM visible_pages WHERE key = resolved))",
        (as_list(pages),),
    )
    return (
        (page, resolved or fold_case(target, snapshot.language), section)
        for page, resolved, target, section in rows
    )


def linking_to(snapshot: Snapshot, pages: Sequence[int]) -> list[int]:
    query = f"SELECT DISTINCT page FROM links WHERE resolved IN {LISTED}"
    return [key for (key,) in snapshot._db.execute(query, (as_list(pages),))]


def linked_from(snapshot: Snapshot, page: int) -> list[int]:
    query = "SELECT DISTINCT resolved FROM links WHERE page = ? AND resolved IS NOT NULL"
    return [key for (key,) in snapshot._db.execute(query, (page,))]


def blocked_with(snapshot: Snapshot, page_id: str | None) -> set[str]:
    rows = snapshot._db.execute(
        "SELECT other_id FROM pair_marks WHERE page_id = ?1 AND kind = 'block'"
        " UNION SELECT page_id FROM pair_marks WHERE other_id = ?1 AND kind = 'block'",
        (page_id,),
    )
    return {page for (page,) in rows}
