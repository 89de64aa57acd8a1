"""Keeps other sites' pages away from a server that has no key.

Such a server trusts whoever reaches its loopback port, and a page open in the operator's browser
does reach it. With keys none of this is needed: a browser never adds a bearer key by itself.
"""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from seealso_server.auth.keys import PermissionDenied

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


def require_loopback_name(headers: Headers) -> None:
    """Refuse DNS rebinding, where a site points its own name at 127.0.0.1."""
    if not _is_loopback(headers.get("host", "")) or any(name in headers for name in _PROXY_HEADERS):
        raise PermissionDenied(
            "without a key, this server answers only as localhost or 127.0.0.1, and to no proxy"
        )


def require_same_site(headers: Headers) -> None:
    """Refuse forms, scripts and images of other origins, other loopback ports included."""
    origin = headers.get("origin")
    foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
    if foreign or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise PermissionDenied("pages of other sites may not use this server")


def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
