"""Everything that the HTTP port serves to browsers."""

from starlette.routing import BaseRoute

from seealso_server.transport.gateway import Gateway
from seealso_server.web import box, curation, health, site_facts, static_files, study


def web_routes(gateway: Gateway) -> list[BaseRoute]:
    return [
        *static_files.routes(),
        *site_facts.routes(gateway),
        *curation.routes(gateway),
        *health.routes(gateway),
        *study.routes(gateway),
        *box.routes(gateway),
    ]
