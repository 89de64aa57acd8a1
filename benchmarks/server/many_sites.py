"""The memory of one server for many copies of a site, after each has been asked and changed."""

import shutil

from benchmarks.related.measures import memory_mb
from benchmarks.server.served_site import sample_pages, scratch_index, served, site_parser
from seealso_client import Client, Page

CONNECTIONS = 4  # For each site, so that every worker is likely to get one.


def main() -> None:
    parser = site_parser(__doc__)
    parser.add_argument("--sites", type=int, default=50)
    arguments = parser.parse_args()
    with scratch_index(arguments.site) as folder:
        pages, names = sample_pages(folder, 40), [f"site{n}" for n in range(arguments.sites)]
        for name in names:
            shutil.copytree(folder, folder.parent / "sites" / name)
        with served(folder.parent / "sites") as (server, address):
            print(f"{len(names)} sites, started: {memory_mb(server.pid):.0f} MB")
            for number, name in enumerate(names * CONNECTIONS):
                with Client(address, index=name) as client:
                    client.add_pages([Page(title=f"Added {number}", text=pages[0][1])])
                    client.related(text=pages[1][1])
                    for title, _ in pages[number // len(names) :: CONNECTIONS]:
                        client.related(title, reasons=True)
            workers = len(server.children())
            print(
                f"After lists, texts and writes: {memory_mb(server.pid):.0f} MB, {workers} workers"
            )


if __name__ == "__main__":
    main()
