"""Which column plays which role."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from seealso.errors import BadInput

if TYPE_CHECKING:
    from seealso.sources.tables.layouts import Layout

Names = Mapping[str, Sequence[str]]
FIELD = "field:"  # Starts the role of a column that is kept as a field.
UNREAD = "@"  # Stands before a header in place of a role, where a layout is to read the column.
_ORNAMENTS = ("image", "summary")  # In doubt, a page does without these.


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """One key for `userId`, `User ID` and `user_id`, and for `BAŞLIK` and `baslik`."""
    letters = unicodedata.normalize("NFKD", header.casefold().replace("ı", "i"))
    return re.sub(r"[\W_]+", "", letters)


def _places_named(name: str, headers: Sequence[str]) -> list[int]:
    exact = [i for i, header in enumerate(headers) if header.strip() == name]
    return exact or [i for i, h in enumerate(headers) if header_key(h) == header_key(name) != ""]


def _numbers_entries(found: Mapping[str, list[int]], keys: Sequence[str]) -> bool:
    """In a sözlük's `id, başlık, entry`, the id is the entry's and not the title's."""
    role_keys = {role: keys[places[0]] for role, places in found.items()}
    return (
        "entry_id" not in found
        and role_keys.get("id") == "id"
        and role_keys.get("text") in ("entry", "entrytext", "girdi")
    )


@dataclass(frozen=True)
class Roles:
    """A role goes to the column that the user chose, else to the one that a known layout says.

    Without a layout it goes to the one named like the role, else to one with a usual name, else to
    one with a vague name. Two of the same rank are an error.
    """

    usual: Names
    required: Collection[str] = ()
    vague: Names = field(default_factory=dict)
    chosen: Mapping[str, str] = field(default_factory=dict)
    fields: Sequence[str] = ()  # Headers of columns to keep, whatever other role they have.
    left: dict[str, None] = field(default_factory=dict)  # The headers that `assign` had no use for.
    layouts: Sequence["Layout"] = ()
    _first_layout: list["Layout | None"] = field(default_factory=list)

    @property
    def layout(self) -> "Layout | None":
        """That of the first header that was assigned. Later rows of JSON may lack its signs."""
        return self._first_layout[0] if self._first_layout else None

    def _layout_of(self, headers: Sequence[str]) -> "Layout | None":
        if self._first_layout:
            return self.layout
        keys = set(map(header_key, headers))
        return next((layout for layout in self.layouts if layout.fits(keys)), None)

    def __post_init__(self) -> None:
        for role in self.chosen:
            if role not in self.usual:
                raise BadInput(
                    f"unknown column role {role!r}; the roles are {', '.join(self.usual)}"
                )

    def candidates(self, headers: Sequence[str]) -> dict[str, list[int]]:
        """The best-ranked positions for each role that has any."""
        keys = [header_key(header) for header in headers]
        found: dict[str, list[int]] = {}
        for role, name in self.chosen.items():
            places = _places_named(name, headers)
            if not places and name.isdecimal() and 0 < int(name) <= len(headers):
                places = [int(name) - 1]
            if places:
                found[role] = places
        # "Item #" is not quite "item": it may number the lines of an order.
        ranks = [{role: [role] for role in self.usual}, self.usual, self.vague]
        numbering = {i for i, header in enumerate(headers) if "#" in header}
        if layout := self._layout_of(headers):
            found |= {UNREAD + h: [i] for i, h in enumerate(headers) if layout.reads(h)}
            if layout.holds != "pages":
                return found
            ranks = ranks[:1]  # For columns that were added to the export, such as `url`.
        for rank in ranks:
            taken = {place for places in found.values() for place in places}
            taken |= numbering if rank is ranks[0] else set()
            for role, names in rank.items():
                if role not in found and role not in self.chosen:
                    wanted = {header_key(name) for name in (*names, role)}
                    places = [i for i, k in enumerate(keys) if k in wanted and i not in taken]
                    if len(places) == 1 or (places and role not in _ORNAMENTS):
                        found[role] = places
        if "text" not in (*found, *self.chosen) and "summary" in found and not layout:
            found["text"] = found.pop("summary")
        if _numbers_entries(found, keys) and "entry_id" in self.usual and "id" not in self.chosen:
            found["entry_id"] = found.pop("id")
        return found

    def missing(self, found: Collection[str]) -> list[str]:
        required = () if any(role.startswith(UNREAD) for role in found) else self.required
        return [role for role in (*required, *self.chosen) if role not in found]

    def assign(self, headers: Sequence[str], place: str, noun: str = "column") -> dict[str, int]:
        self._first_layout[:] = [self._layout_of(headers)]
        found = self.candidates(headers)
        for role in self.missing(found):
            present = ", ".join(repr(header[:40]) for header in headers[:20] if header) or "none"
            wanted = self.chosen.get(role, role)
            raise BadInput(
                f"{place}: the {noun} {wanted!r} is missing (found {present}); "
                f"if it has another name, give --column {role}=NAME"
            )
        for role, places in found.items():
            if len(places) > 1:
                rivals = " and ".join(f"{headers[i]!r} ({noun} {i + 1})" for i in places[:5])
                raise BadInput(
                    f"{place}: the {noun}s are ambiguous: {rivals} could each be the {role}; "
                    f"choose with --column {role}=NAME or {role}=NUMBER"
                )
        found |= {FIELD + name: _places_named(name, headers) for name in self.fields}
        used = {role: places[0] for role, places in found.items() if places}
        if len(self.left) < 1000 and not self.layout:
            taken = set(used.values())
            self.left.update((h.strip(), None) for i, h in enumerate(headers) if i not in taken)
        return used
