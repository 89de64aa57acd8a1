"""Reading ratings, items, pairs and corrections from tables."""

import dataclasses
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from seealso.errors import BadInput
from seealso.feedback.catalogue.titles import ADDRESS, YEARS
from seealso.feedback.checks import checked_id, checked_item, checked_number
from seealso.feedback.learning.user_items import Array
from seealso.feedback.records import MAX_ID_CHARACTERS, MAX_RATING, Item, Rating, Source
from seealso.sources.io.streams import open_bytes
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.sources.tables.columns import FIELD, Roles
from seealso.sources.tables.table import TableRows, read_batches, read_table
from seealso.storage.feedback.rating_rows import GivenRatings

# A rating this many times the next smaller one is a slip.
STRAY_STARS, STRAY_COUNT, ENOUGH_FOR_A_SCALE = 4, 100, 20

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


def ratings_and_items(
    ratings: Source | Iterable[Rating] | None,
    items: Source | Iterable[Item] | None,
    read: ReadOptions,
    warn: Warn,
) -> tuple[GivenRatings | None, list[Item] | None]:
    given, for_items = None, read
    if isinstance(ratings, str | os.PathLike):
        read, for_items = options_for_each(read, ratings, items)
        given = read_ratings(Path(ratings), read, warn)
    elif ratings is not None:
        given = gather_ratings(ratings)
    return given, None if items is None else items_from(items, for_items, warn)


def options_for_each(read: ReadOptions, main: object, items: object) -> tuple[ReadOptions, ...]:
    """For a table and its catalogue. A column that is named for the item may be in one of them."""
    own = {role: name for role, name in read.columns.items() if role in ITEM_ROLES}
    rest = {role: name for role, name in read.columns.items() if role == "item" or role not in own}
    if name := rest.pop("item_id", None):
        own["item"] = name
    elif "item" in own:
        in_main, in_items = (_has_column(each, own["item"], read) for each in (main, items))
        if in_main != in_items:
            del (own if in_main else rest)["item"]
    return tuple(dataclasses.replace(read, columns=columns) for columns in (rest, own))


def lacks_ratings(path: Path, read: ReadOptions) -> bool:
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


def check_scale(given: GivenRatings, scale: tuple[float, float] | None, stored: int) -> None:
    """Refuse a rating that is many times the size of all others, such as a time or 55 for 5."""
    sizes = np.abs(given.values)
    usual = max(map(abs, scale or (0,)))
    if len(sizes) > stored:
        usual = max(usual, np.quantile(sizes, 0.9, method="lower"))
    for size in np.unique(sizes[sizes > usual]):
        # Counts, such as of plays, have a long tail, where stars have none.
        stars = usual <= 10 and stored + len(sizes) >= ENOUGH_FOR_A_SCALE
        if size > max(usual, 1) * (STRAY_STARS if stars else STRAY_COUNT):
            at = int(np.argmax(sizes == size))
            place = "" if given.lines is None else f"{given.place} {given.lines[at]}: "
            raise BadInput(
                f"{place}the rating {given.values[at]:g} of user "
                f"{given.user_ids[given.users[at]]!r} for {given.item_ids[given.items[at]]!r} is "
                f"far off the scale, where others reach {usual:g}; nothing was stored"
            )
        usual = size


def items_from(source: Source | Iterable[Item], read: ReadOptions, warn: Warn) -> list[Item]:
    """Of those with one id, the last."""
    is_file = isinstance(source, str | os.PathLike)
    items = read_items(Path(source), read, warn) if is_file else map(checked_item, source)  # type: ignore[arg-type]
    return list({item.id: item for item in items}.values())


def read_ratings(path: Path, options: ReadOptions, warn: Warn = ignore) -> GivenRatings:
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
        raise BadInput(f"{path}: the file holds no ratings")
    users, items, values, times, at = map(np.concatenate, [*columns.values(), lines])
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
            np.nan if each.time is None else checked_number(each.time, "time", 1e19),
        )
        for each in ratings
    ]
    user, item, value, time = np.array(rows, np.float64).reshape(-1, 4).T
    return GivenRatings(
        list(users), list(items), user.astype(np.int32), item.astype(np.int32), value, time
    )


def read_pairs(path: Path, options: ReadOptions) -> list[tuple[str, str]]:
    return [
        pair
        for batch in _batches(path, PAIR_ROLES, ("user", "item"), options, ignore)
        for pair in zip(_ids(batch, "user"), _ids(batch, "item"), strict=True)
    ]


def read_items(path: Path, options: ReadOptions, warn: Warn = ignore) -> list[Item]:
    roles: dict[str, tuple[str, ...]] = dict(ITEM_ROLES)
    positions: list[str | None] = ["item", "title", "genres"]
    if _has_genre_flags(path):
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
        raise BadInput(f"{path}: the file holds no items")
    return items


def read_corrections(source: Source | None, options: ReadOptions) -> dict[str, tuple[str, str]]:
    """Item -> (its page, or "" for none; the place in the file)."""
    if source is None:
        return {}
    path, roles = Path(source), {role: ITEM_ROLES[role] for role in ("item", "page")}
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
    path: Path,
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
    path: Path, roles: Roles, read: ReadOptions, headerless: Sequence[str | None] | None = None
) -> pl.DataFrame:
    """With a column for each role, and one for each header without a role."""
    next(read_batches(path, roles, read, headerless, True, ignore), None)
    roles = dataclasses.replace(roles, fields=list(filter(None, roles.left)))
    batch = next(read_batches(path, roles, read, headerless, True, ignore), None)
    return pl.DataFrame() if batch is None else batch.frame


def _has_column(source: object, name: str, read: ReadOptions) -> bool:
    roles = Roles({"item": ()}, ["item"], chosen={"item": name})
    with suppress(BadInput):
        return isinstance(source, str | os.PathLike) and "item" in _first_rows(
            Path(source), roles, read
        )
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
