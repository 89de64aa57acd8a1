"""Figures as Markdown."""

import os
import platform
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import psutil

from benchmarks.related.measures import Figures
from benchmarks.related.workload import EncoderKind, Kind

COLUMNS = {
    "recall": "Recall@10",
    "build_seconds": "To the first answer, s",
    "finished_seconds": "To the finished index, s",
    "all_lists_seconds": "To every list, s",
    "build_peak_mb": "Build peak, MB",
    "index_mb": "Index, MB",
    "p50_ms": "p50, ms",
    "p99_ms": "p99, ms",
    "queries_per_second": "Queries/s",
    "server_mb": "Server, MB",
    "share_of_exact": "Share of the exact top 10",
    "found": "Found",
    "one_page_ms": "One new page, ms",
    "many_pages_seconds": "1,000 new pages, s",
}
SEEALSO, OPENSEARCH = "seealso, gRPC", "OpenSearch, HTTP"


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
    for kind in get_args(Kind):
        ours, theirs = (
            f"{name}, {kind}".removesuffix(", distinct") for name in (SEEALSO, OPENSEARCH)
        )
        label = f"{kind.capitalize()}: queries a second, over OpenSearch's"
        yield label, (ours, "queries_per_second"), (theirs, "queries_per_second")
        label = f"{kind.capitalize()}: times as fast as OpenSearch at the median"
        yield label, (theirs, "p50_ms"), (ours, "p50_ms")
    label = "From the file to the first answer, over OpenSearch's time"
    yield label, (SEEALSO, "build_seconds"), (OPENSEARCH, "build_seconds")
    label = "From the file to every list, times as fast as OpenSearch"
    yield label, (OPENSEARCH, "all_lists_seconds"), (SEEALSO, "all_lists_seconds")
    label = "The same with the encoder, times as fast as sentence-transformers"
    peer, own = "sentence-transformers, FAISS", "seealso with its encoder"
    yield label, (peer, "all_lists_seconds"), (own, "all_lists_seconds")
    for kind in get_args(EncoderKind):
        label, key = f"{kind.capitalize()}: queries a second, over pgvector's", "queries_per_second"
        yield label, (f"{own}, {kind}", key), (f"pgvector, {kind}", key)
    for key in ("build_seconds", "finished_seconds", "one_page_ms", "many_pages_seconds"):
        label = f"{COLUMNS[key].rpartition(',')[0]}: times as fast as pgvector"
        yield label, ("pgvector", key), (own, key)
    yield "Index size over OpenSearch's", (SEEALSO, "index_mb"), (OPENSEARCH, "index_mb")
    yield "`con` at the median, ms", ("seealso con, in process", "p50_ms")
    label = '`seealso related` over `python -c "import numpy"`'
    yield label, (SEEALSO, "command_seconds"), (SEEALSO, "numpy_seconds")
    upkeep = "seealso, the first 10,000 pages"
    yield "First `index` of 200 pages with nothing compiled, s", (upkeep, "first_index_seconds")
    label = "`sync` of one changed page, over a full build"
    yield label, (upkeep, "sync_seconds"), (upkeep, "build_seconds")
    label = "`trm` in process: times as fast as SciPy's exact product at the median"
    yield label, ("SciPy, exact", "p50_ms"), ("seealso trm, in process", "p50_ms")
    for model in ("blend", "links", "trm", "con"):
        row = f"seealso {model}, in process"
        yield f"`{model}`: share of its exact top 10", (row, "share_of_exact")
    label = "`links`: times OpenSearch's recall of hidden links"
    yield label, ("seealso links, in process", "recall"), (OPENSEARCH, "recall")
