"""Applies the pages named in the store's log to an open generation, in this process alone."""

import numpy as np

from seealso.building.arrays import category_hash
from seealso.building.describing import category_vectors
from seealso.building.rewriting import rewrite
from seealso.graph import links, mentions
from seealso.live.growing import add_categories, add_pages, add_terms
from seealso.ranking.generation import Generation
from seealso.sparse import in_place, rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import Corpus, read_corpus
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY, BREAK, renumber, split_names, up_to

_PAGES_AT_ONCE = 2_000
# Until the next build, a new title's mentions are sought in this many pages that hold its terms.
_PAGES_SEARCHED_FOR_A_NAME = 1_000
_NO_TEXT = np.array([BREAK, BODY], np.int32)


def catch_up(generation: Generation, snapshot: Snapshot, keys: list[int]) -> None:
    for start in range(0, len(keys), _PAGES_AT_ONCE):
        _load(generation, snapshot, keys[start : start + _PAGES_AT_ONCE])


def _load(generation: Generation, snapshot: Snapshot, keys: list[int]) -> None:
    corpus = read_corpus(snapshot, keys)
    add_pages(generation, corpus.keys[generation.numbers(corpus.keys) < 0])
    add_terms(generation, snapshot, corpus.tokens.cells)
    renumber(corpus.tokens.cells, generation.lexicon.numbers)
    shown = generation.numbers(corpus.keys)
    gone = generation.numbers(np.setdiff1d(keys, corpus.keys))
    gone = gone[gone >= 0]
    pages = np.concatenate([shown, gone]).astype(np.int64)
    if not len(pages):
        return

    site, roster = generation.site, generation.roster
    site.shown[shown], site.shown[gone] = True, False
    roster.recommendable[shown], roster.recommendable[gone] = corpus.recommendable, False
    site.pages["length"][shown] = corpus.lengths
    site.pages["first_day"][shown], site.pages["last_day"][shown] = corpus.days.T

    nothing = rows.packed(np.full(len(gone), len(_NO_TEXT)), np.tile(_NO_TEXT, len(gone)))
    _change_texts(generation, pages, rows.joined([corpus.tokens, nothing]))
    _change_categories(generation, pages, corpus.categories + [[] for _ in gone])
    _change_targets(generation, snapshot, _change_links(generation, pages, corpus))


def _change_texts(generation: Generation, pages: Array, tokens: Rows) -> None:
    names = up_to(tokens, BODY)
    differs = [
        not _begins_with(rows.row(generation.texts.tokens, page), rows.row(names, at))
        for at, page in enumerate(pages.tolist())
    ]
    renamed, names = pages[differs], rows.take(names, np.flatnonzero(differs))
    if len(renamed):
        _change_names(generation, renamed, names)
    generation.site, generation.texts = rewrite(
        generation.site, generation.texts, pages, tokens, generation.lexicon
    )
    if len(renamed):
        _find_mentions_of(generation, renamed, names, pages)


def _begins_with(tokens: Array, names: Array) -> bool:
    return np.array_equal(tokens[: len(names) + 1], np.append(names, BODY))


def _change_names(generation: Generation, pages: Array, names: Rows) -> None:
    site, lexicon = generation.site, generation.lexicon
    named_before = pages[rows.lengths(generation.texts.tokens, pages) > 0]
    if len(named_before):
        mentions.forget_names(lexicon.phrases, named_before)
        in_place.remove(site.mentions, rows.take(site.mentioned_by, pages).cells["id"], pages)
        site.mentioned_by.bounds[pages, 1] = site.mentioned_by.bounds[pages, 0]
    phrases = mentions.with_names(
        lexicon.phrases, names, pages.astype(np.int32), lexicon.vocabulary.idf
    )
    generation.lexicon = lexicon._replace(phrases=phrases)


def _find_mentions_of(generation: Generation, pages: Array, names: Rows, done: Array) -> None:
    """Find these pages' new names in the pages that did not change."""
    site, texts = generation.site, generation.texts
    holders = [
        _holders(generation, name)
        for at in range(len(pages))
        for name in split_names(rows.row(names, at))
    ]
    sources = np.setdiff1d(np.concatenate([done, *holders]), done).astype(np.int32)
    sources = sources[site.shown[sources]]
    if not len(sources):
        return
    phrases, width = generation.lexicon.phrases, len(site.pages)
    found = mentions.find_mentions(phrases, texts.tokens, sources, sources, width)
    found = rows.where(found, np.isin(found.cells["id"], pages))
    mentioners = sources[rows.owners(found)]
    mirror = rows.cells_of(mentioners, found.cells["value"])
    generation.site = site._replace(
        mentions=in_place.inserted(site.mentions, mentioners, found.cells),
        mentioned_by=in_place.inserted(site.mentioned_by, found.cells["id"], mirror),
    )


def _holders(generation: Generation, name: list[int]) -> Array:
    """Pages that hold the name's two rarest terms."""
    texts = generation.texts
    if not generation.lexicon.vocabulary.idf[name].any():
        return np.empty(0, np.int32)
    rarest, *next_rarest = (
        np.concatenate(
            [rows.row(part, term)["id"] for part in (texts.fresh_postings, texts.postings)]
        )
        for term in sorted(set(name), reverse=True)[:2]
    )
    if next_rarest:
        rarest = rarest[np.isin(rarest, next_rarest[0])]
    return rarest[:_PAGES_SEARCHED_FOR_A_NAME]


def _change_categories(generation: Generation, pages: Array, names: list[list[str]]) -> None:
    old = rows.take(generation.site.categories, pages)
    if not any(names) and not len(old.cells):
        return
    hashes = [[category_hash(name) for name in own] for own in names]
    number_of = add_categories(generation, {hashed for own in hashes for hashed in own})
    site = generation.site
    numbered = [[number_of[hashed] for hashed in own] for own in hashes]
    new = category_vectors(numbered, rows.lengths(site.members), len(site.pages))
    generation.site = site._replace(
        members=in_place.mirrored(site.members, pages, old, new),
        categories=in_place.assigned(site.categories, pages, new),
    )


def _change_links(generation: Generation, pages: Array, corpus: Corpus) -> Array:
    """Replace the links from and to these pages. Return every page whose links may differ."""
    site = generation.site
    ends = generation.numbers(corpus.links)
    ends = ends[((ends >= 0) & site.shown[ends]).all(axis=1)]
    old = rows.take(site.links, pages).cells["id"]
    touched, local = np.unique(np.concatenate([pages, old, ends.ravel()]), return_inverse=True)
    # Numbered among the touched pages, so that the work does not grow with the site.
    sources, targets = local[len(pages) + len(old) :].reshape(-1, 2).T
    among = links.adjacency(sources, targets, len(touched))
    among.cells["id"] = touched[among.cells["id"]]

    in_place.remove(site.links, old, pages)
    site.links.bounds[pages, 1] = site.links.bounds[pages, 0]
    adjacency = in_place.inserted(site.links, touched[rows.owners(among)], among.cells)
    site.pages["in_links"][touched] = links.in_link_counts(rows.take(adjacency, touched))
    generation.site = site._replace(links=adjacency)
    return touched


def _change_targets(generation: Generation, snapshot: Snapshot, pages: Array) -> None:
    facts = generation.site.pages[pages]
    generation.roster.targets[pages] = (
        generation.site.shown[pages]
        & (facts["in_links"] <= snapshot.settings.target_in_links)
        & (facts["length"] >= generation.roster.target_length[0])
    )
