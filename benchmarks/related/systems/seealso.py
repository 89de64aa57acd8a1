"""seealso as its users run it: the command, the server, and the library."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.related.measuring import (
    Ask,
    Figures,
    latency,
    memory_mb,
    recall,
    throughput,
    within,
)
from benchmarks.related.workload import K, Workload

if TYPE_CHECKING:
    from seealso.index import Index

COMMAND = (sys.executable, "-m", "seealso_cli")
AGREEMENT_QUERIES = 300
COMMAND_RUNS = 7
TIE = 1e-6


def build(workload: Workload, folder: Path) -> Figures:
    index = ["index", str(workload.source), "--out", str(folder), "--language", workload.language]
    return {"build_seconds": _seconds_to_run(index)}


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    local = _in_process(workload, folder)
    served = {f"seealso {m}, gRPC": _served(workload, folder, m) for m in ("blend", "trm")}
    for model in ("blend", "trm"):
        if share := local[f"seealso {model}, in process"].get("recall"):
            served[f"seealso {model}, gRPC"]["recall"] = share  # The same engine answers both.
    return served | local


def _in_process(workload: Workload, folder: Path) -> dict[str, Figures]:
    from seealso.index import Index

    rows = {}
    for model in ("blend", "trm", "con"):
        with Index(folder) as index:  # Anew, so that no model finds what another has cached.
            figures = latency(_asker(index, model=model), workload)
            unlinked = _asker(index, model=model, exclude_linked="both")
            figures |= recall(unlinked, workload, drops_linked=True)
            figures |= _agreement(index, model, workload)
        rows[f"seealso {model}, in process"] = figures
    titles = workload.titles("throughput")[:COMMAND_RUNS]
    runs = [command_seconds(folder, title) for title in titles]
    rows["seealso blend, in process"]["command_seconds"] = statistics.median(runs)
    return rows


def command_seconds(folder: Path, title: str) -> float:
    return _seconds_to_run(["related", str(folder), "--json", "--", title])


def _asker(index: "Index", **options: object) -> Ask:
    return lambda page, k: [other.id for other in index.related(page, k=k, **options).related]


def _agreement(index: "Index", model: str, workload: Workload) -> Figures:
    """The share of the exact top ten that the default search returns."""
    found = wanted = queries = 0
    for title in within(workload.seconds, workload.titles("latency")[:AGREEMENT_QUERIES]):
        exact = index.related(title, k=K, model=model, exact=True).related
        quick = index.related(title, k=K, model=model).related
        ids = {page.id for page in exact}
        # A tie with the last exact answer is as right. The blend's scores depend on its
        # candidates, so there only the same page counts.
        tied = exact[-1].score - TIE if exact and model != "blend" else float("inf")
        found += min(len(exact), sum(page.id in ids or page.score >= tied for page in quick))
        wanted += len(exact)
        queries += 1
    return {"share_of_exact": found / wanted, "agreement_queries": queries} if wanted else {}


def _served(workload: Workload, folder: Path, model: str) -> Figures:
    """Latency from one worker, and throughput from one for each core, each on a new server."""
    workers = max(2, len(os.sched_getaffinity(0)))
    with _server(folder, 1) as (address, pid):
        figures = latency(connect(address, model), workload, server=True)
        figures["one_worker_queries_per_second"] = throughput(
            partial(connect, address, model), workload
        )["queries_per_second"]
        figures["one_worker_mb"] = memory_mb(pid)
    with _server(folder, workers) as (address, pid):
        # Connections are dealt to workers by chance, so many are needed to warm them all.
        askers = [connect(address, model) for _ in range(8 * workers)]
        for number, title in enumerate(within(workload.seconds, workload.titles("warm_up"))):
            askers[number % len(askers)](title, K)
        figures |= throughput(partial(connect, address, model), workload)
        figures |= {"server_mb": memory_mb(pid), "workers": workers}
    return figures


@contextmanager
def _server(folder: Path, workers: int) -> Iterator[tuple[str, int]]:
    """Yield the gRPC address and the process id of a new `seealso serve`."""
    settings = ["--host=127.0.0.1", "--port=0", "--http-port=0", f"--workers={workers}"]
    serve = [*COMMAND, "serve", str(folder), *settings, "--log-level=warning"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            ready = re.search(r"gRPC on (\S+),", server.stdout.readline())
            if not ready:
                raise RuntimeError("seealso's server did not start")
            yield ready[1], server.pid
        finally:
            server.terminate()


def connect(address: str, model: str) -> Ask:
    """The generated stub alone: as light a client as the one that OpenSearch gets."""
    import grpc

    from seealso_client.v1.related_pb2 import Model, RelatedTitlesRequest
    from seealso_client.v1.related_pb2_grpc import RelatedServiceStub

    channel = grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)])
    call = RelatedServiceStub(channel).RelatedTitles
    code = Model.Value(f"MODEL_{model.upper()}")

    def ask(page: str, k: int) -> list[str]:
        reply = call(RelatedTitlesRequest(title=page, k=k, model=code), timeout=120)
        return [other.id for other in reply.related]

    return ask


def _seconds_to_run(arguments: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([*COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start
