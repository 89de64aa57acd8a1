"""What publishing to a folder and following it cost: at first, for a new page, and for an event."""

import time
from collections.abc import Callable
from statistics import median

from benchmarks.related.report import markdown
from benchmarks.server.served_site import sample_pages, scratch_index, site_parser
from seealso import Entry, Index, Page
from seealso.events import Event, Events
from seealso.replication import Follower, Publisher

CHANGES = 5


def main() -> None:
    with (
        scratch_index(site_parser(__doc__).parse_args().site) as folder,
        Index(folder, keep_fresh=False) as index,
        Publisher(folder, folder.with_name("published")) as publisher,
    ):
        follower = Follower(folder.with_name("published"), folder.with_name("replica"))

        def costs(change: Callable[[], object]) -> tuple[float, float, float]:
            change()
            started = time.process_time()
            sent = publisher.publish().bytes_sent
            published = time.process_time()
            follower.follow()
            return sent / 1e6, published - started, time.process_time() - published

        pages = sample_pages(folder, CHANGES)
        found = {
            "The whole index": [costs(lambda: None)],
            "A new page": [
                costs(lambda p=page, t=text: index.apply([Page(f"{p} again", (Entry(t),))]))
                for page, text in pages
            ],
            "An event": [
                costs(lambda p=page: Events(index).add([Event("ada", p)])) for page, _ in pages
            ],
        }
    rows = [[name, *map(median, zip(*each, strict=True))] for name, each in found.items()]
    print(markdown(["", "Sent, MB", "Writer, CPU s", "Replica, CPU s"], rows))


if __name__ == "__main__":
    main()
