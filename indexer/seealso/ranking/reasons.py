"""Why a page is in a list, in words that a reader can check."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from seealso.graph import links
from seealso.queries import Reason, ReasonKind
from seealso.ranking.generation import Generation
from seealso.ranking.paper import concept_vector
from seealso.ranking.wording import Wording
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.postings import dots
from seealso.storage.reads import page_facts
from seealso.storage.snapshot import Snapshot

_WORDS, _NAMES = 5, 3  # Shown in one reason.
_WEAKEST_WORD = 0.15  # As a share of what the strongest adds to the score.
_WEAKEST_CONCEPT = 0.06  # The cosine that both pages must have with it.


class Explainer:
    """Explains the list of one page, or of a draft."""

    def __init__(
        self, snapshot: Snapshot, generation: Generation, page: int, draft: str | None = None
    ) -> None:
        self._snapshot, self._generation, self._page = snapshot, generation, page
        self._site = generation.site
        self._wording = Wording(snapshot, generation, page, draft)

    def reasons(self, other: int) -> list[Reason]:
        found = [
            *self._direct(other),
            *self._words(other),
            *self._neighbours(other),
            *self._categories(other),
            *self._concepts(other),
        ]
        return found or list(self._through_another(other))

    def _direct(self, other: int) -> Iterator[Reason]:
        site, page = self._site, self._page
        if other in links.neighbours(site.links, page, links.IN):
            yield Reason("links_here", "links here")
        elif page in rows.row(site.mentions, other)["id"] and self._is_named_by(other):
            yield Reason("mentions_this", "mentions this title")
        if other in links.neighbours(site.links, page, links.OUT):
            yield Reason("linked_from_here", "linked from here")
        elif other in rows.row(site.mentions, page)["id"] and self._wording.names(other):
            yield Reason("mentioned_here", "mentioned here")

    def _is_named_by(self, other: int) -> bool:
        return Wording(self._snapshot, self._generation, other).names(self._page)

    def _words(self, other: int) -> Iterator[Reason]:
        mine, its = rows.row(self._site.vectors, self._page), rows.row(self._site.vectors, other)
        terms, here, there = np.intersect1d(mine["id"], its["id"], return_indices=True)
        shares = mine["value"][here] * its["value"][there]
        order = np.argsort(-shares, kind="stable")[:_WORDS]
        strong = terms[order][shares[order] >= _WEAKEST_WORD * shares.max(initial=0)]
        words = dict.fromkeys(map(self._wording.word, strong))
        yield from _naming("shared_words", "shared words", [word for word in words if word])

    def _neighbours(self, other: int) -> Iterator[Reason]:
        kinds: tuple[tuple[ReasonKind, int, str], ...] = (
            ("linked_from_same", links.IN, "linked from the same"),
            ("links_to_same", links.OUT, "links to the same"),
        )
        for kind, direction, words in kinds:
            mine = links.neighbours(self._site.links, self._page, direction)
            shared = np.intersect1d(mine, links.neighbours(self._site.links, other, direction))
            if count := len(shared):
                rarest = shared[np.argsort(rows.lengths(self._site.links, shared), kind="stable")]
                text = f"{words} page" if count == 1 else f"{words} {count} pages"
                yield Reason(kind, text, tuple(self._titles(rarest[:_NAMES])), count)

    def _categories(self, other: int) -> Iterator[Reason]:
        keys = self._generation.roster.keys[[self._page, other]].tolist()
        shared = page_facts.shared_categories(self._snapshot, *keys)
        yield from _naming("shared_categories", "shared categories", shared[:_NAMES])

    def _concepts(self, other: int) -> Iterator[Reason]:
        pages = self._generation.lexicon.concepts.pages
        weaker = np.minimum(self._own_concepts, concept_vector(self._generation, other))
        weaker[(pages == self._page) | (pages == other)] = 0
        weaker[~self._generation.roster.recommendable[pages]] = 0
        strong = np.flatnonzero(weaker >= _WEAKEST_CONCEPT)
        best = strong[np.argsort(-weaker[strong], kind="stable")[:_NAMES]]
        yield from _naming("shared_concepts", "shared concepts", self._titles(pages[best]))

    def _through_another(self, other: int) -> Iterator[Reason]:
        """Name the page, of those linked with the other, that is most like this one."""
        linked = links.neighbours(self._site.links, other, links.BOTH)
        if len(linked):
            own = np.zeros(len(self._generation.lexicon.vocabulary.idf), np.float32)
            vector = rows.row(self._site.vectors, self._page)
            own[vector["id"]] = vector["value"]
            alike = dots(self._site.vectors, linked, own)
            alike += np.isin(linked, links.neighbours(self._site.links, self._page, links.BOTH))
            closest = self._titles(linked[[np.argmax(alike)]])
            yield from _naming("linked_with_similar", "linked with a related page", closest)

    @cached_property
    def _own_concepts(self) -> Array:
        return concept_vector(self._generation, self._page)

    def _titles(self, pages: Array) -> list[str]:
        keys = self._generation.roster.keys[pages].tolist()
        titles = self._snapshot.titles(keys)
        return [titles[key].title for key in keys]


def _naming(kind: ReasonKind, label: str, items: list[str]) -> Iterator[Reason]:
    if items:
        yield Reason(kind, f"{label}: {', '.join(items)}", tuple(items))
