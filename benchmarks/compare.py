"""Put seealso beside its peers on one corpus: quality, build, memory, latency and throughput.

    pip install -r benchmarks/requirements.txt
    python -m benchmarks.compare foldoc.jsonl --language en

Every system gets the same pages and the same distinct titles, and runs alone. Memory is PSS over
all of a system's processes, so this needs Linux. It prints Markdown, and last a line of JSON.
The tables hold every system that has been measured in the work folder. `--no-quality` hides no
links, which is right for timing.

The peers get merged plain text at no cost, and no links. seealso's times are those of the whole
commands: `index`, and then `related` or `export`. Latency is that of up to 2,000 requests, one at a
time, after a warm-up on other titles. Each module in related/systems describes its own set-up.

micromamba installs OpenSearch and PostgreSQL from conda-forge. sentence-transformers takes an older
`tokenizers`, so it needs an environment of its own:

    python -m venv peers && peers/bin/pip install sentence-transformers
    python -m benchmarks.compare foldoc.jsonl --language en --peer-python peers/bin/python
"""

import argparse
import json
import sys
import traceback
from pathlib import Path

from benchmarks.related import report, work_folder
from benchmarks.related.workload import Workload

SYSTEMS = (
    "seealso",
    "opensearch",
    "seealso_upkeep",
    "seealso_encoder",
    "pgvector",
    "sentence_transformers",
    "bm25",
    "exact",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpus", type=Path, help="anything that `seealso index` reads")
    add("--language", required=True, help="an ISO 639-1 code")
    add(
        "--systems", nargs="*", choices=SYSTEMS, default=SYSTEMS, help="none: only print the tables"
    )
    add("--work", type=Path, help="for indexes and figures (default: build/benchmarks/CORPUS)")
    add(
        "--reuse", action="store_true", help="query the indexes of an earlier run, if there are any"
    )
    add("--no-quality", action="store_true", help="hide no links: for a synthetic corpus")
    add("--seed", type=int, default=0, help="of the hidden links and of the titles asked")
    add("--seconds", type=float, default=5, help="the longest that a timed phase runs")
    add("--opensearch", type=Path, help="a conda environment with it (default: installed in WORK)")
    add("--postgres", type=Path, help="the same for PostgreSQL with pgvector")
    add("--peer-python", type=Path, help="a Python that has sentence-transformers")
    add(
        "--asked", type=Path, help="JSON Lines of questions: title, text, and `same`, a list of ids"
    )
    add(
        "--same-vectors",
        action="store_true",
        help="pgvector takes the vectors of seealso_encoder's pages, which spares its long build",
    )
    args = parser.parse_args()
    if not args.corpus.exists():
        parser.error(f"there is no {args.corpus}")
    return args


def main() -> None:
    args = parse_arguments()
    workload = Workload(
        corpus=args.corpus.resolve(),
        language=args.language,
        folder=(args.work or Path("build/benchmarks", args.corpus.name)).resolve(),
        quality=not args.no_quality,
        seed=args.seed,
        seconds=args.seconds,
        opensearch=args.opensearch and args.opensearch.resolve(),
        postgres=args.postgres and args.postgres.resolve(),
        peer_python=args.peer_python,
        asked=args.asked,
        same_vectors=args.same_vectors,
    )
    work_folder.open_work_folder(workload)
    failed = []
    for system in args.systems:
        try:
            work_folder.run(system, workload, reuse=args.reuse)
        except Exception:  # The other systems are still worth measuring.
            traceback.print_exc()
            failed.append(system)

    rows = {}
    for system in SYSTEMS:
        rows |= {} if system in failed else work_folder.saved_rows(system, workload)
    comparisons = report.comparisons(rows)
    pages, words = workload.plan["pages"], workload.plan["words"]
    print(f"{args.corpus.name}: {pages:,} pages, {words:,} words. {report.machine()}.\n")
    print(report.systems_table(rows), end="\n\n")
    if comparisons:
        print(report.markdown(["seealso", "Measured"], comparisons.items()), end="\n\n")
    print(json.dumps({"pages": pages, "words": words, "systems": rows, "seealso": comparisons}))
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
