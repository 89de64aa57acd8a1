"""The parent process: it holds the ports, and keeps the workers running. It answers no call."""

import dataclasses
import ipaddress
import logging
import os
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from seealso.errors import BadInput, SeealsoError
from seealso.index_folder import is_index
from seealso_server.index_names import index_name
from seealso_server.logs import log
from seealso_server.options import ServerOptions
from seealso_server.process import ports
from seealso_server.process.children import Child
from seealso_server.process.index_watcher import IndexWatcher
from seealso_server.process.replication import replicating
from seealso_server.process.shared_folder import private_folder, shared_folder

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL")
_LONGEST_RESTART_DELAY = 30.0
_SECONDS_TO_EXIT = 5.0  # After the grace period.


@dataclasses.dataclass(frozen=True, slots=True)
class WorkerOrders:
    options: ServerOptions
    grpc_address: str
    http_socket: int  # A file descriptor that listens already.
    shared_folder: Path
    replicas_folder: Path | None
    keeps_up: bool  # One worker starts the rebuilds that are due.


class Server:
    """Serves from `start` to `stop`, or for a `with` block.

    Once it has started, `address` is the gRPC port's HOST:PORT and `url` the HTTP port's.

    Args:
        folder: An index, a folder in which indexes come and go, the URL of a published index to
            be a replica of, or a list of these.
        options: The settings. Keyword arguments are its fields, and win over it.
    """

    address: str
    url: str

    def __init__(
        self,
        folder: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        options: ServerOptions | None = None,
        **fields: Any,
    ) -> None:
        given = [folder] if isinstance(folder, str | os.PathLike) else folder
        self._places = [os.fspath(place) for place in given]
        self.folders = list(map(Path, self._places))
        if not self.folders:
            raise BadInput("name an index to serve")
        self.folder = self.folders[0]
        self.options = (
            dataclasses.replace(options, **fields) if options else ServerOptions(**fields)
        )
        self._workers: dict[int, Child] = {}
        self._keepers: list[threading.Thread] = []
        self._stopping = threading.Event()
        self._lock = threading.Lock()  # No worker starts once a stop has begun.
        self._resources = ExitStack()

    @property
    def worker_pids(self) -> list[int]:
        return [worker.pid for worker in list(self._workers.values())]

    def start(self) -> Self:
        """Return when every worker answers."""
        self._stopping.clear()
        try:
            self._prepare()
            for slot in range(self.options.workers):
                self._spawn(slot)
            for worker in self._workers.values():
                worker.report()
        except BaseException:
            for worker in self._workers.values():
                worker.kill()
                worker.wait()
            self._release()
            raise
        for slot in self._workers:
            self._keepers.append(threading.Thread(target=self._keep, args=(slot,), daemon=True))
            self._keepers[-1].start()
        log(logging.INFO, "ready", grpc=self.address, http=self.url, workers=self.worker_pids)
        return self

    def stop(self) -> None:
        """Take no new calls, let those under way finish, and return when all has ended."""
        with self._lock:
            self._stopping.set()
        if not self._workers:
            return
        try:
            self._http.close()
            for worker in self._workers.values():
                worker.terminate()
            deadline = time.monotonic() + self.options.grace + _SECONDS_TO_EXIT
            for keeper in self._keepers:
                keeper.join(deadline - time.monotonic())
        finally:
            for worker in self._workers.values():
                worker.kill()
            for keeper in self._keepers:
                keeper.join()
            self._release()
        log(logging.INFO, "stopped")

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def _prepare(self) -> None:
        from seealso.replication import check_url, is_published

        options, hold = self.options, self._resources.enter_context
        host = ports.resolve(options.host)
        if not (host.is_loopback or options.keys or options.keys_file):
            raise BadInput(
                f"{options.host} can be reached from other machines, so it needs a key: "
                "set --keys-file or SEEALSO_KEYS"
            )
        if not host.is_loopback and not options.tls_cert:
            log(logging.WARNING, "without TLS, keys cross the network in the clear")
        urls = list(filter(is_published, self._places))
        if urls and (options.publish or options.follow):
            raise BadInput(
                f"this is a replica of {urls[0]}; give --publish and --follow to its writer"
            )
        if options.publish:
            check_url(options.publish)
        several = len(self.folders) > 1 or (
            not urls and self.folder.is_dir() and not is_index(self.folder)
        )
        if several and (bare := [text for text in options.embed_origins if "=" not in text]):
            raise BadInput(  # The box needs no key, so this would open every site's lists.
                f"with several indexes, say whose lists an embed origin makes public: "
                f"INDEX={bare[0]}, or *={bare[0]} for all"
            )
        grpc_port = hold(ports.reserve(host, options.port)).getsockname()[1]
        self._http = hold(ports.listen(host, options.http_port or 0, "HTTP"))
        self._grpc_address = ports.join(host, grpc_port)
        if host.is_unspecified:
            host = ipaddress.ip_address("::1" if host.version == 6 else "127.0.0.1")
        self.address = ports.join(host, grpc_port)
        scheme = "https" if options.tls_cert else "http"
        self.url = f"{scheme}://{ports.join(host, self._http.getsockname()[1])}"
        self._shared = hold(shared_folder())
        self._replicas = hold(private_folder()) if urls else None
        self.folders = [
            self._start_replica(place) if place in urls else Path(place) for place in self._places
        ]
        self.folder = self.folders[0]
        self._indexes = IndexWatcher(self.folders, options, self._shared)
        self._resources.callback(self._indexes.stop)
        self._indexes.start()

    def _start_replica(self, url: str) -> Path:
        from seealso.replication import name_of

        assert self._replicas
        folder = self._replicas / "indexes" / name_of(url)
        if folder.exists():
            raise BadInput(f"two of the URLs end in {folder.name!r}, which names their index")
        name = index_name(folder.name)
        self._resources.enter_context(replicating(url, folder, name, self._shared))
        return folder

    def _release(self) -> None:
        self._workers.clear()
        self._keepers.clear()
        self._resources.close()

    def _spawn(self, slot: int) -> Child:
        orders = WorkerOrders(
            self.options,
            self._grpc_address,
            self._http.fileno(),
            self._shared,
            self._replicas,
            keeps_up=slot == 0 and self.options.auto_rebuild,
        )
        env = {"GRPC_VERBOSITY": "ERROR", **os.environ, "GRPC_ENABLE_FORK_SUPPORT": "0"}
        env.pop("SEEALSO_KEYS", None)
        env["PROMETHEUS_MULTIPROC_DIR"] = str(self._shared)
        # The workers fill the cores already; a library's own threads would only spin.
        env.update({f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD})
        self._workers[slot] = Child(
            "seealso_server.process.worker", orders, env, [orders.http_socket]
        )
        return self._workers[slot]

    def _keep(self, slot: int) -> None:
        """Replace this slot's worker whenever it ends, more slowly while replacements fail."""
        delay = 0.0
        while True:
            worker = self._workers[slot]
            status = worker.wait()
            if self._stopping.wait(delay):
                return
            log(logging.ERROR, "worker ended", worker=worker.pid, status=status)
            self._indexes.check_again()
            try:
                with self._lock:
                    if self._stopping.is_set():
                        return
                    worker = self._spawn(slot)
                worker.report()
            except (SeealsoError, OSError) as error:
                delay = min(2 * delay + 1, _LONGEST_RESTART_DELAY)
                if not self._stopping.is_set():
                    log(logging.ERROR, "worker did not start", cause=str(error))
            else:
                delay = 0.0
                log(logging.INFO, "worker replaced", worker=worker.pid)
