"""Time and memory of `seealso events add` on synthetic events, and the latency of lists.

    python -m benchmarks.events_scale [--items 5000] [--events 10000000]

A session holds five events on average, mostly of one topic, and a user has three sessions.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.ratings_scale import TOPICS, pages, run_command
from seealso import Index, Settings, build_index
from seealso.events import Event, Events

EVENTS_AT_ONCE = 500_000


def write_events(path: Path, count: int, items: int) -> None:
    rng, start = np.random.default_rng(0), time.time() - 300 * 86_400
    with path.open("wb") as file:
        for first in range(0, count, EVENTS_AT_ONCE):
            number = np.arange(first, min(first + EVENTS_AT_ONCE, count))
            session = first + np.cumsum(rng.random(len(number)) < 0.2)
            topic = np.where(rng.random(len(number)) < 0.8, session, number) * 7_919 % TOPICS
            columns = {
                "user": session * 104_729 % (count // 15),
                "session": session,
                "item": (topic + TOPICS * rng.zipf(1.3, len(number))) % items,
                "time": (1000 * (start + number / count * 300 * 86_400)).astype(np.int64),
            }
            pl.DataFrame(columns).with_columns(
                item=pl.format("Thing {}", "item"),
                time=pl.from_epoch("time", "ms").dt.to_string("%F %T"),
            ).write_csv(file, include_header=not first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--items", type=int, default=5_000)
    parser.add_argument("--events", type=int, default=10_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, file = Path(scratch, "index"), Path(scratch, "events.csv")
        build_index(pages(args.items), folder, language="en", settings=Settings(encoder="none"))
        write_events(file, args.events, args.items)
        wall, cpu, peak = run_command("events", "add", folder, file)
        print(f"events add: {wall:.0f} s, {cpu:.0f} CPU s, {peak:.2f} GB")
        with Index(folder) as index:
            events = Events(index)
            calls = {
                "together": lambda n: index.related(f"Thing {n}", model="together"),
                "trending": lambda n: events.trending(),
                "personal list": lambda n: events.recommend(n),
                "one new event": lambda n: events.add([Event("new", f"Thing {n}")]),
            }
            for name, call in calls.items():
                seconds = []
                for n in range(21):
                    started = time.process_time()
                    call(n)
                    seconds.append(time.process_time() - started)
                print(f"{name}: first {seconds[0]:.1f} s, then {1000 * np.median(seconds):.1f} ms")


if __name__ == "__main__":
    main()
