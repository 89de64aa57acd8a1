"""bm25s with its Numba back end. A page's query is its 50 heaviest terms, as in OpenSearch."""

import time
from functools import partial
from pathlib import Path

import bm25s
import numpy as np
import scipy.sparse

from benchmarks.related.languages import stem
from benchmarks.related.measures import Figures, latency, recall
from benchmarks.related.workload import Workload

QUERY_TERMS = 50


def build(workload: Workload, folder: Path) -> Figures:
    texts = [f"{document.names} {document.text}" for document in workload.documents()]
    start = time.perf_counter()
    tokens = bm25s.tokenize(
        texts,
        stopwords=workload.language if workload.language in ("en", "tr") else [],
        stemmer=partial(stem, language=workload.language),
        show_progress=False,
    )
    model = bm25s.BM25(backend="numba", csc_backend="scipy")
    model.index(tokens, show_progress=False)
    model.save(folder, show_progress=False)
    return {"build_seconds": time.perf_counter() - start}


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    ids = [document.id for document in workload.documents()]
    row_of = {page: row for row, page in enumerate(ids)}
    model = bm25s.BM25.load(folder, show_progress=False)
    parts = tuple(model.scores[name] for name in ("data", "indices", "indptr"))
    weights = scipy.sparse.csc_matrix(parts, shape=(len(ids), len(parts[2]) - 1)).tocsr()

    def ask(page: str, k: int) -> list[str]:
        own = slice(*weights.indptr[row_of[page] : row_of[page] + 2])
        terms = weights.indices[own][np.argsort(-weights.data[own])[:QUERY_TERMS]].tolist()
        if not terms:
            return []
        found = model.retrieve([terms], k=min(k + 1, len(ids)), n_threads=1, show_progress=False)
        rows = found.documents[0][found.scores[0] > 0]
        return [ids[row] for row in rows if ids[row] != page][:k]

    return {"bm25s, Numba": latency(ask, workload) | recall(ask, workload)}
