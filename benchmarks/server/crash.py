"""Kill a server at random moments, during writes and rebuilds, and check what is left.

Every acknowledged batch must be there after the restart, no batch may be there in part, the index
must pass `check`, and no process may outlive the kill. Half the kills are aimed at a rebuild, from
its start to past its end. Half hit the parent alone, and half all processes at once. A killed
process leaves the page cache intact, so this says nothing of power loss.
"""

import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

from benchmarks.server.served_site import scratch_index, served, site_parser
from seealso import indexing
from seealso_client import Client, Page, changes, errors

PARTS = 3  # Pages in a batch, and ratings in a batch.
KEPT = 8  # Each batch also deletes an older one's pages, so that the site stays small.


class Ledger:
    """Batch n adds the pages "crate n.*", deletes those of an older batch, and is followed by
    a batch of ratings. One writer sends them in order, so only the last is ever in doubt.
    """

    def __init__(self) -> None:
        self.pages_done = 0
        self.ratings_sent: list[int] = []
        self.ratings_done: set[int] = set()
        self.tally: Counter[str] = Counter()

    def write(self, client: Client) -> None:
        for batch in count(self.pages_done + 1):
            new = [Page(title=t, text=f"{t} holds fish for the [[Otter]]") for t in names(batch)]
            client.apply([*new, *map(changes.delete_page, names(batch - KEPT))])
            self.pages_done = batch
            self.ratings_sent.append(batch)
            client.add_ratings((f"user {batch}", f"item {part}", 1 + part) for part in range(PARTS))
            self.ratings_done.add(batch)
            self.tally["acknowledged"] += 2
            time.sleep(0.02)

    def verify(self, client: Client) -> None:
        by_name = {page.id for page in client.search("crate ", k=1000)}
        linking = client.back_links("Otter", k=1000).related
        by_link = {page.id for page in linking if page.id.startswith("crate ")}
        last = max((int(float(name.split()[1])) for name in by_name), default=0)
        whole = {name for batch in range(last - KEPT + 1, last + 1) for name in names(batch)}
        self.tally["lost"] += max(0, self.pages_done - last)
        self.tally["half"] += not by_name == by_link == whole
        self.pages_done = last
        while self.ratings_sent:
            batch = self.ratings_sent.pop()
            stored = len(client.ratings_of(f"user {batch}"))
            self.tally["lost"] += batch in self.ratings_done and not stored
            self.tally["half"] += stored not in (0, PARTS)


def names(batch: int) -> Iterator[str]:
    return (f"crate {batch}.{part}" for part in range(PARTS) if batch > 0)


def until_killed(work: Callable[[], object], surprises: list[Exception]) -> threading.Thread:
    def run() -> None:
        try:
            while True:
                work()
        except errors.Unavailable:
            pass
        except Exception as error:
            surprises.append(error)

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def being_built(folder: Path) -> set[Path]:
    return set(folder.glob(".scratch-*"))


def await_build(folder: Path, leftovers: set[Path]) -> None:
    """Until a builder's process is past its imports and at work."""
    deadline = time.monotonic() + 300
    while not being_built(folder) - leftovers:
        if time.monotonic() > deadline:
            sys.exit("no rebuild began")
        time.sleep(0.01)


def kill_once(
    folder: Path, ledger: Ledger, delay: float, in_build: bool, all_at_once: bool
) -> None:
    leftovers = being_built(folder)
    surprises: list[Exception] = []
    with served(folder, "--workers=1") as (server, address), Client(address) as client:
        ledger.verify(client)
        threads = [
            until_killed(lambda: ledger.write(client), surprises),
            until_killed(lambda: (client.rebuild(), ledger.tally.update(["rebuilds"])), surprises),
        ]
        if in_build:
            await_build(folder, leftovers)
        time.sleep(delay)
        family = server.children(recursive=True)
        ledger.tally["building"] += bool(being_built(folder) - leftovers)
        for process in (*(family if all_at_once else ()), server):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        deadline = time.monotonic() + 10
        while any(map(alive, family)) and time.monotonic() < deadline:
            time.sleep(0.01)
        for survivor in filter(alive, family):
            ledger.tally["survivors"] += 1
            survivor.kill()
        for thread in threads:
            thread.join()
    if surprises:
        raise surprises[0]
    faults = indexing.check(folder)
    ledger.tally["faults"] += len(faults.store) + len(faults.derived)


def main() -> None:
    parser = site_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, ledger = random.Random(arguments.seed), Ledger()

    with scratch_index(arguments.site) as folder:
        with served(folder, "--workers=1") as (_, address), Client(address) as client:
            client.add_pages([Page(title="Otter", text="The otter eats fish.")])
            rebuilding = threading.Thread(target=client.rebuild)
            rebuilding.start()
            await_build(folder, set())
            started = time.monotonic()
            rebuilding.join()
            build_seconds = time.monotonic() - started
        for number in range(arguments.rounds):
            if number and not number % 10:
                print(f"after {number} kills: {dict(ledger.tally)}", file=sys.stderr)
            in_build = number % 2 == 0
            delay = chance.uniform(0, 1.5 * build_seconds if in_build else 0.5)
            kill_once(folder, ledger, delay, in_build, all_at_once=number % 4 in (1, 2))
        with served(folder, "--workers=1") as (_, address), Client(address) as client:
            ledger.verify(client)
            ledger.tally["lost"] += client.ratings_status().users < len(ledger.ratings_done)

    tally = ledger.tally
    print(f"{arguments.rounds} kills, {tally['building']} during a build")
    print(f"{tally['rebuilds']} rebuilds finished")
    print(
        f"{tally['acknowledged']} batches acknowledged: {tally['lost']} lost, {tally['half']} half"
    )
    print(f"{tally['faults']} faults found by check, {tally['survivors']} processes left behind")
    failed = any(tally[name] for name in ("lost", "half", "faults", "survivors"))
    sys.exit(int(failed or not tally["acknowledged"]))


if __name__ == "__main__":
    main()
