"""Loads what a worker's first calls would otherwise wait for."""

import threading
from contextlib import ExitStack
from pathlib import Path

from seealso.index_folder import locked
from seealso.serving import on_first_compile
from seealso_server.process.served_index import ServedIndex


def warm_up(indexes: list[ServedIndex], shared: Path) -> threading.Thread:
    """Return when the indexes are warm, or else once a kernel has to be compiled.

    That takes long, and happens only after an install. Stored lists need no kernel, so they are
    served while the returned thread finishes. One worker compiles, and the others load its results.
    """
    may_serve = threading.Event()

    def warm() -> None:
        with ExitStack() as stack:
            stack.callback(may_serve.set)

            def before_compiling() -> None:
                for served in indexes:  # A write needs the kernels, and an erasure no long read.
                    stack.enter_context(served.turns["writes"])
                may_serve.set()
                stack.enter_context(locked(shared / "compile.lock", wait=True))

            for served in indexes:
                with served.unattended(), served.index.frozen():
                    pass  # Every list waits for the changes since the build.
            stack.enter_context(on_first_compile(before_compiling))
            for served in indexes:
                with served.unattended():
                    served.warm_up()

    thread = threading.Thread(target=warm, daemon=True)
    thread.start()
    may_serve.wait()
    return thread
