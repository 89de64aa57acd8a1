"""The site's health: what there is to do, and the kept evaluation as readers may see it now."""

from dataclasses import replace
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso import Index
from seealso.overview import things_to_do, visible_titles
from seealso.serving import build_state
from seealso_server.process.served_index import ServedIndex
from seealso_server.transport.gateway import Gateway, json_response
from seealso_server.web.evaluator import Evaluator
from seealso_server.web.json_route import json_route

_MOST_BODY_BYTES = 100


def routes(gateway: Gateway) -> list[BaseRoute]:
    def evaluator_of(served: ServedIndex) -> Evaluator:
        return Evaluator(served.index.folder, served.scratch, gateway.options.log_level)

    def to_do(served: ServedIndex, request: Request) -> dict[str, Any]:
        kept = evaluator_of(served).kept()
        tasks = things_to_do(served.index, kept.report["health"] if kept else None)
        if "write" not in gateway.scopes(request):
            # Else a link that is not among the dead ones would give a hidden page away.
            tasks = tuple(replace(task, findings=()) for task in tasks)
        return {"tasks": tasks}

    async def health(request: Request) -> Response:
        again = request.method == "POST"
        served = gateway.require(request, "write" if again else "read")
        index, evaluator = served.index, evaluator_of(served)
        if again:
            await gateway.json_body(request, _MOST_BODY_BYTES)
            evaluator.outdate()
        return json_response(await gateway.run(request, "lists", lambda _: _now(index, evaluator)))

    return [
        Route("/web/health", gateway.watched("web_health", health), methods=["GET", "POST"]),
        json_route(gateway, "to-do", "read", to_do),
    ]


def _now(index: Index, evaluator: Evaluator) -> dict[str, Any]:
    build = build_state(index)
    state, kept = evaluator.look(build.generation)
    if kept is None:
        return {"state": state, "report": None}
    del kept.report["to_do"]  # Its own route has it as it is now.
    report = _with_visible_pages(index, kept.report)
    health = report["health"]
    if health["never_recommended_count"] is not None:
        before = kept.report["health"]["never_recommended"]
        health["never_recommended_count"] -= len(before) - len(health["never_recommended"])
    changed = build.head != kept.head
    return {"state": state, "report": report, "time": kept.time, "changed_since": changed}


def _with_visible_pages(index: Index, part: Any) -> Any:
    """A copy in which every list of pages holds those visible now, under their present names."""
    if isinstance(part, dict):
        return {name: _with_visible_pages(index, value) for name, value in part.items()}
    if not isinstance(part, list):
        return part
    if not (part and isinstance(part[0], dict) and "id" in part[0]):
        return [_with_visible_pages(index, item) for item in part]
    titles = visible_titles(index, [page["id"] for page in part])
    names = {page.id: {"title": page.title, "url": page.url} for page in titles}
    return [page | names[page["id"]] for page in part if page["id"] in names]
