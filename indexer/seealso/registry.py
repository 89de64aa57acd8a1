"""Every model by its name. The list stands here because some models lie above `models`."""

from seealso.feedback.events.clicks import BlendWithClicks
from seealso.feedback.together.model import Together
from seealso.links.predictor.model import LinkPredictor
from seealso.models import paper
from seealso.models.base import Model

MODELS: dict[str, type[Model]] = {
    "blend": BlendWithClicks,
    "links": LinkPredictor,
    "together": Together,
    "trm": paper.Trm,
    "con": paper.Con,
    "bck": paper.Bck,
    "ref": paper.Ref,
    "rnd": paper.Rnd,
}
