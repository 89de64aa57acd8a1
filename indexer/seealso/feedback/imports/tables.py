"""Reading ratings, items, pairs and corrections from tables."""

import dataclasses
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from seealso.errors import BadInput
from seealso.feedback.catalogue.titles import ADDRESS, YEARS
from seealso.feedback.checks import checked_id, checked_item, checked_number, checked_time
from seealso.feedback.imports.given import TableSource, as_table, table_or_records
from seealso.feedback.learning.user_items import Array
from seealso.feedback.records import MAX_ID_CHARACTERS, MAX_RATING, Given, Id, Item, Rating
from seealso.feedback.times import is_odd, mended
from seealso.sources.io.streams import open_bytes
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.sources.tables.columns import FIELD, Roles
from seealso.sources.tables.table import TableRows, read_batches, read_table
from seealso.storage.feedback.rating_rows import GivenRatings

_THINGS = ("item", "movie", "film", "book", "product", "anime", "game", "song", "track", "work")
ITEM_IDS = (*(f"{thing} id" for thing in _THINGS), "iid", "isbn", "asin", "sku")
USER_IDS = ("user id", "uid", "customer id", "reviewer id", "member id", "kullanıcı id")
USER_NAMES = ("user name", "customer", "reviewer", "member", "rater", "kullanıcı", "yazar")
_TITLES = (
    "name",
    "başlık",
    "ad",
    *(f"{thing} {word}" for thing in _THINGS for word in ("title", "name")),
)

PAIR_ROLES = {"user": USER_IDS, "item": ITEM_IDS}
RATING_ROLES = {
    **PAIR_ROLES,
    "rating": (
        "ratings",
        "score",
        "stars",
        "book rating",
        "user rating",
        "overall",
        "puan",
        "oy",
        "rate",
        "star rating",
        "rating value",
        "review score",
        "review rating",
        "my rating",
    ),
    "time": ("timestamp", "unix review time", "rated at"),
}
_VAGUE = {
    "user": USER_NAMES,
    "item": (*_THINGS, "page", "page id", "title", "başlık", "ürün"),
    "rating": ("value", "vote", "grade"),
    "time": ("date", "datetime", "created at", "tarih"),
}
ITEM_ROLES = {
    "item": ITEM_IDS,
    "title": _TITLES,
    "year": ("release year", "year of publication", "yıl"),
    "genres": ("genre", "tür"),
    "page": ("page id", "page title"),
}
_VAGUE_OF_ITEMS = {
    "item": ("id", *_THINGS),
    "year": ("release date", "released", "date"),
    "genres": ("categories", "category", "tags"),
}
# u.item of MovieLens 100K has no header, and a column of 0 or 1 for each of these genres.
_FLAGGED_GENRES = (
    "", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama",
    "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War",
    "Western",
)  # fmt: skip
_FLAG_ROLES = [f"flag{place}" for place in range(len(_FLAGGED_GENRES))]
_FLAGGED_ROW = re.compile(rb"(?m)^[^|\n]+(\|[^|\n]*){4}(\|[01]){19}\s*$")
_TOTAL = r"(?i)^((grand|genel|sub|ara) ?)?(totals?|sum|average|mean|toplam|ortalama):?$"
_NO_RATINGS = re.compile(r"(?i)quantity|qty|count|price|amount|total|adet|fiyat|tutar|id$|order")
_GUARD = re.compile(r"^'(?=[-=+@])")  # What keeps a cell that we wrote from being a formula.
_NO_GENRES = ("(no genres listed)", "unknown")


@dataclasses.dataclass(frozen=True, slots=True)
class Pair:
    user: Id
    item: Id


def ratings_and_items(
    ratings: Given | None, items: Given | None, read: ReadOptions, warn: Warn
) -> tuple[GivenRatings | None, list[Item] | None]:
    rated = None if ratings is None else table_or_records(ratings, Rating, "ratings", read)
    read, listed = catalogue_for(rated, items, read, warn)
    if isinstance(rated, TableSource):
        return read_ratings(rated, read, warn), listed
    return None if rated is None else gather_ratings(rated), listed


def ratings_from(ratings: Given) -> GivenRatings:
    source = table_or_records(ratings, Rating, "ratings", DEFAULTS)
    return (
        read_ratings(source, DEFAULTS)
        if isinstance(source, TableSource)
        else gather_ratings(source)
    )


def catalogue_for(
    main: object, items: Given | None, read: ReadOptions, warn: Warn
) -> tuple[ReadOptions, list[Item] | None]:
    """The options for a table of ratings or events, and the items of its catalogue."""
    if items is None:
        return read, None
    source, for_items = table_or_records(items, Item, "items", read), read
    if isinstance(main, TableSource):
        read, for_items = options_for_each(read, main, source)
    found = read_items(source, for_items, warn) if isinstance(source, TableSource) else source
    return read, list({item.id: item for item in map(checked_item, found)}.values())


