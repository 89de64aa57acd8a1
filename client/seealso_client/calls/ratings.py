"""The calls of RatingService."""

from collections.abc import Iterable, Mapping
from typing import Any

from seealso_client.calls.arguments import Id, strings
from seealso_client.remote import Call, remote
from seealso_client.v1 import ratings_pb2 as pb


class RatingCalls:
    @remote
    def predict(
        self, pairs: Iterable[tuple[Id, Id]], *, because: int = 0, timeout: float | None = None
    ) -> Call[list[pb.Prediction]]:
        """A prediction for each user and item, with the `because` ratings that moved it most."""
        request = pb.PredictRatingsRequest(pairs=_user_items(pairs), because=because)
        return Call("PredictRatings", request, timeout, lambda reply: list(reply.predictions))

    @remote
    def recommend(
        self,
        user: Id | None = None,
        *,
        ratings: Mapping[Any, float] | None = None,
        k: int = 10,
        offset: int = 0,
        exclude: Iterable[Id] = (),
        genres: Iterable[str] = (),
        because: int = 0,
        timeout: float | None = None,
    ) -> Call[list[pb.Recommendation]]:
        """A personal list for a user, or for `ratings` by item, which are not stored."""
        request = pb.RecommendRequest(
            user="" if user is None else str(user),
            ratings={str(item): rating for item, rating in (ratings or {}).items()},
            k=k,
            offset=offset,
            exclude=strings(exclude),
            genres=strings(genres),
            because=because,
        )
        return Call("Recommend", request, timeout, lambda reply: list(reply.recommendations))

    @remote
    def ratings_of(self, user: Id, *, timeout: float | None = None) -> Call[list[pb.Rating]]:
        """What a user has rated."""
        request = pb.ListRatingsRequest(user=str(user))
        return Call("ListRatings", request, timeout, lambda reply: list(reply.ratings))

    @remote
    def ratings_status(self, *, timeout: float | None = None) -> Call[pb.RatingsStatus]:
        """How many ratings, users and items there are."""
        return Call("GetRatingsStatus", pb.GetRatingsStatusRequest(), timeout)

    @remote
    def add_ratings(
        self,
        ratings: Iterable[tuple[Id, Id, float] | tuple[Id, Id, float, float]],
        *,
        timeout: float | None = None,
    ) -> Call[int]:
        """Store (user, item, rating) or (user, item, rating, time), all or none; say how many."""
        request = pb.AddRatingsRequest()
        for user, item, rating, *time in ratings:
            when = time[0] if time else None
            request.ratings.add(user=str(user), item=str(item), rating=rating, time=when)
        return Call("AddRatings", request, timeout, _count)

    @remote
    def delete_ratings(
        self, pairs: Iterable[tuple[Id, Id]], *, timeout: float | None = None
    ) -> Call[int]:
        """Delete the rating of each user and item; say how many there were."""
        request = pb.DeleteRatingsRequest(pairs=_user_items(pairs))
        return Call("DeleteRatings", request, timeout, _count)

    @remote
    def add_items(
        self, items: Iterable[pb.Item | Mapping[str, Any]], *, timeout: float | None = None
    ) -> Call[list[pb.Match]]:
        """Add or replace items, and say which pages they were matched to."""
        request = pb.AddItemsRequest(items=items)
        return Call("AddItems", request, timeout, lambda reply: list(reply.matches))

    @remote
    def delete_items(self, items: Iterable[Id], *, timeout: float | None = None) -> Call[int]:
        """Delete items and their ratings; say how many items there were."""
        request = pb.DeleteItemsRequest(items=strings(items))
        return Call("DeleteItems", request, timeout, _count)

    @remote
    def erase_user(self, user: Id, *, timeout: float | None = None) -> Call[int]:
        """Erase a user's ratings; say how many there were."""
        return Call("EraseUser", pb.EraseUserRequest(user=str(user)), timeout, _count)


def _user_items(pairs: Iterable[tuple[Id, Id]]) -> list[pb.UserItem]:
    return [pb.UserItem(user=str(user), item=str(item)) for user, item in pairs]


def _count(reply: pb.Count) -> int:
    return reply.count
