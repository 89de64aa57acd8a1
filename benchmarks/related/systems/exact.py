"""The paper's `trm` by exact sparse products: SciPy's, and sparse_dot_topn's."""

import time
from pathlib import Path

import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sparse_dot_topn import sp_matmul_topn

from benchmarks.related.languages import stem
from benchmarks.related.measures import Figures, latency, recall
from benchmarks.related.workload import Workload
from seealso.settings import Settings


def build(workload: Workload, folder: Path) -> Figures:
    texts = [f"{document.names} {document.text}" for document in workload.documents()]
    start = time.perf_counter()
    counter = CountVectorizer(dtype=np.float32)
    form_counts = counter.fit_transform(texts)
    TfidfTransformer().fit(form_counts)  # Up to here, this is the default TfidfVectorizer's fit.
    vectorizer_seconds = time.perf_counter() - start

    stems: dict[str, int] = {}
    forms = counter.get_feature_names_out().tolist()
    columns = [stems.setdefault(s, len(stems)) for s in stem(forms, workload.language)]
    ones = np.ones(len(forms), np.float32)
    counts = form_counts @ scipy.sparse.csr_matrix((ones, (np.arange(len(forms)), columns)))
    by_frequency = np.argsort(-np.asarray(counts.sum(axis=0)).ravel(), kind="stable")
    skipped = min(Settings().skip_terms, len(stems) // 100)
    terms = by_frequency[skipped : skipped + Settings().terms]
    vectors = TfidfTransformer().fit_transform(counts[:, terms])
    scipy.sparse.save_npz(folder / "vectors.npz", vectors, compressed=False)
    scipy.sparse.save_npz(folder / "postings.npz", vectors.T.tocsr(), compressed=False)
    return {"build_seconds": time.perf_counter() - start, "vectorizer_seconds": vectorizer_seconds}


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    ids = [document.id for document in workload.documents()]
    row_of = {page: row for row, page in enumerate(ids)}
    vectors = scipy.sparse.load_npz(folder / "vectors.npz")
    postings = scipy.sparse.load_npz(folder / "postings.npz")

    def best(scores: scipy.sparse.csr_matrix, page: str, k: int) -> list[str]:
        top = np.arange(scores.nnz)
        if scores.nnz > k + 1:
            top = np.argpartition(-scores.data, k)[: k + 1]
        rows = scores.indices[top[np.argsort(-scores.data[top])]]
        return [ids[row] for row in rows if ids[row] != page][:k]

    def by_scipy(page: str, k: int) -> list[str]:
        return best(vectors[row_of[page]] @ postings, page, k)

    def by_topn(page: str, k: int) -> list[str]:
        return best(sp_matmul_topn(vectors[row_of[page]], postings, top_n=k + 1), page, k)

    return {
        "SciPy, exact": latency(by_scipy, workload) | recall(by_scipy, workload),
        "sparse_dot_topn": latency(by_topn, workload) | recall(by_topn, workload),
    }
