"""Sources that have an address. A new one is a subclass of `LiveSource` and a line in `_KINDS`."""

import re
from pkgutil import resolve_name

from seealso.errors import BadInput
from seealso.sources.databases.dialects import BY_SCHEME
from seealso.sources.live.base import LiveSource

# Each scheme's class, which is imported only when it is needed.
_KINDS = {
    **dict.fromkeys(("https", "http"), "seealso.sources.live.web.source:Website"),
    **dict.fromkeys(BY_SCHEME, "seealso.sources.databases.pages:DatabaseServer"),
}
_SCHEME = re.compile(r"([a-z][a-z\d:]+)(?:\+\w+)?://", re.IGNORECASE)


def scheme_of(name: str) -> str:
    """Empty unless the name is an address."""
    return match[1].lower() if (match := _SCHEME.match(name)) else ""


def live_source(address: str) -> LiveSource:
    if (scheme := scheme_of(address)) not in _KINDS:
        schemes = ", ".join(f"{known}://" for known in _KINDS)
        raise BadInput(f"cannot read from {scheme}://; an address starts with one of {schemes}")
    return resolve_name(_KINDS[scheme])()
