"""The two calls of a study's readers. They take an invitation's token, and no key of the server."""

from collections.abc import Callable

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso.errors import BadInput
from seealso.storage.store import Store
from seealso.storage.study import StudyTables
from seealso.study import questionnaire
from seealso.study.invitations import NotInvited, reader_of
from seealso_server.admission import QueueName
from seealso_server.auth.keys import Unauthenticated
from seealso_server.transport.gateway import Gateway, json_response
from seealso_server.web.json_route import whole_number

_MOST_BODY_BYTES = 1_000


class _Answer(msgspec.Struct, forbid_unknown_fields=True):
    pair: int
    rating: int | None  # None skips it.


def routes(gateway: Gateway) -> list[BaseRoute]:
    async def as_reader(
        request: Request, queue: QueueName, work: Callable[[Store, str], object]
    ) -> object:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        store = gateway.served(request).index.store
        try:
            return await gateway.run(request, queue, lambda _: work(store, token))
        except NotInvited as error:
            raise Unauthenticated(str(error)) from None

    def check(store: Store, token: str) -> None:
        with store.read() as snapshot:
            reader_of(StudyTables(snapshot), token)

    async def sheet(request: Request) -> Response:
        number = whole_number(request, "number")
        found = await as_reader(
            request, "lists", lambda store, token: questionnaire.sheet(store, token, number)
        )
        return json_response(found)

    async def answer(request: Request) -> Response:
        body = await gateway.json_body(request, _MOST_BODY_BYTES)
        await as_reader(request, "lists", check)  # A stranger gets no turn at the write lock.
        try:
            given = msgspec.json.decode(body, type=_Answer)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BadInput(f"the answer is wrong: {error}") from None

        def store_it(store: Store, token: str) -> questionnaire.Sheet:
            questionnaire.answer(store, token, given.pair, given.rating)
            return questionnaire.sheet(store, token)

        return json_response(await as_reader(request, "writes", store_it))

    return [
        Route("/web/study/sheet", gateway.watched("study_sheet", sheet)),
        Route("/web/study/answer", gateway.watched("study_answer", answer), methods=["POST"]),
    ]
