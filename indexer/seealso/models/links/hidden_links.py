"""A site as it would be had some of its links never been written."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Generation
from seealso.models.links.site import Site, site_of
from seealso.signals.links import Links, in_link_counts
from seealso.signals.mentions import Mentions
from seealso.signals.terms import Terms
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import anchor_words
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


def hide_links(snapshot: Snapshot, folder: Path, hidden: Hidden) -> Site:
    """Open the generation in `folder` anew, without these links in either direction."""
    generation = Generation(folder)
    links, tokens = generation[Links], generation[Tokens]
    ends = np.column_stack([rows.owners(links.adjacency), links.adjacency.cells["id"]])
    links.adjacency = rows.where(links.adjacency, ~is_among(ends, hidden.pairs))
    links.in_links = in_link_counts(links.adjacency)

    keys = generation[PageTable].keys
    pages, texts = without_words(snapshot, hidden, keys, tokens.tokens, tokens.numbers_of)
    if len(pages):
        tokens.update(pages, {"tokens": texts})
        for part in (generation[Words], generation[Terms], generation[Mentions]):
            part.update(pages, part.describe(generation.query(pages)))
    site = site_of(generation)
    generation.close()
    return site


def is_among(ends: Array, pairs: Array) -> Array:
    """Whether each row of two numbers is one of the pairs, either way round."""
    as_number = np.array([1 << 32, 1], np.int64)
    return np.isin(np.sort(ends, axis=1) @ as_number, np.sort(pairs, axis=1) @ as_number)


def without_words(
    snapshot: Snapshot,
    hidden: Hidden,
    keys: Array,
    tokens: Rows,
    renumber: Callable[[Array], Array],
) -> tuple[Array, Rows]:
    """The pages that lose words with these links, and their tokens then."""
    pairs, goes = hidden
    erased = np.concatenate([pairs[goes[:, 0]], pairs[goes[:, 1], ::-1]])
    anchors = [
        (source, forms(words, snapshot.language))
        for source, ends in zip(erased[:, 0].tolist(), keys[erased].tolist(), strict=True)
        for words in anchor_words(snapshot, *ends)
    ]
    every_form = [form for _, anchor in anchors for form in anchor]
    terms = renumber(np.array(snapshot.term_ids(every_form, analyse=False), np.int64))
    edited: dict[int, bytearray] = {}
    start = 0
    for source, anchor in anchors:
        phrase, start = terms[start : start + len(anchor)], start + len(anchor)
        if len(phrase) and phrase.min() >= 0:
            if source not in edited:
                edited[source] = bytearray(rows.row(tokens, source))
            _erase(edited[source], phrase.astype("<i4").tobytes())
    pages = np.array(sorted(edited), np.int64)
    sizes = np.array([len(edited[page]) // 4 for page in pages], np.int64)
    return pages, rows.packed(sizes, np.frombuffer(bytearray().join(map(edited.get, pages)), "<i4"))  # type: ignore[arg-type]


def _erase(text: bytearray, phrase: bytes) -> None:
    """Delete the phrase's first place in the body."""
    at = 4 * int(np.argmax(np.frombuffer(text, "<i4") == BODY))
    while (at := text.find(phrase, at + 1)) >= 0:
        if at % 4 == 0:
            del text[at : at + len(phrase)]
            return
