"""What is measured of a server that has an encoder: texts, vectors, and new pages."""

import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.related.measures import Ask, Figures, served_row
from benchmarks.related.workload import Document, EncoderKind, K, Workload, is_narrow
from seealso import Index
from seealso.text.encoder import STATIC

RECALL_QUERIES = 200
TIE = 1e-3  # Wider than what half precision rounds away.
FOUND_AMONG = 5
SINGLE_PAGES, MANY_PAGES = 40, 1_000


class PageVectors:
    """The vectors that a system has stored, which are also the ones that it is asked with."""

    def __init__(self, folder: Path) -> None:
        self.ids = json.loads((folder / "ids.json").read_text())
        self.matrix = np.asarray(np.load(folder / "vectors.npy", mmap_mode="r"))
        self._rows = {page: row for row, page in enumerate(self.ids)}

    @staticmethod
    def save(folder: Path, ids: list[str], matrix: np.ndarray) -> None:
        (folder / "ids.json").write_text(json.dumps(ids))
        np.save(folder / "vectors.npy", matrix)

    def __getitem__(self, page: str) -> np.ndarray:
        return self.matrix[self._rows[page]]

    def share_of_exact(self, ask: Ask, workload: Workload, kind: EncoderKind) -> float:
        """The share of the true ten nearest that it returns. A tie with the tenth is as right."""
        narrow = kind.endswith("narrow filter")
        among = self.matrix[[is_narrow(page) for page in self.ids]] if narrow else self.matrix
        titles, k = workload.titles("warm_up")[:RECALL_QUERIES], min(K, len(among))
        cosines = np.array([self[title] for title in titles]) @ among.T
        return statistics.fmean(
            sum(float(self[title] @ self[page]) >= last - TIE for page in ask(title, K)) / k
            for title, last in zip(titles, np.partition(cosines, -k)[:, -k].tolist(), strict=True)
        )


def only_vectors(workload: Workload) -> bool:
    """Whether the peer was lent static vectors, which its encoder cannot make of a text."""
    if not workload.same_vectors:
        return False
    with Index(workload.folder / "seealso_encoder" / "index") as index:
        return index.status().encoder.endswith(STATIC)


def kinds_for(workload: Workload) -> list[EncoderKind]:
    kinds = get_args(EncoderKind)
    if only_vectors(workload):
        return [kind for kind in kinds if kind.startswith("vector")]
    return list(kinds)


def query_rows(
    system: str, connect: Callable[[EncoderKind], Ask], vectors: PageVectors, workload: Workload
) -> dict[str, Figures]:
    rows = {}
    for kind in kinds_for(workload):
        figures = served_row(partial(connect, kind), workload, kind, workload.seconds / 2)
        if kind.startswith("vector"):
            figures["share_of_exact"] = vectors.share_of_exact(connect(kind), workload, kind)
        elif kind == "free text" and workload.asked:
            figures["found"] = _found(connect(kind), workload.asked)
        rows[f"{system}, {kind}"] = figures
    return rows


def _found(ask: Ask, asked: Path) -> float:
    """The share of questions with a duplicate in their top 5, asked by title and asked whole."""
    questions = map(json.loads, asked.read_text(encoding="utf-8").splitlines())
    return statistics.fmean(
        not set(question["same"]).isdisjoint(ask(text, FOUND_AMONG))
        for question in questions
        if question["same"]
        for text in (question["title"], f"{question['title']}\n{question['text']}")
    )


def write_figures(
    add: Callable[[list[Document]], object], list_of: Ask, workload: Workload
) -> Figures:
    """Until the last new page has its list, and the page that lent it its text has a fresh one."""
    if only_vectors(workload):
        return {}
    lenders = set(workload.titles("throughput")[: SINGLE_PAGES + MANY_PAGES])
    texts = enumerate(cycle([page for page in workload.documents() if page.id in lenders]))

    def seconds(count: int) -> float:
        lent = list(islice(texts, count))
        pages = [Document(f"new {at}", f"{page.names} {at}", page.text) for at, page in lent]
        start = time.perf_counter()
        add(pages)
        for page in (pages[-1], lent[-1][1]):
            list_of(page.id, K)
        return time.perf_counter() - start

    one = statistics.median(seconds(1) for _ in range(SINGLE_PAGES))
    return {"one_page_ms": 1000 * one, "many_pages_seconds": seconds(MANY_PAGES)}
