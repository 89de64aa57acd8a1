"""The neighbours that come from retrieved candidates, against a comparison of all pairs."""

import random

import numpy as np
import pytest

from seealso import Entry, Page
from seealso.changes import Hide
from seealso.feedback.catalogue import paper_similarity
from seealso.feedback.catalogue.items import Catalogue
from seealso.index import engine_of
from seealso.ratings import Mix

COUNT = 8


def page(number, topic):
    """Every twentieth page is mostly of the words that all pages have."""
    rng = random.Random(number)
    common = ["film", "story", "director"] * (4 if number % 20 == 0 else 1)
    words = common + rng.choices([f"topic{topic}word{n}" for n in range(6)], k=8)
    categories = ("Films", f"Year {rng.randrange(30)}", f"Genre {topic % 7}")
    return Page(f"p{number}", (Entry(" ".join(words)),), categories=categories)


def all_scores(catalogue, mix):
    counts = catalogue.vectors.counts().toarray().astype(float)
    units = counts / np.linalg.norm(counts, axis=1, keepdims=True).clip(1)
    sets = [catalogue.bags[kind].toarray() for kind in paper_similarity.SETS]
    raw = np.array([rows @ rows.T for rows in (units, *sets)]) * (1 - np.eye(len(units)))
    return paper_similarity.mixed(paper_similarity.stepped(raw), mix)


def test_neighbours_have_exact_scores_and_are_the_nearest(index_of):
    ratings = index_of([page(n, n % 100) for n in range(1_200)])
    for changes in ([], [page(1, 2), page(1_200, 2), Hide("p3")]):
        ratings.index.apply(changes)
        with engine_of(ratings.index).reading() as reader:
            catalogue = Catalogue(reader)
            among = np.flatnonzero(np.arange(len(catalogue)) % 4)
            for mix in (Mix(1, 0, 0), Mix(), Mix(0, 1, 0)):
                found = paper_similarity.neighbours(
                    reader.generation, catalogue.paper_features, mix, among, COUNT, 0
                )
                exact = all_scores(catalogue, mix)
                assert np.isin(found.indices, among).all()
                assert found.data == pytest.approx(exact[found.nonzero()])
                assert found.sum() > 0.98 * np.sort(exact[:, among])[:, -COUNT:].sum()
