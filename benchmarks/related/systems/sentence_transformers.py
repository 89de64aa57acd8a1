"""sentence-transformers and FAISS, with the model that seealso takes for the language."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.related.measures import Figures, recall
from benchmarks.related.workload import Workload
from seealso.text.encoder import default_encoder

SCRIPT = Path(__file__).parents[1] / "embed_and_search.py"


def build(workload: Workload, folder: Path) -> Figures:
    model = f"sentence-transformers/{default_encoder(workload.language)}"
    files = (workload.folder / "documents.jsonl", folder / "vectors.npy")
    run = [workload.peer_python or sys.executable, "-P", SCRIPT, model, *files]
    return json.loads(subprocess.check_output(run))


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    ids = [document.id for document in workload.documents()]
    row_of = {page: row for row, page in enumerate(ids)}
    vectors = np.load(folder / "vectors.npy")

    def ask(page: str, k: int) -> list[str]:
        rows = np.argsort(-(vectors @ vectors[row_of[page]]))[: k + 1]
        return [ids[row] for row in rows if ids[row] != page][:k]

    return {"sentence-transformers, FAISS": recall(ask, workload)}
