"""Which pages a list's options let through, and how far they prefer recent ones."""

import datetime
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.errors import BadInput
from seealso.generation.pages import PageTable, scope_number
from seealso.generation.parts import Generation
from seealso.queries import ANY_SCOPE, ListOptions
from seealso.query.columns import PageColumns, section_name
from seealso.query.conditions import Condition, parse_condition
from seealso.signals.links import Links
from seealso.sparse.kernels import Array
from seealso.storage.reads import facets
from seealso.storage.reads.facets import Card
from seealso.storage.reads.page_facts import category_members
from seealso.storage.snapshot import Snapshot

_BY_OPTIONS = Slot[Array](Lifetime.STATE, most=64)
_NAMES_OFFERED = 20
_WEIGHT_OF_THE_OLDEST = 0.5


def narrows(options: ListOptions) -> bool:
    """Whether the options may pass few of a page's nearest pages, or pages of other scopes."""
    return bool(
        options.categories
        or options.exclude_categories
        or options.targets
        or options.max_in_links is not None
        or options.where
        or options.section
        or options.scope
    )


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
        conditions = [parse_condition(text) for text in options.where]
        own = _own_values(conditions, asked)
        key = (
            *(scopes, options.categories, options.exclude_categories, options.targets),
            *(options.max_in_links, options.section, options.where, repr(own)),
        )
        return self._kept(key, lambda: self._narrowed(options, scopes, conditions, own))

    def recency(self, half_life: float) -> Array | None:
        """What to multiply each page's score by, or None for no preference."""

        def weights() -> Array:
            days = self._by_number(self._columns.dates().days)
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

    def _narrowed(
        self,
        options: ListOptions,
        scopes: frozenset[str],
        conditions: list[Condition],
        own: Mapping[str, object],
    ) -> Array:
        allowed = self._in_scopes(scopes).copy()
        named = options.scope not in ("", ANY_SCOPE) and not allowed.any()
        if named and options.scope not in (known := facets.scopes(self._snapshot)):
            raise _unknown("scope", options.scope, list(known))
        if options.categories:
            allowed &= self._in_categories(options.categories)
        if options.exclude_categories:
            allowed &= ~self._in_categories(options.exclude_categories)
        if options.targets:
            allowed &= self._generation[Links].targets
        if options.max_in_links is not None:
            allowed &= self._generation[Links].in_links <= min(options.max_in_links, len(allowed))
        if options.section:
            allowed &= self._in_sections(options.section)
        for condition in conditions:
            allowed &= self._meeting(condition, own)
        return allowed

    def _in_categories(self, names: Sequence[str]) -> Array:
        keys = np.array(category_members(self._snapshot, names), np.int64)
        members, marked = self._table.numbers_of(keys), np.zeros(len(self._table.keys), bool)
        marked[members[members >= 0]] = True
        return marked

    def _in_sections(self, paths: Sequence[str]) -> Array:
        column, names = self._columns.sections(), [section_name(path) for path in paths]
        for path, name in zip(paths, names, strict=True):
            if not column.holds([name]).any():
                tops = [top for top in column.texts() if top and "/" not in top]
                raise _unknown("section", path, tops)
        return self._by_number(column.holds(names))

    def _meeting(self, condition: Condition, own: Mapping[str, object]) -> Array:
        for name in filter(None, (condition.own_field, condition.field)):
            if not (column := self._columns.field(name)).kinds:
                raise _unknown("field", name, facets.field_names(self._snapshot))
        condition.check(column)
        return self._by_number(condition.met(column, own))

    def _by_number(self, by_key: Array) -> Array:
        return by_key.take(self._table.keys, mode="clip")

    def _kept(self, key: Hashable, make: Callable[[], Array]) -> Array:
        return self._generation.cache.get(_BY_OPTIONS, make, key)


def _own_values(conditions: list[Condition], asked: Sequence[Card]) -> dict[str, object]:
    """The first asked page's values of the fields that conditions name with an @."""
    names = [condition.own_field for condition in conditions if condition.own_field]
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
