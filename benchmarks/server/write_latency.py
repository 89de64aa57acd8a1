"""What a one-page write costs, against a bare synchronous SQLite commit and one query.

A write is timed until it is visible: AddPages of text whose word forms the index knows, then the
new page's own list. The measurements take turns, so that they share the machine's noise. The
library's own query shows what gRPC adds to one.
"""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import median

from benchmarks.server.served_site import (
    milliseconds,
    sample_pages,
    scratch_index,
    served,
    site_parser,
)
from seealso import Index
from seealso_client import Client, Page

WARM_UP = 20


def main() -> None:
    parser = site_parser(__doc__)
    parser.add_argument("--writes", type=int, default=300)
    arguments = parser.parse_args()
    seconds: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[name].append(time.perf_counter() - started)

    with (
        scratch_index(arguments.site) as folder,
        served(folder, "--workers=1", "--no-auto-rebuild") as (_, address),
        Client(address) as client,
        closing(sqlite3.connect(folder.parent / "bare.sqlite", isolation_level=None)) as bare,
    ):
        bare.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE pages (text)"
        )
        pages = sample_pages(folder, arguments.writes + WARM_UP)
        with Index(folder) as index:
            for page, _ in pages:
                with timed("query in process"):
                    index.related(page)
                with timed("query over gRPC"):
                    client.related(page)
        for number, (page, text) in enumerate(pages):
            with timed("bare commit"):
                bare.execute("INSERT INTO pages VALUES (?)", (text,))
            with timed("write, until visible"):
                with timed("write, until acknowledged"):
                    client.add_pages([Page(id=f"new {number}", title=page, text=text)])
                client.related(f"new {number}")

    for name, times in seconds.items():
        print(f"{name:26} {milliseconds(times[WARM_UP:])}")
    middle = {name: median(times[WARM_UP:]) for name, times in seconds.items()}
    ratio = middle["write, until visible"] / (middle["bare commit"] + middle["query over gRPC"])
    print(f"write until visible / (bare commit + query over gRPC) = {ratio:.1f}")


if __name__ == "__main__":
    main()
