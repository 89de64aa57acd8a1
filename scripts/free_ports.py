"""Ports of loopback for a server that must be told them before it starts."""

import atexit
import socket
from contextlib import ExitStack, suppress

_HOST = "127.0.0.1"
# From 32768 up the system gives ports to any connection or listener that names none, so one that
# is free now may be gone when its server starts, or starts again.
_CANDIDATES = range(20000, 32768)


def free_ports(count: int) -> range:
    """Ports in a row, which no other caller gets for as long as this process lives."""
    for first in range(len(_CANDIDATES) - count + 1):
        ports = _CANDIDATES[first : first + count]
        with suppress(OSError), ExitStack() as claims:
            for port in ports:
                # The UDP port of that number is the claim: it leaves the TCP port to the server.
                claims.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind((_HOST, port))
                with socket.socket() as probe:  # Also fails while an old connection lingers.
                    probe.bind((_HOST, port))
            atexit.register(claims.pop_all().close)
            return ports
    raise OSError(f"{_HOST} has no {count} free ports in a row")
