"""What the ranker is told about a page and each of its candidates."""

from typing import NamedTuple

import numpy as np

from seealso.links.predictor import walk
from seealso.links.predictor.candidates import (
    LINKED_CANDIDATES,
    closest_linked,
    most_promising,
    nearest_allowed,
    take,
)
from seealso.links.predictor.site_arrays import SiteArrays
from seealso.links.predictor.walk import (
    CATEGORY,
    DIRECTION,
    Asker,
    Effort,
    Scratch,
    clear,
    scratch_for,
    size_of,
    walk_from,
)
from seealso.search.postings import EXHAUSTIVE
from seealso.signals.links import IN, OUT
from seealso.sparse.kernels import Array, allocating_kernel, allocating_leaf, leaf, variable
from seealso.sparse.tables import cell, prefetch_row, span

EFFORT = Effort(postings=8_000, nearest=64, seeds=40, fan_out=300, candidates=128)
_LARGE_SITE_EFFORT = Effort(postings=4_000, nearest=48, seeds=24, fan_out=200, candidates=120)
_EXACT_CANDIDATES = 1_500
NO_PAGES = np.empty(0, np.int32)

# The strengths of a pair: the walk's signals up to LINKED_TEXT, made exact, and then these.
TOP_TERM, TITLE_IN_TEXT, TITLES, TEXT_HAS_TITLE, DATE = range(DIRECTION, DIRECTION + 5)
STRENGTHS = DATE + 1
_TRAITS = 7
_LOGS = np.log1p(np.arange(512)).astype(np.float32)
# A row holds the root of each strength, then each over the query's best, then the candidate's
# traits, those of the page asked about, and the query's best cosine.
FEATURES = 2 * STRENGTHS + 2 * _TRAITS + 1


class Wanted(NamedTuple):
    """The candidates to add to a query's own, which no filter changes."""

    linked: bool
    reach: int  # How many more of each kind to add.
    allowed: Array  # The pages that may be added.
    given: Array  # These come last, whether or not they are candidates already.


class Examined(NamedTuple):
    pages: Array
    features: Array
    directions: Array  # Of each candidate's link with the page; 0 without one.
    own: int  # How many of the pages, from the first, are the query's own candidates.


def examine_page(
    site: SiteArrays,
    asker: Asker | int,
    large: bool,
    wanted: Wanted | None = None,
    exact: bool = False,
) -> Examined:
    """The page's candidates and their features. By default, only unlinked pages are taken."""
    effort = _LARGE_SITE_EFFORT if large else EFFORT
    if exact:
        effort = effort._replace(postings=EXHAUSTIVE, candidates=_EXACT_CANDIDATES)
    if not isinstance(asker, Asker):
        asker = Asker(site, int(asker), int(asker))
    wanted = wanted or Wanted(False, 0, site.shown, NO_PAGES)
    return _examine(site, asker, effort, wanted, scratch_for(site))


@allocating_kernel
def _examine(
    site: SiteArrays, asker: Asker, effort: Effort, wanted: Wanted, scratch: Scratch
) -> Examined:
    mixed, mixed_weights = walk_from(site, asker, effort, scratch)
    each_way = LINKED_CANDIDATES * wanted.linked
    pages = np.empty(
        effort.candidates + 2 * each_way + 4 * wanted.reach + len(wanted.given), np.int32
    )
    count = unlinked = own = variable(0)
    for wider in range(1 + (wanted.reach > 0)):
        allowed = wanted.allowed if wider else site.shown
        found = most_promising(
            asker.page, wanted.reach if wider else effort.candidates, allowed, scratch
        )
        count = take(found, pages, count, scratch)
        unlinked = unlinked if wider else count
        for direction in (OUT, IN):
            most = wanted.reach if wider else each_way
            found = closest_linked(asker, direction, most, allowed, scratch)
            count = take(found, pages, count, scratch)
        if wider:
            found = nearest_allowed(site, asker, wanted.reach, allowed, scratch)
            count = take(found, pages, count, scratch)
        own = own if wider else count
    for other in wanted.given:
        pages[count] = other
        count += 1

    features = np.zeros((count, FEATURES), np.float32)
    directions = np.empty(count, np.float32)
    _strengths(site, asker, pages[:count], scratch, features, directions)
    for at in range(unlinked, count):
        # A linked page is scored as if the link were not there.
        for place in range(len(mixed) * (directions[at] != 0)):
            features[at, walk.LINKED_TEXT] -= mixed_weights[place] * (mixed[place] == pages[at])
    _finish(site, asker, pages[:count], directions, unlinked, features)
    clear(site, asker, mixed, scratch)
    return Examined(pages[:count], features, directions, own)


