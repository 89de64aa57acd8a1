"""A site as it would be had some of its links never been written."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.building.arrays import typical
from seealso.building.files import load
from seealso.building.rewriting import rewrite
from seealso.graph import links
from seealso.ranking.generation import Lexicon, Roster, Texts
from seealso.ranking.site import Site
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


NO_LINKS = Hidden(np.empty((0, 2), np.int32), np.empty((0, 2), bool))


def linked_pairs(adjacency: Rows) -> Array:
    """Of packed rows."""
    pairs = np.column_stack([rows.owners(adjacency), adjacency.cells["id"]])
    return pairs[pairs[:, 0] < pairs[:, 1]]


def partners(pairs: Array, pages: int) -> Rows:
    return links.adjacency(pairs[:, 0], pairs[:, 1], pages)


def hide_links(snapshot: Snapshot, folder: Path, hidden: Hidden) -> tuple[Site, Texts]:
    """Open the generation in `folder` anew, without these links in either direction."""
    site, texts = load(folder, "site", Site), load(folder, "texts", Texts)
    lexicon, keys = load(folder, "lexicon", Lexicon), load(folder, "roster", Roster).keys
    count = len(site.pages)

    ends = np.sort(np.column_stack([rows.owners(site.links), site.links.cells["id"]]), axis=1)
    as_number = np.array([count, 1], np.int64)
    adjacency = rows.where(site.links, ~np.isin(ends @ as_number, hidden.pairs @ as_number))
    site.pages["in_links"] = links.in_link_counts(adjacency)

    erased = np.concatenate(
        [hidden.pairs[hidden.erased[:, 0]], hidden.pairs[hidden.erased[:, 1], ::-1]]
    )
    pages, tokens = _without_words(snapshot, erased, keys, texts.tokens, lexicon.numbers)
    if len(pages):
        site, texts = rewrite(site, texts, pages, tokens, lexicon)
    means = typical(site.pages, site.mentions, site.mentioned_by)
    return site._replace(links=adjacency, typical=means), texts


def _without_words(
    snapshot: Snapshot, erased: Array, keys: Array, tokens: Rows, numbers: Array
) -> tuple[Array, Rows]:
    """The pages that lose words with these links, and their tokens then."""
    anchors = [
        (source, forms(words, snapshot.language))
        for source, ends in zip(erased[:, 0].tolist(), keys[erased].tolist(), strict=True)
        for words in anchor_words(snapshot, *ends)
    ]
    every_form = [form for _, anchor in anchors for form in anchor]
    ids = np.array(snapshot.term_ids(every_form, analyse=False), np.int64)
    terms = np.where((ids >= 0) & (ids < len(numbers)), numbers[ids % len(numbers)], -1)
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
