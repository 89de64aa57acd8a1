"""A work folder: the prepared corpus, each system's index, and its figures as they come."""

import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.related.measures import Figures, apart, size_mb
from benchmarks.related.workload import Workload, prepare


def open_work_folder(workload: Workload) -> None:
    """Prepare the folder, unless that was done for this very workload."""
    folder = workload.folder
    stamp = folder / "workload.json"
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        stamp.write_text(json.dumps(workload.identity()))
    if not stamp.exists() or json.loads(stamp.read_text()) != workload.identity():
        sys.exit(f"{folder} holds other files, or another corpus or split; name another --work")
    if not (folder / "plan.json").exists():
        note(f"preparing {workload.corpus}")
        apart(prepare, workload)
    if not workload.titles("latency"):
        sys.exit(f"{workload.corpus} has too few pages to measure")


def build(system: str, workload: Workload, *, reuse: bool) -> Figures:
    index, saved = workload.folder / system, workload.folder / f"{system}.build.json"
    if reuse and saved.exists() and index.exists():
        return json.loads(saved.read_text())
    note(f"building {system}")
    saved.unlink(missing_ok=True)
    _rows_file(system, workload).unlink(missing_ok=True)
    if index.exists():
        shutil.rmtree(index)
    index.mkdir()
    figures, peak = apart(call, system, "build", workload, watch=True)
    figures = {"index_mb": size_mb(index), "build_peak_mb": peak} | figures
    saved.write_text(json.dumps(figures))
    return figures


def run(system: str, workload: Workload, *, reuse: bool) -> None:
    built = build(system, workload, reuse=reuse)
    note(f"querying {system}")
    rows, _ = apart(call, system, "measure", workload)
    first = next(iter(rows))
    rows[first] = built | rows[first]
    if "listing_seconds" in rows[first]:
        rows[first]["all_lists_seconds"] = built["build_seconds"] + rows[first]["listing_seconds"]
    _rows_file(system, workload).write_text(json.dumps(rows))


def saved_rows(system: str, workload: Workload) -> dict[str, Figures]:
    file = _rows_file(system, workload)
    return json.loads(file.read_text()) if file.exists() else {}


def call(system: str, function: str, workload: Workload) -> object:
    """Import a system only in the process that runs it, so that no other pays for its memory."""
    module = import_module(f"benchmarks.related.systems.{system}")
    return getattr(module, function)(workload, workload.folder / system)


def note(message: str) -> None:
    print(f"== {message}", file=sys.stderr, flush=True)


def _rows_file(system: str, workload: Workload) -> Path:
    return workload.folder / f"{system}.rows.json"
