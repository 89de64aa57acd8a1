"""The one cache of cards. A card is what a list shows of a page, such as its title and URL.

On a large site, reading a list's cards and finding its page in the store would cost a server a
quarter of its throughput.
"""

import threading

from seealso.storage.reads.facets import Card, cards
from seealso.storage.snapshot import Snapshot

_MOST_BYTES = 128 << 20  # Further cards are read from the store each time.
_BYTES_A_CARD, _BYTES_A_VALUE = 300, 100  # About what Python needs besides the characters.
_KEYS_AT_ONCE = 1_000  # Few, so that other threads get the interpreter in between.


class CardCache:
    """It serves one generation and follows the store's log. Threads share it and its cards."""

    def __init__(self, snapshot: Snapshot | None = None) -> None:
        self._generation, _, self._head = snapshot.state() if snapshot else ("", 0, 0)
        self._cards: list[Card | None] = []  # By key.
        self._keys: dict[str, int] = {}  # By id, for pages without a scope.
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
            found = [card for key in keys if key < len(known) and (card := known[key])]
        if len(found) == len(keys):
            return found
        read = self._read(snapshot, keys)
        return [read[key] for key in keys]

    def key_of(self, snapshot: Snapshot, page_id: str) -> int | None:
        """The key of the cached page that has this id and no scope, if there is one."""
        with self._lock:
            return self._keys.get(page_id) if self._level_with(snapshot) else None

    def fill(self, snapshot: Snapshot, keys: range) -> None:
        """Read ahead the cards of the pages with these keys. Only the first call does so."""
        if not self._filled:
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                if self._room > 0:
                    self._read(snapshot, list(keys[start : start + _KEYS_AT_ONCE]))
            self._filled = True

    def _read(self, snapshot: Snapshot, keys: list[int]) -> dict[int, Card]:
        read = cards(snapshot, keys)
        with self._lock:
            if self._room > 0 and self._level_with(snapshot):
                self._cards += [None] * (max(keys) + 1 - len(self._cards))
                for key, card in read.items():
                    if not self._cards[key]:
                        self._cards[key] = card
                        self._room -= _size(card)
                        if not card.scope:
                            self._keys[card.id] = key
        return read

    def _level_with(self, snapshot: Snapshot) -> bool:
        """Drop the cards that have changed. False for a snapshot that is older than the cache."""
        head = snapshot.state().head
        if head > self._head:
            for key in snapshot.touched_since(self._head):
                if key < len(self._cards) and (card := self._cards[key]):
                    self._cards[key] = None
                    self._room += _size(card)
                    self._keys.pop(card.id, None)
            self._head = head
        return head == self._head


def _size(card: Card) -> int:
    values = filter(None, (card.url, card.date, card.image, card.summary, *card.fields.values()))
    more = sum([_BYTES_A_VALUE + len(str(value)) for value in values])
    return _BYTES_A_CARD + len(card.id) + len(card.title) + more
