"""The arrays of a generation, made by steps over partitions of the pages."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from seealso.building.describing import Description, category_vectors, describe
from seealso.building.files import load, save
from seealso.graph import links, mentions
from seealso.progress import Progress
from seealso.ranking.generation import Lexicon, Roster
from seealso.ranking.site import PAGE
from seealso.settings import Settings
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import Corpus, read_corpus, terms_by_text
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY, BREAK, count_terms, renumber, up_to
from seealso.vectors import concepts, tfidf
from seealso.vectors.dense_index import index_bytes
from seealso.workers import Workers

_TOKENS_A_PARTITION = 1 << 20


def category_hash(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())


def write_arrays(snapshot: Snapshot, folder: Path, workers: Workers, progress: Progress) -> None:
    """Write `Roster`, `Lexicon`, `Texts` and `Site`. Steps share inputs through the folder."""
    progress("Reading terms", 0, None)
    corpus, settings = read_corpus(snapshot), snapshot.settings
    pages = len(corpus.keys)
    numbers, stop = _number_terms(snapshot, corpus.tokens.cells)
    renumber(corpus.tokens.cells, numbers)
    save(folder, "texts.tokens", corpus.tokens)
    corpus = corpus._replace(tokens=load(folder, "texts.tokens", Rows))
    cuts = np.flatnonzero(np.diff(corpus.tokens.bounds[:, 0] // _TOKENS_A_PARTITION)) + 1
    partitions = np.split(np.arange(pages), cuts)

    def run(step: str, function: partial) -> list:  # type: ignore[type-arg]
        results = []
        for result in workers.map(workers.threads, function, partitions):
            results.append(result)
            progress(step, len(results), len(partitions))
        return results

    save(folder, "site.words", rows.joined(run("Counting terms", partial(_count, folder))))
    words = load(folder, "site.words", Rows)
    facts = _write_graph(folder, corpus, settings)

    progress("Finding concepts", 0, None)
    names = rows.joined([up_to(rows.take(corpus.tokens, p), BODY) for p in partitions])
    titles = count_terms(up_to(names, BREAK))
    in_pages, in_titles = (_tally(part.cells["id"], len(stop)) for part in (words, titles))
    vocabulary = tfidf.weigh_terms(in_pages, in_titles, stop, pages, settings)
    chosen = concepts.choose_concepts(facts["length"], facts["in_links"], settings)
    everyone = np.arange(pages, dtype=np.int32)
    lexicon = Lexicon(
        numbers,
        vocabulary,
        mentions.with_names(mentions.new_phrases(0), names, everyone, vocabulary.idf),
        concepts.factorise(chosen, tfidf.trm_vectors(rows.take(words, chosen), vocabulary)),
    )
    save(folder, "lexicon", lexicon)

    parts = run("Weighing terms", partial(_describe, folder))
    progress("Filling the indices", 0, None)
    described = _joined(parts)
    with ThreadPoolExecutor(1) as aside:
        filled = aside.submit(_write_faiss, folder, described.dense, lexicon, settings)
        _write_described(folder, described, facts, lexicon)
        filled.result()


def _write_faiss(folder: Path, dense: Array, lexicon: Lexicon, settings: Settings) -> None:
    pages = len(dense)
    large = settings.is_large(pages)
    # Clusters lose too many of the nearest concept vectors, so those get a smaller scan instead.
    clustered = f"IVF{max(1, int(2 * pages**0.5) * (pages > 4))},SQ8"
    strengths = lexicon.concepts.strengths
    for model, scales, kind in (("trm", np.sign(strengths), clustered), ("con", strengths, "SQ8")):
        index = index_bytes(dense, scales, kind if large and pages else "Flat")
        save(folder, f"faiss.{model}", index)


def _tally(numbers: Array, size: int) -> Array:
    """Count the numbers from 0 up, a piece at a time, since NumPy widens what it counts."""
    counts = np.zeros(size, np.int64)
    for piece in np.array_split(numbers, 1 + len(numbers) // (1 << 23)):
        counts += np.bincount(piece[piece >= 0], minlength=size)
    return counts


def _number_terms(snapshot: Snapshot, tokens: Array) -> tuple[Array, Array]:
    """Number terms by falling frequency, then by text. Also mark the stop words, by number."""
    ids, stop = terms_by_text(snapshot)
    counts = _tally(tokens, int(ids.max(initial=0)) + 1)
    order = np.argsort(-counts[ids], kind="stable")[: np.count_nonzero(counts)]
    numbers = np.full(len(counts), -1, np.int32)
    numbers[ids[order]] = np.arange(len(order))
    return numbers, stop[order]


def _count(folder: Path, partition: Array) -> Rows:
    return count_terms(rows.take(load(folder, "texts.tokens", Rows), partition))


def _describe(folder: Path, partition: Array) -> Description:
    tokens, words = load(folder, "texts.tokens", Rows), load(folder, "site.words", Rows)
    return describe(
        rows.take(tokens, partition),
        rows.take(words, partition),
        partition,
        len(tokens.bounds),
        load(folder, "lexicon", Lexicon),
    )


def _joined(parts: list[Description]) -> Description:
    columns = [
        rows.joined(list(column)) if isinstance(column[0], Rows) else np.concatenate(column)
        for column in zip(*parts, strict=True)
    ]
    parts.clear()
    return Description(*columns)  # type: ignore[arg-type]


def _write_graph(folder: Path, corpus: Corpus, settings: Settings) -> Array:
    """Write links, categories and the roster. Return the facts known so far of each page."""
    pages = len(corpus.keys)
    last_key = max(corpus.keys.max(initial=0), corpus.links.max(initial=0))
    numbers = np.zeros(last_key + 1, np.int32)
    numbers[corpus.keys] = np.arange(1, pages + 1)
    ends = numbers[corpus.links] - 1
    sources, targets = ends[(ends >= 0).all(axis=1)].T
    adjacency = links.adjacency(sources, targets, pages)
    save(folder, "site.links", adjacency)

    facts = np.zeros(pages, PAGE)
    facts["length"], facts["in_links"] = corpus.lengths, links.in_link_counts(adjacency)
    facts["first_day"], facts["last_day"] = corpus.days.T

    names = sorted({name for own in corpus.categories for name in own})
    number_of = {name: number for number, name in enumerate(names)}
    numbered = [[number_of[name] for name in own] for own in corpus.categories]
    sizes = _tally(np.array([number for own in numbered for number in own], np.int64), len(names))
    categories = category_vectors(numbered, sizes, pages)
    save(folder, "site.categories", categories)
    save(folder, "site.members", rows.inverted(categories, len(names)))

    by_length = np.argsort(-facts["length"], kind="stable")
    little_linked = by_length[facts["in_links"][by_length] <= settings.target_in_links]
    is_target = np.zeros(pages, bool)
    is_target[little_linked[: settings.targets]] = True
    hashes = np.array([category_hash(name) for name in names], np.int64)
    full = len(little_linked) > settings.targets
    shortest = np.array([facts["length"][is_target].min() if full else 0], np.int64)
    roster = Roster(corpus.keys, numbers, corpus.recommendable, is_target, shortest, hashes)
    save(folder, "roster", roster)
    return facts


def _write_described(folder: Path, described: Description, facts: Array, lexicon: Lexicon) -> None:
    pages, terms = len(facts), len(lexicon.vocabulary.idf)
    for name, value in (
        ("site.pages", facts),
        ("site.shown", np.ones(pages, bool)),
        ("site.vectors", described.vectors),
        ("site.postings.fresh", rows.empty(terms)),
        ("site.postings.changed", np.zeros(pages, bool)),
        ("site.titles", described.titles),
        ("site.mentions", described.mentions),
        ("site.exposure", np.zeros(pages, np.float32)),
        ("texts.fresh_postings", rows.empty(terms)),
        ("texts.trm_scales", described.trm_scales),
        ("texts.concept_floors", described.concept_floors),
    ):
        save(folder, name, value)
    save(folder, "site.postings.built", rows.inverted(described.vectors, terms))
    words = load(folder, "site.words", Rows)
    save(folder, "texts.postings", rows.inverted(words, terms, described.trm_scales))
    mentioned_by = rows.inverted(described.mentions, pages)
    save(folder, "site.mentioned_by", mentioned_by)
    save(folder, "site.typical", typical(facts, described.mentions, mentioned_by))


def typical(facts: Array, *tables: Rows) -> Array:
    sizes = [facts["length"], *map(rows.lengths, tables)]
    return np.array([np.log1p(size).sum() / max(len(size), 1) for size in sizes], np.float32)
