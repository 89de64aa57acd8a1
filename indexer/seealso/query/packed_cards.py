"""A site's cards in one block of memory, from which a list reads them several times sooner."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from seealso.storage.reads.facets import Card, packed_cards, unpacked
from seealso.storage.snapshot import Snapshot

_MOST_BYTES = 64 << 20  # The other cards are read from the store.
_KEYS_AT_ONCE = 1_000  # Few, so that other threads get the interpreter in between.
_KEY_BITS = 2**32 - 1


class PackedCards:
    """A card is given up for good when its page is touched. So what remains holds for every
    snapshot of the generation from the first on, and threads may share it.
    """

    def __init__(self, snapshot: Snapshot, last_key: int) -> None:
        self.generation, _, self._first = snapshot.state()
        self._head = self._first
        self._block = bytearray()
        sizes, ids = np.zeros(last_key + 1, np.int32), np.zeros(last_key + 1, np.int64)
        for start in range(0, len(sizes), _KEYS_AT_ONCE):
            if len(self._block) > _MOST_BYTES:
                break
            found = packed_cards(snapshot, range(len(sizes))[start : start + _KEYS_AT_ONCE])
            sizes[list(found)] = list(map(len, found.values()))
            ids[list(found)] = [hash(card.id) for card in unpacked(found.values())]
            self._block += b"".join(found[key] for key in sorted(found))
        keys = np.flatnonzero(sizes)
        self._by_id = np.sort(ids[keys] & ~_KEY_BITS | keys).data  # Half a hash, and the key.
        self._places = np.column_stack([sizes.cumsum(dtype=np.int32), sizes]).ravel().data

    def hold_for(self, snapshot: Snapshot) -> bool:
        """Ask this of each snapshot before reading for it."""
        generation, _, head = snapshot.state()
        if generation != self.generation or head < self._first:
            return False
        if head > (seen := self._head):
            for key in snapshot.touched_since(seen):
                if 2 * key < len(self._places):
                    self._places[2 * key + 1] = 0
            self._head = head
        return True

    def cards(self, keys: list[int]) -> Iterator[tuple[int, Card]]:
        """Of those keys that it has."""
        places, found = self._places, {}
        for key in keys:
            if 2 * key < len(places) and (size := places[2 * key + 1]):
                end = places[2 * key]
                found[key] = self._block[end - size : end]
        return zip(found, unpacked(found.values()), strict=True)

    def likely_key(self, page_id: str) -> int | None:
        """Hashes collide and ids change, so compare the id with that on the key's card."""
        sought = hash(page_id) & ~_KEY_BITS
        at = bisect_left(self._by_id, sought)
        found = self._by_id[at] - sought if at < len(self._by_id) else -1
        return found if 0 <= found <= _KEY_BITS else None
