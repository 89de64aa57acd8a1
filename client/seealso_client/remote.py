"""Lets one definition of a method serve the blocking and the asynchronous client."""

import functools
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from google.protobuf.message import Message

from seealso_client.errors import BadInput, ClientError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(slots=True)
class Call(Generic[Result]):
    """A call that is yet to be sent."""

    method: str
    request: Message | Iterator[Message]
    timeout: float | None
    unwrap: Callable[[Any], Result] = lambda reply: reply


class Blocking:
    """Marks a client whose methods return their results."""


class Asynchronous:
    """Marks a client whose methods are awaited."""


class remote(Generic[Arguments, Result]):
    """Turns a method that describes a `Call` into one that has the client send it."""

    def __init__(self, describe: Callable[Concatenate[Any, Arguments], Call[Result]]) -> None:
        self._describe = describe

    @overload
    def __get__(self, client: None, owner: type) -> Callable[..., Call[Result]]: ...
    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(
        self, client: Asynchronous, owner: type
    ) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self._describe

        @functools.wraps(self._describe.__get__(client))
        def method(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
            try:
                call = self._describe(client, *args, **kwargs)
            except ClientError:
                raise
            except ValueError as error:  # Protobuf raises this for a wrong field.
                raise BadInput(str(error)) from error
            return client._send(call)

        setattr(client, method.__name__, method)  # Later calls find it without this method.
        return method
