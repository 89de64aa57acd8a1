"""Where partitioned steps run: on this machine's cores, or on a Dask cluster."""

import gc
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import Any, ParamSpec, Self, TypeVar

from seealso.errors import BadInput

Part = TypeVar("Part")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

# A build holds millions of objects and makes few cycles. At Python's default of 700, the collector
# takes a tenth of its time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_NICENESS = 5  # The main process feeds the others, so it should not wait for a core.
_JOBS_IN_A_LANE = 4
# A lane needs the GIL for a moment after each call that released it. Python's default is 5 ms.
_SECONDS_TO_GET_THE_GIL = 0.0002


def _start_process() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.nice(_NICENESS)


def _ignore_later_errors(future: Future[Any]) -> None:
    """At its shutdown Loky fails even cancelled work, and would die of that with a traceback."""
    future.set_exception = lambda _: None  # type: ignore[method-assign, assignment]


class Lane:
    """A thread that does jobs in order, a few behind its caller. It suits those that free the GIL.

    A job's error is raised by a later `put` or by `wait`.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._jobs: deque[Future[object]] = deque()

    def put(
        self, job: Callable[Arguments, object], /, *values: Arguments.args, **more: Arguments.kwargs
    ) -> None:
        self._jobs.append(self._thread.submit(job, *values, **more))
        self.wait(_JOBS_IN_A_LANE)

    def wait(self, left: int = 0) -> None:
        while len(self._jobs) > left:
            self._jobs.popleft().result()

    def __enter__(self) -> Self:
        self._usual = sys.getswitchinterval()
        if self._usual > 2 * _SECONDS_TO_GET_THE_GIL:
            sys.setswitchinterval(_SECONDS_TO_GET_THE_GIL)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._usual > 2 * _SECONDS_TO_GET_THE_GIL:
            sys.setswitchinterval(self._usual)


class Workers:
    """Executors that start on first use. A step is a module-level function of one partition."""

    def __init__(self, cluster: str | None = None) -> None:
        self._stack = ExitStack()
        self._cluster = self._connect(cluster) if cluster else None

    @cached_property
    def count(self) -> int:
        import loky  # A small change starts no worker, and need not wait for this.

        return loky.cpu_count()

    @property
    def remote(self) -> bool:
        return self._cluster is not None

    @cached_property
    def threads(self) -> Executor:
        """For steps that release the GIL."""
        return self._cluster or self._stack.enter_context(ThreadPoolExecutor(self.count))

    @cached_property
    def processes(self) -> Executor:
        """For steps in plain Python. Loky neither forks nor imports the user's script again."""
        return self._cluster or self._pool()

    def map(
        self, executor: Executor, step: Callable[[Part], Result], parts: Iterable[Part]
    ) -> Iterator[Result]:
        """Yield results in order, reading only a few partitions ahead."""
        running: deque[Future[Result]] = deque()
        try:
            for part in parts:
                running.append(executor.submit(step, part))
                if len(running) > 2 * self.count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()

    def _pool(self) -> Executor:
        import loky

        class Pool(loky.ProcessPoolExecutor):
            def submit(self, *job: Any) -> Future[Any]:
                future = super().submit(*job)
                future.add_done_callback(_ignore_later_errors)
                return future

        pool = Pool(self.count, initializer=_start_process, env={"POLARS_MAX_THREADS": "1"})
        self._stack.callback(pool.shutdown, kill_workers=True)
        return pool

    def _connect(self, address: str) -> Executor:
        try:
            from distributed import Client
        except ImportError:
            raise BadInput("a cluster needs Dask: install seealso's `cluster` extra") from None
        try:
            client = self._stack.enter_context(Client(address, set_as_default=False, timeout=10))
        except (OSError, ValueError) as error:
            raise BadInput(f"no Dask scheduler answers at {address}: {error}") from None
        self.count = max(1, sum(client.nthreads().values()))
        return client.get_executor(pure=False)

    def __enter__(self) -> Self:
        usual = gc.get_threshold()[0]
        if 0 < usual < _OBJECTS_BETWEEN_COLLECTIONS:
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            self._stack.callback(gc.set_threshold, usual)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._stack.close()
