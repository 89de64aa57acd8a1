"""How far clicks move an answer in the default list.

An answer's clicks are set against those that any answer would have had in the same positions under
the same page, and its odds are multiplied by that ratio. The ratio is drawn towards 1 as strongly
as the site's clicks look like chance, which the calibration measures.

No one visitor decides anything. The busiest are left out of the calibration, an answer that only
one visitor was shown counts nowhere, and each answer loses one click's worth of its difference.
`click_rows` also limits how many impressions and clicks a visitor can store.
"""

import json
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Query
from seealso.models.base import Scored
from seealso.models.blend.model import Blend
from seealso.sparse.kernels import Array
from seealso.storage.feedback import click_rows
from seealso.storage.snapshot import Snapshot

LEAST_PRIOR_CLICKS = 0.5
BUSIEST_LEFT_OUT = 0.01  # A share of the visitors.
SURE_BY = 3.0  # Standard errors by which answers have to differ, before clicks count at all.


class BlendWithClicks(Blend):
    """The default model, with its scores as visitors' clicks have moved them."""

    @cached_property
    def _clicks_count(self) -> bool:
        return click_rows.is_calibrated(self.snapshot)

    def adjusted(self, query: Query, found: Scored, allowed: Array) -> Scored:
        if not self._clicks_count or query.page < 0:
            return found
        table = self.generation[PageTable]
        learned = factors(self.snapshot, int(table.keys[query.page]))
        if not learned:
            return found
        pages, odds = table.numbers_of(learned[0]), learned[1]
        risen = np.setdiff1d(pages[(odds > 1) & (pages >= 0) & allowed[pages]], found.pages)
        if len(risen):
            scores = np.append(found.scores, self.score(query, risen))
            found = Scored(np.append(found.pages, risen), scores)
        _, here, there = np.intersect1d(found.pages, pages, return_indices=True)
        scores = found.scores.copy()
        scores[here] = moved(scores[here], odds[there])
        return Scored(found.pages, scores).best_first()


def calibrate(counts: Sequence[tuple[int, int, int, int, int]]) -> str:
    """Each position's rate of clicks and the prior's weight, as JSON.

    `counts` are rows of page, answer, position, shown and clicked. The result is empty if
    the answers' clicks differ no more than chance would have them.
    """
    cells = np.array(counts, np.int64).reshape(-1, 5)
    cells = cells[_shown_to_several(cells[:, 0] << 32 | cells[:, 1], cells[:, 3])]
    pages, others, positions, shown, clicked = cells.T
    if not clicked.any():
        return ""
    overall = clicked.sum() / shown.sum()
    rates = (np.bincount(positions, clicked) + 1) / (np.bincount(positions, shown) + 1 / overall)
    _, first, pair = np.unique(pages << 32 | others, return_index=True, return_inverse=True)
    page, clicks = pages[first], np.bincount(pair, clicked)
    expected = np.bincount(pair, shown * rates[positions])
    shares = expected / np.bincount(page, expected)[page]
    totals = np.bincount(page, clicks)[page]
    # Two clicks under a page fall on one answer with a chance that its share foretells. A single
    # visitor makes no such pair, and the excess of pairs is the variance of the answers' ratios.
    excess = clicks * (clicks - 1) - 2 * shares * clicks * (totals - 1)
    excess += shares**2 * totals * (totals - 1)
    foretold = (shares * (1 - shares)) ** 2 @ (totals * (totals - 1))
    sure = excess.sum() - SURE_BY * np.sqrt(2 * foretold + 1)
    if sure <= 0:
        return ""
    return json.dumps({"rates": rates.tolist(), "prior": max(foretold / sure, LEAST_PRIOR_CLICKS)})


def factors(snapshot: Snapshot, page: int) -> tuple[Array, Array] | None:
    """The keys of the answers shown under a page, and by what each one's odds are multiplied."""
    if not (rows := click_rows.counts_under(snapshot, page)):
        return None
    calibration = json.loads(rows[0][0])
    rates, prior = np.array(calibration["rates"]), calibration["prior"]
    cells = np.array([row[1:] for row in rows])
    keys, positions, shown, clicked = cells[_shown_to_several(cells[:, 0], cells[:, 2])].T
    if not len(keys):
        return None
    keys, pair = np.unique(keys, return_inverse=True)
    expected = np.bincount(pair, shown * rates[np.minimum(positions, len(rates) - 1)])
    clicks = np.bincount(pair, clicked)
    expected *= clicks.sum() / expected.sum()
    # One click's worth is left out, so that no single visitor moves anything.
    surplus = clicks - expected
    surplus -= surplus.clip(-1, 1)
    return keys, 1 + surplus / (expected + prior)


def moved(scores: Array, by: Array) -> Array:
    """Scores from 0 to 1, with their odds multiplied."""
    return np.where(by == 1, scores, scores * by / (1 - scores + scores * by))


def _shown_to_several(answers: Array, shown: Array) -> Array:
    places = np.unique(answers, return_inverse=True)[1]
    return np.bincount(places, shown)[places] > 1
