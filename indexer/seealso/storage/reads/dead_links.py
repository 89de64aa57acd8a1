"""The links on visible pages that name a page which does not exist."""

from typing import NamedTuple

from seealso.sources.addresses import ADDRESS
from seealso.storage.snapshot import Snapshot

# A condition on a row of `stored_links`. Links to URLs mostly lead to other sites.
IS_DEAD = f"resolved IS NULL AND target NOT LIKE '{ADDRESS}%'"


class DeadLinks(NamedTuple):
    target: str  # As it is written.
    links: int
    pages: list[int]  # The keys of the pages that have them.


def dead_links(snapshot: Snapshot, most: int) -> tuple[int, list[DeadLinks]]:
    """How many there are, and the targets that are missed most often."""
    rows = snapshot._db.execute(
        f"""SELECT target, count(*), group_concat(DISTINCT page), sum(count(*)) OVER ()
        FROM stored_links CROSS JOIN visible_pages ON key = page WHERE {IS_DEAD}
        GROUP BY target ORDER BY 2 DESC, 1 LIMIT ?""",
        (most,),
    ).fetchall()
    found = [DeadLinks(row[0], row[1], sorted(map(int, row[2].split(",")))) for row in rows]
    return rows[0][3] if rows else 0, found
