"""The site as points on a plane, with pages on one subject close together.

t-SNE lays out a few hundred landmarks, once a generation. Each page then stands by the landmark
that it is most like, so the cost grows only in step with the site, and a new page finds its place.
"""

from typing import NamedTuple

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation
from seealso.query.page_facts import orphaned
from seealso.query.reader import Reader
from seealso.signals.concepts import Concepts
from seealso.signals.links import Links
from seealso.signals.meaning import Meaning
from seealso.sparse.dense import unit
from seealso.sparse.kernels import Array

MOST_PAGES = 20_000  # A larger site is sampled.
_LANDMARKS = 500
_TOPICS = 24
_NAMING_PAGES = 2
_SHORT_TITLE = 20  # Characters. A longer one makes a worse name for a topic.


class MapPage(NamedTuple):
    id: str
    title: str
    x: float  # From 0 to 1, as y is.
    y: float
    topic: int
    orphan: bool


class Topic(NamedTuple):
    name: str  # The titles of its most typical pages.
    x: float
    y: float


class Landmarks(NamedTuple):
    vectors: Array
    places: Array
    topics: Array


_LAYOUT = Slot[Landmarks](Lifetime.GENERATION)
_LAYOUT_OF_A_GROWN_SITE = Slot[Landmarks](Lifetime.STATE)


def site_map(reader: Reader) -> tuple[list[MapPage], list[Topic]]:
    """The visible pages, the most linked first, and their topics, the largest first."""
    generation, table = reader.generation, reader.table
    if not len(pages := table.sample(MOST_PAGES)):
        return [], []
    in_links = generation[Links].in_links.astype(np.int64)
    pages = pages[np.lexsort((table.keys[pages], -in_links[pages]))]
    vectors = _vectors(generation, pages)
    # From the site as it was built, so that it does not matter when a process first drew it.
    if 2 * generation.facts.pages >= len(pages):
        marks = generation.cache.get(_LAYOUT, lambda: _landmarks(generation.as_built))
    else:
        marks = generation.cache.get(_LAYOUT_OF_A_GROWN_SITE, lambda: _landmarks(generation))

    nearest = np.argmax(vectors @ marks.vectors.T, axis=1)
    _, outward, around = table.chances(pages)
    # A landmark's pages fill a disc, whose area grows with their number.
    radius = 0.3 * np.sqrt(np.bincount(nearest)[nearest] * outward / len(pages))
    radius *= 1 if len(pages) > len(marks.places) else 0.2
    angle = 2 * np.pi * around
    places = marks.places[nearest] + (radius * [np.cos(angle), np.sin(angle)]).T
    places = (places - places.min(axis=0)) / max(np.ptp(places, axis=0).max(), 1e-9)

    _, topics, sizes = np.unique(marks.topics[nearest], return_inverse=True, return_counts=True)
    topics = np.argsort(np.argsort(-sizes, kind="stable"))[topics]
    titles, named = reader.titles(pages), []
    for topic in range(len(sizes)):
        own = np.flatnonzero(topics == topic)
        typical = (vectors[own] @ vectors[own].mean(axis=0)) * np.log(2 + in_links[pages[own]])
        typical /= [max(len(titles[at].title), _SHORT_TITLE) for at in own]
        best = own[np.argsort(-typical, kind="stable")[:_NAMING_PAGES]]
        named.append(
            Topic(
                ", ".join(titles[at].title for at in best), *np.median(places[own], axis=0).tolist()
            )
        )
    orphans = orphaned(reader)[pages]
    columns = titles, places.round(4).tolist(), topics.tolist(), orphans.tolist()
    return [
        MapPage(t.id, t.title, x, y, topic, orphan)
        for t, (x, y), topic, orphan in zip(*columns, strict=True)
    ], named


def _vectors(generation: Generation, pages: Array) -> Array:
    """The encoder's, or on an index without one the projections of the pages' terms."""
    meaning = generation[Meaning]
    if len(meaning.mean):
        return meaning.centred(meaning.vectors[pages])
    return generation[Concepts].spaces["terms"].vectors(pages)


def _landmarks(generation: Generation) -> Landmarks:
    from sklearn.cluster import AgglomerativeClustering, KMeans
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    marks = np.unique(_vectors(generation, generation[PageTable].sample(MOST_PAGES)), axis=0)
    if len(marks) > _LANDMARKS:
        clusters = KMeans(_LANDMARKS, init="random", n_init=1, max_iter=8, random_state=0)
        with threadpool_limits(1, "openmp"):  # Threads would add up in another order each time.
            marks = unit(clusters.fit(marks).cluster_centers_)
    if len(marks) < 4:
        return Landmarks(marks, np.eye(3)[: len(marks), :2], np.zeros(len(marks), int))
    layout = TSNE(perplexity=min(15, len(marks) / 5), max_iter=500, random_state=0)
    with threadpool_limits(1, "openmp"):
        places = layout.fit_transform(marks).astype(float)
    topics = AgglomerativeClustering(min(_TOPICS, round(len(marks) ** 0.5))).fit_predict(places)
    return Landmarks(marks, places / max(np.ptp(places, axis=0).max(), 1e-9), topics)
