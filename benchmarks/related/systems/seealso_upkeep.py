"""Whole commands on the corpus's first pages: a first build ever, and a sync of one page."""

import json
import os
from itertools import islice
from pathlib import Path

from benchmarks.related.measures import Figures
from benchmarks.related.systems.seealso import COMMAND, seconds_to_run
from benchmarks.related.workload import Workload

FIRST_PAGES, SYNCED_PAGES = 200, 10_000


def build(workload: Workload, folder: Path) -> Figures:
    def index(name: str, rows: list[dict[str, str]], *flags: str, **settings: object) -> float:
        write(name, rows)
        out = ("--out", folder / name, "--language", workload.language)
        return seconds_to_run(*COMMAND, "index", folder / f"{name}.jsonl", *out, *flags, **settings)

    def write(name: str, rows: list[dict[str, str]]) -> None:
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    pages = islice(workload.documents(), SYNCED_PAGES)
    rows = [{"title": page.id, "text": page.text} for page in pages]
    index("model", rows[-10:])  # Fetches the encoder's model, which is not to be timed.
    nothing_compiled = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    first = index("first", rows[:FIRST_PAGES], env=nothing_compiled)
    full = index("synced", rows, "--encoder", "none")
    rows[len(rows) // 2]["text"] += " " + rows[0]["text"]
    write("synced", rows)
    sync = seconds_to_run(*COMMAND, "sync", folder / "synced", folder / "synced.jsonl")
    return {"first_index_seconds": first, "build_seconds": full, "sync_seconds": sync}


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    return {"seealso, the first 10,000 pages": {"index_mb": None}}
