"""A free text as a page that can ask, and that no other page can find."""

import numpy as np

from seealso.building.describing import describe
from seealso.building.rewriting import with_own_rows
from seealso.graph.links import OUT
from seealso.live.growing import add_pages
from seealso.ranking.generation import Generation
from seealso.sparse import rows
from seealso.sparse.in_place import assigned
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links
from seealso.text.tokens import BODY, BREAK, count_terms
from seealso.text.words import forms

DRAFT_KEY = 0  # The store's keys start at 1.


def write_draft(generation: Generation, snapshot: Snapshot, text: str) -> int:
    """Put the text in the place of the last draft, and return its page number."""
    key = np.array([DRAFT_KEY])
    add_pages(generation, key[generation.numbers(key) < 0])
    page = generation.numbers(key)

    plain, links = parse_links(text, snapshot.language)
    ids = np.array(snapshot.term_ids(forms(plain, snapshot.language)), np.int64)
    # A word that no page has is -1, which is BREAK: no name runs across it.
    terms = np.concatenate([[BREAK, BODY], generation.term_numbers(ids), [BREAK]])
    tokens = rows.packed(np.array([len(terms)]), terms.astype(np.int32))
    keys = {snapshot.find(target) for target in {link.target for link in links}}
    linked = np.sort(generation.numbers(np.array(list(keys - {None}), np.int64)))

    site, texts = generation.site, generation.texts
    words = count_terms(tokens)
    described = describe(tokens, words, page, len(site.pages), generation.lexicon)
    site.pages["length"][page] = len(ids)
    site.pages["first_day"][page] = site.pages["last_day"][page] = np.nan
    out_links = rows.packed(np.array([len(linked)]), rows.cells_of(linked, OUT))
    generation.site = with_own_rows(site, texts, page, words, described)._replace(
        mentions=assigned(site.mentions, page, described.mentions),
        links=assigned(site.links, page, out_links),
    )
    generation.texts = texts._replace(tokens=assigned(texts.tokens, page, tokens))
    return int(page[0])