def options_for_each(read: ReadOptions, main: object, items: object) -> tuple[ReadOptions, ...]:
    """Split the named columns between a table and its catalogue. The item's may be in either."""
    own = {role: name for role, name in read.columns.items() if role in ITEM_ROLES}
    rest = {role: name for role, name in read.columns.items() if role == "item" or role not in own}
    if name := rest.pop("item_id", None):
        own["item"] = name
    elif "item" in own:
        in_main, in_items = (_has_column(each, own["item"], read) for each in (main, items))
        if in_main != in_items:
            del (own if in_main else rest)["item"]
    return tuple(dataclasses.replace(read, columns=columns) for columns in (rest, own))


def lacks_ratings(path: TableSource, read: ReadOptions) -> bool:
    """Whether a table names items, and has no column that holds ratings or may hold them."""
    try:
        chosen = _only(read, RATING_ROLES).columns
        first = _first_rows(path, Roles(RATING_ROLES, ["item"], _VAGUE, chosen), read)
    except BadInput:
        return False
    names = [name for name in first.columns if FIELD in name and not _NO_RATINGS.search(name)]
    spare = [first[name].cast(pl.Float64, strict=False) for name in names]
    scores = [each for each in spare if each.n_unique() > 1 and (each.abs() <= 10).all()]
    return "rating" not in first and not any(each.count() == len(each) for each in scores)


def items_from(items: Given, read: ReadOptions, warn: Warn) -> list[Item]:
    """The items of a catalogue. Of several with one id, the last counts."""
    return catalogue_for(None, items, read, warn)[1] or []


def read_ratings(path: TableSource, options: ReadOptions, warn: Warn = ignore) -> GivenRatings:
    ids: dict[str, dict[str, int]] = {"user": {}, "item": {}}
    columns: dict[str, list[Array]] = {role: [] for role in RATING_ROLES}
    lines = []
    for whole in _batches(path, RATING_ROLES, ("user", "item", "rating"), options, warn):
        batch = _without_totals(whole, warn)
        lines.append(batch.lines.astype(np.int32))
        for role, numbers in ids.items():
            cells = _ids(batch, role)
            distinct = cells.unique(maintain_order=True)
            codes = [numbers.setdefault(name, len(numbers)) for name in distinct.to_list()]
            columns[role].append(
                cells.replace_strict(distinct, codes, return_dtype=pl.Int32).to_numpy()
            )
        values = batch.numbers("rating")
        if (huge := np.abs(values) > MAX_RATING).any():
            raise batch.error(int(huge.argmax()), f"the rating is beyond {MAX_RATING:g}")
        columns["rating"].append(values)
        times = batch.times("time") if "time" in batch else np.full(len(batch), np.nan)
        columns["time"].append(times)
    if not any(map(len, lines)):
        raise BadInput(f"{path}: there are no ratings")
    users, items, values, times, at = map(np.concatenate, [*columns.values(), lines])
    now = time.time()
    times = mended(times, is_odd(times, now) | np.isnan(times), now)
    return GivenRatings(
        [*ids["user"]], [*ids["item"]], users, items, values, times, batch.place, at
    )


def gather_ratings(ratings: Iterable[Rating]) -> GivenRatings:
    users: dict[str, int] = {}
    items: dict[str, int] = {}
    rows = [
        (
            users.setdefault(checked_id(each.user, "user"), len(users)),
            items.setdefault(checked_id(each.item, "item"), len(items)),
            checked_number(each.rating, "rating"),
            np.nan if each.time is None else checked_time(each.time, 1e19),
        )
        for each in ratings
    ]
    user, item, value, times = np.array(rows, np.float64).reshape(-1, 4).T
    now = time.time()
    times = mended(times, is_odd(times, now), now)
    return GivenRatings(
        list(users), list(items), user.astype(np.int32), item.astype(np.int32), value, times
    )


def pairs_from(pairs: Given, read: ReadOptions) -> list[tuple[str, str]]:
    """The user and the item of each row."""
    source = table_or_records(pairs, Pair, "pairs", read)
    if not isinstance(source, TableSource):
        return [(checked_id(each.user, "user"), checked_id(each.item, "item")) for each in source]
    return [
        (_GUARD.sub("", user), _GUARD.sub("", item))
        for batch in _batches(source, PAIR_ROLES, ("user", "item"), read, ignore)
        for user, item in zip(_ids(batch, "user"), _ids(batch, "item"), strict=True)
    ]


