"""Lists of similar items."""

import numpy as np

from seealso.errors import UnknownTitle
from seealso.feedback.catalogue.content import PageVectors
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.catalogue.paper_similarity import closeness, mixed, stepped
from seealso.feedback.learning.user_items import Array
from seealso.feedback.ratings.live_model import FittedModel
from seealso.feedback.ratings.models.rating_blend import RatingBlend
from seealso.feedback.records import Mix, SimilarItem
from seealso.query.reader import Reader
from seealso.storage.feedback import item_pages, item_rows

CANDIDATES = 200  # By content, and by ratings.
RATINGS_SHARE = 0.6  # Of the score, for two items with very many ratings.
HALF_SURE = 20  # With so many ratings of the less rated item, they have half that share.
LEAST_RATINGS = 5  # Fewer say nothing, as they might tell of one user.
LEAST_ALIKE = 0.3  # By ratings, for an item that its page does not relate.


def similar_items(
    reader: Reader,
    catalogue: Catalogue,
    model: FittedModel | None,
    name: str,
    mix: Mix | None,
    wanted: slice,
) -> list[SimilarItem]:
    snapshot = reader.snapshot
    place = catalogue.find(snapshot, name, loosely=True)
    if place is not None:
        own, same = catalogue.rows[place], np.array([place])
    elif not catalogue.by_page and name.isdecimal():
        raise UnknownTitle(name)
    else:
        key = snapshot.require(name)
        (own,), same = item_rows.pages_as_items(snapshot, key), catalogue.with_page(key)
    counts = {"text": PageVectors(reader.generation, [own.page_key]).counts()}
    bags = catalogue.pages.of(snapshot, [own.page_key]) | counts
    blocked = item_pages.blocked_with(snapshot, own.page)
    items = catalogue.offered(snapshot, np.append(same, catalogue.find_all(snapshot, blocked)))
    if mix:
        raw = catalogue.similarities.of_bags(bags)[:, 0]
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
    parts = stepped(catalogue.similarities_of(shown).of_bags(bags)[:, 0]).T.tolist()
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
    allowed[pages[items]] = True
    near = blend.propose(query, max(CANDIDATES, count), allowed[:-1], exact=False)
    scores = np.zeros(len(allowed))
    if len(others := np.setdiff1d(pages[rivals], [-1, *near.pages]).astype(np.int32)):
        scores[others] = blend.score(query, others)
    scores[near.pages] = near.scores
    return np.where(scores >= blend.floor, scores, 0)[pages]
