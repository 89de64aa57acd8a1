"""What a server can be told."""

import ipaddress
import os
import ssl
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seealso.errors import BadInput
from seealso_server.auth.keys import Key, read_keys
from seealso_server.index_names import index_name
from seealso_server.web.origins import checked_origin

DEFAULT_PORT = 50051  # The client has it too, but is too slow to import for `--help`.
MOST_DEFAULT_WORKERS = 8
_LONGEST_FOLLOW = 366 * 24 * 3600
LOG_LEVELS = ("debug", "info", "warning", "error")


def default_workers() -> int:
    """One for each core that this process may use, a container's quota included."""
    from loky import cpu_count

    return min(cpu_count(), MOST_DEFAULT_WORKERS)


@dataclass(frozen=True, slots=True)
class ServerOptions:
    host: str = "127.0.0.1"  # Any but a loopback address needs a key.
    port: int = DEFAULT_PORT  # For gRPC; 0 picks a free one.
    http_port: int | None = None  # The one after `port`, unless given; a free one if that is 0.
    workers: int = field(default_factory=default_workers)
    keys: tuple[Key, ...] = ()  # Texts such as "read:SECRET" are parsed.
    keys_file: Path | None = None  # More keys, which are read again when the file changes.
    # The sites that may show the "see also" box: ORIGIN, or with several indexes INDEX=ORIGIN.
    embed_origins: tuple[str, ...] = ()
    # The addresses or networks whose X-Forwarded-For is believed.
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")
    tls_cert: Path | None = None  # PEM files, for both ports.
    tls_key: Path | None = None
    queue: int = 64  # The most calls that a worker holds of each kind, such as writes.
    grace: float = 10.0  # Seconds that a stop gives to the calls under way.
    auto_rebuild: bool = True  # Rebuild, and fit ratings again, when changes pile up.
    log_level: str = "info"
    publish: str | None = None  # A folder or URL for replicas; with several indexes, URL/NAME.
    follow: float | None = (
        None  # Sync each index's sources at the start, and every so many seconds.
    )

    def __post_init__(self) -> None:
        parsed = tuple(key if isinstance(key, Key) else Key.parse(key) for key in _all(self.keys))
        if self.keys_file:
            file = Path(self.keys_file)
            in_file = read_keys(file)
            lasting = file.is_file() and not file.is_relative_to("/dev")
            parsed += () if lasting else tuple(in_file)  # A pipe can be read only once.
            object.__setattr__(self, "keys_file", file.absolute() if lasting else None)
        object.__setattr__(self, "keys", parsed)
        for name, check in (("embed_origins", _checked_embedder), ("trusted_proxies", _network)):
            object.__setattr__(self, name, tuple(map(check, _all(getattr(self, name)))))
        object.__setattr__(self, "publish", self.publish and os.fspath(self.publish))
        if self.http_port is None:
            object.__setattr__(self, "http_port", self.port and self.port + 1)
        for name, least, most in (
            ("port", 0, 65535),
            ("http_port", 0, 65535),
            ("workers", 1, 256),
            ("queue", 1, 1000),
            ("grace", 0, 3600),
        ):
            if not least <= getattr(self, name) <= most:
                raise BadInput(f"{name} must lie in {least} to {most}, not {getattr(self, name)}")
        if self.follow is not None and not 1 <= self.follow <= _LONGEST_FOLLOW:
            raise BadInput(f"follow must lie in 1 second to a year, not {self.follow} seconds")
        if self.port and self.port == self.http_port:
            raise BadInput(f"gRPC and HTTP need a port each, not both {self.port}")
        if self.log_level not in LOG_LEVELS:
            raise BadInput(f"log_level must be one of {', '.join(LOG_LEVELS)}")
        if self.tls_cert or self.tls_key:
            self._check_tls()

    def embed_origins_of(self, index: str) -> tuple[str, ...]:
        pairs = (text.rpartition("=") for text in self.embed_origins)
        return tuple(origin for name, _, origin in pairs if name in ("", "*", index))

    def _check_tls(self) -> None:
        if not (self.tls_cert and self.tls_key):
            raise BadInput("TLS needs both a certificate and its key")
        for name in ("tls_cert", "tls_key"):
            path = Path(getattr(self, name)).absolute()
            if not (path.is_file() and os.access(path, os.R_OK)):
                raise BadInput(f"cannot read {path}")
            object.__setattr__(self, name, path)
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.tls_cert, self.tls_key, password="")
        except OSError:
            raise BadInput(
                f"{self.tls_cert} and {self.tls_key} must be a PEM certificate and its "
                "unencrypted key"
            ) from None


def _all(given: Any) -> Iterable[Any]:
    """A lone value stands for a list of one."""
    return [given] if isinstance(given, str | Key) else given


def _network(text: str) -> str:
    try:
        return str(ipaddress.ip_network(text.strip(), strict=False))
    except ValueError:
        raise BadInput(f"a trusted proxy is an IP address or network, not {text!r}") from None


def _checked_embedder(text: str) -> str:
    name, sign, origin = text.partition("=") if "=" in text.partition("//")[0] else ("", "", text)
    return index_name(name.strip()) + sign + checked_origin(origin)
