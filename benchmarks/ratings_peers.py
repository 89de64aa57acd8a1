"""The rating models beside Surprise, popularity and EASE, on the same splits.

    python -m benchmarks.ratings_peers INDEX RATINGS ITEMS [--splits 5 80 cold] [--seeds 0 1 2]

INDEX holds the items' pages and is not changed. Each model runs in a process of its own, on one
thread, from ratings and pages in memory to a prediction for every hidden rating. Surprise runs with
its defaults, KNNBaseline between items with the similarity that its manual recommends. EASE gets
the best of eight settings, chosen on the hidden ratings. Needs Linux, for the peak memory.
"""

import argparse
import multiprocessing
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from seealso.evaluation.rating_experiment import load_material
from seealso.feedback.catalogue.features import ItemFeatures
from seealso.feedback.learning.user_items import Array, UserItems
from seealso.feedback.ratings.models.blend_fit import fit_blend
from seealso.feedback.ratings.models.rating_blend import RatingBlend
from seealso.feedback.ratings.splits import (
    COLD,
    biases,
    high_ratings,
    ndcg,
    relevance_bar,
    training_mask,
)
from seealso.index import Index

SURPRISE = ("BaselineOnly", "SVD", "KNNBaseline")
PENALTIES = (100, 300, 1000, 5000)


def surprise_predictions(name: str, train: UserItems, test: UserItems) -> Array:
    import surprise

    options = {
        "BaselineOnly": {"verbose": False},
        "SVD": {"random_state": 0},
        "KNNBaseline": {
            "sim_options": {"name": "pearson_baseline", "user_based": False},
            "verbose": False,
        },
    }
    rows = zip(train.users.tolist(), train.items.tolist(), train.values.tolist(), strict=True)
    reader = surprise.Reader(rating_scale=(train.values.min(), train.values.max()))
    known = surprise.Dataset(reader).construct_trainset([(*row, None) for row in rows])
    model = getattr(surprise, name)(**options[name]).fit(known)
    pairs = zip(test.users.tolist(), test.items.tolist(), strict=True)
    return np.array([model.predict(*pair).est for pair in pairs])


def measure(
    name: str, train: UserItems, test: UserItems, features: ItemFeatures
) -> tuple[float, ...]:
    """RMSE, CPU seconds and the process's peak MB. For the blend, also nDCG@10."""
    with threadpool_limits(1):
        start = time.process_time()
        if name == "blend":
            blend = RatingBlend(fit_blend(train, features), features)
            users = np.flatnonzero(test.user_counts)
            found = np.concatenate(
                [blend.for_user(train.history(u)).ratings(test.history(u).items) for u in users]
            )
        else:
            found = surprise_predictions(name, train, test)
        seconds = time.process_time() - start
        peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        measures = rmse(found, train, test), seconds, int(peak) / 1000
        if name != "blend":
            return measures
        lists = (blend.for_user(train.history(user)).scores() for user in range(train.shape[0]))
        return *measures, mean_ndcg(lists, train, test)


def rmse(found: Array, train: UserItems, test: UserItems) -> float:
    errors = np.clip(found, train.values.min(), train.values.max()) - test.values
    return float(np.sqrt(np.square(errors).mean()))


def mean_ndcg(rows: Iterable[Array], train: UserItems, test: UserItems) -> float:
    gains, bar = [], relevance_bar(train)
    for user, scores in enumerate(rows):
        hidden = test.history(user)
        if len(relevant := hidden.items[hidden.values >= bar]):
            gains.append(ndcg(scores, train.history(user).items, relevant, train.item_counts))
    return float(np.mean(gains))


def ease_scores(train: UserItems) -> Iterator[Array]:
    """Exact EASE (Steck 2019) by way of the SVD, on all ratings and on the high ones alone."""
    for entries in (np.ones(len(train)), train.values >= relevance_bar(train)):
        left, strengths, right = np.linalg.svd(train.matrix(entries).toarray(), full_matrices=False)
        for penalty in PENALTIES:
            gains = strengths**2 / (strengths**2 + penalty)
            yield (left * strengths * gains) @ right / (1 - gains @ right**2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    for name in ("index", "ratings", "items"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--splits", nargs="+", default=["5", "10", "20", "40", "80", COLD])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()
    with Index(args.index) as index:
        material = load_material(index, args.ratings, args.items)
    table, catalogue = material.table, material.catalogue
    spawn = multiprocessing.get_context("spawn")
    for split in args.splits:
        results = defaultdict(list)
        for seed in args.seeds:
            mask = training_mask(table, split, seed)
            train, test = table.subset(mask), table.subset(~mask)
            users, items = biases(train)
            results["biases"].append([rmse(users[test.users] + items[test.items], train, test)])
            for name in (*SURPRISE, "blend"):
                with ProcessPoolExecutor(1, spawn) as pool:
                    results[name].append(
                        pool.submit(measure, name, train, test, catalogue.features).result()
                    )
            if split != COLD:
                rows = [high_ratings(train)] * table.shape[0]
                results["popularity"].append([mean_ndcg(rows, train, test)])
                results["EASE"].append([max(mean_ndcg(s, train, test) for s in ease_scores(train))])
        means = {name: np.mean(rows, axis=0) for name, rows in results.items()}
        print(f"{split}: biases RMSE {means['biases'][0]:.4f}")
        for name in (*SURPRISE, "blend"):
            error, seconds, peak = means[name][:3]
            ratio = error / means["biases"][0]
            print(f"  {name:13} RMSE {error:.4f} ({ratio:.3f})  {seconds:5.1f} s  {peak:5.0f} MB")
        if split != COLD:
            print(
                "  nDCG@10: "
                + ", ".join(f"{n} {means[n][-1]:.3f}" for n in ("popularity", "EASE", "blend")),
                flush=True,
            )


if __name__ == "__main__":
    main()
