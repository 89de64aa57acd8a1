"""What is taken with an item: its baskets, those of items like it, and what is in demand now.

The evidence for an answer comes from a walk through the item's own baskets, a walk through the
baskets that its nearest items in content lend it (which is how a new item gets a list), the
likeness of the two pages, and the answer's demand now against that when the item was taken. A
softmax joins these signals. Its weights are learned by foreseeing the latest baskets from the
earlier ones, and stay near their defaults where baskets are few.
"""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seealso.feedback.events.baskets import FIT_EVENTS, Baskets, BasketTable
from seealso.models.softmax import learn_softmax
from seealso.sparse.kernels import Array

# Each is the log of a share, but for the likeness of content. A site's own events move them.
DEFAULT_WEIGHTS = {
    "evidence": 0.65,  # The sum of the walks and the likeness.
    "likeness": 1.2,
    "alike": 0.8,  # Its log, which also tells long texts apart, though all their cosines are low.
    "own": -0.2,  # Each walk's part in that sum.
    "own_lately": -0.2,
    "lent": -0.1,
    "lent_lately": 0.1,
    "cosine": 0.2,
    "by_chance": -0.15,
    "visitors": 0.3,
    "popular": -0.3,  # Under ever shorter half-lives.
    "popular_season": -0.1,
    "popular_lately": 0.35,
    "popular_now": 0.15,
}
_LEAST = [{"evidence": 0.3, "likeness": 0.0, "alike": 0.0}.get(name) for name in DEFAULT_WEIGHTS]
LENDERS = 20  # The nearest items in content lend an item their baskets.
CANDIDATES = 60
# What a copy of the page counts as in the walks. With much less, the pairs that a few large baskets
# share by chance push the nearest pages out of the list.
CONTENT_SHARE = 0.1
VISITORS_TO_HALVE_CONTENT = 8  # Content fades as an item gains visitors of its own.
EVEN_CHANCE = 0.02  # An answer with this share of the candidates' chances scores 0.5.

# The weights are learned from the latest baskets, given the earlier ones.
LATEST_SHARE, QUESTIONS, PRIOR_STRENGTH = 0.15, 400, 45.0
LATEST_BASKETS, MOST_LATEST_SHARE = 60, 0.4  # Of few baskets, a larger share is foreseen.
LARGEST_BASKET = 50  # Beyond this, a basket says less and less of any two of its items.


class AlikeItems(NamedTuple):
    """The items nearest in content, the nearest first. Item 0 stands for any without events."""

    items: Array
    likeness: Array  # From 0 to 1.


class Evidence:
    """All that speaks for other items to be taken with one item."""

    def __init__(self, baskets: Baskets, item: int, near: AlikeItems) -> None:
        self._baskets, self._item = baskets, item
        self._fade = 1 / (1 + (baskets.support[item] / VISITORS_TO_HALVE_CONTENT) ** 2)
        self.own = baskets.walk(np.array([item]), np.ones(1))
        self.lent = baskets.walk(near.items[:LENDERS], near.likeness[:LENDERS] ** 2)
        self._walked = self.own.sum(axis=0) + self.lent.sum(axis=0) / 2
        reached = np.setdiff1d(np.flatnonzero(self._walked), [item, *near.items], True)
        # The candidates: the neighbours, then all that a walk has reached.
        self.items = np.append(near.items, reached)
        self.likeness = np.append(near.likeness, np.zeros(len(reached)))

    def signals(self, items: Array, likeness: Array) -> Array:
        """An array [signal, item], with the signals in the order of `DEFAULT_WEIGHTS`."""
        baskets, popular = self._baskets, self._baskets.popularity[:, items]
        evidence = self._evidence(items, likeness)
        cosine = self.own[0, items] * np.sqrt(baskets.popularity[0, self._item] / popular[0])
        rest = [
            np.sqrt(likeness + 0.02) ** self._fade,
            *(np.vstack([self.own[:, items], self.lent[:, items]]) / evidence + 0.1),
            cosine + 0.001,
            baskets.by_chance(self._item, items),
            baskets.support[items] + 1,
            *popular,
        ]
        return np.vstack([np.log(evidence), likeness, np.log(rest)])

    def scores(self, weights: Array, items: Array, likeness: Array) -> Array:
        """Each score lies in 0 to 1, and does not depend on which other items are scored."""
        if not len(self.items):
            return likeness
        best = self.best()
        total = np.logaddexp.reduce(weights @ self.signals(self.items[best], self.likeness[best]))
        chances = np.exp(weights @ self.signals(items, likeness) - total)
        return chances / (chances + EVEN_CHANCE) * ((self._walked[items] > 0) | (likeness > 0))

    def best(self) -> Array:
        """The places of the likeliest candidates, by a rough measure."""
        ever, _, lately, _ = self._baskets.popularity[:, self.items]
        rough = self._evidence(self.items, self.likeness) * np.sqrt(lately / ever)
        return np.argsort(-rough, kind="stable")[:CANDIDATES]

    def _evidence(self, items: Array, likeness: Array) -> Array:
        lately = self._baskets.popularity[2, items]
        content = CONTENT_SHARE * max(self._fade, 0.1) * likeness**2
        return self._walked[items] + content + 0.1 * np.minimum(lately, 0.01)


def weights_from(stored: str) -> Array:
    learned = json.loads(stored or "{}")
    return np.array([learned.get(name, weight) for name, weight in DEFAULT_WEIGHTS.items()])


def learn_weights(given: Baskets, neighbours: Callable[[int], AlikeItems]) -> str:
    """The weights that best foresee the latest baskets' pairs from the events before them."""
    width = given.width
    whole = BasketTable(given.latest_events(FIT_EVENTS), width)
    passed = whole.says.cumsum(dtype=float)
    total = whole.says.sum(dtype=float)
    latest = np.clip(LATEST_BASKETS, LATEST_SHARE * total, MOST_LATEST_SHARE * total)
    first = np.searchsorted(passed, total - latest, "right")
    earlier = Baskets(BasketTable(whole.events_in(np.arange(first)), width))
    sizes = np.diff(whole.starts)
    worth = whole.says * (sizes > 1) / (1 + (sizes / LARGEST_BASKET) ** 2)
    worth[:first] = 0
    counted = np.repeat(worth, sizes) * (whole.weights > 0)
    asked = np.bincount(whole.items, counted, width)
    draws = asked * np.random.default_rng(0).random(width) ** 2
    signals = np.zeros((len(DEFAULT_WEIGHTS), QUESTIONS, CANDIDATES), np.float32)
    chosen, barred = np.zeros(signals.shape[1:], np.float32), np.ones(signals.shape[1:], bool)
    for row, item in enumerate(np.argsort(-draws)[: min(QUESTIONS, np.count_nonzero(draws))]):
        evidence = Evidence(earlier, item, neighbours(item))
        best = evidence.best()
        baskets, _ = whole.near(np.array([item]), np.ones(1))
        at = whole.entries(baskets[worth[baskets] > 0])
        items, slots = evidence.items[best], (row, slice(len(best)))
        signals[:, *slots] = evidence.signals(items, evidence.likeness[best])
        chosen[slots] = np.bincount(whole.items[at], counted[at], width)[items]
        barred[slots] = False
    # The pairs of one basket are far from independent, so the sum is brought down to one a basket.
    chosen *= min(1, 10 * worth.sum() / max(chosen.sum(), 1))
    learned = learn_softmax(signals, chosen, barred, weights_from(""), PRIOR_STRENGTH, _LEAST)
    return json.dumps(dict(zip(DEFAULT_WEIGHTS, learned.round(4).tolist(), strict=True)))
