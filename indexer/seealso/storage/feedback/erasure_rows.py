"""The record of erasures, by which a restore repeats them. It holds keyed hashes and no names."""

from collections.abc import Iterable

from seealso.storage.snapshot import Snapshot

Erasure = tuple[int, float]  # A person's hash, as a signed number, and the time.


def add(snapshot: Snapshot, erasures: Iterable[Erasure]) -> None:
    snapshot._db.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?)", erasures)


def all_erasures(snapshot: Snapshot) -> set[Erasure]:
    return set(snapshot._db.execute("SELECT person, time FROM erasures"))
