"""Ties a method of the .proto to the function that answers it."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf.message import Message

from seealso.errors import TooLarge
from seealso_client.protocol import METHODS, Method
from seealso_server.auth.keys import Scope
from seealso_server.queues import Turn
from seealso_server.site import LaneName, Site

Answer = Callable[[Site, Any, Turn], Message]
AnyAnswer = TypeVar("AnyAnswer", bound=Answer)
Value = TypeVar("Value")

DEFAULT_K = 10
DEFAULT_LONG_K = 100  # For lists that are worked through rather than shown.
MAX_EXCLUDED = 10_000
MAX_CATEGORIES = 1_000


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: Method
    scope: Scope
    lane: LaneName
    answer: Answer


ENDPOINTS: dict[str, Endpoint] = {}

_LANE_OF_SCOPE: dict[Scope, LaneName] = {"read": "lists", "ratings": "ratings", "write": "writes"}


def answers(
    method: str, scope: Scope, lane: LaneName | None = None
) -> Callable[[AnyAnswer], AnyAnswer]:
    def register(answer: AnyAnswer) -> AnyAnswer:
        ENDPOINTS[method] = Endpoint(METHODS[method], scope, lane or _LANE_OF_SCOPE[scope], answer)
        return answer

    return register


def at_most(limit: int, field: str, values: Sized) -> None:
    if len(values) > limit:
        raise TooLarge(f"{field} may hold at most {limit:,}, not {len(values):,}")


def steps(values: Sequence[Value], size: int, turn: Turn) -> Iterator[Sequence[Value]]:
    """A batch in slices, between which other calls get their turns and the deadline is checked."""
    for start in range(0, len(values), size):
        if start:
            turn.let_others_by()
        yield values[start : start + size]
