"""Lists of similar items."""

from itertools import islice

import numpy as np

from seealso.errors import UnknownTitle
from seealso.feedback.catalogue import Catalogue
from seealso.feedback.models.paper_similarity import closeness, mixed, stepped
from seealso.feedback.records import Mix, SimilarItem
from seealso.storage.feedback import item_pages, item_rows
from seealso.storage.snapshot import Snapshot


def similar_items(
    snapshot: Snapshot, catalogue: Catalogue, name: str, mix: Mix, wanted: slice
) -> list[SimilarItem]:
    place = catalogue.find(snapshot, name, loosely=True)
    if place is not None:
        own, raw = catalogue.rows[place], catalogue.similarities.of_items(np.array([place]))[:, 0]
        raw[:, place] = 0
    elif not catalogue.by_page and name.isdecimal():
        raise UnknownTitle(name)
    else:
        key = snapshot.require(name)
        (own,) = item_rows.pages_as_items(snapshot, key)
        raw = catalogue.similarities.of_bags(catalogue.pages.of(snapshot, [key]))[:, 0]
        raw[:, catalogue.with_page(key)] = 0
    raw[:, catalogue.barred] = 0
    rows, blocked = catalogue.rows, item_pages.blocked_with(snapshot, own.page)
    parts = stepped(raw).astype(np.float64)
    scores = mixed(parts, mix).round(9)
    found = np.flatnonzero(scores)
    ties = catalogue.id_ranks[found], -closeness(raw[:, found], mix).round(6)
    order = found[np.lexsort((*ties, -scores[found]))]
    shown = islice((at for at in order if rows[at].page not in blocked), wanted.start, wanted.stop)
    return [
        SimilarItem(row.id, row.title, float(scores[at]), *parts[:, at].tolist(), row.page, row.url)
        for at in shown
        if (row := rows[at])
    ]
