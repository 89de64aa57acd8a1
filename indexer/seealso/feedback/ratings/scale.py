"""Refusing a rating that is many times the size of all others, such as a time, or 55 for 5."""

import numpy as np

from seealso.errors import BadInput
from seealso.storage.feedback import rating_rows
from seealso.storage.feedback.rating_rows import GivenRatings
from seealso.storage.feedback.state import RatingState
from seealso.storage.snapshot import Snapshot

# A rating this many times the next smaller one is a slip. Counts, such as of plays, have a long
# tail, where stars have none.
STRAY_STARS, STRAY_COUNT = 4, 100
MOST_STARS, ENOUGH_FOR_A_SCALE = 10, 20


def check_scale(snapshot: Snapshot, state: RatingState, given: GivenRatings) -> None:
    """Only sizes that two users reach set the measure, so one cannot widen it step by step."""
    sizes, known = np.abs(given.values), max(map(abs, state.scale or (0,)))
    if not (sizes > known).any():
        return
    usual = rating_rows.shared_size(snapshot)
    if len(sizes) > state.ratings:
        usual = max(usual, np.quantile(sizes, 0.9, method="lower"))
    largest = np.zeros(len(given.user_ids))
    np.maximum.at(largest, given.users, sizes)
    shared = np.sort(largest)[-2:][0] if len(largest) > 1 or not state.ratings else 0
    for size in np.unique(sizes[sizes > max(usual, known)]):
        stars = usual <= MOST_STARS and state.ratings + len(sizes) >= ENOUGH_FOR_A_SCALE
        if size > max(usual, 1) * (STRAY_STARS if stars else STRAY_COUNT):
            at = int(np.argmax(sizes == size))
            place = "" if given.lines is None else f"{given.place} {given.lines[at]}: "
            raise BadInput(
                f"{place}the rating {given.values[at]:g} of user "
                f"{given.user_ids[given.users[at]]!r} for {given.item_ids[given.items[at]]!r} is "
                f"far off the scale, where others reach {usual:g}; nothing was stored"
            )
        if size <= shared:
            usual = size