@leaf
def _strengths(
    site: SiteArrays, asker: Asker, pages: Array, scratch: Scratch, out: Array, directions: Array
) -> None:
    own_text, linked_text, title = scratch.own_text, scratch.linked_text, scratch.title
    for page in pages:
        prefetch_row(site.vectors, variable(page))
        prefetch_row(site.titles, variable(page))
    first, last = asker.site.days[asker.row, 0], asker.site.days[asker.row, 1]
    for at in range(len(pages)):
        other = variable(pages[at])
        place = scratch.slot_of[other]
        for column in range(CATEGORY):
            out[at, column] = scratch.signals[place, column]
        directions[at] = scratch.signals[place, DIRECTION]

        text = linked = titled = top = np.float32(0)
        for held in range(*span(site.vectors, other)):
            term, weight = cell(site.vectors, held)
            product = weight * own_text[term]
            text += product
            top = product if product > top else top
            linked += weight * linked_text[term]
            titled += weight * title[term]
        out[at, walk.TEXT], out[at, walk.LINKED_TEXT] = text, linked
        out[at, TOP_TERM], out[at, TITLE_IN_TEXT] = top, titled

        for held in range(*span(site.titles, other)):
            name, weight = cell(site.titles, held)
            out[at, TITLES] += weight * title[name]
            out[at, TEXT_HAS_TITLE] += weight**2 * scratch.counts[name] / (scratch.counts[name] + 1)
        for held in range(*span(site.categories, other)):
            category, weight = cell(site.categories, held)
            out[at, CATEGORY] += weight * scratch.categories[category]

        its_first, its_last = site.days[other, 0], site.days[other, 1]
        gap = min(
            min(abs(first - its_first), abs(first - its_last)),
            min(abs(last - its_first), abs(last - its_last)),
        )
        if gap >= 0:  # Not NaN.
            out[at, DATE] = 1 / (1 + gap)


@allocating_leaf
def _finish(
    site: SiteArrays, asker: Asker, pages: Array, directions: Array, unlinked: int, out: Array
) -> None:
    tops = np.zeros(STRENGTHS, np.float32)
    for at in range(len(pages)):
        for column in range(STRENGTHS):
            out[at, column] = np.sqrt(max(out[at, column], np.float32(0)))
            tops[column] = max(tops[column], out[at, column] * (at < unlinked))
    own = np.empty(_TRAITS, np.float32)
    _traits(asker.site, asker.row, 0.0, own)
    for at in range(len(pages)):
        for column in range(STRENGTHS):
            share = out[at, column] / max(tops[column], np.float32(1e-9))
            out[at, STRENGTHS + column] = min(share, np.float32(1))
        _traits(site, variable(pages[at]), float(directions[at]), out[at, 2 * STRENGTHS :])
        for trait in range(_TRAITS):
            out[at, 2 * STRENGTHS + _TRAITS + trait] = own[trait]
        out[at, FEATURES - 1] = tops[walk.TEXT]


@leaf
def _traits(site: SiteArrays, page: int, direction: float, out: Array) -> None:
    """A page's size and degrees, without its link to the page asked about."""
    in_links = site.in_links[page] - (direction != 0 and direction != IN)
    links = size_of(site.links, page) - (direction != 0)
    out[0] = _log(site.lengths[page]) - site.typical[0]
    out[1] = _log(max(in_links, 0))
    out[2] = _log(max(links - in_links, 0))
    out[3] = _log(size_of(site.mentions, page)) - site.typical[1]
    out[4] = _log(size_of(site.mentioned_by, page)) - site.typical[2]
    out[5] = _log(size_of(site.titles, page))
    out[6] = links <= 0


@leaf
def _log(count: int) -> float:
    return _LOGS[count] if count < len(_LOGS) else np.log(np.float32(1 + count))
