"""Answers questions by name, from one snapshot and the generation that is level with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.errors import BadInput, TooLarge
from seealso.generation.drafts import Draft
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation, Query
from seealso.models.base import Model, Scored
from seealso.queries import (
    ANY_SCOPE,
    MAX_EXAMPLES,
    MAX_QUERY_CHARACTERS,
    ListOptions,
    RelatedList,
    Title,
)
from seealso.query.filters import Filters, narrows
from seealso.query.listings import NO_PAGE, KeyedList, Listing, rounded
from seealso.query.lists import Question, make_list
from seealso.query.plain_lists import PlainLists, is_plain
from seealso.query.reasons import explain
from seealso.signals.links import IN, linked
from seealso.signals.terms import Terms
from seealso.sparse import tables
from seealso.sparse.kernels import Array
from seealso.storage.reads.choices import (
    any_choices_or_clicks,
    pair_choices,
    with_choices_or_clicks,
)
from seealso.storage.reads.facets import Card, cards
from seealso.storage.snapshot import NO_KEY, Snapshot

Cards = dict[int, Card]

_CARDS = Slot[Cards](Lifetime.STATE)
_PLAIN_LISTS = Slot[PlainLists](Lifetime.STATE)
_CARDS_KEPT = 20_000
_NO_PAGE = Title("", "")


class Reader:
    """It changes nothing that another reader sees, so each thread can have one."""

    def __init__(
        self, snapshot: Snapshot, generation: Generation, models: Mapping[str, type[Model]]
    ) -> None:
        self.snapshot, self.generation, self.models = snapshot, generation, models
        self.table = generation[PageTable]

    def model(self, name: str) -> Model:
        return self.models[name](self.generation, self.snapshot)

    def number(self, key: int) -> int:
        return int(self.table.numbers[key]) - 1

    def numbers(self, keys: Iterable[int | None]) -> tuple[int, ...]:
        """Of those pages that have one."""
        known = [key for key in keys if key is not None]
        if not known:
            return ()
        found = self.table.numbers_of(np.array(known, np.int64)).tolist()
        return tuple(number for number in found if number >= 0)

    def page(self, key: int) -> Query:
        return self.generation.query(self.number(key))

    def draft(self, text: str) -> Query:
        if len(text) > MAX_QUERY_CHARACTERS:
            raise TooLarge(f"a text holds at most {MAX_QUERY_CHARACTERS:,} characters")
        return Draft(self.generation, self.snapshot, text).asking

    def titles(self, pages: Array | list[int]) -> list[Title]:
        keys = self.table.keys[pages].tolist()
        found = self.snapshot.titles(keys)
        return [found.get(key, _NO_PAGE) for key in keys]

    def choices(self, page_id: str, *kinds: str) -> tuple[int, ...]:
        """The pages that editors paired with this one in these ways."""
        marks = pair_choices(self.snapshot, page_id)
        return self.numbers(key for kind, key in marks if kind in kinds)

    def cards(self, keys: list[int]) -> list[Card]:
        """What a result shows of each of these pages, which must be visible."""
        known = self._cards_with(keys)
        return [known[key] for key in keys]

    def _cards_with(self, keys: Iterable[int], known: Cards | None = None) -> Cards:
        """The cards that were read lately, and these among them."""
        if known is None:
            known = self.generation.cache.peek(_CARDS)
            if known is None or len(known) >= _CARDS_KEPT:
                known = self.generation.cache.put(_CARDS, {})
        known[NO_KEY] = NO_PAGE
        if missing := [key for key in keys if key not in known]:
            known.update(cards(self.snapshot, missing))
        return known

    def listings(self, lists: list[KeyedList], known: Cards | None = None) -> list[Listing]:
        """`known` keeps cards between calls on one state."""
        wanted = {found.own for found in lists}.union(*[found.keys for found in lists])
        known = self._cards_with(wanted, known)
        return [
            Listing(known[found.own], [known[key] for key in found.keys], *found[2:])
            for found in lists
        ]

    def formed(self, found: KeyedList) -> RelatedList:
        return self.listings([found])[0].related_list()

    @cached_property
    def _any_choices(self) -> bool:
        return any_choices_or_clicks(self.snapshot)

    def allowed(self, options: ListOptions, asked: Sequence[Card] = ()) -> Array:
        return Filters(self.generation, self.snapshot).allowed(options, asked)

    def ask(
        self, titles: Sequence[str], options: ListOptions, text: str | None, unlike: Sequence[str]
    ) -> KeyedList:
        """One list for the pages with these names, and for the text."""
        if not titles and text is None:
            raise BadInput("give a title or a text")
        if len(titles) + len(unlike) > MAX_EXAMPLES:
            raise TooLarge(f"a query holds at most {MAX_EXAMPLES} titles")
        keys = [self.snapshot.require(name, options.scope) for name in titles]
        unwanted = [self.snapshot.require(name, options.scope) for name in unlike]
        if len(keys) == 1 and text is None and not unlike:
            return self.lists_of(keys, options)[0]
        return self.made_list(keys, options, text, unwanted)

    def lists_of(self, keys: list[int], options: ListOptions) -> list[KeyedList]:
        """A list for each of these pages."""
        if not is_plain(options):
            return [self.made_list([key], options) for key in keys]
        plain = self.generation.cache.get(_PLAIN_LISTS, lambda: PlainLists(self.generation))
        chosen = with_choices_or_clicks(self.snapshot, keys) if self._any_choices else ()
        return [
            found if found and key not in chosen else self.made_list([key], options)
            for key, found in zip(keys, plain.of(keys, options), strict=True)
        ]

    def related(
        self, keys: Sequence[int], options: ListOptions, text: str | None = None
    ) -> RelatedList:
        return self.formed(self.made_list(keys, options, text))

    def made_list(
        self,
        keys: Sequence[int],
        options: ListOptions,
        text: str | None = None,
        unlike: Sequence[int] = (),
    ) -> KeyedList:
        """One list for all of these examples, by the way that serves every request."""
        keys = list(dict.fromkeys(keys))
        examples, asked = [self.page(key) for key in keys], self.cards(keys)
        scope = options.scope or (asked[0].scope if asked else "")
        pinned: list[int] = []
        left_out = self.numbers([self.snapshot.find(name, scope) for name in options.exclude])
        for title in asked if self._any_choices else ():
            for kind, key in pair_choices(self.snapshot, title.id):
                if kind == "pin" and not options.ignore_pins:
                    pinned += self.numbers([key])
                elif kind in ("block", "from block"):
                    left_out += self.numbers([key])
        if text is not None:
            examples.append(self.draft(text))
        filters = Filters(self.generation, self.snapshot)
        allowed, weights = filters.allowed(options, asked), filters.recency(options.prefer_recent)
        if pinned and not options.scope:  # An editor may pin a page of another scope.
            allowed = allowed.copy()
            allowed[pinned] = filters.allowed(replace(options, scope=ANY_SCOPE), asked)[pinned]
        question = Question(
            examples, self.numbers(unlike), tuple(dict.fromkeys(pinned)), left_out, weights
        )
        model = self.model(options.model)
        found, more = make_list(model, question, allowed, options)

        why = explain(model, examples, question.pinned, found.pages) if options.reasons else ()
        note = "" if len(found.pages) else _why_empty(examples, options)
        return KeyedList(keys[0] if keys else NO_KEY, *self._shown(found), more, note, why)

    def back_links(self, key: int, k: int, offset: int) -> KeyedList:
        """Links are facts, so editors' choices about recommendations do not change them."""
        query = self.page(key)
        found = self.model("bck").propose(query, offset + k, self.table.shown, exact=True)
        shown, scores = self._shown(found.where(slice(offset, offset + k)))
        note = "" if shown else _why_empty([query], ListOptions(model="bck", offset=offset))
        more = len(found.pages) > offset + k
        return KeyedList(key, shown, scores, more, note)

    def _shown(self, found: Scored) -> tuple[list[int], list[float]]:
        return self.table.keys[found.pages].tolist(), rounded(found.scores).tolist()


def _why_empty(examples: list[Query], options: ListOptions) -> str:
    if options.offset:
        return "the list ends before this offset"
    if options.model in ("bck", "ref"):
        if not any(len(linked(example, IN)) for example in examples):
            return "no page links to it"
    elif not any(tables.lengths(each.source[Terms].vectors, each.rows).any() for each in examples):
        return "it has no words to compare, other than very common or unknown ones"
    if narrows(options) or options.exclude or options.exclude_linked != "none" or options.min_score:
        return "no related page passes the filters"
    return "no page has enough in common with it"
