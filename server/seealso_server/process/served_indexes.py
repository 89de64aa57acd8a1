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
from seealso_server.process.served_index import ServedIndex


class ServedIndexes:
    def __init__(self, options: ServerOptions, shared: Path) -> None:
        self._options, self._shared = options, shared
        self._builder = Builder(options.log_level)
        self._list = IndexList()
        self._open: dict[str, ServedIndex] = {}
        self._unopened: set[int] = set()
        self._lock = threading.Lock()

    def names(self) -> dict[str, bool]:
        """Every index, and whether it answers."""
        return {found.name: found.name in self._open for found in self._list.indexes}

    def indexes(self) -> list[ServedIndex]:
        return list(self._open.values())

    def resolve(self, name: str | None) -> str:
        """The name that a request means."""
        if name := name or self._list.default:
            return name
        raise BadInput(
            "this server has several indexes; name one with the header `seealso-index`, "
            "the path /indexes/NAME/, or the client's `index`"
        )

    def get(self, name: str) -> ServedIndex:
        if served := self._open.get(name):
            return served
        if name in self.names():
            raise IndexUnavailable(
                f"the index {name!r} is being checked or is damaged; the server's log says which"
            )
        raise UnknownIndex(f"this server has no index called {name!r}")

    def refresh(self) -> None:
        """Open the indexes that have come, and close those that have gone."""
        with self._lock:
            self._list = read_index_list(self._shared)
            ready = [found for found in self._list.indexes if found.ready]
            for served in self.indexes():
                if served.found not in ready:
                    del self._open[served.name]
                    served.current.release()
                    threading.Thread(target=served.index.close, daemon=True).start()
            for found in ready:
                if found.name in self._open:
                    continue
                try:
                    served = ServedIndex(found, self._options, self._builder, self._shared)
                except (SeealsoError, OSError) as error:
                    if found.serial not in self._unopened:
                        log(logging.ERROR, "index not opened", index=found.name, cause=str(error))
                    self._unopened.add(found.serial)
                else:
                    self._open[found.name] = served
