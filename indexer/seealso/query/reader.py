"""Answers questions by name, from one snapshot and the generation that is level with it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from seealso.generation.drafts import Draft
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation, Query
from seealso.models import MODELS
from seealso.models.base import Model, Scored
from seealso.queries import ANY_SCOPE, ListOptions, Reason, Related, RelatedList, Title
from seealso.query.filters import Filters, narrows
from seealso.query.lists import Question, make_list
from seealso.query.plain_lists import is_plain, plain_lists
from seealso.query.reasons import explain
from seealso.signals.links import IN, linked
from seealso.signals.terms import Terms
from seealso.sparse import tables
from seealso.sparse.kernels import Array
from seealso.storage.reads.choices import pair_choices
from seealso.storage.reads.facets import Card, cards
from seealso.storage.snapshot import Snapshot

Cards = dict[int, Card]

SCORE_DIGITS = 6
_SCORE_STEPS = 10**SCORE_DIGITS
_CARDS_KEPT = 20_000
_NO_PAGE = Title("", "")


class Reader:
    """It changes nothing that another reader sees, so each thread can have one."""

    def __init__(self, snapshot: Snapshot, generation: Generation) -> None:
        self.snapshot, self.generation = snapshot, generation
        self.table = generation[PageTable]

    def model(self, name: str) -> Model:
        return MODELS[name](self.generation, self.snapshot)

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
            known = self.generation.memo.get("cards", {})
            known = self.generation.memo["cards"] = known if len(known) < _CARDS_KEPT else {}
        if missing := [key for key in keys if key not in known]:
            known.update(cards(self.snapshot, missing))
        return known

    def allowed(self, options: ListOptions, asked: Sequence[Card] = ()) -> Array:
        return Filters(self.generation, self.snapshot).allowed(options, asked)

    def lists_of(
        self, keys: list[int], options: ListOptions, known: Cards | None = None
    ) -> list[RelatedList]:
        """A list for each of these pages. `known` keeps cards between calls on one state."""
        plain = {}
        if keys and is_plain(options):
            plain = plain_lists(self.generation, self.snapshot, keys, options)
        known = self._cards_with(set(plain).union(*(each[0] for each in plain.values())), known)
        lists = []
        for key in keys:
            if key in plain:
                answers, scores, more = plain[key]
                related = tuple(map(_answer, map(known.__getitem__, answers), scores))
                own = known[key]
                lists.append(RelatedList(own.id, own.title, related, own.url, "", more))
            else:
                lists.append(self.related([key], options))
        return lists

    def related(
        self,
        keys: Sequence[int],
        options: ListOptions,
        text: str | None = None,
        unlike: Sequence[int] = (),
    ) -> RelatedList:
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

        why = explain(model, examples, question.pinned, found.pages) if options.reasons else None
        related = self._named(found, why)
        first = asked[0] if asked else _NO_PAGE
        note = "" if related else _why_empty(examples, options)
        return RelatedList(first.id, first.title, related, first.url, note, more)

    def back_links(self, key: int, k: int, offset: int) -> RelatedList:
        """Links are facts, so editors' choices about recommendations do not change them."""
        query = self.page(key)
        found = self.model("bck").propose(query, offset + k, self.table.shown, exact=True)
        (title,) = self.titles(query.pages)
        related = self._named(found.where(slice(offset, offset + k)))
        note = "" if related else _why_empty([query], ListOptions(model="bck", offset=offset))
        more = len(found.pages) > offset + k
        return RelatedList(title.id, title.title, related, title.url, note, more)

    def _named(
        self, found: Scored, why: list[tuple[Reason, ...]] | None = None
    ) -> tuple[Related, ...]:
        return tuple(
            map(_answer, self.cards(found.pages), found.scores.tolist(), why or repeat(()))
        )


def _answer(card: Card, score: float, reasons: tuple[Reason, ...] = ()) -> Related:
    page_id, title, url, _, date, image, summary, fields = card
    score = int(score * _SCORE_STEPS + 0.5) / _SCORE_STEPS  # `round` takes five times as long.
    return Related(page_id, title, score, url, reasons, {**fields}, date, image, summary)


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
