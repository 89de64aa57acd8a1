"""RatingService."""

from msgspec import to_builtins

from seealso.errors import BadInput
from seealso.ratings import Item, Prediction, Rating
from seealso_client.v1 import ratings_pb2 as pb
from seealso_server.admission import Deadline
from seealso_server.process.served_index import ServedIndex
from seealso_server.services.endpoint import (
    DEFAULT_K,
    MAX_CATEGORIES,
    MAX_EXCLUDED,
    answers,
    at_most,
    steps,
)

MAX_RATINGS = 100_000
MAX_ITEMS = 10_000
_PAIRS_A_STEP = 2_000


@answers("PredictRatings", "ratings")
def predict_ratings(
    served: ServedIndex, request: pb.PredictRatingsRequest, deadline: Deadline
) -> pb.PredictRatingsResponse:
    at_most(MAX_RATINGS, "pairs", request.pairs)
    pairs = [(pair.user, pair.item) for pair in request.pairs]
    # The model works a user at a time, so a user's pairs stay in as few steps as can be.
    order = sorted(range(len(pairs)), key=lambda position: pairs[position][0])
    found: dict[int, Prediction] = {}
    for positions in steps(order, _PAIRS_A_STEP, deadline):
        part = served.ratings.predict([pairs[at] for at in positions], because=request.because)
        found.update(zip(positions, part, strict=True))
    return pb.PredictRatingsResponse(
        predictions=(to_builtins(found[at]) for at in range(len(pairs)))
    )


@answers("Recommend", "ratings")
def recommend(
    served: ServedIndex, request: pb.RecommendRequest, deadline: Deadline
) -> pb.RecommendResponse:
    at_most(MAX_EXCLUDED, "exclude", request.exclude)
    at_most(MAX_CATEGORIES, "genres", request.genres)
    found = served.ratings.recommend(
        request.user or None,
        ratings=sorted(request.ratings.items()),  # A map's order differs from run to run.
        k=request.k or DEFAULT_K,
        offset=request.offset,
        exclude=tuple(request.exclude),
        genres=tuple(request.genres),
        because=request.because,
    )
    return pb.RecommendResponse(recommendations=map(to_builtins, found))


@answers("ListRatings", "ratings")
def list_ratings(
    served: ServedIndex, request: pb.ListRatingsRequest, deadline: Deadline
) -> pb.ListRatingsResponse:
    return pb.ListRatingsResponse(ratings=map(to_builtins, served.ratings.ratings_of(request.user)))


@answers("GetRatingsStatus", "ratings")
def get_status(
    served: ServedIndex, request: pb.GetRatingsStatusRequest, deadline: Deadline
) -> pb.RatingsStatus:
    return pb.RatingsStatus(**to_builtins(served.ratings.status()))


@answers("AddRatings", "write")
def add_ratings(served: ServedIndex, request: pb.AddRatingsRequest, deadline: Deadline) -> pb.Count:
    at_most(MAX_RATINGS, "ratings", request.ratings)
    ratings = []
    for position, given in enumerate(request.ratings):
        if not given.HasField("rating"):
            raise BadInput(f"ratings[{position}]: rating is missing")
        time = given.time if given.HasField("time") else None
        ratings.append(Rating(given.user, given.item, given.rating, time))
    return pb.Count(count=served.ratings.add_ratings(ratings))


@answers("DeleteRatings", "write")
def delete_ratings(
    served: ServedIndex, request: pb.DeleteRatingsRequest, deadline: Deadline
) -> pb.Count:
    at_most(MAX_RATINGS, "pairs", request.pairs)
    return pb.Count(count=served.ratings.delete_ratings([(p.user, p.item) for p in request.pairs]))


@answers("AddItems", "write")
def add_items(
    served: ServedIndex, request: pb.AddItemsRequest, deadline: Deadline
) -> pb.AddItemsResponse:
    at_most(MAX_ITEMS, "items", request.items)
    items = [
        Item(
            item.id,
            item.title,
            item.year if item.HasField("year") else None,
            tuple(item.genres),
            item.page if item.HasField("page") else None,
        )
        for item in request.items
    ]
    return pb.AddItemsResponse(matches=map(to_builtins, served.ratings.add_items(items)))


@answers("DeleteItems", "write")
def delete_items(
    served: ServedIndex, request: pb.DeleteItemsRequest, deadline: Deadline
) -> pb.Count:
    at_most(MAX_ITEMS, "items", request.items)
    return pb.Count(count=served.ratings.delete_items(list(request.items)))


@answers("EraseUser", "write")
def erase_user(served: ServedIndex, request: pb.EraseUserRequest, deadline: Deadline) -> pb.Count:
    return pb.Count(count=served.ratings.erase_user(request.user))
