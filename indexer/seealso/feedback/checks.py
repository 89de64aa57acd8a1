"""Checks of what callers send."""

import dataclasses
import datetime
import numbers
import unicodedata
from collections.abc import Iterable

import numpy as np

from seealso.errors import BadInput, TooLarge
from seealso.feedback.records import MAX_BECAUSE, MAX_GENRES, MAX_ID_CHARACTERS, MAX_RATING, Item


def checked_text(value: object, field: str) -> str:
    """Text as it is stored: stripped and composed, as in files. A whole number becomes digits."""
    if not isinstance(value, str):
        if not isinstance(value, numbers.Integral) or isinstance(value, bool):
            raise BadInput(f"the {field} must be text or a whole number, not {value!r:.60}")
        value = str(value)
    if len(value) > MAX_ID_CHARACTERS:
        raise TooLarge(f"the {field} has more than {MAX_ID_CHARACTERS:,} characters")
    if not value.isprintable() and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
        raise BadInput(f"the {field} {value!a:.60} is not text")
    return unicodedata.normalize("NFC", value.strip())


def checked_id(value: object, field: str) -> str:
    if text := checked_text(value, field):
        return text
    raise BadInput(f"the {field} is empty")


def checked_ids(values: Iterable[object], field: str) -> list[str]:
    return [checked_id(value, field) for value in several(values)]


def checked_number(value: object, field: str, most: float = MAX_RATING) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool) or value != value:
        raise BadInput(f"the {field} {value!r:.60} is not a number")
    if not abs(value) <= most:  # type: ignore[operator]
        raise BadInput(f"the {field} {value!r:.60} is not a number between {-most:g} and {most:g}")
    return float(value)


def checked_time(value: object, most: float) -> float:
    """Seconds since 1970. A date or time without a zone is in UTC, as in tables."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, str):
        try:
            value = datetime.datetime.fromisoformat(value)
        except ValueError:
            raise BadInput(f"the time {value!r:.60} is no number and no ISO date") from None
    if isinstance(value, datetime.datetime):
        return (value if value.tzinfo else value.replace(tzinfo=datetime.UTC)).timestamp()
    if isinstance(value, datetime.date):
        return checked_time(value.isoformat(), most)
    return checked_number(value, "time", most)


def checked_item(item: Item) -> Item:
    name = checked_id(item.id, "item id")
    genres = [checked_text(genre, "genre") for genre in several(item.genres)]
    if len(genres) > MAX_GENRES:
        raise TooLarge(f"item {name!r} has more than {MAX_GENRES:,} genres")
    return dataclasses.replace(
        item,
        id=name,
        title=" ".join(checked_text(item.title, "title").split()) or name,
        year=None if item.year is None else int(checked_number(item.year, "year", 9999)),
        genres=tuple(dict.fromkeys(filter(None, genres))),
        page=None if item.page is None else checked_text(item.page, "page"),
    )


def check_because(because: int) -> None:
    if because < 0:
        raise BadInput(f"because must be at least 0, not {because}")
    if because > MAX_BECAUSE:
        raise TooLarge(f"because must be at most {MAX_BECAUSE}, not {because}")


def several(values: Iterable[object] | str | int) -> Iterable[object]:
    """One name where several are expected is one name, not its letters."""
    return (values,) if isinstance(values, str | int) else values
