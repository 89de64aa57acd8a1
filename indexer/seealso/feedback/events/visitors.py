"""Visitors' ids, as the hashes that alone are stored."""

import hashlib
import ipaddress
import re
from collections.abc import Iterable

import numpy as np

from seealso.sparse.kernels import Array

# Programs that say what they are. Others count as one visitor, which moves nothing.
CRAWLER = r"(?i)[^u]bot\b|^bot\b|bot/|crawl|spider|slurp|externalhit|lighthouse|uptime|feedfetcher"
_LIKE_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*")
_ADDRESS_BYTES = 3  # So few that hundreds of addresses share each hash, and none can be told.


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
