"""seealso with `--encoder none`, as its users run it: the command, the server, and the library."""

import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.related.measures import (
    Ask,
    Figures,
    latency,
    memory_mb,
    recall,
    served_rows,
    within,
)
from benchmarks.related.workload import NARROW_FIELD, EncoderKind, K, Kind, Workload, is_narrow
from benchmarks.server.served_site import served

if TYPE_CHECKING:
    from seealso.index import Index

COMMAND = (sys.executable, "-m", "seealso_cli")
AGREEMENT_QUERIES = 300
COMMAND_RUNS = 7
TIE = 1e-6


def build(workload: Workload, folder: Path) -> Figures:
    """From the file to the first answer, and to every page's list in a file."""
    built = seconds_to_run(*index_command(workload, folder, "none"))
    first = command_seconds(folder, workload.titles("warm_up")[0])
    exported = export_seconds(workload, folder)
    return {"build_seconds": built + first, "all_lists_seconds": built + exported}


def index_command(workload: Workload, folder: Path, encoder: str) -> list[str | Path]:
    settings = ("--language", workload.language, "--encoder", encoder)
    return [*COMMAND, "index", workload.source, "--out", folder, *settings]


def export_seconds(workload: Workload, folder: Path) -> float:
    lists = workload.folder / "lists.jsonl"
    seconds = seconds_to_run(*COMMAND, "export", folder, "--out", lists)
    lists.unlink()
    return seconds


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    mark_narrow_pages(workload, folder)
    workers = len(os.sched_getaffinity(0))
    with served(folder, f"--workers={workers}", "--no-auto-rebuild") as (server, address):
        rows = served_rows("seealso, gRPC", partial(connect, address), workload)
        rows["seealso, gRPC"]["server_mb"] = memory_mb(server.pid)
    rows["seealso, gRPC"] |= _command_against_numpy(workload, folder)
    return rows | _in_process(workload, folder)


def connect(address: str, kind: Kind | EncoderKind) -> Ask:
    """The generated stub alone: as light a client as the one that OpenSearch gets."""
    import grpc

    from seealso_client.v1.related_pb2 import RelatedTitlesRequest
    from seealso_client.v1.related_pb2_grpc import RelatedServiceStub

    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_retries", 0)]
    call = RelatedServiceStub(grpc.insecure_channel(address, options)).RelatedTitles
    subject = {"free text": "text", "vector": "vector"}.get(kind.partition(",")[0], "title")
    where = [f"{NARROW_FIELD}=true"] if kind.endswith("narrow filter") else None

    def ask(asked: str, k: int) -> list[str]:
        reply = call(RelatedTitlesRequest(k=k, where=where, **{subject: asked}))
        return [other.id for other in reply.related]

    return ask


def command_seconds(folder: Path, title: str) -> float:
    return seconds_to_run(*COMMAND, "related", folder, "--", title)


def seconds_to_run(*command: object, **settings: Any) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **settings)
    return time.perf_counter() - start


def mark_narrow_pages(workload: Workload, folder: Path) -> None:
    from seealso.changes import MAX_CHANGES, SetFields
    from seealso.index import Index

    ids = [page for page in workload.ids() if is_narrow(page)]
    with Index(folder) as index:
        for start in range(0, len(ids), MAX_CHANGES):
            part = ids[start : start + MAX_CHANGES]
            index.apply([SetFields(page, {NARROW_FIELD: True}) for page in part])


def _command_against_numpy(workload: Workload, folder: Path) -> Figures:
    runs = [
        (command_seconds(folder, title), seconds_to_run(sys.executable, "-c", "import numpy"))
        for title in workload.titles("throughput")[:COMMAND_RUNS]
    ]
    command, numpy = map(statistics.median, zip(*runs, strict=True))
    return {"command_seconds": command, "numpy_seconds": numpy}


def _in_process(workload: Workload, folder: Path) -> dict[str, Figures]:
    from seealso.index import Index

    rows = {}
    # `links` learns on its first use, which is worth the wait only where there are links to find.
    for model in ("blend", *["links"] * workload.quality, "trm", "con"):
        with Index(folder) as index:  # Anew, so that no model finds what another has cached.
            figures = latency(_asker(index, model=model), workload)
            unlinked = _asker(index, model=model, exclude_linked="both")
            figures |= recall(unlinked, workload, drops_linked=True)
            figures |= _agreement(index, model, workload)
        rows[f"seealso {model}, in process"] = figures
    return rows


def _asker(index: "Index", **options: object) -> Ask:
    return lambda page, k: [other.id for other in index.related(page, k=k, **options).related]


def _agreement(index: "Index", model: str, workload: Workload) -> Figures:
    """The share of the exact top ten that the default search returns."""
    found = wanted = queries = 0
    for title in within(workload.seconds, workload.titles("latency")[:AGREEMENT_QUERIES]):
        exact = index.related(title, k=K, model=model, exact=True).related
        quick = index.related(title, k=K, model=model).related
        ids = {page.id for page in exact}
        # A tie with the last exact answer is as right. A ranker's scores depend on its
        # candidates, so there only the same page counts.
        tied = exact[-1].score - TIE if exact and model in ("trm", "con") else float("inf")
        found += min(len(exact), sum(page.id in ids or page.score >= tied for page in quick))
        wanted += len(exact)
        queries += 1
    return {"share_of_exact": found / wanted, "agreement_queries": queries} if wanted else {}
