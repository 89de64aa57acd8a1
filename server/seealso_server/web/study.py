"""The two calls of a study's readers. They take an invitation's token, and no key of the server."""

import asyncio
from collections.abc import Callable
from functools import partial

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso import Index, serving
from seealso.errors import BadInput, SeealsoError
from seealso_server.admission import QueueName
from seealso_server.auth.keys import Unauthenticated
from seealso_server.transport.gateway import Gateway, json_response
from seealso_server.web.json_route import whole_number

_MOST_BODY_BYTES = 1_000
_REFUSAL = "this invitation is not valid; ask for a new link"


class _Rating(msgspec.Struct, forbid_unknown_fields=True):
    pair: int
    rating: int | None  # None skips it.


def routes(gateway: Gateway) -> list[BaseRoute]:
    async def invited(request: Request) -> tuple[Index, str]:
        """The request's index and token.

        This comes before all else and has one refusal, so a stranger cannot tell which indexes
        exist. For the same reason, the caller's deadline does not apply to it.
        """
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        try:
            index = gateway.served(request).index
            await asyncio.to_thread(serving.check_invitation, index, token)
        except SeealsoError:
            raise Unauthenticated(_REFUSAL) from None
        return index, token

    async def sheet_from(
        request: Request, queue: QueueName, work: Callable[[], object]
    ) -> Response:
        try:
            return json_response(await gateway.run(request, queue, lambda _: work()))
        except serving.NotInvited:
            raise Unauthenticated(_REFUSAL) from None

    async def sheet(request: Request) -> Response:
        index, token = await invited(request)
        number = whole_number(request, "number")
        return await sheet_from(request, "lists", lambda: serving.study_sheet(index, token, number))

    async def answer(request: Request) -> Response:
        index, token = await invited(request)
        body = await gateway.json_body(request, _MOST_BODY_BYTES)
        try:
            given = msgspec.json.decode(body, type=_Rating)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BadInput(f"the answer is wrong: {error}") from None
        store_it = partial(serving.answer_study, index, token, given.pair, given.rating)
        return await sheet_from(request, "writes", store_it)

    return [
        Route("/web/study/sheet", gateway.watched("study_sheet", sheet)),
        Route("/web/study/answer", gateway.watched("study_answer", answer), methods=["POST"]),
    ]
