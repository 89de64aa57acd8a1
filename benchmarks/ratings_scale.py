"""Time and memory of `seealso ratings fit` on synthetic ratings, and the latency of calls.

    python -m benchmarks.ratings_scale [--items 65000] [--ratings 200000 1000000 10000000]

Each item has a page on one of 200 topics. Popularity follows a power law, users' activity a
log-normal law, and ratings depend on the item, the user and the user's taste for the topic.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from seealso.index import Index
from seealso.indexing import build_index
from seealso.pages import Entry, Link, Page
from seealso.ratings import Item, Rating, Ratings
from seealso.settings import Settings

TOPICS, WORDS, RATINGS_A_USER = 200, 30_000, 100


def pages(count: int) -> Iterator[Page]:
    rng = np.random.default_rng(0)
    for item in range(count):
        topic = item % TOPICS
        words = np.r_[rng.zipf(1.2, 30), topic * 150 + rng.zipf(1.3, 20)] % WORDS
        links = tuple(Link(f"person {n}") for n in topic * 100 + rng.integers(400, size=6))
        entry = Entry(" ".join(f"w{word}" for word in words), links=links)
        yield Page(f"Thing {item}", (entry,), categories=(f"topic {topic}", f"shelf {item % 37}"))


def ratings(count: int, items: int) -> pl.DataFrame:
    rng, users = np.random.default_rng(0), count // RATINGS_A_USER
    activity, fame = rng.lognormal(0, 1, users), 1 / (np.arange(items) + 50)
    drawn = count * 3 // 2
    pairs = rng.choice(users, drawn, p=activity / activity.sum()) * items
    pairs += rng.choice(items, drawn, p=fame / fame.sum())
    user, item = np.divmod(rng.permutation(np.unique(pairs))[:count], items)
    tastes = rng.normal(0, 0.25, (users, 4)) @ rng.normal(size=(4, TOPICS))
    values = 3.5 + rng.normal(0, 0.4, users)[user] + rng.normal(0, 0.4, items)[item]
    values += tastes[user, item % TOPICS] + rng.normal(0, 0.7, len(user))
    return pl.DataFrame({"user": user, "item": item, "rating": values.round().clip(1, 5)})


def run_command(*words: Path | str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak GB of the command."""
    # A process inherits its parent's peak memory as its own, so a small one starts it.
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "u = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(u.ru_utime + u.ru_stime, u.ru_maxrss)"
    )
    command = [sys.executable, "-m", "seealso_cli", *map(os.fspath, words)]
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", launcher, *command], text=True)
    cpu, kilobytes = map(float, output.split()[-2:])
    return time.perf_counter() - start, cpu, kilobytes / 1e6


def call_times(folder: Path) -> dict[str, float]:
    """Median CPU milliseconds of each kind of call."""

    def median(call: Callable[[int], object], repeats: int = 31) -> float:
        times = []
        for n in range(repeats):
            start = time.process_time()
            call(n)
            times.append(time.process_time() - start)
        return 1000 * float(np.median(times))

    with Index(folder) as index:
        rated = Ratings(index)
        rated.add_ratings(Rating("heavy", item, 1 + item % 5) for item in range(5_000))
        return {
            "first call": median(lambda n: rated.warm_up(), 1),
            "predict": median(lambda n: rated.predict([(n, n)])),
            "recommend": median(rated.recommend),
            "recommend for 5,000 ratings": median(lambda n: rated.recommend("heavy")),
            "similar": median(rated.similar_items),
            "rate, predict": median(
                lambda n: (rated.add_ratings([Rating(n, 0, 1)]), rated.predict([(n, n)]))
            ),
            "add item, predict": median(
                lambda n: (rated.add_items([Item(f"new {n}")]), rated.predict([(n, n)])), 3
            ),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--items", type=int, default=65_000)
    parser.add_argument("--ratings", type=int, nargs="+", default=[200_000, 1_000_000, 10_000_000])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the pages' index here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        site, items, file = (
            args.keep or folder / "pages",
            folder / "items.csv",
            folder / "ratings.csv",
        )
        if not site.exists():
            build_index(pages(args.items), site, language="en", settings=Settings(encoder="none"))
        titles = [f"Thing {item}" for item in range(args.items)]
        pl.DataFrame({"item": range(args.items), "title": titles}).write_csv(items)
        for count in args.ratings:
            table = ratings(count, args.items)
            table.write_csv(file)
            index = shutil.copytree(site, folder / "index")
            wall, cpu, peak = run_command("ratings", "fit", index, file, "--items", items)
            print(f"{len(table):,} ratings: {wall:.1f} s, {cpu:.1f} CPU s, {peak:.2f} GB")
            print(
                "  " + "; ".join(f"{call} {ms:,.1f} ms" for call, ms in call_times(index).items()),
                flush=True,
            )
            shutil.rmtree(index)


if __name__ == "__main__":
    main()
