"""Why each page is in a list."""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.parts import Query
from seealso.models.base import Model
from seealso.queries import Reason
from seealso.signals.base import naming
from seealso.signals.links import BOTH, linked
from seealso.signals.terms import Terms
from seealso.sparse.pairs import products

_PINNED = Reason("pinned", "pinned by an editor")


def explain(
    model: Model, examples: list[Query], pinned: tuple[int, ...], listed: list[int]
) -> list[tuple[Reason, ...]]:
    """Each answer is explained by the example that it is closest to."""
    pages, closest = np.array(listed, np.int32), np.zeros(len(listed), int)
    if len(examples) > 1 and len(pages):
        closest = np.argmax([model.score(example, pages) for example in examples], axis=0)
    why = {}
    for at in set(closest.tolist()):
        asked, own = PageText(model.snapshot, examples[at]), pages[closest == at]
        for page, reasons in zip(own.tolist(), model.reasons(asked, own), strict=True):
            pin = [_PINNED] * (page in pinned)
            why[page] = (*pin, *(reasons or _through_another(asked, page)))
    return [why[page] for page in listed]


def _through_another(asked: PageText, other: int) -> Iterator[Reason]:
    """Name the page, of those linked with the other, that is most like this one."""
    query, terms = asked.query, asked.site[Terms]
    between = linked(asked.site.query(other), BOTH)
    if len(between):
        own, rows = query.source[Terms].vectors, query.rows.repeat(len(between))
        alike = products(own, rows, terms.vectors, between, len(terms.idf))[0]
        alike += np.isin(between, linked(query, BOTH))
        closest = asked.titles(between[[np.argmax(alike)]])
        yield from naming("linked_with_similar", "linked with a related page", closest)
