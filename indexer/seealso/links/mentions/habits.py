"""How likely a site's writers are to link a mention, learned from the links that they did make.

It starts from Milne and Witten's link probability: of the pages on which a phrase occurs, the share
that link it. That is counted in the texts that it reads, and estimated from the whole site's links.
Logistic regression adds how the words are written and what stands beside them.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from seealso.links.mentions.names import Mention
from seealso.links.mentions.prose import in_bare_line

Array = NDArray[Any]

_LEAST_LINKS = 100  # Fewer links say too little of a site's habits.
_USUAL_RATE = 0.2
_NEWTON_STEPS = 10

# A link rate is kept for each of these contexts, and smoothed towards the rate named beside it,
# which weighs as much as that number of pages.
_CONTEXTS = {
    "shape": ("", 10),
    "target": ("shape", 2),
    "phrase": ("shape", 1),
    "spelling": ("phrase", 2),
    "phrase and word before": ("spelling", 2),
    "phrase and word after": ("spelling", 2),
    "word before": ("", 10),
    "word after": ("", 10),
    "two words before": ("word before", 5),
    "words around": ("word after", 5),
}
_FACTS = (
    "linked",
    "earlier",
    "start",
    "place",
    "inflected",
    "bare",
    "beside_a_link",
    "proper",
    "lost_capitals",
    "several_words",
    "short",
    "unnamed",
)
_LINK_COUNTS = ("target_links", "phrase_links", "spelling_links")
_ROW = np.dtype(
    [(name, np.float32) for name in (*_FACTS, *_LINK_COUNTS)]
    + [(name, np.uint32) for name in ("source", "page", *_CONTEXTS)]
)


class Candidate(NamedTuple):
    """A mention, taken as one page's name."""

    source: int
    target: int
    mention: Mention
    text: str  # The entry or draft that it stands in.
    name: str  # The title or alias that it spells; empty for a link's words, or a singular.
    earlier: int  # Mentions of the target before this one.
    beside_a_link: bool  # As in a list of links.
    linked: bool
    spelling: str  # Its words, but without a Turkish ending, which only grammar asks for.
    # The links on other pages: to the target, to it with this phrase, and with these very words.
    elsewhere: tuple[int, int, int]


