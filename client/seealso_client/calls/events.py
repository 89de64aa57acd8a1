"""The calls of EventService."""

import secrets
from collections.abc import Iterable, Mapping
from typing import Any

from seealso_client.calls.arguments import Id, strings
from seealso_client.remote import Call, remote
from seealso_client.v1 import events_pb2 as pb


class EventCalls:
    @remote
    def add_events(
        self, events: Iterable[pb.Event | Mapping[str, Any]], *, timeout: float | None = None
    ) -> Call[pb.EventReceipt]:
        """Store events such as `{"user": "ada", "item": "Kiln", "kind": "view"}`, all or none."""
        request = pb.AddEventsRequest(events=map(_with_text_ids, events))
        for event in request.events:
            if not event.id and not event.HasField("time"):
                event.id = secrets.token_hex(8)  # So that this client's own retry is harmless.
        return Call("AddEvents", request, timeout)

    @remote
    def add_impressions(
        self,
        impressions: Iterable[pb.Impression | Mapping[str, Any]],
        *,
        timeout: float | None = None,
    ) -> Call[pb.EventReceipt]:
        """Store lists that were shown: each a `user`, a `page`, `shown` and `clicked`."""
        request = pb.AddImpressionsRequest(impressions=map(_with_text_ids, impressions))
        return Call("AddImpressions", request, timeout)

    @remote
    def trending(
        self,
        *,
        k: int = 10,
        offset: int = 0,
        categories: Iterable[str] = (),
        days: float = 7,
        timeout: float | None = None,
    ) -> Call[list[pb.ListedItem]]:
        """What visitors took most in the last `days`, and more than before."""
        request = pb.TrendingRequest(k=k, offset=offset, categories=strings(categories), days=days)
        return Call("Trending", request, timeout, _items)

    @remote
    def recommend_from_events(
        self,
        user: Id | None = None,
        *,
        recent: Iterable[Id] = (),
        k: int = 10,
        offset: int = 0,
        exclude: Iterable[Id] = (),
        categories: Iterable[str] = (),
        timeout: float | None = None,
    ) -> Call[list[pb.ListedItem]]:
        """A personal list for a user or a session, or for `recent` items, which are not stored."""
        request = pb.RecommendFromEventsRequest(
            user="" if user is None else str(user),
            recent=strings(recent),
            k=k,
            offset=offset,
            exclude=strings(exclude),
            categories=strings(categories),
        )
        return Call("RecommendFromEvents", request, timeout, _items)

    @remote
    def click_through(self, *, timeout: float | None = None) -> Call[pb.ClickThrough]:
        """How often shown lists were clicked, by model and position."""
        return Call("GetClickThrough", pb.GetClickThroughRequest(), timeout)

    @remote
    def events_status(self, *, timeout: float | None = None) -> Call[pb.EventsStatus]:
        """How many events there are, and the box's settings."""
        return Call("GetEventsStatus", pb.GetEventsStatusRequest(), timeout)


def _with_text_ids(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return given
    return {k: str(v) if isinstance(v, int) and k != "time" else v for k, v in given.items()}


def _items(reply: pb.ListedItems) -> list[pb.ListedItem]:
    return list(reply.items)
