"""Personal lists from events beside EASE, implicit's ALS and popularity, on the same splits.

    python -m benchmarks.events_personal INDEX EVENTS [--items FILE] [--shares 5 20 80]

The first two columns of EVENTS, a CSV file, are the visitor and the item; it may have a
`time`. Each visitor keeps a share
of their items, and a sample of visitors' lists is scored by nDCG@10 on the rest. INDEX is copied,
not changed. Each peer gets the best of its settings, chosen on the hidden items.
"""

import argparse
import lzma
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy import linalg, sparse

from seealso import Index
from seealso.events import Event, Events
from seealso.feedback.learning.user_items import Array, UserItems
from seealso.feedback.ratings.splits import training_mask

PENALTIES = (30, 100, 300, 1_000, 10_000)
FACTORS_AND_PENALTIES = ((2, 10), (8, 10), (16, 30), (32, 60), (128, 60))
CONFIDENCE = 3
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def ease_scores(train: sparse.csr_array, users: Array) -> Iterator[Array]:
    gram = (train.T @ train).toarray()
    for penalty in PENALTIES:
        inverse = linalg.inv(gram + penalty * np.eye(len(gram), dtype=np.float32))
        yield train[users] @ inverse / -inverse.diagonal()


def als_scores(train: sparse.csr_array, users: Array) -> Iterator[Array]:
    from implicit.als import AlternatingLeastSquares

    for factors, penalty in FACTORS_AND_PENALTIES:
        for alpha in (CONFIDENCE, 4 * CONFIDENCE):
            model = AlternatingLeastSquares(factors, penalty, alpha, iterations=10, random_state=0)
            model.fit(sparse.csr_matrix(train), show_progress=False)
            yield model.user_factors[users] @ model.item_factors.T


def ndcg(lists: Array, hidden: Array) -> float:
    gains = np.take_along_axis(hidden, lists, 1) * (lists >= 0) @ DISCOUNTS
    return float(
        np.mean(gains / DISCOUNTS.cumsum()[hidden.sum(axis=1).clip(1, 10).astype(int) - 1])
    )


def own_lists(args: argparse.Namespace, train: UserItems, names: list[str], users: Array) -> Array:
    places, lists = {name: place for place, name in enumerate(names)}, np.full((len(users), 10), -1)
    pairs = list(
        zip(train.users.tolist(), train.items.tolist(), train.values.tolist(), strict=True)
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        Index(shutil.copytree(args.index, Path(scratch, "index"))) as index,
    ):
        events = Events(index)
        events.add(
            (Event(user, names[item], time=time) for user, item, time in pairs), items=args.items
        )
        for row, user in zip(lists, users.tolist(), strict=True):
            found = [places.get(each.item, -1) for each in events.recommend(user)]
            row[: len(found)] = found
    return lists


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("index", type=Path)
    parser.add_argument("events", type=Path)
    parser.add_argument("--items", type=Path)
    parser.add_argument("--shares", nargs="+", default=["5", "10", "20", "40", "60", "80"])
    parser.add_argument("--visitors", type=int, default=3_000, help="how many lists to score")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    data = args.events.read_bytes()
    frame = pl.read_csv(
        lzma.decompress(data) if args.events.suffix == ".xz" else data, infer_schema=False
    )
    (_, visitors), (names, items) = (
        np.unique(frame[:, column].to_numpy().astype(str), return_inverse=True) for column in (0, 1)
    )
    pairs, first = np.unique(visitors * len(names) + items, return_index=True)
    cells, times = np.divmod(pairs, len(names)), np.ones(len(frame))
    if "time" in frame.columns:
        times = frame["time"].str.to_datetime().dt.epoch("s").to_numpy()
    shape = (visitors.max() + 1, len(names))
    table = UserItems(cells[0], cells[1].astype(np.int32), times[first], shape)
    for share in args.shares:
        mask = training_mask(table, share, args.seed)
        train, test = table.subset(mask), table.subset(~mask)
        users = np.random.default_rng(args.seed).permutation(np.flatnonzero(test.user_counts))
        users, matrix = users[: args.visitors], train.matrix(np.ones(len(train)))
        seen, hidden = matrix[users].toarray(), test.matrix(np.ones(len(test)))[users].toarray()
        found = {"seealso": ndcg(own_lists(args, train, names.tolist(), users), hidden)}
        peers = {
            "popularity": [train.item_counts],
            "EASE": ease_scores(matrix, users),
            "ALS": als_scores(matrix, users),
        }
        for name, settings in {} if args.no_peers else peers.items():
            lists = (np.argsort(1e9 * seen - scores, axis=1)[:, :10] for scores in settings)
            found[name] = max(ndcg(each, hidden) for each in lists)
        print(
            f"{share:>3} %", *(f"{name} {x:.3f}" for name, x in found.items()), sep="  ", flush=True
        )


if __name__ == "__main__":
    main()
