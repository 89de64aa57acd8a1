"""A model's weights, as an ONNX graph with 8-bit matrices and fused operators."""

from seealso.text.encoder.graphs.bert import FIRST_POSITION, Bert
from seealso.text.encoder.graphs.graph import Config, Graph
from seealso.text.encoder.graphs.modern_bert import ModernBert

FAMILIES: dict[str, type[Graph]] = dict.fromkeys(FIRST_POSITION, Bert) | {"modernbert": ModernBert}


def family_of(config: Config) -> type[Graph] | None:
    """None for a model of another kind, or for a variant that the graph would get wrong."""
    family = FAMILIES.get(config.get("model_type", ""))
    return family if family and family.fits(config) else None
