"""Pages as they would be had some of their links never been written."""

from collections.abc import Callable

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import Corpus, anchor_words
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY
from seealso.text.words import forms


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
