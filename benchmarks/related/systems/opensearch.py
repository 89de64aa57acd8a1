"""OpenSearch's `more_like_this`, tuned, on one shard that is merged into one segment."""

import json
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.related.languages import NAMES
from benchmarks.related.measuring import (
    Ask,
    Figures,
    latency,
    memory_mb,
    recall,
    size_mb,
    throughput,
)
from benchmarks.related.opensearch_node import Connection, running_node
from benchmarks.related.workload import Workload

BULK_BYTES = 5_000_000
TUNING = {
    "fields": ["text"],
    "min_term_freq": 1,
    "min_doc_freq": 2,
    "max_query_terms": 50,
    "minimum_should_match": 1,
}


def build(workload: Workload, folder: Path) -> Figures:
    """The time runs until every page can be found. Starting the JVM and merging are left out."""
    analyser = NAMES.get(workload.language, "standard")
    field = {"type": "text", "analyzer": analyser, "term_vector": "yes"}
    definition = {
        "settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1},
        "mappings": {"properties": {"text": field}},
    }
    with running_node(_prefix(workload), folder) as (port, _):
        node = Connection(port)
        node.send("PUT", "/pages", definition)
        start = time.perf_counter()
        _load(port, _bulks(workload))
        node.send("POST", "/pages/_refresh")
        seconds = time.perf_counter() - start
        node.send("POST", "/pages/_forcemerge?max_num_segments=1")
        node.send("POST", "/pages/_refresh")
        node.send("POST", "/pages/_flush")
        version = node.send("GET", "/")["version"]["number"]
    return {"build_seconds": seconds, "index_mb": size_mb(folder / "data"), "version": version}


def _bulks(workload: Workload) -> Iterator[bytes]:
    bulk = bytearray()
    for page in workload.documents():
        for line in ({"index": {"_id": page.id}}, {"text": f"{page.names}\n{page.text}"}):
            bulk += json.dumps(line, ensure_ascii=False).encode() + b"\n"
        if len(bulk) >= BULK_BYTES:
            yield bytes(bulk)
            bulk.clear()
    if bulk:
        yield bytes(bulk)


def _load(port: int, bulks: Iterator[bytes]) -> None:
    """Keep a bulk request in flight for each core."""
    turn = threading.Lock()

    def send_all() -> None:
        node = Connection(port)
        while True:
            with turn:
                bulk = next(bulks, None)
            if bulk is None:
                return
            answer = node.send("POST", "/pages/_bulk?filter_path=errors,items.*.error", bulk)
            if answer["errors"]:
                raise RuntimeError(f"OpenSearch refused a page: {answer['items'][0]}")

    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as pool:
        for sender in [pool.submit(send_all) for _ in range(cores)]:
            sender.result()


def connect(port: int) -> Ask:
    node = Connection(port)

    def ask(page: str, k: int) -> list[str]:
        search = {
            "query": {"more_like_this": {"like": [{"_index": "pages", "_id": page}], **TUNING}},
            "size": k,
            "_source": False,
            "track_total_hits": False,  # Lets Lucene skip pages that cannot reach the top.
        }
        found = node.send("POST", "/pages/_search?request_cache=false", search)
        return [hit["_id"] for hit in found["hits"]["hits"]]

    return ask


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    with running_node(_prefix(workload), folder) as (port, pid):
        figures = latency(connect(port), workload, server=True)
        figures |= throughput(partial(connect, port), workload)
        figures |= {"server_mb": memory_mb(pid)} | recall(connect(port), workload)
    return {"OpenSearch, HTTP": figures}


def _prefix(workload: Workload) -> Path:
    return workload.opensearch or workload.folder / "opensearch-install"
