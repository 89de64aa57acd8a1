"""Keys, and what each opens. Only digests are kept, so no log or crash can show a key."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, get_args

from seealso.errors import BadInput, SeealsoError

Scope = Literal["read", "ratings", "write"]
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

    @classmethod
    def parse(cls, text: str, place: str = "a key") -> Self:
        """Read `SCOPES:SECRET`. No error repeats any of it: a misplaced part may be the secret."""
        names, colon, secret = text.strip().partition(":")
        scopes = {name.strip().lower() for name in names.split(",")}
        if not colon or not scopes <= SCOPES:
            raise BadInput(
                f"{place} must be SCOPES:SECRET, where SCOPES is one or more of read, ratings and "
                "write, with commas between"
            )
        if not _SECRET.fullmatch(secret.strip()):
            raise BadInput(
                f"{place} needs a secret of at least {MIN_KEY_CHARACTERS} ASCII characters without "
                "spaces; `openssl rand -hex 24` makes one"
            )
        if "write" in scopes:
            scopes.add("read")
        return cls(frozenset(scopes), _digest(secret.strip()))


def read_keys(path: Path) -> list[Key]:
    """A key a line; empty lines and those that start with # are skipped."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    keys = [
        Key.parse(line, f"{path}, line {number}: a key")
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]
    if not keys:  # Or a file emptied by mistake would open the server to all.
        raise BadInput(f"{path} holds no key")
    return keys


class Keyring:
    def __init__(self, keys: Iterable[Key]) -> None:
        self._scopes: dict[bytes, frozenset[str]] = {}
        for key in keys:
            self._scopes[key.digest] = key.scopes.union(self._scopes.get(key.digest, ()))
        self.open = not self._scopes  # With no key set, every caller may do everything.

    def scopes(self, authorization: str | None) -> frozenset[str]:
        """What an `authorization` header opens."""
        if self.open:
            return SCOPES
        scheme, _, secret = (authorization or "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated("this server needs a key, as `authorization: Bearer KEY`")
        # The look-up's timing tells of the digest only, which gives nothing of a key away.
        scopes = self._scopes.get(_digest(secret.strip()))
        if scopes is None:
            raise Unauthenticated("this server does not know that key")
        return scopes

    def require(self, authorization: str | None, scope: Scope) -> None:
        if scope not in self.scopes(authorization):
            raise PermissionDenied(f"this call needs a key with the scope `{scope}`")


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
