"""The enriched matrix, row by row."""

from collections.abc import Iterator

import numpy as np

from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.learning.user_items import UserItems
from seealso.feedback.ratings.fits import require_ratings
from seealso.feedback.ratings.models.item_knn import content_neighbours, fill
from seealso.feedback.records import Mix
from seealso.query.reader import Reader
from seealso.storage.feedback.rating_rows import user_ids
from seealso.storage.feedback.state import RatingState

USERS_AT_ONCE = 200


def filled_rows(
    reader: Reader, state: RatingState, catalogue: Catalogue, mix: Mix, threshold: float
) -> Iterator[tuple[str, str, float, bool]]:
    """The rows leave hidden items out, and can be read after the snapshot has ended."""
    require_ratings(state)
    table, keys = catalogue.read_table(reader.snapshot)
    names = user_ids(reader.snapshot)
    neighbours = content_neighbours(reader.generation, catalogue, table, mix, threshold)

    def rows() -> Iterator[tuple[str, str, float, bool]]:
        for first in range(0, len(keys), USERS_AT_ONCE):
            end = min(first + USERS_AT_ONCE, len(keys))
            own = slice(table.starts[first], table.starts[end])
            shape = (end - first, len(catalogue))
            full, artificial = fill(
                UserItems(table.users[own] - first, table.items[own], table.values[own], shape),
                neighbours,
            )
            values = np.where(
                artificial, np.clip(full.values, *state.scale or (None, None)), full.values
            )
            shown = ~catalogue.hidden[full.items]
            columns = (keys[first + full.users], full.items, values, artificial)
            for key, item, value, made in zip(
                *(column[shown].tolist() for column in columns), strict=True
            ):
                yield names[key], catalogue.rows[item].id, value, made

    return rows()
