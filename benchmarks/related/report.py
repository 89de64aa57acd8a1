"""Figures as Markdown."""

import os
import platform
from collections.abc import Iterable, Iterator, Sequence

import psutil

from benchmarks.related.measuring import Figures

COLUMNS = {
    "recall": "Recall@10",
    "build_seconds": "Build, s",
    "build_peak_mb": "Build peak, MB",
    "index_mb": "Index, MB",
    "p50_ms": "p50, ms",
    "p99_ms": "p99, ms",
    "queries_per_second": "Queries/s",
    "server_mb": "Server, MB",
}
OPENSEARCH, SCIPY = "OpenSearch, HTTP", "SciPy, exact"


def machine() -> str:
    cores, memory = len(os.sched_getaffinity(0)), psutil.virtual_memory().total / 2**30
    return (
        f"{cores} {platform.machine()} cores, {memory:.0f} GiB, Python {platform.python_version()}"
    )


def markdown(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["---:"] * (len(headers) - 1)]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in (headers, rule, *rows))


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")
    return "" if value is None else str(value)


def systems_table(rows: dict[str, Figures]) -> str:
    shown = [key for key in COLUMNS if any(key in figures for figures in rows.values())]
    lines = [[name, *map(figures.get, shown)] for name, figures in rows.items()]
    return markdown(["System", *(COLUMNS[key] for key in shown)], lines)


def comparisons(rows: dict[str, Figures]) -> dict[str, float]:
    """Ratios between systems, and seealso's own figures, as far as the rows are there."""
    found = {}
    for label, *places in _comparisons():
        values = [rows.get(row, {}).get(key) for row, key in places]
        if all(values):
            found[label] = values[0] / values[1] if len(values) == 2 else values[0]
    return found


def _comparisons() -> Iterator[tuple[str, *tuple[tuple[str, str], ...]]]:
    """A label, then the row and key of a figure, and of the one to divide it by."""
    for model in ("blend", "trm"):
        served = f"seealso {model}, gRPC"
        for point in ("p50", "p99"):
            label = f"`{model}` over gRPC: times as fast as OpenSearch at {point}"
            yield label, (OPENSEARCH, f"{point}_ms"), (served, f"{point}_ms")
        label = f"`{model}` over gRPC: times OpenSearch's queries a second"
        yield label, (served, "queries_per_second"), (OPENSEARCH, "queries_per_second")
    label = "`trm` in process: times as fast as SciPy's exact product at p50"
    yield label, (SCIPY, "p50_ms"), ("seealso trm, in process", "p50_ms")
    for model in ("trm", "con", "blend"):
        row = f"seealso {model}, in process"
        yield f"`{model}`: share of its exact top 10", (row, "share_of_exact")
    local, served = "seealso blend, in process", "seealso blend, gRPC"
    yield "`blend`: times OpenSearch's recall", (local, "recall"), (OPENSEARCH, "recall")
    build = (local, "build_seconds")
    yield "Build: times OpenSearch's indexing time", build, (OPENSEARCH, "build_seconds")
    yield "Build: times a default TfidfVectorizer's fit", build, (SCIPY, "vectorizer_seconds")
    yield "Server with one worker, MB", (served, "one_worker_mb")
    yield "Server with a worker for each core, MB", (served, "server_mb")
    yield "`seealso related`, start to answer, s", (local, "command_seconds")
