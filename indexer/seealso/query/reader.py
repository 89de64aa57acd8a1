"""Answers questions by name, from one snapshot and the generation that is level with it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from seealso.generation.drafts import Draft
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation, Query
from seealso.models import MODELS
from seealso.models.base import Model, Scored
from seealso.queries import ANY_SCOPE, ListOptions, RelatedList, Title
from seealso.query.filters import Filters, narrows
from seealso.query.listings import NO_PAGE, Listing, rounded
from seealso.query.lists import Question, make_list
from seealso.query.packed_cards import PackedCards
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
from seealso.storage.snapshot import Snapshot

Cards = dict[int, Card]

_CARDS_KEPT = 20_000
_NO_PAGE = Title("", "")


class Reader:
    """It changes nothing that another reader sees, so each thread can have one."""

    def __init__(
        self, snapshot: Snapshot, generation: Generation, packed: PackedCards | None = None
    ) -> None:
        self.snapshot, self.generation = snapshot, generation
        self._packed = packed if packed and packed.hold_for(snapshot) else None
        self.table = generation[PageTable]

    def model(self, name: str) -> Model:
        return MODELS[name](self.generation, self.snapshot)

    def require(self, name: str, scope: str = "") -> int:
        """The key of the visible page that has this name."""
        if self._packed and (key := self._packed.likely_key(name)):
            card = self._cards_with([key]).get(key)
            if card and card.id == name and card.scope == scope:  # No other name beats that.
                return key
        return self.snapshot.require(name, scope)

    def number(self, key: int) -> int:
        return int(self.table.numbers[key]) - 1

    def numbers(self, keys: Iterable[int | None]) -> tuple[int, ...]:
        """Of those pages that have one."""
        known = [key for key in keys if key is not None]
        found = self.table.numbers_of(np.array(known, np.int64)).tolist() if known else []
        return tuple(number for number in found if number >= 0)

    def page(self, key: int) -> Query:
        return self.generation.query(self.number(key))

    def draft(self, text: str) -> Query:
        return Draft(self.generation, self.snapshot, text).asking

    def titles(self, pages: Array | list[int]) -> list[Title]:
        keys = self.table.keys[pages].tolist()
        found = self.snapshot.titles(keys)
        return [found.get(key, _NO_PAGE) for key in keys]

    def choices(self, page_id: str, *kinds: str) -> tuple[int, ...]:
        """The pages that editors paired with this one in these ways."""
        marks = pair_choices(self.snapshot, page_id)
        return self.numbers(key for kind, key in marks if kind in kinds)

    def cards(self, pages: Array | list[int]) -> list[Card]:
        """What a result shows of each of these pages, which must be visible."""
        keys = self.table.keys[pages].tolist()
        known = self._cards_with(keys)
        return [known[key] for key in keys]

    def _cards_with(self, keys: Iterable[int], known: Cards | None = None) -> Cards:
        """The cards that were read lately, and these among them."""
        if known is None:
            known = self.generation.memo.get("cards")
            if known is None or len(known) >= _CARDS_KEPT:
                known = self.generation.memo["cards"] = {}
        missing = [key for key in keys if key not in known]
        if missing and self._packed:
            known.update(self._packed.cards(missing))
            missing = [key for key in missing if key not in known]
        if missing:
            known.update(cards(self.snapshot, missing))
        return known

    @cached_property
    def _plain_lists(self) -> PlainLists:
        return PlainLists(self.generation, self.snapshot)

    @cached_property
    def _any_choices(self) -> bool:
        return any_choices_or_clicks(self.snapshot)

    def allowed(self, options: ListOptions, asked: Sequence[Card] = ()) -> Array:
        return Filters(self.generation, self.snapshot).allowed(options, asked)

    def lists_of(
        self, keys: list[int], options: ListOptions, known: Cards | None = None
    ) -> list[Listing]:
        """A list for each of these pages. `known` keeps cards between calls on one state."""
        plain = {}
        if keys and is_plain(options):
            plain = self._plain_lists.of(keys, options)
            for key in with_choices_or_clicks(self.snapshot, keys) if self._any_choices else ():
                plain.pop(key, None)
        known = self._cards_with(set(plain).union(*[each[0] for each in plain.values()]), known)
        lists = []
        for key in keys:
            if key in plain:
                answers, scores, more = plain[key]
                lists.append(
                    Listing(known[key], [known[at] for at in answers], rounded(scores), more)
                )
            else:
                lists.append(self.listing([key], options))
        return lists

    def related(
        self, keys: Sequence[int], options: ListOptions, text: str | None = None
    ) -> RelatedList:
        return self.listing(keys, options, text).related_list()

    def listing(
        self,
        keys: Sequence[int],
        options: ListOptions,
        text: str | None = None,
        unlike: Sequence[int] = (),
    ) -> Listing:
        """One list for all of these examples."""
        examples = [self.page(key) for key in dict.fromkeys(keys)]
        asked = self.cards([example.page for example in examples])
        scope = options.scope or (asked[0].scope if asked else "")
        pinned: list[int] = []
        left_out = self.numbers(self.snapshot.find(name, scope) for name in options.exclude)
        for title in asked:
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
        return Listing(asked[0] if asked else NO_PAGE, *self._shown(found), more, note, why)

    def back_links(self, key: int, k: int, offset: int) -> Listing:
        """Links are facts, so editors' choices about recommendations do not change them."""
        query = self.page(key)
        found = self.model("bck").propose(query, offset + k, self.table.shown, exact=True)
        shown, scores = self._shown(found.where(slice(offset, offset + k)))
        note = "" if shown else _why_empty([query], ListOptions(model="bck", offset=offset))
        more = len(found.pages) > offset + k
        return Listing(self.cards(query.pages)[0], shown, scores, more, note)

    def _shown(self, found: Scored) -> tuple[list[Card], list[float]]:
        return self.cards(found.pages), rounded(found.scores.tolist())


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
