"""Whether the default lists learn from simulated visitors, who look less at lower positions.

    python -m benchmarks.events_clicks INDEX PAIRS [--pages 200] [--visitors 10 30 100]

PAIRS is a CSV file of pages and the pages that editors list under them. A visitor sees the box's
list of ten, looks at position p with the chance 1 / p, and then clicks an editors' page with the
chance 0.6 and any other with 0.05. Random visitors click what they look at with the chance 0.15.
The figure is nDCG@10 against the editors' lists. INDEX is copied, not changed.
"""

import argparse
import csv
import math
import random
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from seealso import Index
from seealso.events import Events, Impression

CHANCES = {"by the editors' lists": (0.05, 0.6), "at random": (0.15, 0.15)}


def ndcg(index: Index, wanted: dict[str, set[str]]) -> float:
    total = 0.0
    for page, others in wanted.items():
        found = enumerate(index.related(page).related)
        best = sum(1 / math.log2(at + 2) for at in range(min(len(others), 10)))
        total += sum(1 / math.log2(at + 2) for at, each in found if each.title in others) / best
    return total / len(wanted)


def visit(
    events: Events, visitor: str, wanted: dict[str, set[str]], chances: tuple[float, float]
) -> Iterator[Impression]:
    rng = random.Random(visitor)
    for page, others in wanted.items():
        shown = events.list_for(visitor, page)[0].related
        clicked = [
            each.id
            for position, each in enumerate(shown, 1)
            if rng.random() < chances[each.title in others] / position
        ]
        yield Impression(visitor, page, [each.id for each in shown], clicked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("index", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--visitors", type=int, nargs="+", default=[10, 30, 100], help="a page")
    args = parser.parse_args()
    pairs = defaultdict(set)
    with args.pairs.open(encoding="utf-8", newline="") as lines:
        for page, other, *_ in list(csv.reader(lines))[1:]:
            pairs[page].add(other)
    wanted = {page: pairs[page] for page in random.Random(0).sample(sorted(pairs), args.pages)}
    for name, chances in CHANCES.items():
        with (
            tempfile.TemporaryDirectory() as scratch,
            Index(shutil.copytree(args.index, Path(scratch, "index"))) as index,
        ):
            events = Events(index)
            events.set_box(True)
            figures = [f"0: {ndcg(index, wanted):.3f}"]
            for visitor in range(1, max(args.visitors) + 1):
                events.add_impressions(visit(events, f"visitor {visitor}", wanted, chances))
                if visitor in args.visitors:
                    figures.append(f"{visitor}: {ndcg(index, wanted):.3f}")
            print(f"Clicks {name}, after so many visitors a page", *figures, sep="  ", flush=True)


if __name__ == "__main__":
    main()
