"""Pages' and texts' vectors, and all lists, as NumPy's and SciPy's matrices."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from seealso.errors import BadInput, TooLarge
from seealso.generation.pages import Tokens, Words
from seealso.generation.parts import Query
from seealso.queries import ListOptions
from seealso.query.reader import Reader
from seealso.signals.concepts import Concepts
from seealso.signals.meaning import Meaning
from seealso.signals.plain_terms import PlainTerms
from seealso.signals.spaces import space_of, vectors_in
from seealso.sparse import rows
from seealso.sparse.dense import unit
from seealso.sparse.kernels import Array
from seealso.storage.reads.page_facts import term_texts, visible_ids

_MOST_CONCEPT_CELLS = 1_000_000_000  # Four gigabytes.


class Vectors(NamedTuple):
    """Row i of `matrix` is the page `ids[i]`. It has length 1, or 0 if the page has no vector."""

    ids: list[str]
    matrix: Array


class ExactVectors(NamedTuple):
    """The same before any projection, with the term or the concept's title of each column."""

    ids: list[str]
    matrix: Any  # Sparse for terms, and dense for concepts.
    columns: list[str]


def page_vectors(
    reader: Reader, space: str, exact: bool, titles: Sequence[str] | None
) -> Vectors | ExactVectors:
    if titles is None:
        pages = visible_ids(reader.snapshot)
        keys, ids = list(pages), list(pages.values())
    else:
        keys = [reader.snapshot.require(title) for title in titles]
        ids = [card.id for card in reader.cards(keys)]
    query = reader.generation.query(reader.table.numbers_of(np.array(keys, np.int64)))
    if exact:
        return ExactVectors(ids, *_exact(reader, space, [query], len(ids)))
    return Vectors(ids, vectors_in(reader.generation, space, query))


def text_vectors(reader: Reader, texts: Sequence[str], space: str, exact: bool) -> Any:
    generation = reader.generation
    if not all(isinstance(text, str) for text in texts):
        raise BadInput("texts must be strings")
    drafts = map(reader.draft, texts)
    if exact:
        return _exact(reader, space, drafts, len(texts))[0]
    found = np.empty((len(texts), len(space_of(generation, space).scales)), np.float32)
    if space == "meaning" and not generation[Meaning].encoder():
        raise BadInput("the index has no encoder; use the model that made its vectors")
    for at, draft in enumerate(drafts):
        found[at] = vectors_in(generation, space, draft)[0]
    return found


def _exact(
    reader: Reader, space: str, queries: Iterable[Query], count: int
) -> tuple[Any, list[str]]:
    space_of(reader.generation, space)
    if space == "meaning":
        raise BadInput("only terms and concepts have an exact form")
    return _tf_idf(reader, queries) if space == "terms" else _esa(reader, queries, count)


def _tf_idf(reader: Reader, queries: Iterable[Query]) -> tuple[sparse.csr_array, list[str]]:
    """The columns are the terms that visible pages have, in alphabetical order."""
    plain, texts = reader.generation[PlainTerms], term_texts(reader.snapshot)
    numbers = reader.generation[Tokens].numbers_of(np.array(list(texts), np.int64))
    used = np.append((plain.idf > 0) & (reader.generation[Words].pages_with_each() > 0), False)
    kept, width = used[numbers], len(plain.idf)
    parts = [rows.as_matrix(plain.heaviest(query, 0), width) for query in queries]
    matrix = sparse.vstack([sparse.csr_array((0, width), dtype="f4"), *parts], format="csr")
    return matrix[:, numbers[kept]].sorted_indices(), list(compress(texts.values(), kept))


def _esa(reader: Reader, queries: Iterable[Query], count: int) -> tuple[Array, list[str]]:
    concepts = reader.generation[Concepts]
    shown = reader.table.shown[concepts.pages]
    titles = [page.title for page in reader.titles(concepts.pages[shown])]
    if count * len(titles) > _MOST_CONCEPT_CELLS:
        most = _MOST_CONCEPT_CELLS // len(titles)
        raise TooLarge(f"exact concept vectors come for at most {most:,} titles or texts at a time")
    found = np.empty((count, len(titles)), np.float32)
    each = (query.some(slice(at, at + 1)) for query in queries for at in range(len(query.rows)))
    for at, query in enumerate(each):
        found[at] = unit(concepts.vectors(query)[1][shown])
    return found, titles


def neighbour_matrix(reader: Reader, options: ListOptions) -> sparse.csr_array:
    """[page, page in its list]: the scores, with both in the order of `page_vectors`."""
    pages = visible_ids(reader.snapshot)
    place_of = {page_id: place for place, page_id in enumerate(pages.values())}
    reader.load_cards()
    sizes, places, scores = [0], list[int](), list[float]()
    for key in pages:
        for answer in reader.related([key], options).related:
            places.append(place_of[answer.id])
            scores.append(answer.score)
        sizes.append(len(places))
    cells = np.array(scores, np.float32), np.array(places, np.int32), np.array(sizes, np.int32)
    return sparse.csr_array(cells, shape=(len(pages), len(pages))).sorted_indices()
