"""Every model by its name. The list stands here because some models lie above `models`."""

from seealso.links.predictor.model import LinkPredictor
from seealso.models import paper
from seealso.models.base import Model
from seealso.models.blend.model import Blend
from seealso.models.together import Together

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