class LinkHabits(NamedTuple):
    """A site's habits of linking, as plain arrays that hold no text."""

    pages: Array  # The keys of the pages whose links were counted.
    read: Array  # Of those whose texts it learned from.
    times_named: Array  # By a page's key: how many pages of the whole site name it.
    hashes: Array  # Of every context that was seen, sorted.
    counts: Array  # (2, hashes): on how many pages it was linked, and on how many it was seen.
    weights: Array  # Empty on a site with too few links.

    @classmethod
    def fit(
        cls,
        pages: Sequence[int],
        read: Sequence[int],
        times_named: Array,
        candidates: Iterable[Candidate],
    ) -> Self:
        """The site's median link gets log-odds of 0, however sparingly the site links."""
        rows = np.fromiter(map(_row, candidates), _ROW)
        hashes, groups = np.unique([rows[name] for name in _CONTEXTS], return_inverse=True)
        counts = [
            np.bincount(groups.ravel(), np.tile(part, len(_CONTEXTS))) for part in _tallies(rows)
        ]
        site = np.array(pages, np.int64), np.array(read, np.int64), times_named.astype(np.float32)
        model = cls(*site, hashes, np.array(counts, np.uint32), np.zeros(0))
        linked = rows["linked"] > 0
        if linked.sum() < _LEAST_LINKS or linked.all():
            return model
        features = model._features(rows)[0]
        weights = _logistic_regression(features, linked)
        weights[0] -= np.median(features[linked] @ weights)
        return model._replace(weights=weights)

    def log_odds(self, candidates: Sequence[Candidate]) -> tuple[Array, Array]:
        """Two log-odds for each candidate: by the site's habits, and by the words alone.

        The second is for a page that nobody has had the chance to link yet.
        """
        rows = np.fromiter(map(_row, candidates), _ROW)
        features, pages = self._features(rows)
        name_like = 1.5 * rows["several_words"] + rows["proper"] - 2 * rows["short"]
        doubt = 3 * (rows["lost_capitals"] == 2) + 0.5 * np.log1p(pages) + 0.01 * rows["earlier"]
        unlearned = 1 + name_like - doubt - 0.5 * rows["unnamed"]
        return features @ self.weights if len(self.weights) else unlearned, unlearned

    def _features(self, rows: Array) -> tuple[Array, Array]:
        """A row for each candidate, and how many other pages hold its phrase."""
        known = rows["page"] < len(self.times_named)
        named = self.times_named[rows["page"] * known] * known
        links = np.array([rows[name] for name in _LINK_COUNTS]).clip(0)
        linked, seen = (dict(zip(_CONTEXTS, part, strict=True)) for part in self._elsewhere(rows))
        rates = {"": np.full(len(rows), _USUAL_RATE)}
        for name, (parent, pull) in _CONTEXTS.items():
            rates[name] = (linked[name] + pull * rates[parent]) / (seen[name] + pull)
        shares = np.array([rates[name] for name in _CONTEXTS]).clip(1e-4, 1 - 1e-4)
        amounts = [rows["earlier"], rows["start"], seen["phrase"], seen["target"], named, *links]
        columns = (
            [np.ones(len(rows)), *(rows[name] for name in _FACTS[3:])],
            np.log1p(amounts),
            np.log(shares / (1 - shares)),
            np.minimum((links + 0.5) / (named + 1), 1),
            links > 0,
        )
        return np.concatenate(columns).T, seen["phrase"]

    def _elsewhere(self, rows: Array) -> Array:
        """The `counts` as (2, contexts, rows), without a row's own page's mentions of its target.

        So no mention vouches for itself.
        """
        hashes = np.array([rows[name] for name in _CONTEXTS])
        if not len(self.hashes):
            return np.zeros((2, *hashes.shape))
        at = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        counts = self.counts[:, at] * (self.hashes[at] == hashes)
        if (was_read := np.isin(rows["source"], self.read)).any():
            pairs = rows["source"].astype(np.int64) << 32 | rows["page"]
            numbers = np.unique(pairs, return_inverse=True)[1]
            own = np.unique((numbers << 32 | hashes).ravel(), return_inverse=True)[1]
            sums = [np.bincount(own, np.tile(part, len(hashes)))[own] for part in _tallies(rows)]
            counts = counts - np.reshape(sums, counts.shape) * was_read
        return counts.clip(0)


def _tallies(rows: Array) -> tuple[Array, Array]:
    """Writers link a page once, so its later mentions do not count against a phrase."""
    return rows["linked"], np.maximum(rows["linked"], rows["earlier"] == 0)


def _row(candidate: Candidate) -> tuple[float, ...]:
    source, target, mention, text, name, earlier, beside_a_link, linked, words, links = candidate
    start, end, phrase, inflected, (second, before), after = mention
    inflected = inflected and words == text[start:end]
    inner = words[mention.opens_sentence :]
    # 2 for "it" as IT; 1 for "otter" as Otter, which is how most sites write a title.
    lost = (
        2
        if _has_capital(name[1:]) > _has_capital(words[1:])
        else int(_has_capital(name[:1]) > _has_capital(words[0]))
    )
    shape = _has_capital(inner), lost, " " in phrase, len(words) < 3 and words.isascii(), not name
    contexts = (
        f"0{shape}", f"1{target}", f"2{target} {phrase}", f"3{target} {words}",
        f"4{target} {before} {phrase}", f"5{target} {phrase} {after}",
        f"6{before}", f"7{after}", f"8{second} {before}", f"9{before} {after}",
    )  # fmt: skip
    hashes = [crc32(context.encode(errors="replace")) for context in contexts]
    return (
        linked,
        earlier,
        start,
        start / len(text),
        inflected,
        in_bare_line(text, start, end),
        beside_a_link,
        *shape,
        *links,
        source,
        target,
        *hashes,
    )


def _has_capital(text: str) -> bool:
    return text != text.lower()


def _logistic_regression(features: Array, labels: Array) -> Array:
    """Newton's method with a unit L2 penalty. Importing scikit-learn would take a second."""
    weights = np.zeros(features.shape[1])
    with threadpool_limits(1):  # More threads would mostly wait for each other.
        for _ in range(_NEWTON_STEPS):
            chances = (1 + np.tanh(features @ weights / 2)) / 2
            curvature = (features.T * (chances * (1 - chances))) @ features + np.eye(len(weights))
            weights -= np.linalg.solve(curvature, features.T @ (chances - labels) + weights)
    return weights
