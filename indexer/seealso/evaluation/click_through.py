"""How often visitors click the lists that they are shown, and which of two models does better."""

import math

import numpy as np

from seealso.evaluation.intervals import with_variance
from seealso.evaluation.report import ClickRateDifference, ClickThrough, ModelClicks, PositionClicks
from seealso.storage.feedback import click_rows
from seealso.storage.feedback.state import EventState
from seealso.storage.snapshot import Snapshot


def click_through(snapshot: Snapshot) -> ClickThrough:
    """The comparison is of the models that the box splits visitors between, else of the top two."""
    positions: dict[str, list[PositionClicks]] = {}
    for model, at, shown, clicked in click_rows.by_position(snapshot):
        rate = round(clicked / shown, 4)
        positions.setdefault(model, []).append(PositionClicks(at + 1, shown, clicked, rate))
    found = [_rate(snapshot, model, 0, tuple(each)) for model, each in positions.items()]
    models = sorted(filter(None, found), key=lambda each: -each.lists)
    state = EventState.read(snapshot)
    pair = models[:2]
    if state.compare:
        rivals = (_rate(snapshot, name, state.compared_from) for name in state.compare.split())
        pair = list(filter(None, rivals))
    return ClickThrough(tuple(models), _compared(*pair) if len(pair) == 2 else None)


def _rate(
    snapshot: Snapshot, model: str, from_day: int, positions: tuple[PositionClicks, ...] = ()
) -> ModelClicks | None:
    """One visitor's lists are not independent, so the variance is that between visitors."""
    if not (visitors := click_rows.by_visitor(snapshot, model, from_day)):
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
    return ClickRateDifference(
        first.model, second.model, *(round(x, 4) for x in (difference, low, high))
    )
