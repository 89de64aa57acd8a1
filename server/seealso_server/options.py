"""What a server can be told."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from seealso.errors import BadInput
from seealso_server.auth.keys import Key
from seealso_server.web.origins import checked_origin

DEFAULT_PORT = 50051  # As in the client, which is too heavy to import for `--help`.
MOST_DEFAULT_WORKERS = 8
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
    embed_origins: tuple[str, ...] = ()  # The sites that may show the "see also" box.
    tls_cert: Path | None = None  # PEM files, for both ports.
    tls_key: Path | None = None
    queue: int = 64  # The most calls that a worker holds, of each kind: lists, ratings, writes.
    grace: float = 10.0  # Seconds that a stop gives to the calls under way.
    auto_rebuild: bool = True  # Rebuild, and fit ratings again, when changes pile up.
    log_level: str = "info"

    def __post_init__(self) -> None:
        keys = [self.keys] if isinstance(self.keys, str | Key) else self.keys
        parsed = tuple(key if isinstance(key, Key) else Key.parse(key) for key in keys)
        object.__setattr__(self, "keys", parsed)
        origins = (
            [self.embed_origins] if isinstance(self.embed_origins, str) else self.embed_origins
        )
        object.__setattr__(self, "embed_origins", tuple(map(checked_origin, origins)))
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
        if self.port and self.port == self.http_port:
            raise BadInput(f"gRPC and HTTP need a port each, not both {self.port}")
        if self.log_level not in LOG_LEVELS:
            raise BadInput(f"log_level must be one of {', '.join(LOG_LEVELS)}")
        if self.tls_cert or self.tls_key:
            self._check_tls()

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
