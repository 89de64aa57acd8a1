"""EventService."""

from typing import Any

from msgspec import to_builtins

from seealso.events import Event, Impression
from seealso.queries import ModelName
from seealso_client.v1 import events_pb2 as pb
from seealso_server.admission import Deadline
from seealso_server.process.served_index import ServedIndex
from seealso_server.services.endpoint import (
    DEFAULT_K,
    MAX_CATEGORIES,
    MAX_EXCLUDED,
    answers,
    at_most,
)

MAX_EVENTS = 100_000
MAX_IMPRESSIONS = 10_000


@answers("AddEvents", "events")
def add_events(
    served: ServedIndex, request: pb.AddEventsRequest, deadline: Deadline
) -> pb.EventReceipt:
    at_most(MAX_EVENTS, "events", request.events)
    return pb.EventReceipt(**to_builtins(served.events.add(map(_event, request.events))))


@answers("AddImpressions", "events")
def add_impressions(
    served: ServedIndex, request: pb.AddImpressionsRequest, deadline: Deadline
) -> pb.EventReceipt:
    at_most(MAX_IMPRESSIONS, "impressions", request.impressions)
    receipt = served.events.add_impressions(map(_impression, request.impressions))
    return pb.EventReceipt(**to_builtins(receipt))


@answers("Trending", "read", queue="ratings")
def trending(
    served: ServedIndex, request: pb.TrendingRequest, deadline: Deadline
) -> pb.ListedItems:
    found = served.events.trending(days=request.days or 7, **_list_options(request))
    return pb.ListedItems(items=map(to_builtins, found))


@answers("RecommendFromEvents", "ratings")
def recommend(
    served: ServedIndex, request: pb.RecommendFromEventsRequest, deadline: Deadline
) -> pb.ListedItems:
    at_most(MAX_EXCLUDED, "exclude", request.exclude)
    found = served.events.recommend(
        request.user or None,
        recent=request.recent,
        exclude=request.exclude,
        **_list_options(request),
    )
    return pb.ListedItems(items=map(to_builtins, found))


@answers("GetClickThrough", "ratings")
def get_click_through(
    served: ServedIndex, request: pb.GetClickThroughRequest, deadline: Deadline
) -> pb.ClickThrough:
    return pb.ClickThrough(**to_builtins(served.events.click_through()))


@answers("GetEventsStatus", "ratings")
def get_status(
    served: ServedIndex, request: pb.GetEventsStatusRequest, deadline: Deadline
) -> pb.EventsStatus:
    return pb.EventsStatus(**to_builtins(served.events.status()))


def _event(given: Any) -> Event:
    time = given.time if given.HasField("time") else None
    return Event(given.user, given.item, given.kind or "view", time, given.session, given.id)


def _impression(given: Any) -> Impression:
    model: ModelName = given.model or "blend"
    return Impression(given.user, given.page, given.shown, given.clicked, model, given.fixed)


def _list_options(request: pb.TrendingRequest | pb.RecommendFromEventsRequest) -> dict[str, Any]:
    at_most(MAX_CATEGORIES, "categories", request.categories)
    return {"k": request.k or DEFAULT_K, "offset": request.offset, "categories": request.categories}
