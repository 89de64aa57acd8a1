"""Origins, written as browsers write them in the `Origin` header."""

import re
from urllib.parse import urlsplit

import idna

from seealso.errors import BadInput

_USUAL_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9._-]+|[0-9a-f:]+")


def origin_of(url: str) -> str | None:
    """The scheme, host and port of a web address; None for anything else."""
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", parts.port
        host = host if host.isascii() else idna.encode(host, uts46=True).decode()
    except ValueError:
        return None
    if parts.scheme not in _USUAL_PORTS or not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + (
        "" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}"
    )


def checked_origin(text: str) -> str:
    """A path is refused, not dropped: whoever gives one expects it to narrow what is allowed."""
    origin = origin_of(text)
    if origin is None or not re.fullmatch(r"[^/]+//[^/?#@]+/?", text.strip()):
        raise BadInput(
            f"an embed origin is a scheme and a host, such as https://wiki.example, not {text!r}"
        )
    return origin
