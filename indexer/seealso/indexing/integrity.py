"""Whether an index is what it should be."""

import sqlite3
from dataclasses import dataclass

from seealso.errors import DamagedIndex
from seealso.indexing.inputs import PathLike
from seealso.indexing.rebuilds import layout
from seealso.storage import generations
from seealso.storage.link_resolver import TITLE
from seealso.storage.store import Store

_NO_PAGE = "NOT IN (SELECT key FROM pages)"
_BROKEN_ROWS = {
    "pages lack a title": f"pages WHERE key NOT IN (SELECT page FROM names WHERE kind = {TITLE})",
    "names have no page": f"names WHERE page {_NO_PAGE}",
    "entries have no page": f"entries WHERE page {_NO_PAGE}",
    "entries lack their terms": "entries WHERE key NOT IN (SELECT entry FROM entry_terms)",
    "term lists have no entry": "entry_terms WHERE entry NOT IN (SELECT key FROM entries)",
    "links have no entry": "links WHERE entry NOT IN (SELECT key FROM entries)",
    "links lead to no page": f"links WHERE resolved IS NOT NULL AND resolved {_NO_PAGE}",
    "lemmas have no term": "lemmas WHERE term NOT IN (SELECT id FROM terms)",
}


@dataclass(frozen=True, slots=True)
class Faults:
    store: tuple[str, ...] = ()  # Only a backup mends these.
    derived: tuple[str, ...] = ()  # A rebuild mends these.

    def __bool__(self) -> bool:
        return bool(self.store or self.derived)


def check(folder: PathLike) -> Faults:
    """Read the whole index, which may be in use, and change nothing."""
    try:
        with Store.open(folder) as store, store.read() as snapshot:
            derived = generations.faults(snapshot, layout())
            return Faults(tuple(store_faults(snapshot.db)), tuple(derived))
    except DamagedIndex as error:
        return Faults(store=(str(error.__cause__ or error),))


def store_faults(db: sqlite3.Connection) -> list[str]:
    found = [" ".join(line.split()) for (line,) in db.execute("PRAGMA integrity_check(10)")]
    if found != ["ok"]:
        return found
    counts = {
        fault: db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
        for fault, rows in _BROKEN_ROWS.items()
    }
    return [f"{count:,} {fault}" for fault, count in counts.items() if count]
