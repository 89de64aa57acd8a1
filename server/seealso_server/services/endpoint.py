"""Ties a method of the .proto to the function that answers it."""

from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from google.protobuf.message import Message

from seealso.errors import BadInput, TooLarge
from seealso_client.protocol import METHODS, Method, short_names
from seealso_server.admission import Deadline, QueueName
from seealso_server.auth.keys import Scope
from seealso_server.process.served_index import ServedIndex

Handler = Callable[[ServedIndex, Any, Deadline], Message]
AnyHandler = TypeVar("AnyHandler", bound=Handler)
Value = TypeVar("Value")
# A plain call is a look-up, a usual one takes milliseconds, and a bulk one may take seconds.
Cost = Literal["plain", "usual", "bulk"]

DEFAULT_K = 10
DEFAULT_LONG_K = 100  # For lists that are worked through rather than shown.
MAX_EXCLUDED = 10_000
MAX_CATEGORIES = 1_000


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: Method
    scope: Scope
    queue: QueueName
    answer: Handler
    cost: Callable[[Any], Cost]
    # Whether a request's reply stays the same until the index changes, and so may be cached.
    repeatable: Callable[[Any], bool] | None


ENDPOINTS: dict[str, Endpoint] = {}
# Anybody may send events, so they must not be able to fill the queue of the editors' writes.
_QUEUE_OF_SCOPE: dict[str, QueueName] = {"ratings": "ratings", "events": "events"}


def answers(
    name: str,
    scope: Scope,
    queue: QueueName | None = None,
    cost: Callable[[Any], Cost] = lambda request: "usual",
    repeatable: Callable[[Any], bool] | None = None,
) -> Callable[[AnyHandler], AnyHandler]:
    method = METHODS[name]
    queue = queue or _QUEUE_OF_SCOPE.get(scope, "lists" if method.read_only else "writes")

    def register(answer: AnyHandler) -> AnyHandler:
        ENDPOINTS[name] = Endpoint(method, scope, queue, answer, cost, repeatable)
        return answer

    return register


def at_most(limit: int, field: str, values: Sized) -> None:
    if len(values) > limit:
        raise TooLarge(f"{field} may hold at most {limit:,}, not {len(values):,}")


def enum_name(field: Any, number: int) -> Any:
    """The short name of an enum field's value, or "" where it is unset."""
    names = {0: ""} | {n: name for name, n in short_names(field.enum_type).items()}
    if number not in names:
        raise BadInput(f"{field.name} has no value {number}")
    return names[number]


def steps(values: Sequence[Value], size: int, deadline: Deadline) -> Iterator[Sequence[Value]]:
    """A batch in slices, which end when the caller no longer waits."""
    for start in range(0, len(values), size):
        deadline.check()
        yield values[start : start + size]
