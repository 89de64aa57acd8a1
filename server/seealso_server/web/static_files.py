"""The static files. They hold no data and no key, so anyone may have them."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.staticfiles import StaticFiles

# As in static/app.js, which draws them.
VIEWS = (
    "", "search", "page", "compare", "map", "draft", "orphans", "choices", "health", "visitors",
    "ratings", "sites", "key",
)  # fmt: skip

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' https: http:",  # The pages' own pictures, which stay on their site.
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # No string can become markup, even by mistake.
    "trusted-types 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",  # Kept, but checked: an upgrade never mixes old and new files.
}


def routes() -> list[BaseRoute]:
    folder = StaticFiles(directory=Path(__file__).with_name("static"))

    def serving(path: str, name: str | None = None) -> Route:
        async def send(request: Request) -> Response:
            response = await folder.get_response(name or request.path_params["name"], request.scope)
            response.headers.update(_HEADERS)
            return response

        return Route(path, send)

    return [
        *(serving(f"/{view}", "index.html") for view in VIEWS),
        serving("/study", "study.html"),
        serving("/box.js", "box.js"),
        serving("/static/{name:path}"),
    ]