def read_items(path: TableSource, options: ReadOptions, warn: Warn = ignore) -> list[Item]:
    roles: dict[str, tuple[str, ...]] = dict(ITEM_ROLES)
    positions: list[str | None] = ["item", "title", "genres"]
    if isinstance(path, Path) and _has_genre_flags(path):
        roles |= dict.fromkeys(_FLAG_ROLES, ())
        positions = ["item", "title", "year", None, None, *_FLAG_ROLES]
    wanted = Roles(roles, ["item"], _VAGUE_OF_ITEMS, _only(options, roles).columns)
    try:
        first = _first_rows(path, wanted, options, positions)
    except BadInput as error:  # `item=` names the column of the ratings too.
        raise BadInput(str(error).replace("--column item=", "--column item_id=")) from None
    linked = [
        name
        for name in first.columns
        if name != "line" and first[name].str.contains(ADDRESS.pattern).any()
    ]
    address = linked[0] if linked else "page"
    wanted = dataclasses.replace(wanted, fields=[address.removeprefix(FIELD)] * (FIELD in address))
    items = []
    for batch in read_batches(path, wanted, options, positions, True, warn):
        ids = _ids(batch, "item")
        for place, row in enumerate(batch.frame.iter_rows(named=True)):
            link = ADDRESS.search(row.get(address, ""))
            if link and address != "item":
                del row[address]
            flagged = [
                name
                for name, role in zip(_FLAGGED_GENRES, _FLAG_ROLES, strict=True)
                if row.get(role) == "1"
            ]
            year = YEARS.search(row.get("year", ""))
            genres = tuple(flagged or _genres(row.get("genres", "")))
            item = Item(
                ids[place],
                row.get("title", ""),
                int(year[0]) if year else None,
                genres,
                row.get("page") or (link.string if link else None),
            )
            try:
                items.append(checked_item(item))
            except BadInput as error:
                raise batch.error(place, str(error)) from None
    if not items:
        raise BadInput(f"{path}: there are no items")
    return items


def read_corrections(source: Given | None, options: ReadOptions) -> dict[str, tuple[str, str]]:
    """For each item: its page, or "" for none, and the place in the table that says so."""
    if source is None:
        return {}
    path = as_table(source, "corrections")
    roles = {role: ITEM_ROLES[role] for role in ("item", "page")}
    options = dataclasses.replace(options, columns={}, sheet=None)
    return {
        _GUARD.sub("", item): (_GUARD.sub("", page), f"{batch.place} {line}")
        for batch in read_table(
            path, roles, list(roles), options, vague={"item": ["id"]}, headerless=list(roles)
        )
        for item, page, line in zip(
            _ids(batch, "item"), batch.frame["page"], batch.lines, strict=True
        )
    }


def _batches(
    path: TableSource,
    roles: Mapping[str, tuple[str, ...]],
    required: tuple[str, ...],
    options: ReadOptions,
    warn: Warn,
) -> Iterator[TableRows]:
    vague = {role: _VAGUE[role] for role in roles}
    return read_table(
        path, roles, required, _only(options, roles), vague=vague, headerless=list(roles), warn=warn
    )


def _without_totals(batch: TableRows, warn: Warn) -> TableRows:
    """A spreadsheet's sums stand last, or lack a user or an item."""
    user, item, last = pl.col("user"), pl.col("item"), pl.col("line") == pl.col("line").max()
    total = (user.str.contains(_TOTAL) & (last | (item == ""))) | (
        (user == "") & (item.str.contains(_TOTAL) | (last & (item == "")))
    )
    if len(sums := batch.frame.filter(total)):
        warn(f"{batch.place} {sums['line'][0]}: this row is a total, not a rating, and is left out")
    return dataclasses.replace(batch, frame=batch.frame.filter(~total))


def _first_rows(
    path: TableSource,
    roles: Roles,
    read: ReadOptions,
    headerless: Sequence[str | None] | None = None,
) -> pl.DataFrame:
    """The table's first rows, with a column for each role and for each header without one."""
    next(read_batches(path, roles, read, headerless, True, ignore), None)
    roles = dataclasses.replace(roles, fields=list(filter(None, roles.left)))
    batch = next(read_batches(path, roles, read, headerless, True, ignore), None)
    return pl.DataFrame() if batch is None else batch.frame


def _has_column(source: object, name: str, read: ReadOptions) -> bool:
    roles = Roles({"item": ()}, ["item"], chosen={"item": name})
    with suppress(BadInput):
        return isinstance(source, TableSource) and "item" in _first_rows(source, roles, read)
    return False


def _only(options: ReadOptions, roles: Mapping[str, object]) -> ReadOptions:
    """One set of options serves the ratings and the items; each takes its own roles."""
    others = {*RATING_ROLES, *ITEM_ROLES, "item_id"} - roles.keys()
    columns = {role: name for role, name in options.columns.items() if role not in others}
    return dataclasses.replace(options, columns=columns)


def _ids(batch: TableRows, role: str) -> pl.Series:
    batch.filled(role)
    return id_cells(batch, role)


def id_cells(batch: TableRows, role: str) -> pl.Series:
    cells = batch.frame[role]
    if (long := cells.str.len_chars() > MAX_ID_CHARACTERS).any():
        raise batch.error(
            long.arg_true()[0], f"the {role} has more than {MAX_ID_CHARACTERS:,} characters"
        )
    # A data frame with a gap in a column of whole numbers writes them all as 1.0, 2.0 and so on.
    if cells.str.contains(r"^(\d+\.0)?$").all():
        return cells.str.strip_suffix(".0")
    return cells


def _genres(cell: str) -> Iterator[str]:
    for name in re.split(r"\|" if "|" in cell else "[,;]", cell.strip("[]")):
        if (name := name.strip(" '\"")).lower() not in _NO_GENRES:
            yield name


def _has_genre_flags(path: Path) -> bool:
    with open_bytes(path) as stream:
        return bool(_FLAGGED_ROW.match(stream.read(4096).lstrip()))
