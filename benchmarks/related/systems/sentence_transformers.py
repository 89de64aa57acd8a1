"""sentence-transformers and an exact FAISS index, with the model that seealso takes."""

import time
from pathlib import Path

import faiss
import numpy as np

from benchmarks.related.default_path import PageVectors
from benchmarks.related.measures import Figures, recall
from benchmarks.related.peer_encoder import PeerEncoder, running_encoder
from benchmarks.related.workload import K, Workload


def build(workload: Workload, folder: Path) -> Figures:
    with running_encoder(workload) as address:
        start = time.perf_counter()
        pages = list(workload.documents())
        vectors = PeerEncoder(address).pages(pages)
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    built = time.perf_counter() - start
    index.search(vectors, K + 1)
    figures = {"build_seconds": built, "all_lists_seconds": time.perf_counter() - start}
    PageVectors.save(folder, [page.id for page in pages], vectors)
    return figures


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    vectors = PageVectors(folder)

    def ask(page: str, k: int) -> list[str]:
        rows = np.argsort(-(vectors.matrix @ vectors[page]))[: k + 1]
        return [vectors.ids[row] for row in rows if vectors.ids[row] != page][:k]

    return {"sentence-transformers, FAISS": recall(ask, workload)}
