"""A site as it would be had some of its links never been written."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Generation
from seealso.links.predictor.site_arrays import SiteArrays, site_arrays
from seealso.signals.links import Links, in_link_counts
from seealso.signals.mentions import Mentions
from seealso.signals.terms import Terms
from seealso.sparse import rows, tables
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import Corpus, anchor_words
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY
from seealso.text.words import forms


class Hidden(NamedTuple):
    """Linked pairs, as rows of [lower page, higher page]."""

    pairs: Array
    erased: Array  # [pair, 2], bool: whether that end's link takes its words with it.


def partners(pairs: Array, pages: int) -> Rows:
    """Each page's partners in these pairs."""
    return rows.tally(pairs.T.ravel(), pairs.T[::-1].ravel(), pages)


def hide_links(snapshot: Snapshot, folder: Path, hidden: Hidden) -> SiteArrays:
    """Open the generation in `folder` anew, without these links in either direction."""
    generation = Generation(folder)
    links, tokens, table = generation[Links], generation[Tokens], generation[PageTable]
    built, adjacency = table.keys[links.pairs()], tables.take(links.adjacency)
    ends = np.column_stack([rows.owners(adjacency), adjacency.cells["id"]])
    adjacency = rows.where(adjacency, ~is_among(ends, hidden.pairs))
    links.adjacency, links.in_links = tables.of(adjacency, tables.COUNTS), in_link_counts(adjacency)

    pairs, goes = hidden
    erased = np.concatenate([pairs[goes[:, 0]], pairs[goes[:, 1], ::-1]])
    batch = tokens.read(snapshot, np.unique(erased[:, 0]))
    if len(batch.pages):
        # The store may have links that the generation lacks, and their words must not come back.
        unknown = batch.corpus.links[~is_among(batch.corpus.links, built)]
        erased = np.concatenate([table.keys[erased], unknown])
        batch.corpus = without_words(snapshot, batch.corpus, erased, tokens.numbers_of)
        for part in (generation[Words], generation[Terms], generation[Mentions]):
            part.update(batch.pages, part.describe(batch))
    site = site_arrays(generation)
    generation.close()
    return site


def is_among(ends: Array, pairs: Array) -> Array:
    """Whether each row of two numbers is one of the pairs, either way round."""
    as_number = np.array([1 << 32, 1], np.int64)
    return np.isin(np.sort(ends, axis=1) @ as_number, np.sort(pairs, axis=1) @ as_number)


def without_words(
    snapshot: Snapshot, corpus: Corpus, links: Array, renumber: Callable[[Array], Array]
) -> Corpus:
    """Take the words of these links, given as (source key, target key), out of its pages."""
    place_of = {key: place for place, key in enumerate(corpus.keys.tolist())}
    anchors = [
        (place_of[source], forms(words, snapshot.language))
        for source, target in links.tolist()
        if source in place_of
        for words in anchor_words(snapshot, source, target)
    ]
    every_form = [form for _, anchor in anchors for form in anchor]
    terms = renumber(np.array(snapshot.term_ids(every_form, analyse=False), np.int64))
    texts = [bytearray(rows.row(corpus.tokens, place)) for place in range(len(place_of))]
    start = 0
    for source, anchor in anchors:
        phrase, start = terms[start : start + len(anchor)], start + len(anchor)
        if len(phrase) and phrase.min() >= 0:
            _erase(texts[source], phrase.astype("<i4").tobytes())
    sizes = np.array([len(text) // 4 for text in texts], np.int64)
    lengths = corpus.lengths - (rows.lengths(corpus.tokens) - sizes).astype(np.int32)
    tokens = rows.packed(sizes, np.frombuffer(bytearray().join(texts), "<i4"))
    return corpus._replace(tokens=tokens, lengths=lengths)


def _erase(text: bytearray, phrase: bytes) -> None:
    """Delete the phrase's first place in the body."""
    at = 4 * int(np.argmax(np.frombuffer(text, "<i4") == BODY))
    while (at := text.find(phrase, at + 1)) >= 0:
        if at % 4 == 0:
            del text[at : at + len(phrase)]
            return
