"""A value for each page, such as a field, in arrays that a condition is tested against at once."""

import datetime
import re
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from seealso.cache import Cache, Lifetime, Slot
from seealso.pages import FieldValue
from seealso.storage.reads import facets
from seealso.storage.snapshot import Snapshot
from seealso.text.normal_forms import fold_case

Keys = list[int] | None  # None stands for all pages.

_COLUMNS_KEPT = 32
_EPOCH = datetime.date(1970, 1, 1)
_ORIGIN = re.compile(r"^(\w+:)?//[^/]*")


class Column:
    """Its arrays are indexed by page key. Their last place is empty, and stands for later keys."""

    def __init__(self) -> None:
        self.head = -1  # The position in the store's log that it is level with.
        self.kinds: set[type] = set()  # The types of the values that pages have.
        self.numbers = np.full(1, np.nan)
        self.days = np.full(1, np.nan)  # As `date.toordinal` counts.
        self._codes = np.zeros(1, np.int32)  # Of texts, lists and booleans; 0 for none.
        self._code_of: dict[Hashable, int] = {}
        self._codes_with: dict[str | bool, list[int]] = {}

    def holds(self, items: Iterable[str | bool]) -> NDArray[np.bool_]:
        """Mark the pages whose value is one of these, or is a list that has one."""
        wanted = np.zeros(len(self._code_of) + 1, bool)
        for item in items:
            wanted[self._codes_with.get(_item_key(item), [])] = True
        return wanted[self._codes]

    def texts(self) -> list[str]:
        """The texts that pages have, without letter case."""
        present = set(np.unique(self._codes).tolist())
        items = self._codes_with.items()
        return [text for text, codes in items if isinstance(text, str) and present & set(codes)]

    def _present_kinds(self) -> set[type]:
        booleans = self.holds((True, False))
        present = {
            float: ~np.isnan(self.numbers),
            datetime.date: ~np.isnan(self.days),
            bool: booleans,
            str: (self._codes > 0) & ~booleans,
        }
        return {kind for kind, marked in present.items() if marked.any()}

    def update(self, cleared: list[int], values: Mapping[int, FieldValue]) -> None:
        if (room := max([*cleared, *values], default=0) + 2 - len(self._codes)) > 0:
            self.numbers = np.pad(self.numbers, (0, room), constant_values=np.nan)
            self.days = np.pad(self.days, (0, room), constant_values=np.nan)
            self._codes = np.pad(self._codes, (0, room))
        self.numbers[cleared], self.days[cleared], self._codes[cleared] = np.nan, np.nan, 0
        for key, value in values.items():
            if isinstance(value, datetime.date):
                self.days[key] = value.toordinal()
            elif isinstance(value, str | bool | tuple):
                self._codes[key] = self._code_of.get(value) or self._new_code(value)
            else:
                self.numbers[key] = value
        self.kinds = self._present_kinds()

    def _new_code(self, value: str | bool | tuple[str, ...]) -> int:
        code = self._code_of[value] = len(self._code_of) + 1
        for item in value if isinstance(value, tuple) else [value]:
            self._codes_with.setdefault(_item_key(item), []).append(code)
        return code


_COLUMNS = Slot[tuple[dict[Any, Any], "threading.Lock"]](Lifetime.GENERATION)


class PageColumns:
    """The columns that the queries on one open generation have needed lately.

    Those queries all see the same state of the store, and it only moves forward. So a column is
    changed in place, and only the pages that were touched meanwhile are read again.
    """

    def __init__(self, cache: Cache, snapshot: Snapshot) -> None:
        self._columns, self._lock = cache.get(_COLUMNS, lambda: ({}, threading.Lock()))
        self._snapshot = snapshot

    def field(self, name: str) -> Column:
        """`date` is the page's own, unless the site has a field of that name."""
        column = self._get(name, lambda keys: facets.field_column(self._snapshot, name, keys))
        return self.dates() if name == "date" and not column.kinds else column

    def dates(self) -> Column:
        def read(keys: Keys) -> dict[int, FieldValue]:
            days = ((key, page.day) for key, page in facets.facets(self._snapshot, keys).items())
            return {key: _EPOCH + datetime.timedelta(day) for key, day in days if day is not None}

        return self._get(("dates",), read)

    def sections(self) -> Column:
        """For each page, all the paths that it lies under."""

        def read(keys: Keys) -> dict[int, FieldValue]:
            return {
                key: _sections(_folder(section_name(page.path)), _folder(page.id), page.scope)
                for key, page in facets.facets(self._snapshot, keys).items()
            }

        return self._get(("sections",), read)

    def _get(self, name: Hashable, read: Callable[[Keys], Mapping[int, FieldValue]]) -> Column:
        head = self._snapshot.state().head
        if (column := self._columns.get(name)) and column.head == head:
            return column
        with self._lock:
            column = self._columns.setdefault(name, Column())
            if column.head != head:
                touched = self._snapshot.touched_since(column.head) if column.head >= 0 else None
                column.update(touched or [], read(touched))
                column.head = head
            if len(self._columns) > _COLUMNS_KEPT:
                del self._columns[next(iter(self._columns))]
        return column


def section_name(path: str) -> str:
    """A path or a URL, as sections are spelled."""
    return unquote(_ORIGIN.sub("", path).partition("?")[0]).strip("/")


def _folder(path: str) -> str:
    return _ORIGIN.sub("", path).strip("/").rpartition("/")[0]


@lru_cache(4_096)
def _sections(url_folder: str, id_folder: str, scope: str) -> tuple[str, ...]:
    found = {""}
    names = tuple(filter(None, scope.split("/")))  # Such as "fr" and "2.0", of version-2.0/.
    for folders in (url_folder.split("/"), id_folder.split("/")):
        after_scope = [
            at
            for at, name in enumerate(folders, 1)
            if name.lower() in names or name.lower().partition("-")[2] in names
        ]
        for start in (0, *after_scope):
            found.update(accumulate(folders[start:], "{}/{}".format))
    return tuple(sorted(found))


def _item_key(item: str | bool) -> str | bool:
    """Texts are equal in any letter case. A field has no language, so i and ı are one letter."""
    return item if isinstance(item, bool) else fold_case(item, "").replace("ı", "i")
