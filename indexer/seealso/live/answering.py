"""Answers questions by name, from one snapshot and the generation that is level with it."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from seealso.graph import links
from seealso.live.drafts import write_draft
from seealso.queries import ListOptions, Reason, Related, RelatedList, Title
from seealso.ranking.generation import Generation
from seealso.ranking.listing import MODELS, Question, make_list, narrows
from seealso.ranking.model import Model, Scored
from seealso.ranking.reasons import Explainer
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.storage.reads import page_facts
from seealso.storage.reads.choices import pair_choices
from seealso.storage.snapshot import Snapshot

SCORE_DIGITS = 6
_FILTERS_KEPT = 16
_NO_PAGE = Title("", "")


class Answerer:
    """Keeps the models' working memory and recent filters for one generation."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self._models: dict[str, Model] = {}
        self._filters: dict[tuple[object, ...], Array] = {}

    def model(self, name: str) -> Model:
        if name not in self._models:
            self._models[name] = MODELS[name](self.generation)
        return self._models[name]

    def number(self, key: int) -> int:
        return int(self.generation.roster.numbers[key]) - 1

    def numbers(self, keys: Iterable[int | None]) -> tuple[int, ...]:
        """Of those pages that have one."""
        known = [key for key in keys if key is not None]
        found = self.generation.numbers(np.array(known, np.int64)).tolist() if known else []
        return tuple(number for number in found if number >= 0)

    def titles(self, snapshot: Snapshot, pages: Array | list[int]) -> list[Title]:
        keys = self.generation.roster.keys[pages].tolist()
        found = snapshot.titles(keys)
        return [found.get(key, _NO_PAGE) for key in keys]

    def choices(self, snapshot: Snapshot, page_id: str, *kinds: str) -> tuple[int, ...]:
        """The pages that editors paired with this one; "from pin" is a pin on another page."""
        marks = pair_choices(snapshot, page_id)
        return self.numbers(key for kind, key in marks if kind in kinds)

    def related(
        self,
        snapshot: Snapshot,
        keys: Sequence[int],
        options: ListOptions,
        text: str | None = None,
        unlike: Sequence[int] = (),
    ) -> RelatedList:
        examples = [self.number(key) for key in dict.fromkeys(keys)]
        asked = self.titles(snapshot, examples)
        pinned: list[int] = []
        left_out = self.numbers(map(snapshot.find, options.exclude))
        for title in asked:
            for kind, key in pair_choices(snapshot, title.id):
                if kind == "pin":
                    pinned += self.numbers([key])
                elif kind in ("block", "from block"):
                    left_out += self.numbers([key])
        if text is not None:
            examples.append(write_draft(self.generation, snapshot, text))
        question = Question(examples, self.numbers(unlike), tuple(dict.fromkeys(pinned)), left_out)
        model = self.model(options.model)
        found, more = make_list(model, question, self.allowed(snapshot, options), options)

        why = self._reasons(snapshot, question, text, found.pages) if options.reasons else None
        related = self._named(snapshot, found, why)
        first = asked[0] if asked else _NO_PAGE
        note = "" if related else self._why_empty(examples, options)
        return RelatedList(first.id, first.title, related, first.url, note, more)

    def back_links(self, snapshot: Snapshot, key: int, k: int, offset: int) -> RelatedList:
        """Links are facts, so editors' choices about recommendations do not change them."""
        page = self.number(key)
        found = self.model("bck").propose(page, offset + k, self.generation.site.shown, exact=True)
        (title,) = self.titles(snapshot, [page])
        related = self._named(snapshot, found.where(slice(offset, offset + k)))
        note = "" if related else self._why_empty([page], ListOptions(model="bck", offset=offset))
        more = len(found.pages) > offset + k
        return RelatedList(title.id, title.title, related, title.url, note, more)

    def _named(
        self, snapshot: Snapshot, found: Scored, why: list[tuple[Reason, ...]] | None = None
    ) -> tuple[Related, ...]:
        titles, scores = self.titles(snapshot, found.pages), found.scores.tolist()
        return tuple(
            Related(title.id, title.title, round(score, SCORE_DIGITS), title.url, reasons)
            for title, score, reasons in zip(titles, scores, why or repeat(()), strict=False)
        )

    def allowed(self, snapshot: Snapshot, options: ListOptions) -> Array:
        """Mark the pages that may be answers."""
        roster, facts = self.generation.roster, self.generation.site.pages
        filters = (
            options.categories,
            options.exclude_categories,
            options.targets,
            options.max_in_links,
        )
        key = (self.generation.revision, len(facts), *filters)
        if key not in self._filters:
            allowed = roster.recommendable.copy()
            if options.categories:
                allowed &= self._in_categories(snapshot, options.categories)
            if options.exclude_categories:
                allowed &= ~self._in_categories(snapshot, options.exclude_categories)
            if options.targets:
                allowed &= roster.targets
            if options.max_in_links is not None:
                allowed &= facts["in_links"] <= min(options.max_in_links, len(facts))
            if len(self._filters) >= _FILTERS_KEPT:
                del self._filters[next(iter(self._filters))]
            self._filters[key] = allowed
        return self._filters[key]

    def _in_categories(self, snapshot: Snapshot, names: Sequence[str]) -> Array:
        marked = np.zeros(len(self.generation.site.pages), bool)
        marked[list(self.numbers(page_facts.category_members(snapshot, names)))] = True
        return marked

    def _reasons(
        self, snapshot: Snapshot, question: Question, text: str | None, pages: Array
    ) -> list[tuple[Reason, ...]]:
        """Each answer is explained by the example that it is closest to."""
        examples = question.examples
        closest = np.zeros(len(pages), int)
        if len(examples) > 1 and len(pages):
            closest = np.argmax([self.model("blend").score(page, pages) for page in examples], 0)
        explainers = {
            at: Explainer(
                snapshot, self.generation, examples[at], text if at == len(examples) - 1 else None
            )
            for at in set(closest.tolist())
        }
        pin = Reason("pinned", "pinned by an editor")
        return [
            (*[pin] * (page in question.pinned), *explainers[at].reasons(page))
            for page, at in zip(pages.tolist(), closest.tolist(), strict=True)
        ]

    def _why_empty(self, examples: list[int], options: ListOptions) -> str:
        site = self.generation.site
        if options.offset:
            return "the list ends before this offset"
        if options.model in ("bck", "ref"):
            if not any(len(links.neighbours(site.links, page, links.IN)) for page in examples):
                return "no page links to it"
        elif not rows.lengths(site.vectors, np.array(examples)).any():
            return "it has no words to compare, other than very common or unknown ones"
        if (
            narrows(options)
            or options.exclude
            or options.exclude_linked != "none"
            or options.min_score
        ):
            return "no related page passes the filters"
        return "no page has enough in common with it"
