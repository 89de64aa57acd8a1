"""Measure how seealso's build time, memory and query time grow with the corpus.

    python -m benchmarks.growth small.jsonl medium.jsonl large.jsonl --language tr

It prints Markdown, with the last corpus over the first as the last row, and then a line of JSON.
The first build after installing compiles kernels, so run `seealso demo` once before.
"""

import argparse
import json
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.related import report, work_folder
from benchmarks.related.measures import Figures
from benchmarks.related.systems.seealso import COMMAND_RUNS, command_seconds
from benchmarks.related.workload import K, Workload
from seealso import Index

TURNS = 20
COLUMNS = {
    "pages": "Pages",
    "words": "Words",
    "build_seconds": "Build, s",
    "build_peak_mb": "Build peak, MB",
    "index_mb": "Index, MB",
    "p50_ms": "`blend` p50, ms",
    "p99_ms": "`blend` p99, ms",
    "trm_p50_ms": "`trm` p50, ms",
    "command_seconds": "`seealso related`, s",
}


def build(workload: Workload, reuse: bool) -> Figures:
    work_folder.open_work_folder(workload)
    sizes = {key: workload.plan[key] for key in ("pages", "words")}
    return sizes | work_folder.build("seealso", workload, reuse=reuse)


def query_times(workloads: list[Workload]) -> list[Figures]:
    """The corpora take turns, so that a machine whose speed drifts treats them alike."""
    folders = [workload.folder / "seealso" for workload in workloads]
    times: list[dict[str, list[float]]] = [defaultdict(list) for _ in workloads]
    with ExitStack() as stack:
        indexes = [stack.enter_context(Index(folder)) for folder in folders]
        for model, phase, turn in product(("blend", "trm"), ("warm_up", "latency"), range(TURNS)):
            for workload, index, own in zip(workloads, indexes, times, strict=True):
                for title in workload.titles(phase)[turn::TURNS]:
                    start = time.perf_counter()
                    index.related(title, k=K, model=model)
                    own[f"{model} {phase}"].append(1000 * (time.perf_counter() - start))
    for turn in range(COMMAND_RUNS):
        for workload, folder, own in zip(workloads, folders, times, strict=True):
            titles = workload.titles("throughput")
            own["command"].append(command_seconds(folder, titles[turn % len(titles)]))
    return [
        {
            "p50_ms": np.median(own["blend latency"]),
            "p99_ms": np.percentile(own["blend latency"], 99),
            "trm_p50_ms": np.median(own["trm latency"]),
            "command_seconds": np.median(own["command"]),
        }
        for own in times
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpora", type=Path, nargs="+", help="smallest first, with different file names")
    add("--language", required=True, help="an ISO 639-1 code")
    add("--work", type=Path, default=Path("build/benchmarks"), help="gets a folder for each corpus")
    add(
        "--reuse", action="store_true", help="query the indexes of an earlier run, if there are any"
    )
    args = parser.parse_args()
    if missing := [corpus for corpus in args.corpora if not corpus.exists()]:
        parser.error(f"there is no {missing[0]}")

    workloads = [
        Workload(path.resolve(), args.language, (args.work / path.name).resolve(), quality=False)
        for path in args.corpora
    ]
    built = [build(workload, args.reuse) for workload in workloads]
    rows = {
        corpus.name: figures | times
        for corpus, figures, times in zip(args.corpora, built, query_times(workloads), strict=True)
    }
    first, last = rows[args.corpora[0].name], rows[args.corpora[-1].name]
    rows["Last over first"] = {key: last[key] / first[key] for key in COLUMNS}
    lines = [[name, *(figures[key] for key in COLUMNS)] for name, figures in rows.items()]
    print(f"{report.machine()}.\n")
    print(report.markdown(["Corpus", *COLUMNS.values()], lines), end="\n\n")
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
