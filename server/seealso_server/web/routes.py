"""Everything that the HTTP port serves to browsers."""

from starlette.routing import BaseRoute

from seealso_server.transport.gateway import Gateway
from seealso_server.web import box, files, health, site_facts, study


def web_routes(gateway: Gateway) -> list[BaseRoute]:
    return [
        *files.routes(),
        *site_facts.routes(gateway),
        *health.routes(gateway),
        *study.routes(gateway),
        *box.routes(gateway),
    ]
