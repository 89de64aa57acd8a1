"""Answers questions by name, from one snapshot and the generation that is level with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from seealso.errors import BadInput, TooLarge
from seealso.generation.drafts import Draft
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation, Query
from seealso.models.base import Model
from seealso.models.with_vector import VectorQuery, WithVector, vector_query
from seealso.queries import (
    ANY_SCOPE,
    MAX_EXAMPLES,
    MAX_QUERY_CHARACTERS,
    SCORE_DIGITS,
    ListOptions,
    Reason,
    Related,
    RelatedList,
    Title,
)
from seealso.query.cards import CardCache
from seealso.query.filters import Filters, narrows
from seealso.query.lists import Question, Ranked, make_list
from seealso.query.reasons import explain
from seealso.signals.links import IN, linked
from seealso.signals.terms import Terms
from seealso.sparse import tables
from seealso.sparse.kernels import Array
from seealso.storage.reads.choices import any_pair_choices, pair_choices
from seealso.storage.reads.facets import Card
from seealso.storage.snapshot import Snapshot

_NO_PAGE = Title("", "")
_NO_CARD = Card("", "", None, "", None, None, None, {})
_SCORE_STEPS = 10**SCORE_DIGITS


class Reader:
    """A reader is for one thread. Readers share a generation's arrays and its caches."""

    def __init__(
        self,
        snapshot: Snapshot,
        generation: Generation,
        models: Mapping[str, type[Model]],
        card_cache: CardCache | None = None,
    ) -> None:
        self.snapshot, self.generation, self.models = snapshot, generation, models
        self.card_cache = card_cache or CardCache(snapshot)
        self.table = generation[PageTable]
        self._filters = Filters(generation, snapshot)
        self._made: dict[str, Model] = {}

    def model(self, name: str) -> Model:
        if name not in self._made:
            self._made[name] = self.models[name](self.generation, self.snapshot)
        return self._made[name]

    def number(self, key: int) -> int:
        return int(self.table.numbers[key]) - 1

    def numbers(self, keys: Iterable[int | None]) -> tuple[int, ...]:
        """The numbers of these pages, without those that have none."""
        known = [key for key in keys if key is not None]
        if not known:
            return ()
        found = self.table.numbers_of(np.array(known, np.int64)).tolist()
        return tuple(number for number in found if number >= 0)

    def page(self, key: int) -> Query:
        return self.generation.query(self.number(key))

    def draft(self, text: str, meaning: Array | None = None) -> Query:
        if len(text) > MAX_QUERY_CHARACTERS:
            raise TooLarge(f"a text holds at most {MAX_QUERY_CHARACTERS:,} characters")
        return Draft(self.generation, self.snapshot, text, meaning).asking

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
        return self.card_cache.get(self.snapshot, keys)

    def load_cards(self) -> None:
        """Read all cards at once, which pays if many lists follow."""
        self.card_cache.fill(self.snapshot, range(len(self.table.numbers)))

    @cached_property
    def _any_choices(self) -> bool:
        return any_pair_choices(self.snapshot)

    def allowed(self, options: ListOptions, asked: Sequence[Card] = ()) -> Array:
        return self._filters.allowed(options, asked)

    def ask(
        self,
        titles: Sequence[str],
        options: ListOptions,
        text: str | None,
        unlike: Sequence[str],
        vector: ArrayLike | None = None,
        space: str = "meaning",
    ) -> RelatedList:
        """One list for the pages with these names, for the text and for the vector."""
        if not titles and text is None and vector is None:
            raise BadInput("give a title, a text or a vector")
        if len(titles) + len(unlike) > MAX_EXAMPLES:
            raise TooLarge(f"a query holds at most {MAX_EXAMPLES} titles")
        keys = [self._require(name, options.scope) for name in titles]
        unwanted = [self._require(name, options.scope) for name in unlike]
        point = (
            None if vector is None else vector_query(self.generation, self.snapshot, vector, space)
        )
        return self.related(keys, options, text, unwanted, point)

    def _require(self, name: str, scope: str) -> int:
        cached = None if scope else self.card_cache.key_of(self.snapshot, name)
        return cached or self.snapshot.require(name, scope)

    def related(
        self,
        keys: Sequence[int],
        options: ListOptions,
        text: str | None = None,
        unlike: Sequence[int] = (),
        point: VectorQuery | None = None,
    ) -> RelatedList:
        """One list for the pages with these keys, for the text and for the vector."""
        keys = list(dict.fromkeys(keys))
        examples, asked = [self.page(key) for key in keys], self.cards(keys)
        model = self.model(options.model)
        if (
            text is not None
            and point
            and point.space_name == "meaning"
            and options.model == "blend"
        ):
            examples.append(self.draft(text, point.vector))  # It is the text's own embedding.
        else:
            examples += [] if text is None else [self.draft(text)]
            if point:
                model = WithVector(model, alone=not examples)
                examples.append(point)
        pinned, left_out = self._pinned_and_left_out(asked, options)
        allowed = self.allowed(options, asked)
        if pinned and not options.scope:  # An editor may pin a page of another scope.
            anywhere = self.allowed(replace(options, scope=ANY_SCOPE), asked)
            allowed = allowed.copy()
            allowed[list(pinned)] = anywhere[list(pinned)]
        weights = self._filters.recency(options.prefer_recent)
        question = Question(examples, self.numbers(unlike), pinned, left_out, weights)
        found = make_list(model, question, allowed, options)
        why = explain(model, examples, pinned, found.pages) if options.reasons else []
        note = "" if found.pages else _why_empty(examples, options)
        return self._with_cards(asked[0] if asked else _NO_CARD, found, note, why)

    def _pinned_and_left_out(
        self, asked: list[Card], options: ListOptions
    ) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if not (options.exclude or self._any_choices):
            return (), ()
        scope = options.scope or (asked[0].scope if asked else "")
        pinned, left_out = [], [self.snapshot.find(name, scope) for name in options.exclude]
        for card in asked:
            own = pair_choices(self.snapshot, card.id)
            for kind, key in own:
                if kind == "pin" and not options.ignore_pins:
                    pinned.append(key)
                elif kind in ("block", "from block") or (kind == "bad" and ("pin", key) not in own):
                    left_out.append(key)
        return self.numbers(dict.fromkeys(pinned)), self.numbers(left_out)

    def back_links(self, key: int, k: int, offset: int) -> RelatedList:
        """Links are facts, so editors' choices about recommendations do not change them."""
        query, end = self.page(key), offset + k
        pages, scores = self.model("bck").propose(query, end, self.table.shown, exact=True)
        found = Ranked(pages[offset:end].tolist(), scores[offset:end].tolist(), len(pages) > end)
        note = "" if found.pages else _why_empty([query], ListOptions(model="bck", offset=offset))
        return self._with_cards(self.cards([key])[0], found, note, [])

    def _with_cards(
        self, own: Card, found: Ranked, note: str, reasons: list[tuple[Reason, ...]]
    ) -> RelatedList:
        cards = self.cards(self.table.keys.take(found.pages).tolist())
        scores = [round(score * _SCORE_STEPS) / _SCORE_STEPS for score in found.scores]
        related = [
            Related(c.id, c.title, score, c.url, why, {**c.fields}, c.date, c.image, c.summary)
            for c, score, why in zip(cards, scores, reasons or repeat(()), strict=False)
        ]
        return RelatedList(own.id, own.title, tuple(related), own.url, note, found.more)


def _why_empty(examples: list[Query], options: ListOptions) -> str:
    if options.offset:
        return "the list ends before this offset"
    if vectors := [each.vector for each in examples if isinstance(each, VectorQuery)]:
        if not np.any(vectors):
            return "the vector has nothing but zeros"
    elif options.model in ("bck", "ref"):
        if not any(len(linked(example, IN)) for example in examples):
            return "no page links to it"
    elif not any(tables.lengths(each.source[Terms].vectors, each.rows).any() for each in examples):
        return "it has no words to compare, other than very common or unknown ones"
    if narrows(options) or options.exclude or options.exclude_linked != "none" or options.min_score:
        return "no related page passes the filters"
    return "no page has enough in common with it"
