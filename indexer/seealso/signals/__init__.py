"""What two pages can have in common. A signal may read those that are listed before it."""

from seealso.signals.base import Signal
from seealso.signals.categories import Categories
from seealso.signals.concepts import Concepts
from seealso.signals.links import Links
from seealso.signals.mentions import Mentions
from seealso.signals.plain_terms import PlainTerms
from seealso.signals.terms import Terms

SIGNALS: tuple[type[Signal], ...] = (
    Links,
    Terms,
    PlainTerms,
    Mentions,
    Categories,
    Concepts,
)
