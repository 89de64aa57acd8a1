"""Turn a snapshot of the store into the files of a generation."""

from pathlib import Path

from seealso.progress import Progress
from seealso.storage.snapshot import Snapshot
from seealso.workers import Workers

LAYOUT = 1


def build_generation(
    snapshot: Snapshot, folder: Path, workers: Workers, progress: Progress
) -> None:
    from seealso.building.arrays import write_arrays

    write_arrays(snapshot, folder, workers, progress)
