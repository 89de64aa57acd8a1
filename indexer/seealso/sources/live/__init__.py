"""Sources that have an address. A new one is a subclass of `LiveSource` and a line in `_KINDS`."""

import re
from pkgutil import resolve_name

from seealso.errors import BadInput
from seealso.sources.live.base import LiveSource

# Each scheme's class, which is imported only when it is needed.
_KINDS: dict[str, str] = {}
_SCHEME = re.compile(r"([a-z][a-z\d:]+)(?:\+\w+)?://", re.IGNORECASE)


def is_address(name: object) -> bool:
    return isinstance(name, str) and _SCHEME.match(name) is not None


def live_source(address: str) -> LiveSource:
    scheme = match[1].lower() if (match := _SCHEME.match(address)) else ""
    if scheme not in _KINDS:
        schemes = ", ".join(f"{known}://" for known in _KINDS)
        raise BadInput(f"cannot read from {scheme}://; an address starts with one of {schemes}")
    return resolve_name(_KINDS[scheme])()
