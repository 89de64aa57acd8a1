"""A worker process: it maps the index, which the workers share, and answers on both ports."""

import gc
import os
import shutil
import signal
import socket
import sys
import threading
import time
from typing import TYPE_CHECKING

from seealso_server.logs import log_to_stderr
from seealso_server.process.children import Parent
from seealso_server.process.supervisor import WorkerOrders

if TYPE_CHECKING:
    from seealso_server.site import Site

_SECONDS_BETWEEN_ROUNDS = 1.0


def open_site(orders: WorkerOrders) -> "Site":
    from seealso import Index
    from seealso_server.process.builder import Builder
    from seealso_server.site import Site

    builder = Builder(orders.folder, orders.options.log_level)
    if orders.verify:
        builder.request("repair").result()
    index = Index(orders.folder)
    index.warm_up()
    return Site(index, builder, orders.options)


def serve(parent: Parent, orders: WorkerOrders) -> None:
    # Imported only now that `parent` is watched: it may be killed during these seconds.
    from seealso_server import metrics
    from seealso_server.transport.grpc_port import GrpcPort
    from seealso_server.transport.http_port import HttpPort

    site = open_site(orders)
    gc.freeze()  # A full collection over all that is imported would stall a query.
    # A query takes the GIL back many times, and would wait 5 ms each time behind a large write.
    sys.setswitchinterval(0.0005)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
    listener = socket.socket(fileno=orders.http_socket)
    listener.set_inheritable(False)
    http = HttpPort(site, listener)
    grpc = GrpcPort(site, orders.grpc_address)
    metrics.WORKER_STARTS.inc()
    parent.report()

    def tend() -> None:
        site.load_ratings()
        gc.freeze()
        while not stop.wait(_SECONDS_BETWEEN_ROUNDS) and http.running:
            site.tend(orders.keeps_up)
        stop.set()

    threading.Thread(target=tend, daemon=True).start()
    stop.wait()
    deadline = time.monotonic() + orders.options.grace
    http.begin_stop()
    grpc.stop(orders.options.grace)
    http.wait(deadline - time.monotonic())


def main() -> None:
    parent = Parent()
    orders: WorkerOrders = parent.orders
    parent.last_words = lambda: shutil.rmtree(orders.metrics_folder, ignore_errors=True)
    log_to_stderr(orders.options.log_level)
    try:
        serve(parent, orders)
    except Exception as error:
        parent.report(error)
        os._exit(1)
    os._exit(0)  # Without waiting for a build or an abandoned call: both are all or nothing.


if __name__ == "__main__":
    main()
