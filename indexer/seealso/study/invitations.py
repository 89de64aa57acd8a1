"""Who may rate. A token opens one reader's pairs and nothing else; only its digest is stored."""

import hashlib
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from seealso.errors import BadInput, SeealsoError
from seealso.index import Index, engine_of
from seealso.storage.study import Participant, StudyTables, changing_studies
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


def invite(index: Index, readers: Iterable[str], study: str | None = None) -> list[Invitation]:
    """Give each new reader the subtest that has fewest, and a known one just a new token."""
    names = dict.fromkeys(checked_name(reader, "a reader's") for reader in readers)
    invitations = []
    with changing_studies(engine_of(index).store) as tables:
        found = find_study(tables, study)
        if found.closed:
            raise BadInput(f"{found.name!r} is closed; `seealso study close --undo` opens it")
        subtest_of = {reader.name: reader.subtest for reader in tables.readers(found.key)}
        load = Counter(subtest_of.values())
        for name in names:
            subtest = subtest_of.get(name)
            if subtest is None:
                own = range(COMMON_SUBTEST + 1, found.subtests)
                subtest = min(own, key=load.__getitem__, default=COMMON_SUBTEST)
                load[subtest] += 1
            token = secrets.token_hex(_TOKEN_BYTES)
            tables.put_reader(found.key, name, subtest, _digest(token))
            invitations.append(Invitation(name, subtest, token, name in subtest_of))
    return invitations


def revoke(
    index: Index, readers: Iterable[str], study: str | None = None, *, erase: bool = False
) -> None:
    """Void these readers' tokens. With `erase`, their names and answers go too."""
    with changing_studies(engine_of(index).store) as tables:
        found = find_study(tables, study)
        known = {reader.name: reader for reader in tables.readers(found.key)}
        for name in dict.fromkeys(reader.strip() for reader in readers):
            if name not in known:
                raise BadInput(f"the study {found.name!r} has no reader called {name!r}")
            if erase:
                tables.erase_reader(known[name].key)
            else:
                tables.put_reader(found.key, name, known[name].subtest, None)


def reader_of(tables: StudyTables, token: str) -> Participant:
    reader = tables.reader_with(_digest(token))
    if reader is None:
        raise NotInvited("this invitation is not valid; ask for a new link")
    return reader


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
