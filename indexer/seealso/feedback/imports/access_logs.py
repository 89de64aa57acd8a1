"""Web servers' access logs, and the views of pages in them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from seealso.errors import BadInput
from seealso.progress import Notice
from seealso.sources.io.streams import open_bytes
from seealso.sources.options import Warn
from seealso.sources.tables.columns import UNREAD, Roles
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.layout_rows import by_role
from seealso.sources.tables.layouts import layouts
from seealso.sources.tables.table_rows import Spellings, TableRows

_COMMON = '%h %l %u %t "%r" %>s %b'
_COMBINED = ' "%{Referer}i" "%{User-Agent}i"'
_COMMON_TIME = "%d/%b/%Y:%T %z"
_GROUPS = ["host", "name", "login", "time", "item", "status", "size", "referrer", "agent", "rest"]
_IPV4 = r"(?:\d{1,3}\.){3}\d{1,3}"
_IP = rf"{_IPV4}|(?:[\da-fA-F]{{0,4}}:){{2,7}}(?:{_IPV4}|[\da-fA-F]{{1,4}})?"
_W3C_FIELDS = "#Fields:"
# A request, or a time and a level, as no table has them in its first line.
_ANY_LOG = re.compile(
    r"""\b(GET|POST|HEAD)[\s,;|"]+(\w+[:=])?(/|https?://)"""
    r"|\[(\w+:)?(error|warn|notice|crit|info)\]"
    r"|\bhttp\.log\.access|^\w{3} [ \d]\d \d\d:\d\d:\d\d \S+ \S+: "
)
_ASSET = r"(?i)^[^?]*\.(css|m?js|json|xml|txt|map|ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf)(\?|$)"
_ROLES = (
    "user", "address", "forwarded", "method", "item", "query", "status", "agent", "day", "time",
)  # fmt: skip
_BYTES_AT_ONCE = 2**23


def read_log(path: Path, warn: Warn) -> Iterator[TableRows] | None:
    """The requests in a log of text lines, or None for a file that is no such log."""
    with open_bytes(path) as stream:
        lines = _lines(stream.read(2**14).lstrip()).head(50)
    if lines[0].startswith(("{", "[{")) or lines[0].strip() == "[":
        return None
    if lines.head(10).str.starts_with(_W3C_FIELDS).any():
        return _w3c_requests(path, warn)
    if lines.str.contains(_line_pattern()).any() and _ANY_LOG.search("\n".join(lines[:5])):
        warn(Notice(f"{path}: read as an access log of Apache or nginx"))
        return _common_requests(path, warn)
    if _ANY_LOG.search(lines[0]):
        raise BadInput(
            f"{path}: a log of another format; access logs are read in the common and combined "
            "formats of Apache and nginx, as W3C logs of IIS and CloudFront, and as JSON"
        )
    return None


@cache
def _line_pattern() -> str:
    """The library's pattern, with which Polars splits a million lines at once."""
    from apachelogs.directives import format2regex

    return f"^{format2regex(_COMMON)[1]}(?:{format2regex(_COMBINED)[1]})?( .*)?$"


def _lines(block: bytes) -> pl.Series:
    """Bytes beyond ASCII are written as in a URL, so a damaged line harms no other."""
    block = block.removeprefix(b"\xef\xbb\xbf")
    if not block.isascii() or b"\\x" in block:
        block = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], block)
        block = re.sub(rb"\\x(?=[89A-Fa-f])", b"%", block)
    return pl.Series(block.decode().splitlines() or [""]).str.strip_chars()


def _blocks(path: Path) -> Iterator[pl.DataFrame]:
    first = 1
    with open_bytes(path) as stream:
        while block := stream.read(_BYTES_AT_ONCE) + stream.readline(_BYTES_AT_ONCE):
            frame = _lines(block).to_frame("text").with_row_index("line", first)
            first += len(frame)
            yield frame.filter(pl.col("text") != "")


def _batch(frame: pl.DataFrame, path: Path) -> TableRows:
    return TableRows(frame, {}, f"{path}, line", Spellings(DateReader()))


