"""The models, which score pages for a query, and the parts of a generation that they read."""

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Part
from seealso.models import paper
from seealso.models.base import Model
from seealso.models.blend.model import Blend
from seealso.models.blend.neighbours import Neighbours
from seealso.models.blend.stored_lists import StoredLists
from seealso.models.copies import Copies
from seealso.models.links.model import LinkPredictor
from seealso.models.together import Together
from seealso.signals import SIGNALS
from seealso.signals.plain_terms import PlainTerms

MODELS: dict[str, type[Model]] = {
    "blend": Blend,
    "links": LinkPredictor,
    "together": Together,
    "trm": paper.Trm,
    "con": paper.Con,
    "bck": paper.Bck,
    "ref": paper.Ref,
    "rnd": paper.Rnd,
}
PARTS: tuple[type[Part], ...] = (
    PageTable,
    Tokens,
    Words,
    PlainTerms,
    *SIGNALS,
    Neighbours,
    Copies,
    StoredLists,
)
