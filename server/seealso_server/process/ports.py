"""Takes the server's two ports, so that workers can share them and nobody else can."""

import errno
import ipaddress
import socket

from seealso.errors import BadInput

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address


def resolve(host: str) -> IpAddress:
    """The one address to listen on; of a name's several, the first IPv4 one."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise BadInput(f"the host {host!r} is no address or known name") from None
    addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
    return min(addresses, key=lambda address: address.version)


def join(host: IpAddress, port: int) -> str:
    return f"[{host}]:{port}" if host.version == 6 else f"{host}:{port}"


def listen(host: IpAddress, port: int, purpose: str) -> socket.socket:
    """A listening socket that no other may join."""
    try:
        return socket.create_server(
            (str(host), port),
            family=socket.AF_INET6 if host.version == 6 else socket.AF_INET,
            backlog=1024,
            dualstack_ipv6=host.version == 6 and host.is_unspecified,
        )
    except OSError as error:
        raise _refusal(error, host, port, purpose) from None


def reserve(host: IpAddress, port: int) -> socket.socket:
    """Hold a port that each worker's gRPC server will open with SO_REUSEPORT.

    That option would as gladly share the port with another server, so it is first tried alone.
    """
    with listen(host, port, "gRPC") as probe:
        port, holder = probe.getsockname()[1], socket.socket(probe.family)
    try:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        holder.bind((str(host), port))  # It never listens, so no connection comes to it.
    except OSError as error:
        holder.close()
        raise _refusal(error, host, port, "gRPC") from None
    return holder


def _refusal(error: OSError, host: IpAddress, port: int, purpose: str) -> BadInput:
    causes = {
        errno.EADDRINUSE: "the port is already in use",
        errno.EADDRNOTAVAIL: "this machine has no such address",
        errno.EACCES: "this user may not open that port",
    }
    cause = causes.get(error.errno or 0, error.strerror)
    return BadInput(f"cannot serve {purpose} on {join(host, port)}: {cause}")
