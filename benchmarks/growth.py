"""Measure how seealso's build time, memory and query time grow with the corpus.

    python -m benchmarks.growth small.jsonl medium.jsonl large.jsonl --language tr

It prints Markdown, with the last corpus over the first as the last row, and then a line of JSON.
The first build after installing compiles kernels, so run `seealso demo` once before.
"""

import argparse
import json
from pathlib import Path

from benchmarks.related import report, running
from benchmarks.related.measuring import Figures, apart
from benchmarks.related.workload import Workload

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


def measure(workload: Workload, reuse: bool) -> Figures:
    running.open_work_folder(workload)
    built = running.build("seealso", workload, reuse=reuse)
    rows, _ = apart(running.call, "seealso", "measure_locally", workload)
    sizes = {key: workload.plan[key] for key in ("pages", "words")}
    trm = {"trm_p50_ms": rows["seealso trm, in process"]["p50_ms"]}
    return sizes | built | rows["seealso blend, in process"] | trm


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

    rows = {}
    for corpus in args.corpora:
        folder = (args.work / corpus.name).resolve()
        workload = Workload(corpus.resolve(), args.language, folder, quality=False)
        rows[corpus.name] = measure(workload, args.reuse)
        running.note(json.dumps(rows[corpus.name]))
    first, last = rows[args.corpora[0].name], rows[args.corpora[-1].name]
    rows["Last over first"] = {key: last[key] / first[key] for key in COLUMNS}
    lines = [[name, *(figures[key] for key in COLUMNS)] for name, figures in rows.items()]
    print(f"{report.machine()}.\n")
    print(report.markdown(["Corpus", *COLUMNS.values()], lines), end="\n\n")
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
