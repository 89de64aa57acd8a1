"""`seealso serve`."""

import re
import signal
import sys
import time
from typing import Any

import click

from seealso_cli.options import PATH
from seealso_cli.output import say
from seealso_server import Key, Server
from seealso_server.logs import log_to_stderr
from seealso_server.options import LOG_LEVELS, MOST_DEFAULT_WORKERS, ServerOptions

_DEFAULTS = ServerOptions(workers=1)


def _setting(flag: str, meaning: str, *, shown: str = "", **details: Any) -> Any:
    """An option that the environment can also set. Unset, it leaves the server's default."""
    name = flag.partition("/")[0].removeprefix("--").replace("-", "_")
    shown = shown or getattr(_DEFAULTS, name, None) or ""
    return click.option(
        flag,
        default=None,
        envvar=f"SEEALSO_{name.upper()}",
        show_envvar=True,
        help=meaning + (f"  [default: {shown}]" if shown else ""),
        **details,
    )


def _seconds(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if not (written := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", text.strip().lower())):
        raise click.BadParameter("write a number and its unit, such as 30s, 5m, 1h or 1d")
    return float(written[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[written[2]]


@click.command()
@click.argument("folders", metavar="INDEX...", nargs=-1, required=True)
@_setting("--host", "The address to listen on; any but loopback needs a key.", metavar="H")
@_setting("--port", "The gRPC port; 0 picks a free one.", type=int, metavar="P")
@_setting("--http-port", "The HTTP port.", shown="the one after --port", type=int, metavar="P")
@_setting(
    "--workers",
    "Processes that answer calls.",
    shown=f"one a core, up to {MOST_DEFAULT_WORKERS}",
    type=int,
    metavar="N",
)
@_setting(
    "--keys-file",
    "A file with a key a line. Changes to it count at once.",
    type=PATH,
    metavar="FILE",
)
@click.option(
    "--key",
    "keys",
    multiple=True,
    envvar="SEEALSO_KEYS",
    show_envvar=True,
    metavar="SCOPES:SECRET",
    help="A key, such as read,ratings:SECRET, or write@wiki:SECRET for one index. Repeatable. "
    "Other users of the machine can see a command line, so prefer the file or the variable.",
)
@click.option(
    "--embed-origin",
    "embed_origins",
    multiple=True,
    envvar="SEEALSO_EMBED_ORIGINS",
    show_envvar=True,
    metavar="ORIGIN",
    help='A site that may show the "see also" box, such as https://wiki.example. '
    "With several indexes, write INDEX=ORIGIN, or *=ORIGIN for all. Repeatable. "
    "The box needs no key, so this makes the titles in default lists public.",
)
@click.option(
    "--trusted-proxy",
    "trusted_proxies",
    multiple=True,
    envvar="SEEALSO_TRUSTED_PROXIES",
    show_envvar=True,
    metavar="ADDRESS",
    help="A proxy's address or network, whose X-Forwarded-For tells visitors apart. Repeatable.  "
    "[default: loopback]",
)
@_setting(
    "--follow",
    "Sync each index with its sources this often, such as 30s, 5m or 1h.",
    callback=_seconds,
    metavar="TIME",
)
@_setting(
    "--publish",
    "Publish every change to a folder or to s3://BUCKET/NAME, for replicas. "
    "With several indexes, each goes to URL/NAME.",
    metavar="URL",
)
@_setting("--tls-cert", "A PEM certificate chain, for both ports.", type=PATH, metavar="FILE")
@_setting("--tls-key", "Its private key.", type=PATH, metavar="FILE")
@_setting("--queue", "Calls of a kind that a worker holds at most.", type=int, metavar="N")
@_setting("--grace", "How long a stop waits for calls under way.", type=float, metavar="SECONDS")
@_setting("--auto-rebuild/--no-auto-rebuild", "Rebuild when changes pile up.", shown="on")
@_setting("--log-level", "debug logs every call.", type=click.Choice(LOG_LEVELS, False))
def serve(folders: tuple[str, ...], keys: tuple[str, ...], **settings: Any) -> None:
    """Answer over gRPC and HTTP until Ctrl-C or SIGTERM.

    Each INDEX is an index, or a folder in which indexes may come and go while the server runs.
    Where there are several, a request names its index: wiki.index is called wiki.

    An INDEX may also be the URL of a published index. The server is then a read-only replica.

    When it is ready, it prints its two addresses. Logs go to standard error as JSON Lines.
    """
    parsed = [Key.parse(key, f"key {number}") for number, key in enumerate(keys, 1)]
    given = {name: value for name, value in settings.items() if value not in (None, ())}
    server = Server(folders, keys=parsed, **given)
    log_to_stderr(server.options.log_level)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))  # A second one cuts the grace period short.
    with server:
        say(f"Serving {', '.join(folders)}: gRPC on {server.address}, HTTP on {server.url}")
        sys.stdout.flush()
        while True:
            time.sleep(3600)
