"""sentence-transformers with an exact FAISS index, as its own guide sets it up."""

import time
from pathlib import Path

import faiss
import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.related.measures import Figures, recall
from benchmarks.related.workload import K, Workload
from seealso.text.encoder import default_encoder

MAX_CHARACTERS = 4_096  # Spares the tokeniser text that would be cut anyway.


def build(workload: Workload, folder: Path) -> Figures:
    """With the model that seealso takes for the language. Importing and loading it are left out."""
    model = SentenceTransformer(f"sentence-transformers/{default_encoder(workload.language)}")
    start = time.perf_counter()
    texts = [f"{page.names}. {page.text}"[:MAX_CHARACTERS] for page in workload.documents()]
    vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    built = time.perf_counter() - start
    index.search(vectors, K + 1)
    np.save(folder / "vectors.npy", vectors)
    return {"build_seconds": built, "all_lists_seconds": time.perf_counter() - start}


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    ids = [document.id for document in workload.documents()]
    row_of = {page: row for row, page in enumerate(ids)}
    vectors = np.load(folder / "vectors.npy")

    def ask(page: str, k: int) -> list[str]:
        rows = np.argsort(-(vectors @ vectors[row_of[page]]))[: k + 1]
        return [ids[row] for row in rows if ids[row] != page][:k]

    return {"sentence-transformers, FAISS": recall(ask, workload)}
