"""Who may rate. A token opens one reader's pairs and nothing else; only its digest is stored."""

import hashlib
import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from seealso.errors import BadInput, SeealsoError
from seealso.storage.store import Store
from seealso.study.studies import COMMON_SUBTEST, checked_name, find_study

_TOKEN_BYTES = 16


class NotInvited(SeealsoError):
    """The token is unknown, revoked or replaced."""


@dataclass(frozen=True, slots=True)
class Invitation:
    reader: str
    subtest: int  # Rated besides the common one.
    token: str
    renewed: bool  # The reader had one before, which no longer works.


class Reader(NamedTuple):
    key: int
    study: int
    subtest: int
    closed: bool


def invite(store: Store, readers: Iterable[str], study: str | None = None) -> list[Invitation]:
    """Give each new reader the subtest that has fewest, and a known one just a new token."""
    names = dict.fromkeys(checked_name(reader, "a reader's") for reader in readers)
    invitations = []
    with store.write() as db:
        found = find_study(db, study)
        if found.closed:
            raise BadInput(f"{found.name!r} is closed; `seealso study close --undo` opens it")
        known = db.execute("SELECT name, subtest FROM study_readers WHERE study = ?", (found.key,))
        subtest_of = dict(known.fetchall())
        load = Counter(subtest_of.values())
        for name in names:
            subtest = subtest_of.get(name)
            if subtest is None:
                own = range(COMMON_SUBTEST + 1, found.subtests)
                subtest = min(own, key=load.__getitem__, default=COMMON_SUBTEST)
                load[subtest] += 1
            token = secrets.token_hex(_TOKEN_BYTES)
            db.execute(
                """INSERT INTO study_readers (study, name, subtest, digest) VALUES (?, ?, ?, ?)
                   ON CONFLICT (study, name) DO UPDATE SET digest = excluded.digest""",
                (found.key, name, subtest, _digest(token)),
            )
            invitations.append(Invitation(name, subtest, token, name in subtest_of))
    return invitations


def revoke(
    store: Store, readers: Iterable[str], study: str | None = None, *, erase: bool = False
) -> None:
    """Void these readers' tokens. With `erase`, their names and answers go too."""
    with store.write() as db:
        found = find_study(db, study)
        for name in dict.fromkeys(reader.strip() for reader in readers):
            key = db.execute(
                "SELECT key FROM study_readers WHERE study = ? AND name = ?", (found.key, name)
            ).fetchone()
            if key is None:
                raise BadInput(f"the study {found.name!r} has no reader called {name!r}")
            db.execute("UPDATE study_readers SET digest = NULL WHERE key = ?", key)
            if erase:
                db.execute("DELETE FROM study_answers WHERE reader = ?", key)
                db.execute("DELETE FROM study_readers WHERE key = ?", key)


def reader_of(db: sqlite3.Connection, token: str) -> Reader:
    row = db.execute(
        """SELECT study_readers.key, study, subtest, closed
           FROM study_readers JOIN studies ON studies.key = study WHERE digest = ?""",
        (_digest(token),),
    ).fetchone()
    if row is None:
        raise NotInvited("this invitation is not valid; ask for a new link")
    return Reader(*row)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
