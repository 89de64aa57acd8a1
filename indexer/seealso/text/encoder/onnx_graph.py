"""A BERT-like model's weights, as an ONNX graph with 8-bit matrices and fused operators.

The graph takes `input_ids` [texts, tokens], without padding, and gives [texts, tokens, width].
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from seealso.text.encoder.weights import WORD_VECTORS, read_weights

# The place of the first token's position vector.
_FIRST_POSITION = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}
# Without VNNI, x86 adds two byte products in 16 bits, which overflows with larger weights.
_LARGEST_WEIGHT = 64
_FUSED = "com.microsoft"


def write_graph(weights: Path, config: dict[str, Any], out: Path, quantised: bool) -> None:
    """Unless `quantised`, matrices stay floats. Raises ValueError for a model of another kind."""
    family = config.get("model_type")
    if (
        family not in _FIRST_POSITION
        or config.get("hidden_act", config.get("activation")) != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise ValueError(
            f"only plain {', '.join(_FIRST_POSITION)} models are converted; "
            "give a folder that holds its ONNX export instead"
        )
    graph = _Graph(read_weights(weights), config, quantised)
    states = graph.embeddings(_FIRST_POSITION[family])
    bias = graph.distance_bias() if family == "mpnet" else ""
    for layer in range(config.get("num_hidden_layers") or config["n_layers"]):
        states = graph.layer(f"layer.{layer}", states, bias)
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    # ONNX Runtime maps a separate file, so processes share the vocabulary's vectors.
    onnx.save(model, out, save_as_external_data=True, location=f"{out.stem}.weights")


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(
        self, weights: dict[str, NDArray[Any]], config: dict[str, Any], quantised: bool
    ) -> None:
        self.weights, self.quantised = weights, quantised
        self.heads = config.get("num_attention_heads") or config["n_heads"]
        self.epsilon = config.get("layer_norm_eps", 1e-12)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def first(self, table: NDArray[Any], axis: int) -> str:
        """As many of the table's rows as there are tokens."""
        tokens = self.node("Shape", "input_ids", start=1)
        return self.node("Slice", table, np.array([0]), tokens, np.array([axis]))

    def embeddings(self, first_position: int) -> str:
        words = self.weights[WORD_VECTORS].astype(np.float16)
        places = self.weights["embeddings.position_embeddings.weight"][first_position:]
        places = places + self.weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        found = self.node("Cast", self.node("Gather", words, "input_ids"), to=TensorProto.FLOAT)
        return self.norm("embeddings.LayerNorm", found, self.first(places, 0))

    def distance_bias(self) -> str:
        """MPNet's addition to attention, by 16 buckets of distance in each direction."""
        ahead = np.arange(128) - np.arange(128)[:, None]
        far = 8 + (2 * np.log2(np.maximum(abs(ahead), 8) / 8)).astype(int)
        buckets = np.where(abs(ahead) < 8, abs(ahead), np.minimum(far, 15)) + 16 * (ahead > 0)
        table = self.weights["encoder.relative_attention_bias.weight"][buckets]
        rows = self.first(table.transpose(2, 0, 1)[None], 2)
        tokens = self.node("Shape", "input_ids", start=1)
        return self.node("Slice", rows, np.array([0]), tokens, np.array([3]))

    def layer(self, name: str, states: str, bias: str) -> str:
        parts = [self.dense(f"{name}.{part}", states) for part in ("query", "key", "value")]
        heard = self.node(
            "MultiHeadAttention", *parts, "", "", bias, num_heads=self.heads, domain=_FUSED
        )
        states = self.norm(f"{name}.mix_norm", self.dense(f"{name}.mix", heard), states)
        wide = self.node("Gelu", self.dense(f"{name}.up", states), domain=_FUSED)
        return self.norm(f"{name}.down_norm", self.dense(f"{name}.down", wide), states)

    def dense(self, name: str, states: str) -> str:
        matrix, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        if not self.quantised:
            return self.node("Add", self.node("MatMul", states, matrix), bias)
        scales = np.maximum(abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        small = np.rint(matrix / scales).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", states, small, scales, "", bias, domain=_FUSED)

    def norm(self, name: str, states: str, skipped: str) -> str:
        scale, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        both = self.node("Add", states, skipped)
        return self.node("LayerNormalization", both, scale, bias, epsilon=self.epsilon)
