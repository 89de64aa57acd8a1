"""Teaches the ranker a site: hide some links, and learn to find their ends again."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso import learned_arrays
from seealso.generation.parts import Generation
from seealso.links.predictor.features import examine_page
from seealso.links.predictor.hidden_links import Hidden, hide_links, partners
from seealso.links.predictor.site_arrays import SiteArrays
from seealso.models import network
from seealso.models.network import Network
from seealso.progress import Progress, silent
from seealso.signals.links import Links
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.snapshot import Snapshot

DEFAULT_WEIGHTS = Path(__file__).with_name("default_weights.npz")
FEWEST_PAIRS = 300  # With fewer linked pairs the shipped weights are not even challenged.
# The other hidden links leave their words behind, or the ranker would learn that a mention of a
# title means nothing.
ERASED_SHARE = 0.8

_FOLDS = 10
_QUERIES = 20_000
_STRIPPED_SHARE = 0.012  # This share of pages loses all links in a fold, to stand for new pages.
_STRIPPED_WORTH = 0.15  # Finding such a page counts for less, as ten times more of its links hide.
_HELD_OUT_SHARE = 0.12
_NEGATIVES_KEPT = (
    14  # A query keeps this many of its best wrong candidates, and a sample of the rest.
)
_HUB_DISCOUNT = 0.2  # A found link counts by its end's in-links to minus this power.
_THREADS = 4
_HIDDEN = 48
_BATCH = 1_024
_BATCHES_A_ROUND = 50
_LEARNING_RATE = 0.008
# Links are drawn this many times too often, which moves the learner's care to the odds at which
# a list ends. The bias then takes it back.
_LINK_EMPHASIS = 20


class Examples(NamedTuple):
    """A row for each candidate; those of one query stand together."""

    features: Array
    labels: Array
    weights: Array
    queries: Array


def default_network() -> Network:
    stored = learned_arrays.read(DEFAULT_WEIGHTS)
    return [stored["weights"], stored["outputs"]]


def train(snapshot: Snapshot, folder: Path, progress: Progress = silent) -> Network | None:
    """The site's own ranker, if it beats the shipped one on links that neither has seen."""
    examples = site_examples(snapshot, folder, progress)
    if examples is None or np.count_nonzero(examples.labels) < FEWEST_PAIRS:
        return None
    progress("Training the ranker", 0, None)
    # The last queries are of other folds, and so of other links, than nearly all the rest.
    cut = np.searchsorted(examples.queries, examples.queries[-1] * (1 - _HELD_OUT_SHARE))
    held_out = Examples(*(part[cut:] for part in examples))
    own = fit(Examples(*(part[:cut] for part in examples)))
    return own if _merit(own, held_out) > _merit(default_network(), held_out) else None


