"""OpenSearch's `more_like_this`, tuned, on one shard that is merged into one segment.

It is one node with a 2 GB heap. It counts no totals, reads each hit's id from doc values, and uses
its request cache for repeated titles. Its time to every list is scaled up from five seconds of
`_msearch` batches.
"""

import json
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.related.languages import NAMES
from benchmarks.related.measures import (
    Ask,
    Figures,
    memory_mb,
    recall,
    served_rows,
    size_mb,
    within,
)
from benchmarks.related.opensearch_node import Connection, running_node
from benchmarks.related.workload import NARROW_FIELD, K, Kind, Workload, is_narrow

SEARCHES_A_BATCH = 100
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
    page_id = {"type": "keyword", "index": False}  # Its doc values spare each hit a decompression.
    definition = {
        "settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1},
        "mappings": {
            "properties": {"text": field, "id": page_id, NARROW_FIELD: {"type": "boolean"}}
        },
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
        fields = {"id": page.id, "text": f"{page.names}\n{page.text}"}
        fields |= {NARROW_FIELD: True} if is_narrow(page.id) else {}
        for line in ({"index": {"_id": page.id}}, fields):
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


def _search(asked: str, k: int, kind: Kind) -> dict[str, object]:
    like = asked if kind == "free text" else {"_index": "pages", "_id": asked}
    query: dict[str, object] = {"more_like_this": {"like": [like], **TUNING}}
    if kind == "narrow filter":
        query = {"bool": {"must": query, "filter": {"term": {NARROW_FIELD: True}}}}
    return {
        "query": query,
        "size": k,
        "stored_fields": "_none_",
        "docvalue_fields": ["id"],
        "track_total_hits": False,  # Lets Lucene skip pages that cannot reach the top.
    }


def connect(port: int, kind: Kind) -> Ask:
    node = Connection(port)
    cached = "true" if kind == "repeated" else "false"  # With no hits, the cache would only cost.
    path = f"/pages/_search?request_cache={cached}&filter_path=hits.hits.fields,hits.hits._score"

    def ask(asked: str, k: int) -> list[str]:
        found = node.send("POST", path, _search(asked, k, kind))
        return [hit["fields"]["id"][0] for hit in found.get("hits", {}).get("hits", ())]

    return ask


def _seconds_for_all_lists(port: int, workload: Workload) -> float:
    """Scaled up from a sample, which is sent in batches, with one in flight for each core."""
    titles, cores = workload.titles("throughput"), len(os.sched_getaffinity(0))
    batches = [titles[at : at + SEARCHES_A_BATCH] for at in range(0, len(titles), SEARCHES_A_BATCH)]

    def send(number: int) -> int:
        node, sent = Connection(port), 0
        for batch in within(workload.seconds, batches[number::cores]):
            lines = (f"{{}}\n{json.dumps(_search(page, K, 'distinct'))}\n" for page in batch)
            node.send("POST", "/pages/_msearch", "".join(lines).encode())
            sent += len(batch)
        return sent

    start = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        sent = sum(pool.map(send, range(cores)))
    return (time.perf_counter() - start) * workload.plan["pages"] / sent


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    with running_node(_prefix(workload), folder) as (port, pid):
        rows = served_rows("OpenSearch, HTTP", partial(connect, port), workload, jit=True)
        rows["OpenSearch, HTTP"] |= {
            "listing_seconds": _seconds_for_all_lists(port, workload),
            "server_mb": memory_mb(pid),
            **recall(connect(port, "distinct"), workload),
        }
    return rows


def _prefix(workload: Workload) -> Path:
    return workload.opensearch or workload.folder / "opensearch-install"
