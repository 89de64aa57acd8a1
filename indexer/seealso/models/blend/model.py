"""Lists by relatedness: from the stored ones, or from wider candidates where those run out."""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable
from seealso.generation.parts import Query
from seealso.models.base import Model, Scored
from seealso.models.blend.features import candidates_of, distinct, joined, pairs_in, signals_for
from seealso.models.blend.inputs import INPUTS, inputs_of
from seealso.models.blend.neighbours import NEAREST, Neighbours
from seealso.models.blend.ranker import LOWEST_STEPS, as_scores, shipped_logits
from seealso.models.blend.scoring import relatedness
from seealso.models.blend.stored_lists import StoredLists
from seealso.queries import Reason
from seealso.signals.base import NAMES_IN_A_REASON, Pairs
from seealso.sparse.kernels import Array

_REACH_A_CANDIDATE = 8  # Each of a dozen sources proposes, so each is asked for a share.
_WEAKEST_REASON = 0.25  # What it has to add to the logit, as a share of what the strongest adds.


class Blend(Model):
    floor = float(as_scores(np.array(LOWEST_STEPS)))
    reranks = stores_lists = ends_at_floor = True

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        if exact or (count > NEAREST and np.count_nonzero(allowed) <= count):
            pages = np.flatnonzero(allowed).astype(np.int32)
        elif count <= NEAREST:
            pages, logits = self.generation[StoredLists].ranked(query)
            return (
                Scored(pages, self._scores(pages, logits)).where(allowed.take(pages)).best_first()
            )
        else:
            own = self.generation[StoredLists].ranked(query)[0]
            signals, reach = signals_for(self.generation, query), count // _REACH_A_CANDIDATE
            found = candidates_of(signals, query, reach, allowed)
            pages = distinct(query, [own[allowed[own]][None], *found])[1]
        return Scored(pages, self.score(query, pages)).best_first()

    def score(self, query: Query, others: Array) -> Array:
        return self._scores(others, self._logits(query, others))

    def similarity(self, query: Query, others: Array) -> Array:
        """Without what depends on other lists."""
        return as_scores(self._logits(query, others))

    def similarities(self, pages: Array, others: Array) -> Array:
        return as_scores(self._logits(self.generation.query(pages), others))

    def _logits(self, query: Query, others: Array) -> Array:
        """Of one page with each of the others, or of each page with the other at its place."""
        asking = query.times(len(others)) if len(query.rows) == 1 else query
        return relatedness(self.generation, Pairs(asking, others.astype(np.int32, copy=False)))

    def _scores(self, pages: Array, logits: Array) -> Array:
        return as_scores(logits + self.generation[StoredLists].exposure.take(pages))

    def reasons(self, asked: PageText, pages: Array) -> list[list[Reason]]:
        """Those of the signals without which the page would score lower, the strongest first."""
        generation, pairs = self.generation, pairs_in(asked.query, pages[None])
        signals = signals_for(generation, asked.query)
        named = [signal.features(pairs) for signal in signals]
        # The pairs stand once without each signal, once without shared neighbours, and once whole.
        kept = (named[:at] + named[at + 1 :] for at in range(len(signals) + 2))
        trials = np.hstack([joined(features, len(pages)) for features in kept])
        repeated = pairs_in(asked.query, np.tile(pages, len(signals) + 2)[None])
        inputs = inputs_of(generation, repeated, trials)
        inputs[-2 * len(pages) : -len(pages), INPUTS.index("same_neighbours")] = 0
        *without, whole = shipped_logits(trials, inputs).reshape(-1, len(pages))
        gains = whole - np.array(without)
        tellers = [*(signal.reasons for signal in signals), self._shared_neighbours]

        def reasons(page: int, gain: Array) -> list[Reason]:
            found: dict[str, Reason] = {}
            for at in np.argsort(-gain, kind="stable"):
                if gain[at] <= _WEAKEST_REASON * gain.max() and found:
                    break
                found |= {reason.kind: reason for reason in tellers[at](asked, page)}
            return list(found.values())

        return list(map(reasons, pages.tolist(), gains.T))

    def _shared_neighbours(self, asked: PageText, other: int) -> Iterator[Reason]:
        pools_of = self.generation[Neighbours].pools_of
        own, its = (pools_of(each)[0, :NEAREST] for each in (asked.query, asked.site.query(other)))
        both = own[np.isin(own, its) & (own > 0)] - 1
        both = both[self.generation[PageTable].recommendable[both]]
        if len(both) >= NAMES_IN_A_REASON:
            titles = asked.titles(both[:NAMES_IN_A_REASON])
            text = f"related to the same {len(both)} pages"
            yield Reason("shared_neighbours", text, tuple(titles), len(both))
