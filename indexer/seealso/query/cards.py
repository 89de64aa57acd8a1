"""The one cache of cards. A card is what a list shows of a page, such as its title and URL.

Reading a list's cards from the store costs a server a fifth of its throughput on a large site.
They are kept as JSON, which takes a third of the memory that objects would.
"""

import threading

from seealso.storage.reads.facets import Card, decoded_cards, encoded_cards
from seealso.storage.snapshot import Snapshot

_MOST_BYTES = 128 << 20  # Further cards are read from the store each time.
_BYTES_AN_ENTRY = 50
_KEYS_AT_ONCE = 1_000  # Few, so that other threads get the interpreter in between.


class CardCache:
    """It serves one generation and follows the store's log. Threads may share it."""

    def __init__(self, snapshot: Snapshot | None = None) -> None:
        self._generation, _, self._head = snapshot.state() if snapshot else ("", 0, 0)
        self._cards: list[bytes] = []  # By key, and empty where a card is not kept.
        self._room = _MOST_BYTES
        self._filled = False
        self._lock = threading.Lock()

    def for_generation_of(self, snapshot: Snapshot) -> "CardCache":
        """This cache, or after a build an empty one, since a build trims the log."""
        return self if snapshot.state().generation == self._generation else CardCache(snapshot)

    def get(self, snapshot: Snapshot, keys: list[int]) -> list[Card]:
        """The cards of these pages, which must be visible, as the snapshot has them."""
        with self._lock:
            known = self._cards if self._level_with(snapshot) else []
            found = [known[key] if key < len(known) else b"" for key in keys]
        if not all(found):
            pairs = list(zip(keys, found, strict=True))
            read = self._read(snapshot, [key for key, card in pairs if not card])
            found = [card or read[key] for key, card in pairs]
        return decoded_cards(found)

    def fill(self, snapshot: Snapshot, keys: range) -> None:
        """Read ahead the cards of the pages with these keys. Only the first call does so."""
        if not self._filled:
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                if self._room > 0:
                    self._read(snapshot, list(keys[start : start + _KEYS_AT_ONCE]))
            self._filled = True

    def _read(self, snapshot: Snapshot, keys: list[int]) -> dict[int, bytes]:
        read = encoded_cards(snapshot, keys)
        with self._lock:
            if self._room > 0 and self._level_with(snapshot):
                self._cards += [b""] * (max(keys) + 1 - len(self._cards))
                for key, card in read.items():
                    self._put(key, card)
        return read

    def _level_with(self, snapshot: Snapshot) -> bool:
        """Drop the cards that have changed. False for a snapshot that is older than the cache."""
        head = snapshot.state().head
        if head > self._head:
            for key in snapshot.touched_since(self._head):
                if key < len(self._cards):
                    self._put(key, b"")
            self._head = head
        return head == self._head

    def _put(self, key: int, card: bytes) -> None:
        self._room += _size(self._cards[key]) - _size(card)
        self._cards[key] = card


def _size(card: bytes) -> int:
    return len(card) + _BYTES_AN_ENTRY if card else 0
