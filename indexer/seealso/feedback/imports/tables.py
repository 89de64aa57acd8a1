"""Reading ratings, items, pairs and corrections from tables."""

import dataclasses
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from seealso.errors import BadInput
from seealso.feedback.checks import checked_id, checked_item, checked_number
from seealso.feedback.matches.titles import YEARS
from seealso.feedback.models.table import Array
from seealso.feedback.records import MAX_ID_CHARACTERS, MAX_RATING, Item, Rating, Source
from seealso.sources.io.streams import open_bytes
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.sources.tables.table import Batch, read_table
from seealso.storage.feedback.rating_rows import GivenRatings

_THINGS = ("item", "movie", "film", "book", "product", "anime", "game", "song", "track", "work")
_ITEM_IDS = (*(f"{thing} id" for thing in _THINGS), "iid", "isbn", "asin", "sku")
_USER_IDS = ("user id", "uid", "customer id", "reviewer id", "member id", "kullanıcı id")
_USER_NAMES = ("user name", "customer", "reviewer", "member", "rater", "kullanıcı", "yazar")
_TITLES = (
    "name",
    "başlık",
    "ad",
    *(f"{thing} {word}" for thing in _THINGS for word in ("title", "name")),
)

PAIR_ROLES = {"user": _USER_IDS, "item": _ITEM_IDS}
RATING_ROLES = {
    **PAIR_ROLES,
    "rating": ("ratings", "score", "stars", "book rating", "user rating", "overall", "puan", "oy"),
    "time": ("timestamp", "unix review time", "rated at"),
}
_VAGUE = {
    "user": _USER_NAMES,
    "item": (*_THINGS, "page", "page id", "title", "başlık", "ürün"),
    "rating": ("value", "vote", "grade"),
    "time": ("date", "datetime", "created at", "tarih"),
}
ITEM_ROLES = {
    "item": _ITEM_IDS,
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
_GUARD = re.compile(r"^'(?=[-=+@])")  # What keeps a cell that we wrote from being a formula.
_NO_GENRES = ("(no genres listed)", "unknown")


def ratings_from(source: Source | Iterable[Rating], read: ReadOptions, warn: Warn) -> GivenRatings:
    if isinstance(source, str | os.PathLike):
        return read_ratings(Path(source), read, warn)
    return gather_ratings(source)


def items_from(source: Source | Iterable[Item], read: ReadOptions, warn: Warn) -> list[Item]:
    """Of those with one id, the last."""
    is_file = isinstance(source, str | os.PathLike)
    items = read_items(Path(source), read, warn) if is_file else map(checked_item, source)  # type: ignore[arg-type]
    return list({item.id: item for item in items}.values())


def read_ratings(path: Path, options: ReadOptions, warn: Warn = ignore) -> GivenRatings:
    ids: dict[str, dict[str, int]] = {"user": {}, "item": {}}
    columns: dict[str, list[Array]] = {role: [] for role in RATING_ROLES}
    for batch in _batches(path, RATING_ROLES, ("user", "item", "rating"), options, warn):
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
        columns["time"].append(np.where(times > 1e11, times / 1000, times))  # Milliseconds.
    if not columns["user"]:
        raise BadInput(f"{path}: the file holds no ratings")
    given = GivenRatings(
        list(ids["user"]), list(ids["item"]), *map(np.concatenate, columns.values())
    )
    low, high = np.quantile(given.values, [0.01, 0.99])
    if high > low and (odd := np.abs(given.values - (low + high) / 2) > 1.5 * (high - low)).any():
        warn(
            f"{path}: most ratings lie in {low:g} to {high:g}, but {odd.sum():,} lie far outside, "
            f"such as {given.values[odd][0]:g}"
        )
    return given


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
    items = []
    for batch in read_table(
        path,
        roles,
        ["item"],
        _only(options, roles),
        vague=_VAGUE_OF_ITEMS,
        headerless=positions,
        ragged=True,
        warn=warn,
    ):
        ids = _ids(batch, "item")
        for place, row in enumerate(batch.frame.iter_rows(named=True)):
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
                row.get("page") or None,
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
) -> Iterator[Batch]:
    vague = {role: _VAGUE[role] for role in roles}
    return read_table(
        path, roles, required, _only(options, roles), vague=vague, headerless=list(roles), warn=warn
    )


def _only(options: ReadOptions, roles: Mapping[str, object]) -> ReadOptions:
    """One set of options serves the ratings and the items; each takes its own roles."""
    others = (RATING_ROLES.keys() | ITEM_ROLES.keys()) - roles.keys()
    columns = {role: name for role, name in options.columns.items() if role not in others}
    return dataclasses.replace(options, columns=columns)


def _ids(batch: Batch, role: str) -> pl.Series:
    cells = batch.filled(role)
    if (long := cells.str.len_chars() > MAX_ID_CHARACTERS).any():
        raise batch.error(
            long.arg_true()[0], f"the {role} has more than {MAX_ID_CHARACTERS:,} characters"
        )
    # A data frame with a gap in a column of whole numbers writes them all as 1.0, 2.0 and so on.
    if cells.str.contains(r"^\d+\.0$").all():
        return cells.str.strip_suffix(".0")
    return cells


def _genres(cell: str) -> Iterator[str]:
    for name in re.split(r"\|" if "|" in cell else "[,;]", cell.strip("[]")):
        if (name := name.strip(" '\"")).lower() not in _NO_GENRES:
            yield name


def _has_genre_flags(path: Path) -> bool:
    with open_bytes(path) as stream:
        return bool(_FLAGGED_ROW.match(stream.read(4096).lstrip()))
