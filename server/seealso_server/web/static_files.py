"""The static files. They hold no data and no key, so anyone may have them."""

import hashlib
from mimetypes import guess_type
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

# As in static/app.js, which draws them.
VIEWS = (
    "", "search", "page", "compare", "map", "draft", "orphans", "accepted", "review", "choices",
    "health", "task", "visitors", "ratings", "sites", "key",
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
}
_FOR_GOOD = "max-age=31536000, immutable"


def routes() -> list[BaseRoute]:
    """A page names its files by the version of them all. So a browser need not check each of the
    three dozen, and an upgrade never mixes old and new ones.
    """
    folder = Path(__file__).with_name("static")
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*.*"))
    }
    version = hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    for page in ("index.html", "study.html"):
        files[page] = files[page].replace(b'="static/', f'="static/v-{version}/'.encode())

    def serving(path: str, fixed: str | None = None) -> Route:
        async def send(request: Request) -> Response:
            if (name := fixed or request.path_params["name"]) not in files:
                raise HTTPException(404)
            keep = _FOR_GOOD if request.path_params.get("version") == version else "no-cache"
            headers = _HEADERS | {"cache-control": keep, "etag": f'"{version}"'}
            if version in request.headers.get("if-none-match", ""):
                return Response(None, 304, headers)
            return Response(files[name], 200, headers, guess_type(name)[0])

        return Route(path, send)

    return [
        *(serving(f"/{view}", "index.html") for view in VIEWS),
        serving("/study", "study.html"),
        serving("/box.js", "box.js"),
        serving("/static/v-{version}/{name:path}"),
        serving("/static/{name:path}"),
    ]
