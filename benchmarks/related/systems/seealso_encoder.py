"""seealso with the encoder that it chooses by itself."""

from pathlib import Path

from benchmarks.related.measures import Figures
from benchmarks.related.systems.seealso import build_and_list
from benchmarks.related.workload import Workload


def build(workload: Workload, folder: Path) -> Figures:
    return build_and_list(workload, folder, "auto")


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    return {"seealso with its encoder": {}}
