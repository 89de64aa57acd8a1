"""A worker's open indexes by name, which follow the list that the supervisor publishes."""

import logging
import threading
from pathlib import Path

from seealso.errors import BadInput, SeealsoError
from seealso_server.index_names import IndexUnavailable, UnknownIndex
from seealso_server.logs import log
from seealso_server.options import ServerOptions
from seealso_server.process.builder import Builder
from seealso_server.process.index_watcher import IndexList, read_index_list
from seealso_server.site import Site


class SiteTable:
    def __init__(self, options: ServerOptions, shared: Path) -> None:
        self._options, self._shared = options, shared
        self._builder = Builder(options.log_level)
        self._list = IndexList()
        self._open: dict[str, Site] = {}
        self._unopened: set[int] = set()
        self._lock = threading.Lock()

    def names(self) -> dict[str, bool]:
        """Every index, and whether it answers."""
        return {listing.name: listing.name in self._open for listing in self._list.listings}

    def sites(self) -> list[Site]:
        return list(self._open.values())

    def resolve(self, name: str | None) -> str:
        """The name that a request means."""
        if name := name or self._list.default:
            return name
        raise BadInput(
            "this server has several indexes; name one with the header `seealso-index`, "
            "the path /indexes/NAME/, or the client's `index`"
        )

    def get(self, name: str) -> Site:
        if site := self._open.get(name):
            return site
        if name in self.names():
            raise IndexUnavailable(
                f"the index {name!r} is being checked or is damaged; the server's log says which"
            )
        raise UnknownIndex(f"this server has no index called {name!r}")

    def refresh(self) -> None:
        """Open the indexes that have come, and close those that have gone."""
        with self._lock:
            self._list = read_index_list(self._shared)
            ready = [listing for listing in self._list.listings if listing.ready]
            for site in self.sites():
                if site.listing not in ready:
                    del self._open[site.name]
                    site.release_current()
                    threading.Thread(target=site.index.close, daemon=True).start()
            for listing in ready:
                if listing.name in self._open:
                    continue
                try:
                    site = Site(listing, self._options, self._builder, self._shared)
                except (SeealsoError, OSError) as error:
                    if listing.serial not in self._unopened:
                        log(logging.ERROR, "index not opened", index=listing.name, cause=str(error))
                    self._unopened.add(listing.serial)
                else:
                    self._open[listing.name] = site
