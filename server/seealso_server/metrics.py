"""Prometheus metrics. Each worker counts in files of a shared folder, and a scrape sums them."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from seealso.queries import Status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

BUILDS = Counter("seealso_builds", "Background builds.", ["task", "result"], registry=None)
WORKER_STARTS = Counter("seealso_worker_starts", "Workers that became ready.", registry=None)
_CALLS = Counter("seealso_calls", "Calls answered.", ["method", "transport", "code"], registry=None)
_SECONDS = Histogram(
    "seealso_call_seconds",
    "Time to answer, the queue included.",
    ["method"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
    registry=None,
)


def count_call(method: str, transport: str, code: str, seconds: float) -> None:
    calls, times = _series(method, transport, code)
    calls.inc()
    times.observe(seconds)


@cache
def _series(method: str, transport: str, code: str) -> tuple[Counter, Histogram]:
    return _CALLS.labels(method, transport, code), _SECONDS.labels(method)


class _IndexGauges(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, meaning in (
            ("pages", "Pages that readers may see."),
            ("links", "Links between them."),
            ("orphans", "Pages that nothing links to."),
            ("pending_changes", "Pages changed since the last build."),
        ):
            yield GaugeMetricFamily(f"seealso_{name}", meaning, getattr(self._status, name))


def scrape(status: Status | None) -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    if status:
        registry.register(_IndexGauges(status))
    return generate_latest(registry)
