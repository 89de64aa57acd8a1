"""All that the models know about a site, as arrays over page numbers."""

from typing import NamedTuple

import numpy as np

from seealso.sparse.kernels import Array
from seealso.sparse.postings import Postings
from seealso.sparse.rows import Rows

PAGE = np.dtype(
    [
        ("length", "<i4"),  # In words, without its names.
        ("in_links", "<i4"),
        ("first_day", "<f4"),  # Of its entries; NaN without dates.
        ("last_day", "<f4"),
    ]
)


class Site(NamedTuple):
    """What the blend's kernels read. A page that is not shown has empty rows and is in no row,
    except that postings may still name it."""

    pages: Array  # PAGE
    shown: Array  # bool
    words: Rows  # (term, count), by term.
    vectors: Rows  # (term, weight), by term, of length 1.
    postings: Postings  # Of `vectors`.
    titles: Rows  # (term, weight), of length 1.
    categories: Rows  # (category, weight), of length 1.
    members: Rows  # Of each category: (page, weight), heaviest first.
    links: Rows  # (page, direction)
    mentions: Rows  # (page that this one mentions, how much)
    mentioned_by: Rows  # (page that mentions this one, how much), heaviest first.
    typical: Array  # The mean over pages of log(1 + x): length, mentions, mentioned by.
    exposure: Array  # Added to each page's logit in every list; see `ranking.exposure`.
