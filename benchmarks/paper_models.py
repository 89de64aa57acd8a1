"""How much of the exact top 10 of the paper's `trm` and `con` an index returns.

    python -m benchmarks.paper_models INDEX [--pages 500] [--exact]

The exact lists come from SciPy and scikit-learn in double precision. They share the store's lemmas
and links with seealso, and none of its vectors or searches. A page counts as one of the top 10 if
its exact score reaches the tenth, so ties may fall either way. Use a freshly built index, large
enough that the paper's counts do not shrink: 1,000 pages, 200 of them long, and 5,000 terms.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from seealso import Index
from seealso.index import engine_of
from seealso.queries import ModelName
from seealso.storage.snapshot import Snapshot

K = 10
TIE = 1e-6
_ROWS_AT_ONCE = 500

Array = NDArray[Any]


class Pages(NamedTuple):
    """The visible pages, in the order of their ids."""

    ids: list[str]
    counts: csr_array  # [page, term], with the terms by falling frequency.
    words: Array
    in_links: Array
    recommendable: Array


def read_pages(snapshot: Snapshot) -> Pages:
    db = snapshot._db
    keys, ids, recommendable = zip(
        *db.execute(
            """SELECT key, id, NOT disambiguation AND id NOT IN
                   (SELECT page_id FROM marks WHERE kind = 'never_recommend')
               FROM visible_pages ORDER BY id"""
        ),
        strict=True,
    )
    names: dict[int, bytearray] = defaultdict(bytearray)
    bodies: dict[int, bytearray] = defaultdict(bytearray)
    for texts, table in ((names, "names"), (bodies, "entry_terms")):
        for key, terms in db.execute(f"SELECT page, terms FROM {table}"):
            texts[key] += terms
    tokens = [np.frombuffer(names[key] + bodies[key], "<i4") for key in keys]
    starts = np.cumsum([0, *map(len, tokens)])
    by_text = np.array([term for (term,) in db.execute("SELECT id FROM terms ORDER BY text")])
    counts = csr_array(
        (np.ones(starts[-1]), np.concatenate(tokens), starts), (len(keys), by_text.max() + 1)
    )
    counts.sum_duplicates()
    by_frequency = by_text[np.argsort(-counts.sum(axis=0)[by_text], kind="stable")]
    in_links = dict(
        db.execute(
            """SELECT resolved, count(DISTINCT page) FROM links
               WHERE resolved != page AND page IN (SELECT key FROM visible_pages)
               GROUP BY resolved"""
        )
    )
    return Pages(
        list(ids),
        counts[:, by_frequency],
        np.array([len(bodies[key]) // 4 for key in keys]),
        np.array([in_links.get(key, 0) for key in keys]),
        np.array(recommendable, bool),
    )


def exact_models(snapshot: Snapshot, pages: Pages) -> dict[ModelName, Callable[[int], Array]]:
    """For each model, a function from a page to its scores with all pages."""
    settings = snapshot.settings
    kept = pages.counts[:, settings.skip_terms : settings.skip_terms + settings.terms]
    vectors = csr_array(TfidfTransformer().fit_transform(kept))
    by_links = np.lexsort((-pages.words, -pages.in_links))
    long_pages = by_links[pages.words[by_links] >= settings.concept_words]
    concepts = vectors[long_pages[: settings.concepts]]
    by_term = concepts.T.tocsr()
    norms = np.concatenate(
        [
            np.linalg.norm((vectors[start : start + _ROWS_AT_ONCE] @ by_term).toarray(), axis=1)
            for start in range(0, len(pages.ids), _ROWS_AT_ONCE)
        ]
    )
    norms[norms == 0] = 1

    def trm(page: int) -> Array:
        return vectors @ vectors[[page]].toarray()[0]

    def con(page: int) -> Array:
        own = concepts @ vectors[[page]].toarray()[0]
        return vectors @ (by_term @ own) / (norms * norms[page])

    return {"trm": trm, "con": con}


def agreement(
    index: Index, sample: int, exact: bool = False
) -> dict[ModelName, tuple[float, float]]:
    """For each model, the share of the exact top 10 returned and the largest score difference."""
    with engine_of(index).store.read() as snapshot:
        pages = read_pages(snapshot)
        models = exact_models(snapshot, pages)
    number_of = {page_id: number for number, page_id in enumerate(pages.ids)}
    asked = np.random.default_rng(0).permutation(len(pages.ids))[:sample].tolist()
    result = {}
    for model, scores_of in models.items():
        wanted = returned = 0
        difference = 0.0
        for page in asked:
            scores = scores_of(page) * pages.recommendable
            scores[page] = 0
            top = np.sort(scores[scores > TIE])[-K:]
            wanted += len(top)
            for found in index.related(pages.ids[page], k=K, model=model, exact=exact).related:
                true_score = scores[number_of[found.id]]
                returned += bool(len(top) and true_score >= top[0] - TIE)
                difference = max(difference, abs(found.score - true_score))
        result[model] = returned / wanted, difference
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("index", type=Path)
    parser.add_argument("--pages", type=int, default=500, help="how many to ask about")
    parser.add_argument("--exact", action="store_true", help="ask seealso with --exact")
    args = parser.parse_args()
    with Index(args.index) as index:
        for model, (share, difference) in agreement(index, args.pages, args.exact).items():
            print(f"{model}: {share:.2%} of the exact top {K}, scores within {difference:.1e}")


if __name__ == "__main__":
    main()
