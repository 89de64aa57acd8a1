"""Which pages a list's options let through, and how far they prefer recent ones.

Each filter that `ListOptions` declares has a method `_by_NAME` here. A method sees only its own
value and the pages asked about, and the cache's key is made of the same, so the two cannot differ.
"""

import datetime
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.errors import BadInput
from seealso.generation.pages import PageTable, scope_number
from seealso.generation.parts import Generation
from seealso.queries import ANY_SCOPE, DECLARATIONS, ListOptions
from seealso.query.columns import PageColumns, section_name
from seealso.query.conditions import Condition, parse_conditions
from seealso.signals.links import Links
from seealso.sparse.kernels import Array
from seealso.storage.reads import facets
from seealso.storage.reads.facets import Card
from seealso.storage.reads.page_facts import category_members
from seealso.storage.snapshot import Snapshot

_BY_OPTIONS = Slot[Array](Lifetime.STATE, most=64)
_NAMES_OFFERED = 20
_WEIGHT_OF_THE_OLDEST = 0.5


_FILTERS = [name for name, declared in DECLARATIONS.items() if declared.narrows]
_values_of = attrgetter(*_FILTERS)
_UNSET = _values_of(ListOptions())


class _Asked(NamedTuple):
    """What the filters may know of the pages asked about."""

    scopes: frozenset[str]
    values: dict[str, object]  # Of the first page's fields that conditions name with an @.


def narrows(options: ListOptions) -> bool:
    """Whether the options may pass few of a page's nearest pages, or pages of other scopes."""
    return _values_of(options) != _UNSET and bool(_chosen(options))


def _chosen(options: ListOptions) -> tuple[tuple[str, Any], ...]:
    """The name and value of each filter that is set."""
    given = zip(_FILTERS, _values_of(options), _UNSET, strict=True)
    return tuple((name, value) for name, value, unset in given if value not in (unset, None))


class Filters:
    """Other queries share the arrays that this gives, so never change one."""

    def __init__(self, generation: Generation, snapshot: Snapshot) -> None:
        self._generation, self._snapshot = generation, snapshot
        self._table = generation[PageTable]

    def allowed(self, options: ListOptions, asked: Sequence[Card] = ()) -> Array:
        """Mark the pages that may be answers in a list for these pages."""
        scopes = frozenset([options.scope] if options.scope else [card.scope for card in asked])
        if not narrows(options):
            return self._in_scopes(scopes)
        chosen, known = _chosen(options), _Asked(scopes, _own_values(options.where, asked))

        def narrowed() -> Array:
            marks = (_METHODS[name](self, value, known) for name, value in chosen)
            return reduce(np.logical_and, marks, self._in_scopes(scopes))

        return self._kept((chosen, scopes, repr(known.values)), narrowed)

    def recency(self, half_life: float) -> Array | None:
        """What to multiply each page's score by, or None for no preference."""

        def weights() -> Array:
            days = self._in_page_order(self._columns.dates().days)
            if np.isnan(days).all():
                raise BadInput("no page has a date, so recent ones cannot be preferred")
            newest = min(np.nanmax(days), datetime.date.today().toordinal())
            freshness = np.nan_to_num(0.5 ** (np.maximum(newest - days, 0) / half_life))
            return (1 - (1 - _WEIGHT_OF_THE_OLDEST) * (1 - freshness)).astype(np.float32)

        return self._kept(("recency", half_life), weights) if half_life else None

    @property
    def _columns(self) -> PageColumns:
        return PageColumns(self._generation.cache, self._snapshot)

    def _in_scopes(self, scopes: frozenset[str]) -> Array:
        if not scopes or ANY_SCOPE in scopes:
            return self._table.recommendable

        masks = [self._table.offered_in(scope_number(name)) for name in scopes]
        return reduce(np.logical_or, masks)

    def _by_scope(self, name: str, asked: _Asked) -> Array:
        marked = self._in_scopes(asked.scopes)
        if name != ANY_SCOPE and not marked.any() and name not in facets.scopes(self._snapshot):
            raise _unknown("scope", name, list(facets.scopes(self._snapshot)))
        return marked

    def _by_categories(self, names: Sequence[str], asked: _Asked) -> Array:
        keys = np.array(category_members(self._snapshot, names), np.int64)
        members, marked = self._table.numbers_of(keys), np.zeros(len(self._table.keys), bool)
        marked[members[members >= 0]] = True
        return marked

    def _by_exclude_categories(self, names: Sequence[str], asked: _Asked) -> Array:
        return ~self._by_categories(names, asked)

    def _by_targets(self, _: bool, asked: _Asked) -> Array:
        return self._generation[Links].targets

    def _by_max_in_links(self, most: int, asked: _Asked) -> Array:
        return self._generation[Links].in_links <= min(most, len(self._table.keys))

    def _by_section(self, paths: Sequence[str], asked: _Asked) -> Array:
        column, names = self._columns.sections(), [section_name(path) for path in paths]
        for path, name in zip(paths, names, strict=True):
            if not column.holds([name]).any():
                tops = [top for top in column.texts() if top and "/" not in top]
                raise _unknown("section", path, tops)
        return self._in_page_order(column.holds(names))

    def _by_exclude_section(self, paths: Sequence[str], asked: _Asked) -> Array:
        """A section without pages is no error, since its last page may just have gone."""
        names = [section_name(path) for path in paths]
        return ~self._in_page_order(self._columns.sections().holds(names))

    def _by_where(self, conditions: tuple[str, ...], asked: _Asked) -> Array:
        marks = (self._meeting(each, asked.values) for each in parse_conditions(conditions))
        return reduce(np.logical_and, marks)

    def _meeting(self, condition: Condition, own: Mapping[str, object]) -> Array:
        for name in filter(None, (condition.own_field, condition.field)):
            if not (column := self._columns.field(name)).kinds:
                raise _unknown("field", name, facets.field_names(self._snapshot))
        condition.check(column)
        return self._in_page_order(condition.met(column, own))

    def _in_page_order(self, by_key: Array) -> Array:
        return by_key.take(self._table.keys, mode="clip")

    def _kept(self, key: Hashable, make: Callable[[], Array]) -> Array:
        return self._generation.cache.get(_BY_OPTIONS, make, key)


# A filter without its method fails here, as soon as the module is imported.
_METHODS = {name: getattr(Filters, f"_by_{name}") for name in _FILTERS}


def _own_values(conditions: tuple[str, ...], asked: Sequence[Card]) -> dict[str, object]:
    """The first asked page's values of the fields that conditions name with an @."""
    names = [each.own_field for each in parse_conditions(conditions) if each.own_field]
    if not names:
        return {}
    if not asked:
        raise BadInput(f"@{names[0]} is the value of a page, so ask about a page, not only a text")
    date = asked[0].date and datetime.date.fromisoformat(asked[0].date[:10])
    values = {"date": date, **asked[0].fields}
    return {name: values[name] for name in names if values.get(name) is not None}


def _unknown(what: str, name: str, known: list[str]) -> BadInput:
    offered = ", ".join(sorted(known)[:_NAMES_OFFERED]) + ", ..." * (len(known) > _NAMES_OFFERED)
    return BadInput(f"no page has the {what} {name!r}; the site has {offered or 'none'}")
