"""A worker process: it maps the indexes, which the workers share, and answers on both ports."""

import gc
import os
import resource
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from seealso_server.logs import log_to_stderr
from seealso_server.process.children import Parent
from seealso_server.process.supervisor import WorkerOrders

_SECONDS_BETWEEN_REFRESHES = 0.2
_SECONDS_BETWEEN_ROUNDS = 1.0
# A list takes the interpreter lock back many times, and would wait 5 ms each time behind a call.
_SWITCH_SECONDS = 0.0002


def serve(parent: Parent, orders: WorkerOrders) -> None:
    # Imported only now that `parent` is watched: it may be killed during these seconds.
    from seealso_server import metrics
    from seealso_server.process.held_snapshots import hold_on_request
    from seealso_server.process.warming import warm_up
    from seealso_server.transport.dispatch import Dispatcher
    from seealso_server.transport.grpc_port import GrpcPort
    from seealso_server.transport.http_port import HttpPort

    dispatcher = Dispatcher(orders.options, orders.shared_folder)
    dispatcher.indexes.refresh()
    warming = warm_up(dispatcher.indexes.indexes(), orders.shared_folder)
    gc.freeze()  # A full collection over all that is imported would stall a query.
    sys.setswitchinterval(_SWITCH_SECONDS)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
    listener = socket.socket(fileno=orders.http_socket)
    listener.set_inheritable(False)
    hold_on_request(
        orders.shared_folder,
        lambda name, request: dispatcher.indexes.get(name).held.holding(request),
    )
    http = HttpPort(dispatcher, listener)
    grpc = GrpcPort(dispatcher, orders.grpc_address)
    metrics.WORKER_STARTS.inc()
    parent.report()

    def refresh() -> None:
        dispatcher.indexes.refresh()
        for served in dispatcher.indexes.indexes():
            served.current.release()
        dispatcher.keyring.refresh()
        dispatcher.bulk.stop_if_idle()
        metrics.count_calls()

    def tend() -> None:
        warming.join()
        for served in dispatcher.indexes.indexes():
            served.tend(orders.keeps_up)

    def repeat(step: Callable[[], None], seconds: float) -> None:
        try:
            step()
            gc.freeze()
            while not stop.wait(seconds) and http.running:
                step()
        finally:
            stop.set()

    # Two threads, so that an index which is slow to load keeps no other from being opened.
    for loop in ((refresh, _SECONDS_BETWEEN_REFRESHES), (tend, _SECONDS_BETWEEN_ROUNDS)):
        threading.Thread(target=repeat, args=loop, daemon=True).start()
    stop.wait()
    deadline = time.monotonic() + orders.options.grace
    http.begin_stop()
    grpc.stop(orders.options.grace)
    http.wait(deadline - time.monotonic())
    metrics.count_calls()


def main() -> None:
    parent = Parent()
    orders: WorkerOrders = parent.orders

    def remove_private_folders() -> None:
        for folder in filter(None, (orders.shared_folder, orders.replicas_folder)):
            shutil.rmtree(folder, ignore_errors=True)

    parent.last_words = remove_private_folders
    log_to_stderr(orders.options.log_level)
    with suppress(ValueError, OSError):  # Each index keeps a few dozen files open.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    try:
        serve(parent, orders)
    except Exception as error:
        parent.report(error)
        os._exit(1)
    os._exit(0)  # A build or an abandoned call is all or nothing, so neither is waited for.
