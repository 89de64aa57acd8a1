"""Reading events from tables and from web servers' access logs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from seealso.errors import BadInput
from seealso.feedback.checks import checked_id, checked_text, checked_time
from seealso.feedback.events.visitors import CRAWLER
from seealso.feedback.imports.given import TableSource
from seealso.feedback.imports.tables import ITEM_IDS, USER_IDS, USER_NAMES, id_cells
from seealso.feedback.records import EVENT_KINDS, Event, EventKind
from seealso.sources.io.streams import open_bytes
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables.columns import header_key
from seealso.sources.tables.table import TableRows, read_table

# A frame of events. `title` is tried where `item` names nothing; a time may be missing.
SCHEMA = pl.Schema(
    dict.fromkeys(["user", "session", "item", "title", "id"], pl.String())
    | {"kind": pl.UInt8(), "time": pl.Float64()}
)
ROLES = {
    "user": (*USER_IDS, "visitor id", "visitor", "client id", "distinct id", "müşteri no"),
    "session": ("session id", "ga session id", "user session", "visit id", "basket", "basket id"),
    "item": (*ITEM_IDS, "stock code", "lineitem sku", "article id", "page id", "ürün kodu"),
    "title": ("item name", "product name", "lineitem name", "page title", "ürün adı"),
    "kind": ("event", "event type", "event name", "feedback type"),
    "time": ("timestamp", "event time", "event timestamp"),
    "id": ("event id", "insert id", "message id"),
    "quantity": ("qty", "lineitem quantity", "adet"),
    "agent": ("user agent", "http user agent"),
}
_ORDERS = ("order", "invoice", "transaction", "cart", "receipt", "sipariş")
_VAGUE = {
    "user": (*USER_NAMES, "user pseudo id", "anonymous id", "email", "ip", "remote addr"),
    "session": tuple(f"{order} {word}" for order in _ORDERS for word in ("", "id", "no", "number")),
    "item": ("page", "url", "page url", "page location", "path", "page path", "request uri"),
    "title": ("product", "description", "movie", "film", "book", "başlık", "ürün"),
    "kind": ("type", "action"),
    "time": ("date", "datetime", "created at", "order date", "invoice date", "tarih"),
}
# What a kind's name holds, without case and punctuation. The first that fits counts.
_KIND_WORDS: dict[EventKind | None, str] = {
    None: "remove|refund|return|cancel|impression|itemlist|scroll|engagement|sessionstart|iade",
    "purchase": "purchase|order|buy|bought|transaction|sale|siparis|satin",
    "cart": "cart|basket|checkout|wishlist|sepet",
    "click": "click|select",
    "view": "",
}

_LOG_LINE = (
    r'^(?:\S+:\d+ )?(?P<user>\S+) \S+ \S+ \[(?P<time>\d\d/\w{3}/\d{4}:[^\]]+)\] "(?P<request>.*?)"'
    r' (?P<status>\d{3}) \S+(?: ".*?" "(?P<agent>.*?)")?'
)
_ASSET = r"(?i)^[^?]*\.(css|m?js|json|xml|txt|map|ico|png|jpe?g|gif|svg|webp|avif|woff2?|ttf)(\?|$)"
_LOG_BYTES_AT_ONCE = 2**23


def given_events(events: Iterable[Event]) -> pl.DataFrame:
    rows = []
    for place, event in enumerate(events):
        try:
            who = checked_text(event.user, "user"), checked_text(event.session, "session")
            if not any(who):
                raise BadInput("it needs a user or a session")
            if event.kind not in EVENT_KINDS:
                raise BadInput(
                    f"the kind is one of {', '.join(EVENT_KINDS)}, not {event.kind!r:.60}"
                )
            time = None if event.time is None else checked_time(event.time, 1e11)
            names = checked_id(event.item, "item"), "", checked_text(event.id, "id")
        except BadInput as error:
            raise type(error)(f"events[{place}]: {error}") from None
        rows.append((*who, *names, EVENT_KINDS.index(event.kind), time))
    return pl.DataFrame(rows, SCHEMA, orient="row")


def read_events(path: TableSource, options: ReadOptions, warn: Warn) -> Iterator[pl.DataFrame]:
    """Frames of events. What was left out, and why, goes to `warn` at the end."""
    left_out: Counter[str] = Counter()
    if isinstance(path, Path) and _is_log(path):
        frames = _log_frames(path, left_out)
    else:
        positions = ["user", "item"]
        batches = read_table(
            path, ROLES, (), options, vague=_VAGUE, headerless=positions, warn=warn
        )
        frames = (_table_frame(batch, path, left_out) for batch in batches)
    for frame in frames:
        frame = _without(frame, pl.col("agent").str.contains(CRAWLER), "are by crawlers", left_out)
        yield frame.select(SCHEMA.names())
    if reasons := [f"{count:,} {why}" for why, count in left_out.items() if count]:
        warn(f"{path}: some rows are left out: {', '.join(reasons)}")


def _table_frame(batch: TableRows, path: TableSource, left_out: Counter[str]) -> pl.DataFrame:
    for first, second in (("user", "session"), ("item", "title")):
        if first not in batch and second not in batch:
            raise BadInput(
                f"{path}: no column gives the {first} or the {second}; "
                f"name one with --column {first}=NAME"
            )
    nameless = [
        pl.all_horizontal(pl.col(role) == "" for role in roles if role in batch)
        for roles in (("user", "session"), ("item", "title"))
    ]
    rows = _without(batch.frame, nameless[0], "name no user or session", left_out)
    rows = _without(rows, nameless[1], "name no item", left_out)
    batch = TableRows(rows, batch.headers, batch.place, batch.spellings)
    frame = rows.with_columns(
        **{role: pl.lit("") for role in ROLES if role not in batch},
        **{role: id_cells(batch, role) for role in ("user", "session", "item") if role in batch},
    )
    kinds = {name: _kind(name) for name in frame["kind"].unique()}
    frame = frame.with_columns(
        kind=pl.col("kind").replace_strict(kinds, return_dtype=pl.UInt8),
        time=pl.Series(batch.times("time") if "time" in batch else np.full(len(batch), np.nan)),
    ).with_columns(pl.col("time").fill_nan(None))
    undone = pl.col("quantity").str.starts_with("-") | pl.col("kind").is_null()
    return _without(frame, undone, "are returns, or show no interest", left_out)


def _kind(name: str) -> int | None:
    key = header_key(name)
    kind = next((kind for kind, words in _KIND_WORDS.items() if re.search(words, key)))
    return None if kind is None else EVENT_KINDS.index(kind)


def _is_log(path: Path) -> bool:
    with open_bytes(path) as stream:
        start = stream.read(8192).decode("utf-8-sig", "replace")
    return bool(re.search(_LOG_LINE, start, re.MULTILINE))


def _log_frames(path: Path, left_out: Counter[str]) -> Iterator[pl.DataFrame]:
    """Reads the common and the combined log format. A session is one browser's day."""
    with open_bytes(path) as stream:
        while block := stream.read(_LOG_BYTES_AT_ONCE) + stream.readline(_LOG_BYTES_AT_ONCE):
            lines = pl.Series(block.decode("utf-8-sig", "replace").strip().split("\n"))
            frame = lines.str.extract_groups(_LOG_LINE).struct.unnest()
            frame = frame.with_columns(
                item=pl.col("request").str.extract(r"^GET (\S{1,1000})(?: |$)"),
                time=pl.col("time").str.to_datetime("%d/%b/%Y:%T %z", strict=False).dt.epoch("s"),
                session=pl.col("time").str.head(11) + pl.col("agent").fill_null(""),
                agent=pl.col("agent").fill_null(""),
            )
            frame = _without(frame, pl.col("time").is_null(), "are not log lines", left_out)
            served = pl.col("status").is_in(["200", "304"])
            yield frame.filter(served, ~pl.col("item").str.contains(_ASSET)).with_columns(
                pl.col("time").cast(pl.Float64),
                title=pl.lit(""),
                id=pl.lit(""),
                kind=pl.lit(0, pl.UInt8),
            )


def _without(frame: pl.DataFrame, bad: pl.Expr, why: str, left_out: Counter[str]) -> pl.DataFrame:
    kept = frame.filter(~bad)
    left_out[why] += len(frame) - len(kept)
    return kept
