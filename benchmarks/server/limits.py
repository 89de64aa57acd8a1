"""How long plain lists wait while one request at the limits runs, and what a flood gets.

One client asks for plain lists of distinct titles throughout, from the server's only worker.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from benchmarks.related.measures import SPAWN
from benchmarks.related.report import markdown
from benchmarks.server.served_site import sample_pages, scratch_index, served, site_parser
from seealso_client import Client, ClientError, Page

FLOOD_THREADS, FLOOD_SECONDS = 200, 3
SECONDS_AFTERWARDS = 1.5  # A write may still delay lists after its answer.
PAUSE_SECONDS = 0.005


@cache
def requests(folder: Path) -> dict[str, Callable[[Client], object]]:
    pages = sample_pages(folder, 1_000)
    ids = list(islice(cycle(page for page, _ in pages), 10_000))
    text = " ".join(islice(cycle(text for _, text in pages), 50_000))[:1_000_000]
    new = [Page(title=f"Added {n}", text=pages[n % len(pages)][1]) for n in range(10_000)]
    first = ids[0]
    return {
        "Nothing": lambda c: None,
        "k=1000 with diversity": lambda c: c.related(first, k=1000, diversity=0.5, min_score=0),
        "k=1000 with reasons": lambda c: c.related(first, k=1000, reasons=True, min_score=0),
        "100 examples": lambda c: c.related(*ids[:100]),
        "10,000 pages left out": lambda c: c.related(first, exclude=ids),
        "A text of 60,000 characters": lambda c: c.related(text=text[:60_000]),
        "A text of 1,000,000 characters": lambda c: c.related(text=text),
        "Links for that text": lambda c: c.suggest_links_from(text=text),
        "200 lists of 10": lambda c: c.related_batch(ids[:200]),
        "1,000 lists of 100": lambda c: c.related_batch(ids[:1000], k=100),
        "10,000 pairs": lambda c: c.similarity(zip(ids, reversed(ids), strict=True)),
        "A flood of lists with reasons": lambda c: flood(c, ids),
        "One new page": lambda c: c.add_pages(new[:1]).changed,
        "10,000 new pages": lambda c: c.add_pages(new).changed,
        "A rebuild": lambda c: c.rebuild(),
    }


def flood(client: Client, ids: list[str]) -> dict[str, str]:
    """How many calls ended in each way, and the slowest of each."""
    end = time.monotonic() + FLOOD_SECONDS
    counts, slowest = Counter(), Counter()

    def ask(number: int) -> None:
        for title in cycle(ids[number::FLOOD_THREADS]):
            started, outcome = time.monotonic(), "answered"
            if started > end:
                return
            try:
                client.related(title, k=30 + counts.total() % 10, reasons=True)
            except ClientError as error:
                outcome = type(error).__name__
            counts[outcome] += 1
            slowest[outcome] = max(slowest[outcome], time.monotonic() - started)
            time.sleep(0.1)

    with ThreadPoolExecutor(FLOOD_THREADS) as threads:
        list(threads.map(ask, range(FLOOD_THREADS)))
    return {name: f"{count} within {1000 * slowest[name]:.0f} ms" for name, count in counts.items()}


def send(address: str, folder: Path, name: str) -> tuple[float, str]:
    request = requests(folder)[name]
    with Client(address, timeout=600) as client:
        started = time.perf_counter()
        outcome = request(client)
    return time.perf_counter() - started, str(outcome) if isinstance(outcome, dict) else ""


def rows(folder: Path, address: str, only: str) -> Iterator[tuple[object, ...]]:
    titles = cycle(page for page, _ in sample_pages(folder, 20_000))
    with Client(address) as client, ProcessPoolExecutor(1, SPAWN) as other:
        other.submit(send, address, folder, "Nothing").result()
        for name in (name for name in requests(folder) if only in name):
            sending, over, waits = other.submit(send, address, folder, name), threading.Event(), []
            sending.add_done_callback(
                lambda _, over=over: threading.Timer(SECONDS_AFTERWARDS, over.set).start()
            )
            while not over.wait(PAUSE_SECONDS):
                started = time.perf_counter()
                client.related(next(titles))
                waits.append(1000 * (time.perf_counter() - started))
            seconds, outcome = sending.result()
            yield name, seconds, sorted(waits)[len(waits) // 2], max(waits), outcome


def main() -> None:
    parser = site_parser(__doc__)
    parser.add_argument("--only", default="", help="only the requests with this in their name")
    arguments = parser.parse_args()
    with (
        scratch_index(arguments.site) as folder,
        served(folder, "--workers=1", "--no-auto-rebuild") as (_, address),
    ):
        headers = ("Meanwhile", "It took, s", "Plain list: median, ms", "Slowest, ms", "Outcomes")
        print(markdown(headers, rows(folder, address, arguments.only)))


if __name__ == "__main__":
    main()
