"""Mixed reads and writes at a steady pace, through the server's own rebuilds.

It fails on any failed call, on a write that the next query does not see, and on fewer than two
rebuilds. Memory is the PSS of the parent and its workers; a build's process comes and goes.
"""

import random
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count

from benchmarks.server.served_site import (
    milliseconds,
    sample_pages,
    scratch_index,
    served,
    site_parser,
)
from seealso_client import Client, ClientError, Page, changes

CONNECTIONS = 8
KEPT_PAGES = 200  # Older additions are deleted, so that the site's size is steady.


class Traffic:
    def __init__(self, clients: list[Client], pages: list[tuple[str, str]]) -> None:
        self._clients, self._pages = clients, pages
        self._chance = random.Random(0)
        self._added: deque[str] = deque()
        self._numbers = count()
        self.failures: Counter[str] = Counter()
        self.seconds: dict[str, list[float]] = {"read": [], "write": []}

    def read(self) -> None:
        client, (page, text) = self._chance.choice(self._clients), self._chance.choice(self._pages)
        kind = self._chance.random()
        if kind < 0.8:
            client.related(page, reasons=kind < 0.2)
        elif kind < 0.87:
            client.related(text=text)
        elif kind < 0.94:
            client.search(page[:2])
        else:
            client.back_links(page)

    def write(self) -> None:
        title, (_, text) = f"soak {next(self._numbers)}", self._chance.choice(self._pages)
        old = [self._added.popleft()] if len(self._added) >= KEPT_PAGES else []
        writer, reader = self._chance.sample(self._clients, 2)
        writer.apply([Page(title=title, text=text), *map(changes.delete_page, old)])
        self._added.append(title)
        reader.related(title)

    def pace(self, work: Callable[[], None], rate: float, stop: threading.Event) -> None:
        due = time.monotonic()
        while not stop.wait(max(0, due - time.monotonic())):
            started = time.monotonic()
            try:
                work()
            except ClientError as error:
                self.failures[repr(error)] += 1
            self.seconds[work.__name__].append(time.monotonic() - started)
            due = max(due + 1 / rate, started)


def main() -> None:
    parser = site_parser(__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--reads", type=float, default=30, help="a second")
    parser.add_argument("--writes", type=float, default=8, help="a second")
    arguments = parser.parse_args()

    with ExitStack() as stack:
        folder = stack.enter_context(scratch_index(arguments.site))
        server, address = stack.enter_context(served(folder, "--workers=2"))
        processes = [server, *server.children()]
        clients = [stack.enter_context(Client(address)) for _ in range(CONNECTIONS)]
        traffic, stop = Traffic(clients, sample_pages(folder, 5000)), threading.Event()
        first = generation_number(clients[0])
        for work, rate in ((traffic.read, arguments.reads), (traffic.write, arguments.writes)):
            thread = threading.Thread(target=traffic.pace, args=(work, rate, stop))
            thread.start()
            stack.callback(thread.join)
        stack.callback(stop.set)
        print("minute  rebuilds  memory (MB)")
        for tenth in range(1, 11):
            time.sleep(6 * arguments.minutes)
            rebuilds = generation_number(clients[0]) - first
            memory = sum(process.memory_full_info().pss for process in processes) / 1e6
            print(
                f"{tenth * arguments.minutes / 10:6.1f}  {rebuilds:8}  {memory:11.0f}", flush=True
            )

    for kind, seconds in traffic.seconds.items():
        print(f"{len(seconds)} {kind}s: {milliseconds(seconds)}, most {1000 * max(seconds):.0f} ms")
    print(f"{traffic.failures.total()} failed calls", *traffic.failures, sep="\n")
    sys.exit(int(bool(traffic.failures) or rebuilds < 2))


def generation_number(client: Client) -> int:
    return int(client.status().generation.partition("-")[0])


if __name__ == "__main__":
    main()
