"""Lists of similar items.

Items are ranked by the relatedness of their pages, with the candidates that `blend` retrieves, and
by the cosines of the SVDs of who rated and who liked them. A `Mix` ranks by the paper's measures.
"""

import numpy as np

from seealso.errors import UnknownTitle
from seealso.feedback.catalogue.content import PageVectors
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.catalogue.paper_similarity import (
    PaperFeatures,
    SimilaritySearch,
    closeness,
    measures,
    mixed,
    stepped,
)
from seealso.feedback.learning.user_items import Array
from seealso.feedback.ratings.live_model import FittedModel
from seealso.feedback.ratings.models.rating_blend import RatingBlend
from seealso.feedback.records import Mix, SimilarItem
from seealso.query.reader import Reader
from seealso.storage.feedback import item_pages, item_rows

CANDIDATES = 200  # So many come by content, and as many by ratings.
NEAREST_BY_MIX = 1_000  # The same for every page of a list, so that its pages do not overlap.
RATINGS_SHARE = 0.6  # The share of the score that ratings have between two much rated items.
HALF_SURE = 20  # With so many ratings of the less rated item, they have half that share.
LEAST_RATINGS = 5  # Fewer say nothing, as they might tell of one user.
LEAST_ALIKE = 0.3  # Ratings must make two items this alike where their pages are unrelated.


def similar_items(
    reader: Reader,
    catalogue: Catalogue,
    model: FittedModel | None,
    name: str,
    mix: Mix | None,
    wanted: slice,
) -> list[SimilarItem]:
    snapshot = reader.snapshot
    catalogue.need_named(snapshot, [name])
    place = catalogue.find(snapshot, name, loosely=True)
    if place is not None:
        own, same = catalogue.rows[place], np.array([place])
    elif not catalogue.by_page and name.isdecimal():
        raise UnknownTitle(name)
    else:
        key = snapshot.require(name)
        (own,), same = item_rows.pages_as_items(snapshot, [key]), catalogue.with_page(key)
    counts = {"text": PageVectors(reader.generation, [own.page_key]).counts()}
    bags = catalogue.pages.of(snapshot, [own.page_key]) | counts
    asking = PaperFeatures(bags, np.array([own.page_key or -1]))
    blocked = item_pages.blocked_with(snapshot, own.page)
    catalogue.need_named(snapshot, blocked)
    items = catalogue.offered(snapshot, np.append(same, catalogue.find_all(snapshot, blocked)))
    if mix:
        count, raw = max(NEAREST_BY_MIX, wanted.stop), np.zeros((3, len(catalogue)), np.float32)
        search = SimilaritySearch(reader.generation, catalogue.paper_features, items, mix, count)
        raw[:, items] = search.measures(asking, np.zeros(1, int))[:, 0]
        scores = mixed(stepped(raw).astype(np.float64), mix).round(9)
        ties = closeness(raw, mix).round(6)
    else:
        alike, sure = np.zeros((2, len(catalogue)))
        if isinstance(model, RatingBlend) and place is not None:
            ratings = np.minimum(model.counts, model.counts[place])
            sure = (ratings >= LEAST_RATINGS) * RATINGS_SHARE * ratings / (ratings + HALF_SURE)
            alike = model.likeness(place).clip(0) * (sure > 0)
        rivals = items[alike[items] > 0]
        rivals = rivals[np.argsort(-(sure * alike)[rivals], kind="stable")[:CANDIDATES]]
        related = _relatedness(reader, catalogue, own, items, rivals, wanted.stop)
        scores = (
            (1 - sure) * related + sure * alike * ((related > 0) | (alike > LEAST_ALIKE))
        ).round(6)
        ties = scores
    items = items[scores[items] > 0]
    shown = items[catalogue.best(items, scores[items], wanted, ties[items])]
    parts = stepped(measures(asking, catalogue.paper_features_of(shown))).T.tolist()
    return [
        SimilarItem(row.id, row.title, float(scores[at]), text, filed, links, row.page, row.url)
        for at, (text, filed, links) in zip(shown, parts, strict=True)
        for row in [catalogue.rows[at]]
    ]


def _relatedness(
    reader: Reader,
    catalogue: Catalogue,
    own: item_rows.ItemRow,
    items: Array,
    rivals: Array,
    count: int,
) -> Array:
    """The score of `blend` for the nearest of the items and for the `rivals`; else 0."""
    blend, pages = reader.model("blend"), reader.table.numbers_of(catalogue.page_keys)
    query = reader.page(own.page_key) if own.page_key else reader.draft(own.title)
    allowed = np.zeros(len(reader.table.keys) + 1, bool)  # The last is for items without a page.
    if catalogue.large:  # It may lack some pages.
        allowed[:-1], allowed[pages] = reader.table.recommendable, False
    allowed[pages[items]] = True
    near = blend.propose(query, max(CANDIDATES, count), allowed[:-1], exact=False)
    catalogue.need(reader.table.keys[near.pages[near.scores >= blend.floor]])
    scores = np.zeros(len(allowed))
    if len(others := np.setdiff1d(pages[rivals], [-1, *near.pages]).astype(np.int32)):
        scores[others] = blend.score(query, others)
    scores[near.pages] = near.scores
    return np.where(scores >= blend.floor, scores, 0)[pages]
