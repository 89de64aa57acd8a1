"""The exports and logs that are recognised by their whole header. `layouts.toml` lists them."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from seealso.sources.tables.columns import header_key

Holding = Literal["pages", "events", "orders", "requests"]
# For some columns, a regular expression. The rule holds if one of them matches a whole cell.
Rule = dict[str, str]
Name = tuple[str, int]  # A column's key without its numbers, and how many those are.


@lru_cache(maxsize=2**14)
def numbered(header: str) -> tuple[Name, tuple[str, ...]]:
    """A column's name, and its numbers: `items.3.sku` is `items.#.sku` of a row's part 3."""
    numbers = tuple(re.findall(r"\d+", header))
    return (header_key(re.sub(r"\d+", "", header)), len(numbers)), numbers


def names_in(columns: str) -> list[Name]:
    return [numbered(name.replace("#", "0"))[0] for name in columns.split("|")]


@dataclass(frozen=True, eq=False)
class Layout:
    """How one program writes its rows.

    Attributes:
        signs: The columns that a header must all have.
        columns: For each role, its columns. The first that has a value in a row counts.
        fixed: The roles that have one value in every row.
        replace: For a role, patterns and their replacements. A line break parts a list's items.
        only: Other rows are about nothing that a visitor took.
        refund: It holds for the whole order.
    """

    name: str
    holds: Holding
    signs: list[str]
    columns: dict[str, str]
    fixed: dict[str, str] = field(default_factory=dict)
    replace: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    draft: Rule = field(default_factory=dict)
    members_only: Rule = field(default_factory=dict)
    variant: Rule = field(default_factory=dict)
    only: Rule = field(default_factory=dict)
    refund: Rule = field(default_factory=dict)

    @property
    def rules(self) -> dict[str, Rule]:
        names = "draft", "members_only", "variant", "only", "refund"
        return {name: getattr(self, name) for name in names if getattr(self, name)}

    def fits(self, keys: Set[str]) -> bool:
        return all(not keys.isdisjoint(map(header_key, sign.split("|"))) for sign in self.signs)

    def reads(self, header: str) -> bool:
        name = numbered(header)[0]
        return name in self.cells or name in self.containers

    @cached_property
    def cells(self) -> set[Name]:
        return {name for columns in self._all_columns() for name in names_in(columns)}

    @cached_property
    def containers(self) -> set[Name]:
        """The objects and lists in which there are cells to read."""
        paths = [path for columns in self._all_columns() for path in columns.split("|")]
        starts = [path[: dot.start()] for path in paths for dot in re.finditer(r"\.", path)]
        return {name for start in starts for name in names_in(start)}

    def _all_columns(self) -> Iterable[str]:
        return [*self.columns.values(), *(key for rule in self.rules.values() for key in rule)]


@cache
def layouts(*holdings: Holding) -> list[Layout]:
    table = Path(__file__).with_suffix(".toml").read_bytes()
    every = msgspec.toml.decode(table, type=dict[str, list[Layout]])["layout"]
    return [layout for layout in every if layout.holds in holdings]
