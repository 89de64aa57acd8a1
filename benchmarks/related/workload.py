"""The corpus and the queries, the same for every system."""

import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from benchmarks.related.hidden_links import Partners, hide_links
from seealso.pages import Page
from seealso.sources.reading import read_pages
from seealso.sources.tables.jsonl import write_pages
from seealso.text.markup import parse_links

K = 10
# A small corpus has fewer, in the same proportions. No title is asked twice.
TITLES = {"warm_up": 3_000, "latency": 2_000, "throughput": 20_000}
QUALITY_QUERIES = 2_000
TEXT_WORDS = 30  # A free text is the start of a page.
NARROW_FIELD = "featured"

# What a server is asked. "Repeated" asks for the same few titles, so that caches answer.
Kind = Literal["distinct", "repeated", "free text", "narrow filter"]
# What one with an encoder is asked. A vector is that of a page.
EncoderKind = Literal["free text", "free text, narrow filter", "vector", "vector, narrow filter"]


def is_narrow(page_id: str) -> bool:
    """The one page in a hundred that the narrow filter lets through."""
    return zlib.crc32(page_id.encode()) % 100 == 0


class Document(NamedTuple):
    """A page as the peers get it: merged and without markup, at no cost to their build time."""

    id: str
    names: str
    text: str


class Question(NamedTuple):
    id: str
    hidden: list[str]  # The answers to find.
    linked: list[str]  # Pages that are still linked with it, and so do not count as answers.


@dataclass(frozen=True)
class Workload:
    corpus: Path
    language: str
    folder: Path
    quality: bool
    seed: int = 0
    seconds: float = 5  # A timed phase stops after this, if it has titles left.
    opensearch: Path | None = None
    postgres: Path | None = None
    peer_python: Path | None = None
    asked: Path | None = None
    same_vectors: bool = False

    @property
    def source(self) -> Path:
        """What seealso indexes."""
        return self.folder / "split.jsonl" if self.quality else self.corpus

    @cached_property
    def plan(self) -> dict[str, Any]:
        return json.loads((self.folder / "plan.json").read_text())

    def titles(self, phase: str, kind: Kind | EncoderKind = "distinct") -> list[str]:
        """What to ask for: titles, or for that kind texts."""
        titles = self.plan["titles"][phase]
        if kind == "repeated":
            return random.Random(0).choices(self.plan["titles"]["warm_up"][:100], k=TITLES[phase])
        if kind.startswith("free text"):
            return [self.plan["texts"][title] for title in titles]
        return titles

    def ids(self) -> list[str]:
        return json.loads((self.folder / "ids.json").read_text())

    def questions(self) -> list[Question]:
        return [Question(*question) for question in self.plan["questions"]]

    def documents(self) -> Iterator[Document]:
        with (self.folder / "documents.jsonl").open(encoding="utf-8", newline="\n") as lines:
            for line in lines:
                yield Document(*json.loads(line))

    def identity(self) -> list[object]:
        """What must be the same for a work folder's files to be used again."""
        stat = self.corpus.stat()
        return [str(self.corpus), stat.st_size, self.language, self.quality, self.seed]


def prepare(workload: Workload) -> None:
    pages: Iterable[Page] = (page for page in read_pages(workload.corpus) if not page.hidden)
    hidden: Partners = {}
    linked: Partners = {}
    if workload.quality:
        pages, hidden, linked = hide_links(list(pages), workload.language, workload.seed)
        with workload.source.open("wb") as out:
            write_pages(pages, out)
    ids, words = _write_documents(pages, workload)

    (workload.folder / "ids.json").write_text(json.dumps(ids))
    rng = random.Random(workload.seed)
    shrink = min(1, len(ids) / sum(TITLES.values()))
    rng.shuffle(ids)
    titles, start = {}, 0
    for phase, count in TITLES.items():
        titles[phase] = ids[start : start + int(count * shrink)]
        start += len(titles[phase])
    asked = rng.sample(sorted(hidden), min(len(hidden), QUALITY_QUERIES))
    questions = [(page, sorted(hidden[page]), sorted(linked.get(page, ()))) for page in asked]
    plan = {"pages": len(ids), "words": words, "titles": titles, "questions": questions}
    timed = set().union(*titles.values())
    plan["texts"] = {
        page.id: " ".join(f"{page.names} {page.text}".split(maxsplit=TEXT_WORDS)[:TEXT_WORDS])
        for page in workload.documents()
        if page.id in timed
    }
    (workload.folder / "plan.json").write_text(json.dumps(plan))


def _write_documents(pages: Iterable[Page], workload: Workload) -> tuple[list[str], int]:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    texts: dict[str, list[str]] = defaultdict(list)
    for page in pages:
        names[page.id].update(dict.fromkeys((page.title, *page.aliases)))
        texts[page.id] += (
            parse_links(entry.text, workload.language)[0] if entry.markup else entry.text
            for entry in page.entries
        )
    words = 0
    with (workload.folder / "documents.jsonl").open("w", encoding="utf-8", newline="\n") as out:
        for page_id in names:
            document = Document(page_id, " ".join(names[page_id]), " ".join(texts.pop(page_id)))
            words += document.text.count(" ") + 1
            out.write(json.dumps(document, ensure_ascii=False) + "\n")
    return sorted(names), words