def fit(examples: Examples, seed: int = 0) -> Network:
    """Weighted logistic loss. The result is the mean of the later rounds, which steadies it."""
    from sklearn.neural_network import MLPClassifier
    from threadpoolctl import threadpool_limits

    features, labels, weights, _ = examples
    rounds = int(np.clip(len(labels) // 20_000, 4, 40))
    rng = np.random.default_rng(seed)
    mean, spread = features.mean(axis=0), features.std(axis=0)
    # A feature that never varies gets no weight, rather than a random one.
    scale = (spread > 1e-4) / (spread + np.float32(0.05))
    learner = MLPClassifier(
        (_HIDDEN,),
        batch_size=_BATCH,
        learning_rate_init=_LEARNING_RATE,
        alpha=0.02,
        shuffle=False,
        random_state=seed,
    )
    chances = np.cumsum(weights * np.where(labels, _LINK_EMPHASIS, 1.0))
    kept = []
    with threadpool_limits(1):
        for number in range(rounds):
            drawn = np.searchsorted(chances, rng.random(_BATCH * _BATCHES_A_ROUND) * chances[-1])
            learner.partial_fit(
                (features[drawn] - mean) * scale, labels[drawn], classes=[False, True]
            )
            if number >= rounds // 2:
                kept.append([part.copy() for part in (*learner.coefs_, *learner.intercepts_)])
    first, second, first_bias, second_bias = (np.mean(p, axis=0) for p in zip(*kept, strict=True))
    first *= scale[:, None]
    layers = (first, first_bias - mean @ first), (second, second_bias - np.log(_LINK_EMPHASIS))
    return [np.vstack(layer).astype(np.float32) for layer in layers]


def site_examples(
    snapshot: Snapshot,
    folder: Path,
    progress: Progress = silent,
    queries: int = _QUERIES,
) -> Examples | None:
    built = Generation(folder)
    pairs, pages = built[Links].pairs(), built.facts.pages
    if len(pairs) < FEWEST_PAIRS:
        return None
    rng, large = np.random.default_rng(0), built.facts.large
    parts: list[Examples] = []
    for hidden, stripped in _folds(pairs, pages, rng):
        progress("Learning from links", min(len(parts), queries), queries)
        asking = choose_queries(hidden.pairs, stripped, queries - len(parts), rng)
        # Erasing words is dear, and matters only to the queries that seek those links.
        hidden.erased[~np.isin(hidden.pairs, asking).any(axis=1)] = False
        site = hide_links(snapshot, folder, hidden)
        parts += examples_of(site, large, hidden.pairs, stripped, asking, rng)
        if len(parts) >= queries:
            break
    return joined(parts)


def _folds(pairs: Array, pages: int, rng: np.random.Generator) -> Iterator[tuple[Hidden, Array]]:
    fold_of = rng.permutation(len(pairs)) % _FOLDS
    for fold in range(_FOLDS):
        stripped = rng.random(pages) < _STRIPPED_SHARE
        hidden = pairs[(fold_of == fold) | stripped[pairs].any(axis=1)]
        erased = (rng.random((len(hidden), 1)) < ERASED_SHARE) & ~stripped[hidden]
        yield Hidden(hidden, erased), stripped


def choose_queries(hidden: Array, stripped: Array, most: int, rng: np.random.Generator) -> Array:
    """Up to `most` pages that have a hidden link with a page that is not stripped."""
    return rng.permutation(np.unique(hidden[~stripped[hidden[:, ::-1]]]))[:most]


def examples_of(
    site: SiteArrays,
    large: bool,
    hidden: Array,
    stripped: Array,
    asking: Array,
    rng: np.random.Generator,
) -> list[Examples]:
    sought = partners(hidden, len(site.shown))
    shares = np.array_split(asking, _THREADS)
    with ThreadPoolExecutor(_THREADS) as threads:
        step = partial(_examples, site, large, sought, stripped)
        found = threads.map(step, shares, rng.spawn(_THREADS))
        return [examples for share in found for examples in share]


def _examples(
    site: SiteArrays,
    large: bool,
    sought: Rows,
    stripped: Array,
    asking: Array,
    rng: np.random.Generator,
) -> list[Examples]:
    result = []
    wanted = np.zeros(len(site.shown), bool)
    worth = (1 + site.in_links / np.float32(2)) ** -_HUB_DISCOUNT
    worth[stripped] = _STRIPPED_WORTH
    for page in asking:
        found, ends = examine_page(site, page, large), rows.row(sought, page)["id"]
        wanted[ends] = True
        labels = wanted[found.pages]
        wanted[ends] = False
        thinning = np.maximum(np.arange(1, len(labels) + 1) / _NEGATIVES_KEPT, 1)
        kept = labels | (rng.random(len(labels)) * thinning < 1)
        weights = np.where(labels, worth[found.pages], thinning) / min(len(ends), 10)
        result.append(Examples(found.features[kept], labels[kept], weights[kept], np.empty(0)))
    return result


def joined(queries: list[Examples]) -> Examples:
    features, labels, weights, _ = map(np.concatenate, zip(*queries, strict=True))
    numbers = np.repeat(np.arange(len(queries)), [len(query.labels) for query in queries])
    return Examples(features, labels, weights.astype(np.float32), numbers)


def _merit(ranker: Network, examples: Examples) -> float:
    """The weight of the hidden links found, each discounted by its place in its list."""
    order = np.lexsort((-network.logits(ranker, examples.features), examples.queries))
    places = np.arange(len(order)) - np.searchsorted(examples.queries, examples.queries)
    return float((examples.labels * examples.weights)[order] @ (1 / np.log2(2 + places)))
