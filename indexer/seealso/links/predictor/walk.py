"""Walks out from a page through text, links and mentions, noting how each page was reached."""

from typing import NamedTuple

import numpy as np

from seealso.links.predictor.site_arrays import SiteArrays
from seealso.search.postings import Tally, search
from seealso.signals.links import IN, OUT
from seealso.sparse import kernels
from seealso.sparse.dense import fill_dots, scatter
from seealso.sparse.kernels import Array, allocating_leaf, leaf, variable
from seealso.sparse.tables import Table, cell, prefetch_row, span
from seealso.sparse.top_k import best, id_of

# Columns of `Scratch.signals`. Each _OUT is followed by its twin for links in the other direction.
(
    MENTIONED,  # By the page asked about.
    MENTIONS,  # It mentions that page.
    LINKED_OUT,  # The pages linked with that page link to it.
    LINKED_IN,
    NEAR_OUT,  # The nearest pages by text do.
    NEAR_IN,
    PEERS_OUT,  # The pages that share most neighbours with that page do.
    PEERS_IN,
    NEAR_MENTION,  # The nearest pages by text mention it.
    CATEGORY,
    TEXT,
    LINKED_TEXT,  # Its text is like that of the linked pages.
    DIRECTION,  # Of its own link with the page asked about.
    TAKEN,  # It is a candidate already.
) = range(14)
SIGNALS = 16  # Rounded up to a cache line.
ALL = 2**62
MIXED_PAGES = 16  # Linked pages whose text is summed.


class Effort(NamedTuple):
    """What bounds a query's work, whatever the size of the site."""

    postings: int  # Read in the search by text.
    nearest: int  # Pages by text that are scored in full.
    seeds: int  # Pages of each kind that the walk goes on from.
    fan_out: int  # A page with more links than this says too little about any of them.
    candidates: int  # Unlinked pages given to the ranker.


class Scratch(NamedTuple):
    """One thread's working memory, all zero between queries."""

    sums: Array  # By page, for searches.
    touched: Array
    slot_of: Array  # Each page's row of `signals`; 0, which stays empty, while it has none.
    page_at: Array  # The reverse; page_at[0] counts the rows in use.
    signals: Array
    own_text: Array  # By term: the vector of the page that asks.
    linked_text: Array  # By term: the weighted sum of the vectors of its linked pages.
    title: Array  # By term: its title's vector.
    counts: Array  # By term: its counts.
    categories: Array


class Asker(NamedTuple):
    """The page that asks."""

    site: SiteArrays  # Where its rows are, which for a draft is beside the site.
    row: int
    page: int  # -1 for a draft.


def scratch_for(site: SiteArrays) -> Scratch:
    pages, terms = len(site.shown), len(site.postings.built.starts)
    return Scratch(
        kernels.scratch("sums", pages),
        kernels.scratch("touched", pages + 1, np.int32),
        kernels.scratch("slots", pages, np.int32),
        kernels.scratch("pages", pages + 1, np.int32),
        kernels.scratch("signals", (pages + 1) * SIGNALS).reshape(-1, SIGNALS),
        kernels.scratch("dense", terms),
        kernels.scratch("linked text", terms),
        kernels.scratch("title", terms),
        kernels.scratch("counts", terms),
        kernels.scratch("categories", len(site.members.starts)),
    )


@leaf
def size_of(rows: Table, number: int) -> int:
    return variable(rows.ends[number] - rows.starts[number])


@allocating_leaf
def split(table: Table, number: int, most: int) -> tuple[Array, Array]:
    """The ids and the values of a row's first cells."""
    start, end = span(table, number)
    ids, values = (
        np.empty(min(most, end - start), np.int32),
        np.empty(min(most, end - start), np.float32),
    )
    for at in range(len(ids)):
        ids[at], values[at] = cell(table, start + at)
    return ids, values


@allocating_leaf
def _dots(table: Table, pages: Array, dense: Array) -> Array:
    found = np.empty(len(pages), np.float32)
    fill_dots(table, pages, dense, False, found)
    return found


