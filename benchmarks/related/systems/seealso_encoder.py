"""seealso with its defaults, and so with the encoder that it chooses by itself.

A large site answers before its pages are encoded, so the first answer and the finished index have
a time each. Both count from the start of the command.
"""

import os
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.related.default_path import PageVectors, query_rows, write_figures
from benchmarks.related.measures import Ask, Figures, size_mb
from benchmarks.related.systems import seealso as plain
from benchmarks.related.workload import Document, EncoderKind, Workload
from benchmarks.server.served_site import scratch_index, served
from seealso import Index
from seealso.errors import SeealsoError
from seealso_client import Client, Page

SYSTEM = "seealso with its encoder"
SECONDS_BETWEEN_TRIES, SECONDS_FOR_A_WRITE = 0.2, 600


def build(workload: Workload, folder: Path) -> Figures:
    site, title, first = folder / "index", workload.titles("warm_up")[0], 0.0
    start = time.perf_counter()
    command = plain.index_command(workload, site, "auto")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as indexer:
        while not first and not indexer.poll():
            time.sleep(SECONDS_BETWEEN_TRIES)
            with suppress(SeealsoError), Index(site) as index:
                index.related(title)
                first = time.perf_counter() - start
    if indexer.returncode:
        raise subprocess.CalledProcessError(indexer.returncode, command)
    finished = time.perf_counter() - start
    with Index(site) as index:
        PageVectors.save(folder, *index.vectors("meaning"))
    return {
        "build_seconds": first,
        "finished_seconds": finished,
        "all_lists_seconds": finished + plain.export_seconds(workload, site),
        "index_mb": size_mb(site),
    }


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    flags = f"--workers={len(os.sched_getaffinity(0))}", "--no-auto-rebuild"
    plain.mark_narrow_pages(workload, folder / "index")
    with (
        scratch_index(folder / "index") as site,
        served(site, *flags) as (_, address),
        Client(address, timeout=SECONDS_FOR_A_WRITE) as client,
    ):

        def add(pages: list[Document]) -> None:
            client.add_pages(Page(id=page.id, title=page.names, text=page.text) for page in pages)

        rows = query_rows(SYSTEM, partial(connect, address, folder), PageVectors(folder), workload)
        return {SYSTEM: write_figures(add, plain.connect(address, "distinct"), workload)} | rows


def connect(address: str, folder: Path, kind: EncoderKind) -> Ask:
    ask, vectors = plain.connect(address, kind), PageVectors(folder)
    return (lambda page, k: ask(vectors[page].tolist(), k)) if kind.startswith("vector") else ask