def _common_requests(path: Path, warn: Warn) -> Iterator[TableRows]:
    others = 0
    for block in _blocks(path):
        groups = pl.col("text").str.extract_groups(_line_pattern()).struct.rename_fields(_GROUPS)
        frame = block.select("line", groups.struct.unnest())
        time = pl.col("time").str.to_datetime(f"[{_COMMON_TIME}]", strict=False).dt.epoch("s")
        frame = frame.with_columns(time.cast(pl.String)).drop_nulls("time")
        others += len(block) - len(frame)
        # Before the time may stand a virtual host, or all the addresses that a proxy passed on.
        start = pl.concat_str("host", "name", "login", separator=" ")
        start = start.str.replace(r"^\S+:\d+ ([^-])", "$1")
        addresses = start.str.extract_all(rf"(?:^|\s)(?:{_IP})[,\s]?")
        frame = frame.select(
            "line",
            "item",
            "status",
            pl.col("agent").fill_null(""),
            "time",
            address=pl.coalesce(addresses.list.last().str.strip_chars(", "), "host"),
            forwarded=pl.coalesce(
                pl.col("rest").str.extract(rf'"((?:{_IP})(?:, ?(?:{_IP}))*)"'),
                start.str.extract(rf"((?:(?:{_IP}), ?)+(?:{_IP}))"),
                pl.lit(""),
            ),
        )
        yield _batch(frame, path)
    if others:
        warn(f"{path}: {others:,} lines are not those of an access log, and are left out")


def _w3c_requests(path: Path, warn: Warn) -> Iterator[TableRows]:
    """A line of `#Fields:` names the columns below it. IIS writes a new one at each start."""
    text, fields, cut_short = pl.col("text"), "", 0
    roles = Roles({}, layouts=layouts("requests"))
    for block in _blocks(path):
        named = pl.when(text.str.starts_with(_W3C_FIELDS)).then(text.str.strip_prefix(_W3C_FIELDS))
        block = block.with_columns(fields=named.forward_fill().fill_null(fields))
        fields = block["fields"].last() or fields  # type: ignore[assignment]
        rows = block.filter(~text.str.starts_with("#"))
        for (header,), part in rows.group_by("fields", maintain_order=True):
            names = str(header).split()
            places = roles.assign(names, str(path))
            if roles.layout is None:
                raise BadInput(f"{path}: a log of another format; its fields lack cs-uri-stem")
            whole = part.with_columns(text.str.replace_all("\t", " ").str.split(" "))
            whole = whole.filter(text.list.len() == len(names))
            cut_short += len(part) - len(whole)
            cells = {key: text.list.get(at) for key, at in places.items() if UNREAD in key}
            yield _batch(by_role(roles.layout, whole.select("line", **cells)), path)
    if roles.layout:
        warn(Notice(f"{path}: read as {roles.layout.name}"))
    if cut_short:
        warn(f"{path}: {cut_short:,} lines lack some of the log's fields, and are left out")


def views(batch: TableRows) -> TableRows:
    """The pages that were served. A visitor is an address, and a session one browser's day."""
    frame = batch.frame.select(
        "line", **{r: pl.col(r).replace("-", "") if r in batch else pl.lit("") for r in _ROLES}
    )
    item, time = pl.col("item"), pl.col("time")
    frame = frame.filter(
        pl.col("method").is_in(["GET", ""]),
        pl.col("status").is_in(["200", "304", ""]),
        item.str.contains(r"^(GET )?(/|http)\S{0,900}( |$)"),
    ).with_columns(item.str.extract(r"^(?:GET )?(\S+)"))
    local = time.str.to_datetime(_COMMON_TIME, strict=False).dt.epoch("s").cast(pl.String)
    frame = frame.filter(~item.str.contains(_ASSET)).with_columns(
        item=(item + "?" + pl.col("query").str.head(90)).str.strip_suffix("?"),
        time=pl.coalesce(local, (pl.col("day") + " " + time).str.strip_chars()),
    )
    times = pl.Series(replace(batch, frame=frame).times("time"))
    # Caddy's own `client_ip` differs from the peer's address only behind a proxy that it trusts.
    known = pl.when((pl.col("user") != "") & (pl.col("user") != pl.col("address")))
    frame = frame.select(
        "line",
        "item",
        "agent",
        user=known.then("user").otherwise(_client(frame)),
        session=(times // 86_400).cast(pl.String) + frame["agent"].str.head(900),
        time=times.fill_nan(None).cast(pl.String).fill_null(""),
    )
    return replace(batch, frame=frame.with_columns(pl.col("session").fill_null("")))


def _client(frame: pl.DataFrame) -> pl.Series:
    """The address from which the outermost proxy got each request.

    Each proxy adds one address to X-Forwarded-For, and anybody can send others before those. Most
    requests are honest, so their usual number of addresses is the number of proxies.
    """
    peer = frame["address"].str.replace(r"^\[(.*)\]:\d+$|^([\d.]+):\d+$", "$1$2")
    chain = frame["forwarded"].str.replace_all(r"(\.\d+):\d+", "$1").str.extract_all(_IP)
    proxies = int(chain.list.len().quantile(0.5, "higher") or 0)
    return chain.list.tail(proxies).list.first().fill_null(peer) if proxies else peer
