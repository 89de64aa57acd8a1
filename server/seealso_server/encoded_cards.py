"""A site's cards in one block of memory, encoded as replies hold them."""

from array import array

import numpy as np

from seealso.query.listings import KeyedList
from seealso.query.reader import Reader
from seealso.storage.reads.facets import cards
from seealso.storage.snapshot import NO_KEY, Snapshot
from seealso_server.list_replies import as_answer, as_head, head_start, list_reply

_MOST_BYTES = 96 << 20  # The other cards are read from the store.
_KEYS_AT_ONCE = 1_000  # Few, so that other threads get the interpreter in between.
_SLOTS_A_PAGE = 4
_TRIES = range(3)  # An id that finds so many slots taken is left to the store.


class EncodedCards:
    """A card is given up for good when its page is touched. So what remains holds for every
    snapshot of the generation from the first on, and threads may share it.
    """

    def __init__(self, snapshot: Snapshot | None = None, last_key: int = 0) -> None:
        """Without a snapshot it holds nothing, and reads every card from the store."""
        self.generation, _, self._first = snapshot.state() if snapshot else ("", 0, 0)
        self._head = self._first
        block, hashes, named = bytearray(), array("q"), array("i")
        # By key: where its head starts, and where its answer starts and ends. Zeros if it has none.
        self._places = places = array("i", bytes(12 * (last_key + 1)))
        for start in range(0, last_key + 1, _KEYS_AT_ONCE):
            if not snapshot or len(block) > _MOST_BYTES:
                break
            keys = range(start, min(start + _KEYS_AT_ONCE, last_key + 1))
            for key, card in cards(snapshot, keys).items():
                places[3 * key] = len(block)
                block += as_head(card)
                places[3 * key + 1] = len(block)
                block += as_answer(card)
                places[3 * key + 2] = len(block)
                if not card.scope:  # Then no other page has a better claim to this name.
                    hashes.append(hash(card.id))
                    named.append(key)
        self._block = bytes(block)
        by_id = np.full(_SLOTS_A_PAGE * len(named) + len(_TRIES), NO_KEY, np.int32)
        homes, left = np.asarray(hashes) % (len(by_id) - _TRIES[-1]), np.asarray(named)
        for step in _TRIES:
            free = by_id[homes + step] == NO_KEY
            by_id[homes[free] + step] = left[free]
            waiting = by_id[homes + step] != left
            homes, left = homes[waiting], left[waiting]
        self._by_id = by_id.data

    def valid_for(self, snapshot: Snapshot) -> "EncodedCards":
        """These cards less those that have been touched, or none. Ask it before reading any."""
        generation, _, head = snapshot.state()
        if generation != self.generation or head < self._first:
            return _NONE
        if head > (seen := self._head):
            for key in snapshot.touched_since(seen):
                if 3 * key < len(self._places):
                    self._places[3 * key + 2] = 0
            self._head = head
        return self

    def key_of(self, page_id: str) -> int | None:
        """None does not mean that no page has this id."""
        home, head = hash(page_id) % (len(self._by_id) - _TRIES[-1]), head_start(page_id)
        for step in _TRIES:
            key = self._by_id[home + step]
            if self._places[3 * key + 2] and self._block.startswith(head, self._places[3 * key]):
                return key
        return None

    def reply(self, found: KeyedList, reader: Reader) -> bytes:
        block, places, size = self._block, self._places, len(self._places) // 3
        own, keys = found.own, found.keys
        if own < size and places[3 * own + 2]:
            head = block[places[3 * own] : places[3 * own + 1]]
        else:
            head = as_head(reader.cards([own])[0])
        if found.reasons:
            return list_reply(found, head, list(map(as_answer, reader.cards(keys), found.reasons)))
        answers = [block[places[3 * k + 1] : places[3 * k + 2]] if k < size else b"" for k in keys]
        if not all(answers):
            missing = [at for at, answer in enumerate(answers) if not answer]
            for at, card in zip(missing, reader.cards([keys[at] for at in missing]), strict=True):
                answers[at] = as_answer(card)
        return list_reply(found, head, answers)


_NONE = EncodedCards()
