"""Reading events from tables and from web servers' access logs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import polars as pl

from seealso.errors import BadInput
from seealso.feedback.checks import checked_id, checked_text, checked_time
from seealso.feedback.events.visitors import AGENT_CHARACTERS, crawler_pattern
from seealso.feedback.imports.access_logs import read_log, views
from seealso.feedback.imports.given import TableSource
from seealso.feedback.imports.tables import ITEM_IDS, USER_IDS, USER_NAMES, id_cells
from seealso.feedback.records import EVENT_KINDS, Event, EventKind
from seealso.progress import Notice
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables.columns import Roles, header_key
from seealso.sources.tables.layout_rows import by_role
from seealso.sources.tables.layouts import layouts
from seealso.sources.tables.table import TableRows, read_batches

# A frame of events. Of `item`, `title` and `last_resort`, the first that names something
# counts. A time may be missing.
SCHEMA = pl.Schema(
    dict.fromkeys(["user", "session", "item", "title", "last_resort", "id"], pl.String())
    | {"kind": pl.UInt8(), "time": pl.Float64()}
)
ROLES = {
    "user": (*USER_IDS, "müşteri no"),
    # Who the visitor is until they sign in.
    "anonymous": ("visitor id", "visitor", "client id", "distinct id", "user pseudo id",
                  "anonymous id", "idvisitor"),
    "session": ("session id", "ga session id", "user session", "visit id", "idvisit", "basket",
                "basket id"),
    "item": (*ITEM_IDS, "stock code", "lineitem sku", "article id", "page id", "ürün kodu"),
    "title": ("item name", "product name", "lineitem name", "page title", "ürün adı"),
    "kind": ("event", "event type", "event name", "feedback type"),
    "time": ("timestamp", "event time", "event timestamp", "server time"),
    "id": ("event id", "insert id", "message id"),
    "quantity": ("qty", "lineitem quantity", "product qty", "adet"),
    "status": ("order status", "financial status", "sipariş durumu"),
    "agent": ("user agent", "http user agent"),
}  # fmt: skip
_ORDERS = ("order", "invoice", "transaction", "cart", "receipt", "sipariş")
_VAGUE = {
    "user": (*USER_NAMES, "email", "customer email"),
    "anonymous": ("ip", "ip address", "remote addr", "device id", "cookie id"),
    "session": tuple(f"{order} {word}" for order in _ORDERS for word in ("", "id", "no", "number")),
    "item": ("page", "url", "page url", "page location", "path", "page path", "request uri"),
    "title": ("product", "description", "movie", "film", "book", "başlık", "ürün"),
    "kind": ("type", "action"),
    "time": ("date", "datetime", "created at", "date created", "order date", "invoice date",
             "tarih"),
}  # fmt: skip
# What a kind's name holds, without case and punctuation. The first that fits counts.
_KIND_WORDS: dict[EventKind | None, str] = {
    None: "remove|refund|return|cancel|impression|itemlist|productlist|scroll|engagement"
    "|sessionstart|iade",
    "purchase": "purchase|order|buy|bought|transaction|sale|siparis|satin",
    "cart": "cart|basket|checkout|wishlist|productadded|sepet",
    "click": "click|select",
    "view": "",
}
_REFUNDED = r"(?i)^(wc-)?(refunded|returned|cancell?ed|voided|failed|[iİ]ptal|[iİ]ade)\b"
# What shops and trackers write where they do not know the visitor.
_NOBODY = r"(?i)^(guest|anonymous|misafir|unknown|undefined|null|none|\(not set\)|-|-1|[0-]{36})$"
_NO_INTEREST = "are returns, or show no interest"
_VARIANT = r"^(.+) [-–] [^-–]+$"  # An order's "Teapot - Red".
# A file of one visitor is doubtful with so many events, and with so many a mistake.
_DOUBTFUL_ALONE, _WRONG_ALONE = 10, 50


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
            names = checked_id(event.item, "item"), "", "", checked_text(event.id, "id")
        except BadInput as error:
            raise type(error)(f"events[{place}]: {error}") from None
        rows.append((*who, *names, EVENT_KINDS.index(event.kind), time))
    return pl.DataFrame(rows, SCHEMA, orient="row")


def read_events(path: TableSource, options: ReadOptions, warn: Warn) -> Iterator[pl.DataFrame]:
    """Frames of events. What was left out, and why, goes to `warn` at the end."""
    left_out: Counter[str] = Counter()
    count, visitors = 0, set[str]()
    for batch in _batches(path, options, warn):
        frame = _events(batch, path, left_out)
        count += len(frame)
        if len(visitors) < 2:
            visitor = pl.when(pl.col("user") != "").then("user").otherwise("session")
            visitors.update(frame.select(visitor.unique().head(2)).to_series())
        yield frame
    reasons = ", ".join(f"{number:,} {why}" for why, number in left_out.items() if number)
    if not count and isinstance(path, Path):
        raise BadInput(f"{path}: it holds no event" + f"; of its rows, {reasons}" * bool(reasons))
    if len(visitors) == 1 and count > _DOUBTFUL_ALONE:
        message = (
            f"{path}: all {count:,} events are by one visitor, from whom nothing is learned; name "
            "the visitors with --column user=NAME, or have a proxy's X-Forwarded-For logged"
        )
        if count > _WRONG_ALONE and isinstance(path, Path):
            raise BadInput(message)
        warn(message)
    if reasons:
        warn(f"{path}: some rows are left out: {reasons}")


def _batches(path: TableSource, options: ReadOptions, warn: Warn) -> Iterator[TableRows]:
    """The rows with their roles, whether a layout gives those or the columns' names."""
    if isinstance(path, Path) and not options.format and (requests := read_log(path, warn)):
        yield from map(views, requests)
        return
    known = layouts("orders", "events", "requests")
    roles = Roles(ROLES, (), _VAGUE, options.columns, layouts=known)
    batches = read_batches(path, roles, options, ["user", "item"], False, warn)
    batches = chain(list(islice(batches, 1)), batches)  # The first shows the layout.
    if not (layout := roles.layout):
        yield from batches
        return
    warn(Notice(f"{path}: read as {layout.name}"))
    batches = (replace(batch, frame=by_role(layout, batch.frame)) for batch in batches)
    if layout.holds == "orders":
        yield from _order_lines(list(batches))
    else:
        yield from map(views, batches) if layout.holds == "requests" else batches


