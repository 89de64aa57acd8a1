"""Visitors' ids, as the hashes that alone are stored."""

import hashlib
import ipaddress
import re
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from seealso.sparse.kernels import Array

_SAYS_CRAWLER = r"(?i:[^u]bot\b|^bot\b|bot/|crawl|spider|uptime)"  # For those that no list has yet.
_SCRIPTS = {"http-library", "browser-automation"}
AGENT_CHARACTERS = 500  # So many of a user agent are looked at.
_LIKE_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*")
_ADDRESS_BYTES = 3  # So few that hundreds of addresses share each hash, and none can be told.


@cache
def crawler_pattern(with_scripts: bool) -> str:
    """Finds the user agent of a crawler. One that hides counts as one visitor, which moves nothing.

    Scripts such as curl fetch pages in a log. But they send the box's reports only on purpose.
    """
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA as KNOWN

    wanted = (one for one in KNOWN if with_scripts or _SCRIPTS.isdisjoint(one.get("tags", ())))
    return "|".join([_SAYS_CRAWLER, *(one["pattern"] for one in wanted)])


@lru_cache(maxsize=4096)
def is_crawler(agent: str) -> bool:
    return bool(re.search(crawler_pattern(with_scripts=False), agent))


def hashes(secret: bytes, names: Iterable[str]) -> Array:
    """64 bits for each name; 0 for an empty one."""
    digests = (
        hashlib.blake2s(secret + name.encode(), digest_size=8).digest() if name else bytes(8)
        for name in names
    )
    return np.frombuffer(b"".join(digests), "<u8")


def visitor_hashes(secret: bytes, names: Iterable[str]) -> Array:
    return hashes(secret, (without_address(secret, name) for name in names))


def without_address(secret: bytes, name: str) -> str:
    """An IP address becomes a name that hundreds of addresses share. Any other name stays."""
    if not (address := address_in(name)):
        return name
    # One household has a whole network of IPv6 addresses.
    digest = hashlib.blake2s(secret + address.packed[:8], digest_size=_ADDRESS_BYTES)
    return f"address {digest.hexdigest()}"


def address_in(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(name) if _LIKE_ADDRESS.fullmatch(name) else None
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
