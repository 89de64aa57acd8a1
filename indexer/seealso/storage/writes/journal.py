"""While `index --replace` builds, writes are also noted here, to be repeated on the new pages."""

import sqlite3

import msgspec

from seealso.storage.connections import read_meta, write_meta
from seealso.storage.store import Store
from seealso.storage.writes.steps import Step

_decode = msgspec.msgpack.Decoder(Step).decode


def is_on(db: sqlite3.Connection) -> bool:
    return bool(read_meta(db, "journal"))


def start(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM journal")
    write_meta(db, journal=1)


def stop(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM journal")
    write_meta(db, journal=0)


def is_on_in(store: Store) -> bool:
    with store.read() as snapshot:
        return is_on(snapshot._db)


def stop_abandoned(store: Store) -> None:
    """Call it under the builder's lock: a journal that is on then was left by a killed build."""
    if is_on_in(store):
        with store.write() as db:
            stop(db)


def note(db: sqlite3.Connection, step: Step) -> None:
    db.execute("INSERT INTO journal (step) VALUES (?)", (msgspec.msgpack.encode(step),))


def steps(db: sqlite3.Connection) -> list[Step]:
    return [_decode(step) for (step,) in db.execute("SELECT step FROM journal ORDER BY position")]