def _order_lines(batches: list[TableRows]) -> Iterator[TableRows]:
    """What holds for a whole order may stand only in its first line."""
    if batches:
        frame = pl.concat(batch.frame for batch in batches).filter(pl.col("session") != "Total")
        shared = [role for role in ("user", "time", "refund") if role in frame]
        frame = frame.with_columns(
            pl.col(shared).max().over("session"), pl.col("title").str.split("\n")
        )
        yield replace(batches[0], frame=frame.explode("title"))


def _events(batch: TableRows, path: TableSource, left_out: Counter[str]) -> pl.DataFrame:
    for first, *others in (("user", "session", "anonymous"), ("item", "title", "sku")):
        if not any(role in batch for role in (first, *others)):
            raise BadInput(
                f"{path}: no column gives the {first} or the {others[0]}; "
                f"name one with --column {first}=NAME"
            )
    ids = [role for role in ("user", "anonymous", "session", "item", "sku") if role in batch]
    rows = batch.frame.with_columns(
        **{role: pl.lit("") for role in (*ROLES, "sku") if role not in batch},
        **{role: id_cells(batch, role) for role in ids},
    )
    user, anonymous, session, item, sku, title = map(
        pl.col, ("user", "anonymous", "session", "item", "sku", "title")
    )
    # Shops number their guests 0. In a table that names nobody else, 0 is a user like any other.
    is_guest = (user == "0") & (anonymous + session != "")
    is_guest |= (user == "") | user.str.contains(_NOBODY)
    # A code of digits may be the id of another product's page, so the name goes first.
    is_digits = sku.str.contains(r"^\d*$")
    rows = rows.with_columns(
        user=pl.when(is_guest).then(anonymous.str.replace(_NOBODY, "")).otherwise(user),
        session=session.str.replace(_NOBODY, ""),
        item=pl.when((item == "") & ~is_digits).then(sku).otherwise(item),
        last_resort=title.str.extract(_VARIANT).fill_null(sku) if "sku" in batch else pl.lit(""),
    )
    if "only" in batch:
        rows = _without(rows, ~pl.col("only"), _NO_INTEREST, left_out)
    rows = _without(rows, user + session == "", "name no user or session", left_out)
    rows = _without(rows, item + title + sku == "", "name no item", left_out)
    if "session" in batch and {"item", "title"} <= batch.headers.keys():
        _check_not_line_numbers(rows, batch, path)
    times = replace(batch, frame=rows).times("time")
    kinds = {name: _kind(name) for name in rows["kind"].unique()}
    rows = rows.with_columns(
        kind=pl.col("kind").replace_strict(kinds, return_dtype=pl.UInt8),
        time=pl.Series(times, dtype=pl.Float64).fill_nan(None),
    )
    quantity = pl.col("quantity")
    undone = quantity.str.contains("^'?-") | pl.col("status").str.contains(_REFUNDED)
    if "refund" in batch:
        undone |= pl.col("refund") | (quantity == "0")
    rows = _without(rows, undone | pl.col("kind").is_null(), _NO_INTEREST, left_out)
    if "agent" in batch:
        agents = rows["agent"].unique()
        known = agents.str.head(AGENT_CHARACTERS).str.contains(crawler_pattern(with_scripts=True))
        is_crawler = pl.col("agent").is_in(agents.filter(known).implode())
        rows = _without(rows, is_crawler, "are by crawlers", left_out)
    return rows.select(SCHEMA.names())


def _check_not_line_numbers(rows: pl.DataFrame, batch: TableRows, path: TableSource) -> None:
    """Refuse "items" that count 1, 2, 3 in every order, whatever products those are."""
    counts = pl.int_range(1, pl.len() + 1).over("session").cast(pl.String) == pl.col("item")
    item, title = batch.headers["item"], batch.headers["title"]
    is_doubtful = header_key(item) == "item" or rows["title"].n_unique() > rows["item"].n_unique()
    if is_doubtful and len(rows) and rows.select(counts.mean()).item() > 0.9:
        raise BadInput(
            f"{path}: the columns are ambiguous: {item!r} seems to number the lines of each "
            f"order; choose with --column item=NAME, such as {title!r}"
        )


def _kind(name: str) -> int | None:
    key = header_key(name)
    kind = next((kind for kind, words in _KIND_WORDS.items() if re.search(words, key)))
    return None if kind is None else EVENT_KINDS.index(kind)


def _without(frame: pl.DataFrame, bad: pl.Expr, why: str, left_out: Counter[str]) -> pl.DataFrame:
    kept = frame.filter(~bad)
    left_out[why] += len(frame) - len(kept)
    return kept