@allocating_leaf
def by_text(
    site: SiteArrays,
    terms: Array,
    weights: Array,
    budget: int,
    k: int,
    allowed: Array,
    scratch: Scratch,
) -> Array:
    asked, turns = np.empty((len(terms), 2), np.int64), np.empty(len(terms), np.int64)
    for at in range(len(terms)):
        asked[at, 0] = terms[at]
    heap = np.empty(min(k, len(allowed)) + 1, np.int64)
    tally = Tally(scratch.sums, scratch.touched, asked, weights, turns, heap)
    found = np.empty(search(site.postings, len(terms), budget, k, allowed, tally), np.int32)
    for at in range(len(found)):
        found[at] = id_of(heap[at])
    return found


@leaf
def slot(slot_of: Array, page_at: Array, page: int) -> int:
    if slot_of[page] == 0:
        page_at[0] += 1
        slot_of[page] = page_at[0]
        page_at[page_at[0]] = page
    return slot_of[page]


@leaf
def _note(scratch: Scratch, pages: Array, values: Array, column: int) -> None:
    slot_of, page_at, signals = scratch.slot_of, scratch.page_at, scratch.signals
    for at in range(len(pages)):
        signals[slot(slot_of, page_at, pages[at]), column] = values[at]


@leaf
def _follow(
    rows: Table, seeds: Array, weights: Array, most: int, column: int, scratch: Scratch
) -> None:
    """Pass each seed's weight on along its row. A seed with a long row passes less to each."""
    slot_of, page_at, signals = scratch.slot_of, scratch.page_at, scratch.signals
    for seed in seeds:
        prefetch_row(rows, variable(seed))
    for at in range(len(seeds)):
        start, end = span(rows, variable(seeds[at]))
        weight = np.float32(weights[at] / np.sqrt(1 + end - start))
        if column in (NEAR_MENTION, CATEGORY):
            for held in range(start, min(end, start + most)):
                page, value = cell(rows, held)
                signals[slot(slot_of, page_at, variable(page)), column] += weight * value
        elif end - start <= most:
            for held in range(start, end):
                page, direction = cell(rows, held)
                place = slot(slot_of, page_at, variable(page))
                signals[place, column] += weight * (direction != IN)
                signals[place, column + 1] += weight * (direction != OUT)


@allocating_leaf
def _as_shares(weights: Array) -> Array:
    total = np.float32(1e-12)
    for at in range(len(weights)):
        total += weights[at]
    for at in range(len(weights)):
        weights[at] /= total
    return weights


