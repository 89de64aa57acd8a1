"""Prometheus metrics. Each worker counts in files of a shared folder, and a scrape sums them."""

import logging
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from seealso.queries import Status
from seealso_server.failures import Failure
from seealso_server.logs import log, logger
from seealso_server.process.replication import Standing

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
_GAUGES = {
    "pages": "Pages that readers may see.",
    "links": "Links between them.",
    "orphans": "Pages that nothing links to.",
    "pending_changes": "Pages changed since the last build.",
}
_SOURCE_GAUGES = {
    "last_success_timestamp_seconds": ("succeeded_at", "When a source was last read and stored."),
    "last_error_timestamp_seconds": ("failed_at", "When a sync of it last failed, or 0."),
    "failing": ("failing", "Whether its last sync failed."),
}
_REPLICATION_GAUGES = {
    "version": "The last version that was published, or fetched by this replica.",
    "lag_seconds": "Time since the storage was level with this writer, or this replica with it.",
}
_SLOW_SECONDS = 1.0
_NOTABLE_CODES = {"UNAUTHENTICATED", "PERMISSION_DENIED"}
_CALLS_COUNTED_AT_ONCE = 32  # Counting each call alone would slow a plain list by a tenth.

_uncounted: deque[tuple[tuple[str, str, str], float]] = deque()  # Labels and seconds.


class CallRecord:
    """Times a call from now, and counts and logs it when it ends."""

    __slots__ = ("_method", "_started", "_transport")

    def __init__(self, method: str, transport: str) -> None:
        self._method, self._transport, self._started = method, transport, time.monotonic()

    def succeed(self) -> None:
        self._end("OK")

    def fail(self, error: Exception) -> Failure:
        """The error as its caller may see it."""
        failure = error if isinstance(error, Failure) else Failure(error)
        self._end(failure.code.name)
        return failure

    def _end(self, code: str) -> None:
        seconds = time.monotonic() - self._started
        _uncounted.append(((self._method, self._transport, code), seconds))
        if len(_uncounted) >= _CALLS_COUNTED_AT_ONCE:
            count_calls()
        notable = seconds >= _SLOW_SECONDS or code in _NOTABLE_CODES
        if logger.isEnabledFor(level := logging.INFO if notable else logging.DEBUG):
            ms = round(1000 * seconds, 2)
            log(level, "call", method=self._method, transport=self._transport, code=code, ms=ms)


def count_calls() -> None:
    """Call this often, so that a scrape of another worker sees this one's last calls."""
    ended = defaultdict(list)
    with suppress(IndexError):
        while True:
            labels, seconds = _uncounted.popleft()
            ended[labels].append(seconds)
    for labels, times in ended.items():
        _CALLS.labels(*labels).inc(len(times))
        observe = _SECONDS.labels(labels[0]).observe
        for seconds in times:
            observe(seconds)


class _IndexGauges(Collector):
    def __init__(self, statuses: Mapping[str, Status | None], labelled: bool) -> None:
        self._statuses, self._labels = statuses, ["index"] if labelled else []

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = GaugeMetricFamily("seealso_index_up", "Whether an index answers.", labels=["index"])
        for index, status in self._statuses.items():
            up.add_metric([index], status is not None)
        yield up
        for name, meaning in _GAUGES.items():
            gauge = GaugeMetricFamily(f"seealso_{name}", meaning, labels=self._labels)
            for index, status in self._statuses.items():
                if status:
                    gauge.add_metric([index], getattr(status, name))
            yield gauge


class _SourceGauges(Collector):
    def __init__(self, statuses: Mapping[str, Status | None]) -> None:
        self._sources = {index: status.sources for index, status in statuses.items() if status}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, (field, meaning) in _SOURCE_GAUGES.items():
            labels = ["index", "source", "id"]
            gauge = GaugeMetricFamily(f"seealso_source_{name}", meaning, labels=labels)
            for index, sources in self._sources.items():
                for source in sources:
                    gauge.add_metric([index, source.name, source.id], getattr(source, field))
            yield gauge


class _ReplicationGauges(Collector):
    def __init__(self, standings: Mapping[str, Standing | None]) -> None:
        self._standings = {index: each for index, each in standings.items() if each}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, meaning in _REPLICATION_GAUGES.items():
            gauge = GaugeMetricFamily(f"seealso_replication_{name}", meaning, labels=["index"])
            for index, standing in self._standings.items():
                gauge.add_metric([index], getattr(standing, name))
            yield gauge


def scrape(
    statuses: Mapping[str, Status | None],
    standings: Mapping[str, Standing | None],
) -> bytes:
    """`statuses` is by the index's name, with None for an index that does not answer."""
    count_calls()
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    registry.register(_IndexGauges(statuses, labelled=len(statuses) > 1))
    registry.register(_SourceGauges(statuses))
    registry.register(_ReplicationGauges(standings))
    return generate_latest(registry)
