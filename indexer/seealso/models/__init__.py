"""The models, which score pages for a query, and the parts of a generation that they read."""

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Part
from seealso.models.blend.arrivals import Arrivals
from seealso.models.blend.graph import NeighbourGraph
from seealso.models.blend.neighbours import Neighbours
from seealso.models.blend.stored_lists import StoredLists
from seealso.models.copies import Copies
from seealso.models.teaching.correction import Correction
from seealso.models.teaching.lists import EditorsLists
from seealso.signals import SIGNALS
from seealso.signals.plain_terms import PlainTerms

PARTS: tuple[type[Part], ...] = (
    PageTable,
    Tokens,
    Words,
    PlainTerms,
    *SIGNALS,
    Neighbours,
    NeighbourGraph,
    Arrivals,
    Copies,
    EditorsLists,
    Correction,
    StoredLists,
)
