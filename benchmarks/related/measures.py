"""Latency, throughput, recall and memory, measured one way for all systems."""

import multiprocessing
import os
import statistics
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from threading import Barrier
from typing import Any, get_args

import psutil

from benchmarks.related.workload import EncoderKind, K, Kind, Workload

CLIENTS = 8
SECONDS_BETWEEN_MEMORY_SAMPLES = 0.25
SPAWN = multiprocessing.get_context("spawn")

Figures = dict[str, Any]
Ask = Callable[[str, int], Sequence[str]]  # A page's id and k -> the ids in its list.


def within(seconds: float, titles: Iterable[Any]) -> Iterator[Any]:
    """Yield the titles until they or the time run out."""
    end = time.monotonic() + seconds
    for title in titles:
        yield title
        if time.monotonic() > end:
            return


def served_rows(
    system: str, connect: Callable[[Kind], Ask], workload: Workload, jit: bool = False
) -> dict[str, Figures]:
    """A row for each kind of request to a server. One with a JIT gets a long warm-up."""
    rows = {}
    for kind in get_args(Kind):
        seconds = workload.seconds * ((6 if kind == "distinct" else 1) if jit else 0.5)
        name = system if kind == "distinct" else f"{system}, {kind}"
        rows[name] = served_row(partial(connect, kind), workload, kind, seconds)
    return rows


def served_row(
    connect: Callable[[], Ask], workload: Workload, kind: Kind | EncoderKind, warm_up: float
) -> Figures:
    # Connections are dealt to a server's workers by chance, so it takes many to warm all.
    askers = cycle([connect() for _ in range(CLIENTS)])
    for asked in within(warm_up, cycle(workload.titles("warm_up", kind))):
        next(askers)(asked, K)
    return latency(connect(), workload, kind) | throughput(connect, workload, kind)


def latency(ask: Ask, workload: Workload, kind: Kind | EncoderKind = "distinct") -> Figures:
    """One query at a time, after a warm-up on other titles."""
    first, *others = workload.titles("warm_up", kind)
    ask(first, K)  # Compiling on the first call is no part of the time.
    for title in within(workload.seconds / 10, others):
        ask(title, K)
    milliseconds, answers = [], 0
    for title in within(workload.seconds, workload.titles("latency", kind)):
        start = time.perf_counter()
        answers += len(ask(title, K))
        milliseconds.append(1000 * (time.perf_counter() - start))
    milliseconds.sort()
    return {
        "p50_ms": statistics.median(milliseconds),
        "p99_ms": milliseconds[int(0.99 * len(milliseconds))],
        "timed_queries": len(milliseconds),
        "answers_per_query": answers / len(milliseconds),
    }


def throughput(connect: Callable[[], Ask], workload: Workload, kind: Kind | EncoderKind) -> Figures:
    """Clients in processes of their own, each with one connection, on the server's cores."""
    titles = workload.titles("throughput", kind)
    first = workload.titles("warm_up")[:10]
    with SPAWN.Manager() as manager, ProcessPoolExecutor(CLIENTS, SPAWN) as pool:
        ready = manager.Barrier(CLIENTS)
        clients = [
            pool.submit(_client, connect, first, titles[number::CLIENTS], workload.seconds, ready)
            for number in range(CLIENTS)
        ]
        starts, answered = zip(*(client.result() for client in clients), strict=True)
    end = min(times[-1] for times in answered)  # After that, fewer clients were asking.
    count = sum(bisect_right(times, end) for times in answered)
    return {"queries_per_second": count / (end - min(starts))}


def _client(
    connect: Callable[[], Ask], first: list[str], titles: list[str], seconds: float, ready: Barrier
) -> tuple[float, list[float]]:
    ask = connect()
    for title in first:
        ask(title, K)
    ready.wait(timeout=120)
    start, answered = time.monotonic(), []
    for title in within(seconds, titles):
        ask(title, K)
        answered.append(time.monotonic())
    return start, answered


def recall(ask: Ask, workload: Workload, *, drops_linked: bool = False) -> Figures:
    """The share of a page's hidden partners among its ten best unlinked answers, averaged."""
    shares = []
    for page, hidden, linked in workload.questions():
        known = {page, *linked}
        found = [
            other
            for other in ask(page, K if drops_linked else K + len(known))
            if other not in known
        ]
        shares.append(len(set(found[:K]) & set(hidden)) / min(len(hidden), K))
    return {"recall": statistics.fmean(shares)} if shares else {}


def memory_mb(pid: int, rss: bool = False) -> float:
    """PSS of a process and all below it, in which a page that several share counts once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss if rss else process.memory_full_info().pss
    return total / 1e6


def apart(step: Callable[..., Any], *args: object, watch: bool = False) -> tuple[Any, float]:
    """Run `step` in a new process; return its result and, if watched, its peak memory in MB."""
    with ProcessPoolExecutor(1, SPAWN) as pool:
        pid = pool.submit(os.getpid).result()
        running, peak, peak_rss = pool.submit(step, *args), 0.0, 0.0
        while watch and wait([running], SECONDS_BETWEEN_MEMORY_SAMPLES).not_done:
            # Reading PSS stalls the process that is being timed, so it waits for a new high.
            if (rss := memory_mb(pid, rss=True)) > 1.02 * peak_rss:
                peak, peak_rss = max(peak, memory_mb(pid)), rss
        return running.result(), peak


def size_mb(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
