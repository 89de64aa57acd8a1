"""Removing all that the index holds of one person."""

from seealso.errors import Busy
from seealso.feedback.events import intake
from seealso.storage.feedback import rating_rows
from seealso.storage.store import Store


def erase_user(store: Store, user: str) -> tuple[int, int]:
    """How many ratings, and how many events and impressions, there were."""
    gone = rating_rows.erase_user(store, user), intake.erase(store, user)
    if not store.clear_log():
        raise Busy(
            "the user is erased, but a long read keeps old copies in the write-ahead log; "
            "erase the user again to remove those"
        )
    return gone
