"""PostgreSQL with pgvector's HNSW, and sentence-transformers with seealso's model.

It is set up as pgvector's manual advises: half precision, inner products, a binary COPY before the
indexes are made, a partial index for the filter, and prepared statements. `hnsw.ef_search` is the
lowest that finds 95 % of the ten nearest. A free text joins the nearest vectors with PostgreSQL's
full-text search by reciprocal rank fusion.
"""

import time
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

import numpy as np
import psycopg
from pgvector import HalfVector
from pgvector.psycopg import register_vector

from benchmarks.related.default_path import (
    PageVectors,
    kinds_for,
    only_vectors,
    query_rows,
    write_figures,
)
from benchmarks.related.languages import NAMES
from benchmarks.related.measures import Ask, Figures
from benchmarks.related.peer_encoder import PeerEncoder, running_encoder
from benchmarks.related.postgres_server import running_server
from benchmarks.related.workload import NARROW_FIELD, Document, EncoderKind, Workload, is_narrow

WANTED_SHARE = 0.95
BREADTHS = (10, 15, 20, 30, 40, 60, 100, 150, 200, 400, 1_000)
FUSED = 20  # From each of the two searches.

TABLE = """
CREATE TABLE pages (
    id text PRIMARY KEY, {narrow} boolean, embedding halfvec({dimensions}), text text,
    words tsvector GENERATED ALWAYS AS (to_tsvector('{language}', text)) STORED
);
ALTER TABLE pages ALTER embedding SET STORAGE PLAIN;
ALTER DATABASE postgres SET default_text_search_config = '{language}'
"""
INDEXES = f"""
CREATE INDEX ON pages USING hnsw (embedding halfvec_ip_ops);
CREATE INDEX ON pages USING hnsw (embedding halfvec_ip_ops) WHERE {NARROW_FIELD};
CREATE INDEX ON pages USING gin (words);
ANALYZE pages
"""
NEAREST = "SELECT id FROM pages WHERE {where} ORDER BY embedding <#> {vector} LIMIT {k}"
HYBRID = """
WITH near AS (
    SELECT id, embedding <#> %(vector)b AS cost FROM pages WHERE {where} ORDER BY 2 LIMIT {fused}
), worded AS (
    SELECT id, -ts_rank_cd(words, query) AS cost FROM pages, plainto_tsquery(%(text)s) query
    WHERE {where} AND words @@ query ORDER BY 2 LIMIT {fused}
), ranked AS (
    SELECT id, rank() OVER (ORDER BY cost) FROM near
    UNION ALL SELECT id, rank() OVER (ORDER BY cost) FROM worded
)
SELECT id FROM ranked GROUP BY id ORDER BY sum(1.0 / (60 + rank)) DESC LIMIT {k}
"""


def build(workload: Workload, folder: Path) -> Figures:
    """Starting the server and loading the model are left out."""
    with running_server(_prefix(workload), folder) as address, _encoder(workload) as encoder:
        database, start = _open(address), time.perf_counter()
        pages = list(workload.documents())
        if not workload.same_vectors:
            vectors = PeerEncoder(encoder).pages(pages)
        else:
            lent = PageVectors(workload.folder / "seealso_encoder")
            vectors = np.array([lent[page.id] for page in pages])
        encoding = time.perf_counter() - start
        language = NAMES.get(workload.language, "simple")
        database.execute(
            TABLE.format(narrow=NARROW_FIELD, dimensions=vectors.shape[1], language=language)
        )
        _copy(database, pages, vectors)
        database.execute(INDEXES)
        seconds = time.perf_counter() - start
        (size,) = database.execute("SELECT pg_total_relation_size('pages')").fetchone()
    PageVectors.save(folder, [page.id for page in pages], vectors)
    times = {"build_seconds": seconds, "finished_seconds": seconds, "encoding_seconds": encoding}
    return {"index_mb": size / 1e6, "build_peak_mb": None} | (
        {} if workload.same_vectors else times
    )


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    vectors = PageVectors(folder)
    with running_server(_prefix(workload), folder) as address, _encoder(workload) as encoder:
        database, reach = _open(address), partial(connect, address, encoder, folder)
        database.execute(
            "DELETE FROM pages WHERE id <> ALL(%s)", [vectors.ids]
        )  # An earlier run's.
        database.execute("VACUUM ANALYZE pages")

        def lowest_breadth(kind: EncoderKind) -> int:
            for breadth in BREADTHS:
                ask = reach({kind: breadth}, kind)
                if vectors.share_of_exact(ask, workload, kind) >= WANTED_SHARE:
                    break
            return breadth

        # A text gets pgvector's default, which is enough for the pages that are fused.
        breadths = {
            kind: lowest_breadth(kind) if kind.startswith("vector") else 2 * FUSED
            for kind in kinds_for(workload)
        }
        rows = query_rows("pgvector", partial(reach, breadths), vectors, workload)
        own = encoder and PeerEncoder(encoder)

        def list_of(page: str, k: int) -> list[str]:
            vector = "(SELECT embedding FROM pages WHERE id = %(id)s)"
            query = NEAREST.format(where="id <> %(id)s", vector=vector, k=k)
            return [other for (other,) in database.execute(query, {"id": page})]

        writes = write_figures(lambda new: _copy(database, new, own.pages(new)), list_of, workload)
    return {"pgvector": writes | {"ef_search": breadths}} | rows


def connect(
    address: str, encoder: str, folder: Path, breadths: dict[str, int], kind: EncoderKind
) -> Ask:
    database, vectors = _open(address), PageVectors(folder)
    database.execute(f"SET hnsw.ef_search = {breadths[kind]}")
    cursor, own = database.cursor(), kind.startswith("free text") and PeerEncoder(encoder)
    where = NARROW_FIELD if kind.endswith("narrow filter") else "true"

    def ask(asked: str, k: int) -> list[str]:
        if own:
            query, vector = HYBRID.format(where=where, fused=FUSED, k=k), own.texts([asked])[0]
        else:
            query, vector = NEAREST.format(where=where, vector="%(vector)b", k=k), vectors[asked]
        cursor.execute(query, {"vector": HalfVector(vector), "text": asked}, prepare=True)
        return [page for (page,) in cursor.fetchall()]

    return ask


def _open(address: str) -> psycopg.Connection:
    database = psycopg.connect(address, autocommit=True)
    register_vector(database)
    return database


def _copy(database: psycopg.Connection, pages: list[Document], vectors: np.ndarray) -> None:
    command = f"COPY pages (id, {NARROW_FIELD}, embedding, text) FROM STDIN (FORMAT BINARY)"
    with database.cursor().copy(command) as copy:
        copy.set_types(["text", "bool", "halfvec", "text"])
        for page, vector in zip(pages, vectors, strict=True):
            text = f"{page.names}\n{page.text}"
            copy.write_row((page.id, is_narrow(page.id), HalfVector(vector), text))


def _encoder(workload: Workload) -> AbstractContextManager[str]:
    return nullcontext("") if only_vectors(workload) else running_encoder(workload)


def _prefix(workload: Workload) -> Path:
    return workload.postgres or workload.folder / "postgres-install"
