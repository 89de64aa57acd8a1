"""How often visitors click the lists that they are shown, and which of two models does better."""

import math

import numpy as np

from seealso.evaluation.intervals import with_variance
from seealso.evaluation.report import ClickRateDifference, ClickThrough, ModelClicks, PositionClicks
from seealso.storage.feedback import click_rows
from seealso.storage.feedback.state import EventState
from seealso.storage.snapshot import Snapshot


def click_through(snapshot: Snapshot) -> ClickThrough:
    """The comparison is of the models that the box splits visitors between, else of the top two.

    Lists whose model was fixed stand in other places, and so count in no comparison.
    """
    positions: dict[str, list[PositionClicks]] = {}
    for model, at, shown, clicked in click_rows.by_position(snapshot):
        rate = round(clicked / shown, 4)
        positions.setdefault(model, []).append(PositionClicks(at + 1, shown, clicked, rate))
    found = [_rate(snapshot, model, None, tuple(each)) for model, each in positions.items()]
    models = sorted(filter(None, found), key=lambda each: -each.lists)
    state = EventState.read(snapshot)
    names, since = state.compare.split(), state.compared_from if state.compare else 0
    rivals = (_rate(snapshot, name, since) for name in names or [each.model for each in models])
    pair = list(filter(None, rivals))[:2]
    return ClickThrough(tuple(models), _compared(*pair) if len(pair) == 2 else None)


def _rate(
    snapshot: Snapshot,
    model: str,
    compared_from: int | None,
    positions: tuple[PositionClicks, ...] = (),
) -> ModelClicks | None:
    """One visitor's lists are not independent, so the variance is that between visitors."""
    if not (visitors := click_rows.by_visitor(snapshot, model, compared_from)):
        return None
    lists, clicked = np.array(visitors).T
    rate = float(clicked.sum() / lists.sum())
    variance = float(np.square(clicked - rate * lists).sum() / lists.sum() ** 2)
    found = with_variance(rate, variance, len(visitors))
    counts = int(lists.sum()), int(clicked.sum())
    return ModelClicks(model, *counts, found.value, found.low, found.high, positions)


def _compared(first: ModelClicks, second: ModelClicks) -> ClickRateDifference:
    """Newcombe's interval, from the two of Wilson."""
    difference = second.rate - first.rate
    low = difference - math.hypot(second.rate - second.low, first.high - first.rate)
    high = difference + math.hypot(second.high - second.rate, first.rate - first.low)
    difference, low, high = (round(x, 4) for x in (difference, low, high))
    winner = second.model if low > 0 else first.model if high < 0 else ""
    return ClickRateDifference(
        first.model, second.model, difference, low, high, first.rate, second.rate, winner
    )
