"""A worker's second process, for large requests.

Parsing or encoding megabytes holds Python's interpreter lock in single steps that no thread can
interrupt, so in the worker itself it would hold up plain lists. The process starts with the first
large request, and ends when there has been none for a while.
"""

import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

from seealso_server.admission import Deadline
from seealso_server.logs import log_to_stderr
from seealso_server.options import ServerOptions
from seealso_server.process.builder import Builder
from seealso_server.process.children import Child, ChildFailed, Parent, reportable
from seealso_server.process.index_watcher import FoundIndex
from seealso_server.process.served_index import ServedIndex
from seealso_server.services import ENDPOINTS
from seealso_server.transport.encodings import ENCODINGS, EncodingName

Job = tuple[FoundIndex, str, EncodingName, bytes]  # The second is the name of the method.

_NICENESS = 5
_JOBS_AT_ONCE = 4
_OPEN_INDEXES = 8
_IDLE_SECONDS = 300.0


class BulkProcess:
    def __init__(self, options: ServerOptions, shared: Path) -> None:
        self._options, self._shared = options, shared
        self._address = shared / f"bulk-{os.getpid()}"
        self._child: Child | None = None
        self._jobs, self._used_at = 0, 0.0
        self._lock = threading.Lock()

    def answer(self, job: Job, deadline: Deadline) -> bytes:
        with self._lock:
            if not (self._child and self._child.running):
                self._start()
            self._jobs += 1
        try:
            with Client(str(self._address)) as line:  # Closing it tells the process to give up.
                line.send(job)
                deadline.wait_for(line.poll)
                reply = line.recv()
        except (EOFError, ConnectionError):
            raise ChildFailed("the process for large requests ended") from None
        finally:
            with self._lock:
                self._jobs, self._used_at = self._jobs - 1, time.monotonic()
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop_if_idle(self) -> None:
        with self._lock:
            if not self._jobs and time.monotonic() > self._used_at + _IDLE_SECONDS:
                self._stop()

    def _start(self) -> None:
        self._stop()
        self._address.unlink(missing_ok=True)
        with socket.create_server(str(self._address), family=socket.AF_UNIX) as listener:
            orders = (listener.fileno(), self._options, self._shared)
            self._child = Child("seealso_server.process.bulk", orders, share=[listener.fileno()])

    def _stop(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
            self._child = None


def main() -> None:
    parent = Parent()
    descriptor, options, shared = parent.orders
    os.nice(_NICENESS)
    log_to_stderr(options.log_level)
    listener = socket.socket(fileno=descriptor)
    listener.set_inheritable(False)

    @lru_cache(_OPEN_INDEXES)
    def served_for(found: FoundIndex) -> ServedIndex:
        return ServedIndex(found, options, Builder(options.log_level), shared)

    def answer(line: "Connection[Any, Any]") -> None:
        with line, suppress(EOFError, ConnectionError):
            found, method, encoding, data = line.recv()
            endpoint, deadline = ENDPOINTS[method], Deadline(gone=line.poll)
            try:
                request = ENCODINGS[encoding].parse(data, endpoint.method.request)
                deadline.check()
                message = endpoint.answer(served_for(found), request, deadline)
                reply: bytes | Exception = ENCODINGS[encoding].write(message)
            except Exception as error:
                reply = reportable(error)
            line.send(reply)

    with ThreadPoolExecutor(_JOBS_AT_ONCE) as threads:
        while True:
            threads.submit(answer, Connection(listener.accept()[0].detach()))
