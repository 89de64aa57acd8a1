"""How likely a site's writers are to link a mention, learned from the links that they did make.

It starts from Milne and Witten's link probability: of the pages on which a phrase occurs, the share
that link it. Logistic regression adds how the words are written and what stands beside them.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from seealso.links.mentions.names import Mention
from seealso.links.mentions.prose import in_bare_line

Array = NDArray[Any]

_LEAST_LINKS = 100  # Fewer links say too little of a site's habits.
_USUAL_RATE = 0.2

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
_ROW = np.dtype(
    [(name, np.float32) for name in _FACTS] + [(name, np.uint32) for name in ("source", *_CONTEXTS)]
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
    language: str


class LinkHabits(NamedTuple):
    """A site's habits of linking, as plain arrays that hold no text."""

    pages: Array  # The keys of the pages that it learned from.
    hashes: Array  # Of every context that was seen, sorted.
    counts: Array  # (2, hashes): on how many pages it was linked, and on how many it was seen.
    weights: Array  # Empty on a site with too few links.

    @classmethod
    def fit(cls, pages: Sequence[int], candidates: Iterable[Candidate]) -> Self:
        """The site's median link gets log-odds of 0, however sparingly the site links."""
        rows = np.fromiter(map(_row, candidates), _ROW)
        hashes, groups = np.unique([rows[name] for name in _CONTEXTS], return_inverse=True)
        counts = [
            np.bincount(groups.ravel(), np.tile(part, len(_CONTEXTS))) for part in _tallies(rows)
        ]
        model = cls(np.array(pages, np.int64), hashes, np.array(counts, np.uint32), np.zeros(0))
        linked = rows["linked"] > 0
        if linked.sum() < _LEAST_LINKS or linked.all():
            return model
        features = model._features(rows, tallied=True)[0]
        weights = _logistic_regression(features, linked)
        weights[0] -= np.median(features[linked] @ weights)
        return model._replace(weights=weights)

    def log_odds(self, candidates: Sequence[Candidate], tallied: bool) -> tuple[Array, Array]:
        """Two log-odds for each candidate: by the site's habits, and by the words alone.

        The second is for a page that nobody has had the chance to link yet.
        `tallied` says that the candidates' page is one of those learned from.
        """
        rows = np.fromiter(map(_row, candidates), _ROW)
        features, pages = self._features(rows, tallied)
        name_like = 1.5 * rows["several_words"] + rows["proper"] - 2 * rows["short"]
        doubt = 3 * (rows["lost_capitals"] == 2) + 0.5 * np.log1p(pages) + 0.01 * rows["earlier"]
        unlearned = 1 + name_like - doubt - 0.5 * rows["unnamed"]
        return features @ self.weights if len(self.weights) else unlearned, unlearned

    def _features(self, rows: Array, tallied: bool) -> tuple[Array, Array]:
        """A row for each candidate, and how many other pages hold its phrase."""
        columns = [np.ones(len(rows)), np.log1p(rows["earlier"]), np.log1p(rows["start"])]
        columns += [rows[name] for name in _FACTS[3:]]
        rates, seen = {"": np.full(len(rows), _USUAL_RATE)}, {}
        for name, (parent, pull) in _CONTEXTS.items():
            links, seen[name] = self._elsewhere(rows, name, tallied)
            rates[name] = rate = ((links + pull * rates[parent]) / (seen[name] + pull)).clip(
                1e-4, 1 - 1e-4
            )
            columns.append(np.log(rate / (1 - rate)))
        return np.array([*columns, np.log1p(seen["phrase"]), np.log1p(seen["target"])]).T, seen[
            "phrase"
        ]

    def _elsewhere(self, rows: Array, context: str, tallied: bool) -> Array:
        """Each row's two counts, without its own page, so that no mention vouches for itself."""
        hashes = rows[context]
        if not len(self.hashes):
            return np.zeros((2, len(rows)))
        at = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        counts = self.counts[:, at] * (self.hashes[at] == hashes)
        if tallied:
            on_page = np.unique(
                rows["source"].astype(np.int64) << 32 | hashes, return_inverse=True
            )[1]
            counts = counts - [np.bincount(on_page, part)[on_page] for part in _tallies(rows)]
        return counts.clip(0)


def _tallies(rows: Array) -> tuple[Array, Array]:
    """Writers link a page once, so its later mentions do not count against a phrase."""
    return rows["linked"], np.maximum(rows["linked"], rows["earlier"] == 0)


def _row(candidate: Candidate) -> tuple[float, ...]:
    source, target, mention, text, name, earlier, beside_a_link, linked, language = candidate
    start, end, phrase, inflected, (second, before), after = mention
    words = text[start:end]
    if inflected and language == "tr":  # Grammar asks for the ending, but a sözlük's links lack it.
        words, inflected = words[0] + phrase[1:], False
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
        source,
        *hashes,
    )


def _has_capital(text: str) -> bool:
    return text != text.lower()


def _logistic_regression(features: Array, labels: Array) -> Array:
    from sklearn.linear_model import LogisticRegression

    learner = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return learner.fit(features, labels).coef_[0]
