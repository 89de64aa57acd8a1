"""The list that one visitor of the box gets: from which model, and with which newcomer in it."""

import random
from collections import Counter
from dataclasses import replace
from typing import cast

from seealso.queries import MAX_K, ListOptions, ModelName, RelatedList
from seealso.query.reader import Reader
from seealso.storage.feedback import click_rows
from seealso.storage.feedback.state import EventState

EXPLORED_SHARE = 0.25  # Of the default lists: their last place goes to a page from further down.
RUNNERS_UP = 10


def compared_model(state: EventState, visitor: str) -> ModelName | None:
    """The side of the comparison that chance has put a visitor on, while there is one."""
    if not (state.box and state.compare):
        return None
    chance = random.Random(_seed(state, visitor) + state.compare.encode())
    return cast(ModelName, chance.choice(state.compare.split()))


def _seed(state: EventState, visitor: str) -> bytes:
    return state.secret + visitor.encode(errors="replace")


def list_for(
    reader: Reader, visitor: str, key: int, options: ListOptions
) -> tuple[RelatedList, ModelName]:
    """A visitor keeps their model, and gets the same list when they come back."""
    state = EventState.read(reader.snapshot)
    if options.model == "blend" and (model := compared_model(state, visitor)):
        options = replace(options, model=model)
    chance, k = random.Random(_seed(state, visitor) + b" %d" % key), options.k
    # Both sides of a comparison explore, so that it is fair.
    learning = state.box and (options.model == "blend" or options.model in state.compare.split())
    if not (learning and k > 1 and chance.random() < EXPLORED_SHARE):
        return reader.related([key], options), options.model
    longer = replace(options, k=min(k + RUNNERS_UP, MAX_K))
    found = reader.related([key], longer)
    shown, others = found.related[:k], found.related[k:]
    if others and len(reader.choices(found.id, "pin")) < k:
        seen = Counter(click_rows.times_shown(reader.snapshot, found.id))
        shown = (*shown[:-1], *chance.choices(others, [1 / (1 + seen[o.id]) for o in others]))
    return replace(found, related=shown, more=bool(others)), options.model
