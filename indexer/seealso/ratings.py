"""Rating predictions and personal lists, helped by the pages about the rated items."""

from seealso.feedback.ratings import Ratings
from seealso.feedback.records import (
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
