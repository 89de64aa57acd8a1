"""Keys, and what each opens. Only digests are kept, so no log or crash can show a key."""

import hashlib
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Literal, Self, get_args

from seealso.errors import BadInput, SeealsoError
from seealso_server.index_names import index_name
from seealso_server.logs import log

Scope = Literal["read", "ratings", "write", "events"]
SCOPES: frozenset[str] = frozenset(get_args(Scope))
MIN_KEY_CHARACTERS = 16
_SECRET = re.compile(f"[!-~]{{{MIN_KEY_CHARACTERS},}}")


class Unauthenticated(SeealsoError):
    """The key is missing or unknown."""


class PermissionDenied(SeealsoError):
    """The key lacks the scope, or the call came from another site's page."""


@dataclass(frozen=True, slots=True)
class Key:
    scopes: frozenset[str]
    digest: bytes = field(repr=False)
    indexes: frozenset[str] = frozenset()  # With none named, it opens every index.

    @classmethod
    def parse(cls, text: str, place: str = "a key") -> Self:
        """Read `SCOPES:SECRET` or `SCOPES@INDEXES:SECRET`.

        No error repeats any of it, since a misplaced part may be the secret.
        """
        grant, colon, secret = text.strip().partition(":")
        names, at, limit = grant.partition("@")
        indexes = {index_name(name.strip()) for name in limit.split(",")} if at else set()
        scopes = {name.strip().lower() for name in names.split(",")}
        if not colon or not scopes <= SCOPES or "" in indexes:
            raise BadInput(
                f"{place} must be SCOPES:SECRET or SCOPES@INDEX:SECRET, where SCOPES is one or "
                f"more of {', '.join(get_args(Scope))}, with commas between"
            )
        if not _SECRET.fullmatch(secret.strip()):
            raise BadInput(
                f"{place} needs a secret of at least {MIN_KEY_CHARACTERS} ASCII characters without "
                "spaces; `openssl rand -hex 24` makes one"
            )
        if "write" in scopes:
            scopes |= {"read", "events"}
        return cls(frozenset(scopes), _digest(secret.strip()), frozenset(indexes))


def read_keys(path: Path) -> list[Key]:
    """A key a line; empty lines and those that start with # are skipped."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    keys = [
        Key.parse(line, f"{path}, line {number}: a key")
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]
    if not keys:  # A file that was emptied by mistake must not open the server to all.
        raise BadInput(f"{path} holds no key")
    return keys


class Access:
    """What one secret opens: the sum of the keys that have it."""

    def __init__(self, keys: Iterable[Key]) -> None:
        self._scopes: dict[str | None, frozenset[str]] = {}  # By index; None stands for all.
        for key in keys:
            for index in key.indexes or [None]:
                self._scopes[index] = key.scopes.union(self._scopes.get(index, ()))
        self._everywhere = self._scopes.pop(None, frozenset())
        alone = len(self._scopes) == 1 and not self._everywhere
        self.only_index = next(iter(self._scopes)) if alone else None

    def scopes(self, index: str | None) -> frozenset[str]:
        """The scopes on this index, or with None on the whole server."""
        return self._everywhere.union(self._scopes.get(index, ()))

    def require(self, scope: Scope, index: str | None) -> None:
        if scope in self._everywhere or scope in self._scopes.get(index, ()):
            return
        if self.scopes(index):
            raise PermissionDenied(f"this call needs a key with the scope `{scope}`")
        raise PermissionDenied(
            f"this key is not for the index {index!r}"
            if index
            else "this call needs a key that is not limited to an index"
        )


_EVERYTHING = Access([Key(SCOPES, b"")])


class Keyring:
    def __init__(self, keys: Iterable[Key], file: Path | None = None) -> None:
        self._fixed, self._file = list(keys), file
        self.open = not self._fixed and not file  # With no key set, every caller may do all.
        self._read: object = None
        self._hold(self._fixed)
        self.refresh()

    def refresh(self) -> None:
        """Follow the file. While it is wrong or missing, the keys stay as they were."""
        if not self._file:
            return
        try:
            read: list[Key] | str = read_keys(self._file)
        except (BadInput, OSError) as error:
            read = str(error)
        if read == self._read:
            return
        if isinstance(read, str):
            log(logging.ERROR, "keys not read", cause=read)
        else:
            self._hold([*self._fixed, *read])
        self._read = read

    def access(self, authorization: str | None) -> Access:
        """What an `authorization` header opens."""
        if self.open:
            return _EVERYTHING
        scheme, _, secret = (authorization or "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated("this server needs a key, as `authorization: Bearer KEY`")
        # The look-up's timing tells of the digest only, which gives nothing of a key away.
        access = self._by_digest.get(_digest(secret.strip()))
        if access is None:
            raise Unauthenticated("this server does not know that key")
        return access

    def _hold(self, keys: list[Key]) -> None:
        alike = groupby(sorted(keys, key=attrgetter("digest")), attrgetter("digest"))
        self._by_digest = {digest: Access(same) for digest, same in alike}


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
