"""From the places in a text to one scored place for each page, with the help of their context."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from math import tanh

from seealso.links.mentions.finder import Place
from seealso.text.words import sentences

LEAST_SCORE = 0.2
UNPROVEN = 0.4  # The top score of a link that has no words, or no support in the site's habits.

_CONTEXT_WEIGHT = 3.0  # In log-odds, from an unrelated page to the most related.
_NAMESAKE_WEIGHT = 12.0  # Between pages of one name, the subject counts for more than habit does.
_USUAL_CONTEXT = 0.5
_SENTENCE_SIDE = 150  # Characters of a long sentence that are kept on either side of the words.
_SOFT_BREAK = re.compile(r"(?<=[\w,])\n(?=[^\W\d])")
_SPACES = re.compile(r"\s+")


def best_places(
    places: Iterable[Place], context: Mapping[int, float], newcomers: Collection[int]
) -> dict[int, tuple[float, Place]]:
    """Each target's best place, with its score from 0 to 1.

    `context` has the `links` model's score for each page that may be linked. `newcomers` have
    hardly any in-links, so it says little that the site does not link their names.
    """

    best: dict[int, tuple[float, Place]] = {}
    allowed = (place for place in places if place.target in context)
    for _, group in groupby(allowed, lambda place: (place.text, place.start)):
        namesakes = list(group)
        place = max(namesakes, key=lambda one: one.learned + _NAMESAKE_WEIGHT * context[one.target])
        fit = _CONTEXT_WEIGHT * (context[place.target] - _USUAL_CONTEXT)
        score = _probability(max(one.learned for one in namesakes) + fit)
        if place.target in newcomers:
            score = max(score, UNPROVEN * _probability(place.unlearned + fit))
        earlier = best.get(place.target, (score, place))
        best[place.target] = (
            max(score, earlier[0]),
            max(earlier[1], place, key=lambda one: one.merit),
        )
    return best


def quotation(place: Place) -> tuple[str, str, int]:
    """The sentence on one line, the words to link, and where in the sentence they start."""
    near = max(place.start - 4 * _SENTENCE_SIDE, 0)
    # A wrapped line does not end a sentence, though a list's item does.
    text = _SOFT_BREAK.sub(" ", place.text[near : place.end + 4 * _SENTENCE_SIDE])
    start, end = place.start - near, place.end - near
    around = [span for span in sentences(text) if span[0] < end and span[1] > start]
    before, after = text[around[0][0] : start], text[end : around[-1][1]]
    if len(before) > _SENTENCE_SIDE:
        before = "… " + before[-_SENTENCE_SIDE:].split(" ", 1)[-1]
    if len(after) > _SENTENCE_SIDE:
        after = after[:_SENTENCE_SIDE].rsplit(" ", 1)[0] + " …"
    before, words, after = (_SPACES.sub(" ", part) for part in (before, text[start:end], after))
    return before + words + after, words, len(before)


def _probability(log_odds: float) -> float:
    return (1 + tanh(log_odds / 2)) / 2
