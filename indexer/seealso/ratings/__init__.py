"""Rating predictions and personal lists, helped by the pages about the rated items."""

from seealso.ratings.facade import Ratings
from seealso.ratings.shapes import (
    Influence,
    Item,
    Match,
    Mix,
    Prediction,
    Rating,
    RatingsStatus,
    Recommendation,
    SimilarItem,
)

__all__ = [
    "Influence",
    "Item",
    "Match",
    "Mix",
    "Prediction",
    "Rating",
    "Ratings",
    "RatingsStatus",
    "Recommendation",
    "SimilarItem",
]
