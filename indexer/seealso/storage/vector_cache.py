"""What a sentence encoder has given for the pages' texts, so that a build encodes only new ones."""

import time
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from seealso.storage import locks
from seealso.storage.connections import read_meta
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store

_HASH_BYTES = 12
_SECONDS_BETWEEN_LOOKS = 0.002


def holds_any_vector(snapshot: Snapshot) -> bool:
    return bool(snapshot._db.execute("SELECT 1 FROM encoder_vectors").fetchone())


class VectorCache:
    """Vectors are bytes of the caller's making. Each belongs to a page and goes with its text."""

    def __init__(self, snapshot: Snapshot, encoder: str) -> None:
        """`encoder` names all that a vector depends on, apart from the text."""
        self._snapshot = snapshot
        self._encoder = blake2b(encoder.encode() + b"\0", digest_size=_HASH_BYTES)

    def get(self, keys: Sequence[int], texts: Sequence[str]) -> list[bytes | None]:
        """The vector of each page's text, or None where it has to be encoded."""
        found = [self._find(self._snapshot, *page) for page in zip(keys, texts, strict=True)]
        if None in found and (replaced := read_meta(self._snapshot._db, "replaces")):
            self._inherit(Path(replaced.decode(errors="surrogateescape")), keys, texts, found)
        return found

    def awaited(
        self, keys: Sequence[int], texts: Sequence[str], seconds_each: float
    ) -> list[bytes | None]:
        """The same, with those stored since the snapshot, or while a writer is still encoding.

        Otherwise each worker of a server would encode every new page too.
        """
        found, folder = self.get(keys, texts), self._snapshot.folder
        if not (missing := [at for at, vector in enumerate(found) if not vector]):
            return found
        end = time.monotonic() + seconds_each * len(missing)
        with Store.open(folder) as store:
            while True:
                is_last_look = time.monotonic() > end or not locks.is_encoding(folder)
                with store.read() as now:
                    while missing and (new := self._find(now, keys[missing[0]], texts[missing[0]])):
                        found[missing.pop(0)] = new
                if is_last_look or not missing:
                    return found
                time.sleep(_SECONDS_BETWEEN_LOOKS)

    def put(self, keys: Sequence[int], texts: Sequence[str], vectors: Sequence[bytes]) -> None:
        """Store them at once, but not for pages that have changed since the snapshot."""
        with Store(self._snapshot.folder) as store, store.write() as db:
            now = Snapshot(db, store.folder)
            if now.epoch != self._snapshot.epoch:
                return
            changed = set(now.changed_since(self._snapshot.state().head))
            rows = zip(map(int, keys), map(self._hash, texts), vectors, strict=True)
            db.executemany(
                "REPLACE INTO encoder_vectors VALUES (?, ?, ?)",
                (row for row in rows if row[0] not in changed),
            )

    def _find(self, snapshot: Snapshot, key: int, text: str) -> bytes | None:
        query = "SELECT max(vector) FROM encoder_vectors WHERE page = ? AND hash = ?"
        return snapshot._db.execute(query, (int(key), self._hash(text))).fetchone()[0]

    def _inherit(
        self, folder: Path, keys: Sequence[int], texts: Sequence[str], found: list[bytes | None]
    ) -> None:
        """Fill the gaps from the index that this store is to replace."""
        query = """SELECT max(vector) FROM encoder_vectors
                   WHERE page = (SELECT key FROM pages WHERE id = ?) AND hash = ?"""
        titles, inherited = self._snapshot.titles(keys), []
        with Store(folder) as store, store.read() as old:
            for at, (key, text) in enumerate(zip(keys, texts, strict=True)):
                if found[at] is None:
                    (found[at],) = old._db.execute(
                        query, (titles[key].id, self._hash(text))
                    ).fetchone()
                    if vector := found[at]:
                        inherited.append((key, text, vector))
        if inherited:
            self.put(*zip(*inherited, strict=True))

    def _hash(self, text: str) -> bytes:
        hasher = self._encoder.copy()
        hasher.update(text.encode())
        return hasher.digest()
