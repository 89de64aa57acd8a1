"""The links that editors wrote to name related pages, and not to explain a word."""

import numpy as np

from seealso.sparse.kernels import Array
from seealso.storage.connections import LISTED, as_list
from seealso.storage.reads.numbers import numbers_in
from seealso.storage.snapshot import Snapshot
from seealso.text.see_also import HEADING

_ENDS = ("page", "resolved")
_UNDER_HEADINGS = f"stored_links WHERE resolved != page AND section IN {LISTED}"
# A sözlük's bare "(bkz: ...)": a short entry with next to nothing but links. A page that has
# no other entry is a redirect, and shows nothing of what the site's pages list.
_IN_BARE_ENTRIES = """(
    SELECT page, entry FROM (
        SELECT own.page, own.key AS entry, characters, length(words) + 10 AS taken
        FROM stored_entries AS own CROSS JOIN links ON links.page = own.page AND entry = own.key
        WHERE markup AND characters < 200 AND NOT listed
        AND EXISTS (SELECT 1 FROM stored_entries WHERE page = own.page AND key != own.key)
    ) GROUP BY entry HAVING characters <= sum(taken)
) CROSS JOIN stored_links USING (page, entry) WHERE resolved != page AND NOT listed"""


def listed_links(snapshot: Snapshot) -> Array:
    """[link, (source key, target key)]"""
    db = snapshot._db
    sections = db.execute("SELECT DISTINCT section FROM stored_links WHERE section != ''")
    headings = as_list([section for (section,) in sections if HEADING.fullmatch(section)])
    found = (
        numbers_in(db, _ENDS, _UNDER_HEADINGS, headings),
        numbers_in(db, _ENDS, _IN_BARE_ENTRIES),
    )
    return np.vstack([np.column_stack(columns) for columns in found])


def only_listed_links(snapshot: Snapshot, listed: Array) -> Array:
    """Of all `listed_links`, the pairs that no ordinary link of the source joins as well."""
    pairs, times = np.unique(listed, axis=0, return_counts=True)
    query = "SELECT count(*) FROM stored_links WHERE page = ? AND resolved = ?"
    return pairs[times == [snapshot._db.execute(query, to).fetchone()[0] for to in pairs.tolist()]]
