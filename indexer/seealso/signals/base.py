"""What every signal can do, besides building and changing its arrays as a `Part`."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from seealso.generation.page_text import PageText
from seealso.generation.parts import Part, Query
from seealso.queries import Reason, ReasonKind
from seealso.sparse.kernels import Array

NAMES_IN_A_REASON = 3
SCANNED_A_CANDIDATE = 60  # Pages that a clustered FAISS index reads.

Features = dict[str, Array]


class Pairs(NamedTuple):
    """A page that asks and another page, for each pair. One page's pairs stand together."""

    asking: Query
    others: Array


class Signal(Part):
    """It is asked for nothing if it is `blank` for the pages that ask."""

    FEATURES: ClassVar[tuple[str, ...]] = ()
    TRAITS: ClassVar[tuple[str, ...]] = ()
    BETWEEN_PAGES: ClassVar[bool] = False  # Whether its rows name other pages, as links do.

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        """Each is [asking page, place]: about `count` allowed pages that may be related, or -1."""
        return []

    def features(self, pairs: Pairs) -> Features:
        """The `FEATURES` for the ranker, which are 0 where a pair has nothing in common.

        They may depend on the two pages' own rows alone. A stored score then holds until one of
        the two pages changes.
        """
        return {}

    def traits(self, query: Query) -> Features:
        """The `TRAITS`: counts that tell the ranker what kind of page each is."""
        return {}

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        """What this signal sees in a pair, in words that a reader can check."""
        return iter(())


def naming(kind: ReasonKind, label: str, items: list[str]) -> Iterator[Reason]:
    if items:
        yield Reason(kind, f"{label}: {', '.join(items)}", tuple(items))
