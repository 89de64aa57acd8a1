"""The calls of the API, apart from how they travel. Importing this fills `ENDPOINTS`."""

from seealso_server.services import choices, events, pages, ratings, reconciling, related
from seealso_server.services.endpoint import ENDPOINTS, Endpoint

__all__ = [
    "ENDPOINTS",
    "Endpoint",
    "choices",
    "events",
    "pages",
    "ratings",
    "reconciling",
    "related",
]