@allocating_leaf
def _walk_from_text(site: SiteArrays, asker: Asker, effort: Effort, scratch: Scratch) -> None:
    terms, weights = split(asker.site.vectors, asker.row, variable(ALL))
    near = by_text(site, terms, weights, effort.postings, effort.nearest, site.shown, scratch)
    cosines = _dots(site.vectors, near, scratch.own_text)
    _note(scratch, near, cosines, variable(TEXT))
    for at in range(len(near)):
        cosines[at] *= cosines[at] * (near[at] != asker.page)
    near, weights = best(near, cosines, effort.seeds)
    _follow(site.links, near, _as_shares(weights), effort.fan_out, variable(NEAR_OUT), scratch)
    nearest = near[: effort.seeds // 3]
    _follow(site.mentions, nearest, weights, effort.fan_out, variable(NEAR_MENTION), scratch)


@allocating_leaf
def _walk_from_links(
    site: SiteArrays, asker: Asker, effort: Effort, scratch: Scratch
) -> tuple[Array, Array]:
    linked, directions = split(asker.site.links, asker.row, variable(ALL))
    _note(scratch, linked, directions, variable(DIRECTION))
    telling = _dots(site.vectors, linked, scratch.own_text)
    _note(scratch, linked, telling, variable(TEXT))
    for at in range(len(linked)):
        telling[at] = (telling[at] + 0.03) / np.log(2 + size_of(site.links, linked[at]))
    linked, weights = best(linked, telling, 2 * effort.seeds)
    _follow(site.links, linked, _as_shares(weights), effort.fan_out, variable(LINKED_OUT), scratch)

    reached = scratch.page_at[1 : scratch.page_at[0] + 1]
    shared = np.empty(len(reached), np.float32)
    for at in range(len(reached)):
        both = scratch.signals[at + 1, LINKED_OUT] + scratch.signals[at + 1, LINKED_IN]
        shared[at] = (
            both / np.sqrt(1 + size_of(site.links, reached[at])) * (reached[at] != asker.page)
        )
    peers, shared = best(reached, shared, effort.seeds)
    _follow(site.links, peers, _as_shares(shared), effort.fan_out, variable(PEERS_OUT), scratch)
    return linked[:MIXED_PAGES], weights[:MIXED_PAGES]


@allocating_leaf
def _walk_from_linked_text(
    site: SiteArrays, linked: Array, weights: Array, effort: Effort, scratch: Scratch
) -> None:
    text = scratch.linked_text
    count = 0
    for other in linked:
        count += size_of(site.vectors, other)
    terms = np.empty(count + 1, np.int32)
    count = 0
    for at in range(len(linked)):
        for held in range(*span(site.vectors, variable(linked[at]))):
            term, weight = cell(site.vectors, held)
            terms[count] = term
            count += text[term] == 0
            text[term] += weights[at] * weight
    sums = np.empty(count, np.float32)
    for at in range(count):
        sums[at] = text[terms[at]]
    terms, sums = best(terms[:count], sums, effort.seeds)
    found = by_text(
        site, terms, sums, effort.postings // 4, effort.nearest // 3, site.shown, scratch
    )
    _note(scratch, found, _dots(site.vectors, found, text), variable(LINKED_TEXT))


@allocating_leaf
def walk_from(
    site: SiteArrays, asker: Asker, effort: Effort, scratch: Scratch
) -> tuple[Array, Array]:
    """Fill the scratch. Return the pages summed in `linked_text`, and their weights."""
    scatter(asker.site.vectors, asker.row, 1.0, scratch.own_text)
    scatter(asker.site.titles, asker.row, 1.0, scratch.title)
    scatter(asker.site.words, asker.row, 1.0, scratch.counts)
    scatter(asker.site.categories, asker.row, 1.0, scratch.categories)
    linked, linked_weights = _walk_from_links(site, asker, effort, scratch)
    _walk_from_linked_text(site, linked, linked_weights, effort, scratch)
    _walk_from_text(site, asker, effort, scratch)

    pages, amounts = split(asker.site.mentions, asker.row, variable(ALL))
    _note(scratch, pages, amounts, variable(MENTIONED))
    pages, amounts = split(asker.site.mentioned_by, asker.row, 4 * effort.fan_out)
    _note(scratch, pages, amounts, variable(MENTIONS))
    categories, weights = split(asker.site.categories, asker.row, effort.seeds)
    _follow(site.members, categories, weights, effort.fan_out // 4, variable(CATEGORY), scratch)
    return linked, linked_weights


@leaf
def clear(site: SiteArrays, asker: Asker, linked: Array, scratch: Scratch) -> None:
    scatter(asker.site.vectors, asker.row, 0.0, scratch.own_text)
    scatter(asker.site.titles, asker.row, 0.0, scratch.title)
    scatter(asker.site.words, asker.row, 0.0, scratch.counts)
    scatter(asker.site.categories, asker.row, 0.0, scratch.categories)
    for other in linked:
        scatter(site.vectors, variable(other), 0.0, scratch.linked_text)
    slot_of, page_at, signals = scratch.slot_of, scratch.page_at, scratch.signals
    for place in range(1, page_at[0] + 1):
        slot_of[page_at[place]] = 0
        for column in range(SIGNALS):
            signals[place, column] = 0
    for place in range(page_at[0], -1, -1):
        page_at[place] = 0
