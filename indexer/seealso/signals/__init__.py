"""What two pages can have in common. A signal may read those that are listed before it."""

from seealso.signals.base import Signal
from seealso.signals.categories import Categories
from seealso.signals.concepts import Concepts
from seealso.signals.links import Links
from seealso.signals.meaning import Meaning
from seealso.signals.mentions import Mentions
from seealso.signals.sections import Sections
from seealso.signals.series import Series
from seealso.signals.shared_links import SharedLinks
from seealso.signals.terms import Terms
from seealso.signals.titles import TitleEnds, TitleLetters, TitleStarts
from seealso.signals.word_pairs import WordPairs

SIGNALS: tuple[type[Signal], ...] = (
    Links,
    SharedLinks,
    Terms,
    Mentions,
    Categories,
    Sections,
    TitleLetters,
    TitleStarts,
    TitleEnds,
    Series,
    WordPairs,
    Concepts,
    Meaning,
)
