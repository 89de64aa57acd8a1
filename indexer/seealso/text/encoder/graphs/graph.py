"""What the graphs of all families are made of."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from seealso.text.encoder.weights import WORD_VECTORS

Config = dict[str, Any]
FUSED = "com.microsoft"
# Without VNNI, x86 adds two byte products in 16 bits, which overflows with larger weights.
_LARGEST_WEIGHT = 64


class Graph(ABC):
    """It takes `input_ids` [texts, tokens], without padding, and gives [texts, tokens, width].

    Most methods add nodes, and return the name of their result.
    """

    def __init__(self, weights: dict[str, NDArray[Any]], config: Config, quantised: bool) -> None:
        self.weights, self.config, self.quantised = weights, config, quantised
        self.heads = config.get("num_attention_heads") or config["n_heads"]
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    @staticmethod
    @abstractmethod
    def fits(config: Config) -> bool:
        """Whether this is a plain model of the family."""

    @abstractmethod
    def states(self) -> str:
        """The whole model."""

    def write(self, out: Path) -> None:
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])
        states = helper.make_tensor_value_info(self.states(), TensorProto.FLOAT, None)
        model = helper.make_model(
            helper.make_graph(self.nodes, "encoder", [ids], [states], self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )
        # ONNX Runtime maps a separate file, so processes share the vocabulary's vectors.
        onnx.save(model, out, save_as_external_data=True, location=f"{out.stem}.weights")

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def first(self, table: NDArray[Any] | str, axis: int) -> str:
        """As many of the table's rows as there are tokens."""
        tokens = self.node("Shape", "input_ids", start=1)
        return self.node("Slice", table, np.array([0]), tokens, np.array([axis]))

    def between_tokens(self, table: NDArray[Any]) -> str:
        """An addition to attention, from its table of [head, token, token]."""
        return self.first(self.first(table[None], 2), 3)

    def word_vectors(self) -> str:
        found = self.node("Gather", self.weights[WORD_VECTORS].astype(np.float16), "input_ids")
        return self.node("Cast", found, to=TensorProto.FLOAT)

    def attention(self, query: str, key: str, value: str, bias: str) -> str:
        parts = query, key, value, "", "", bias
        return self.node("MultiHeadAttention", *parts, num_heads=self.heads, domain=FUSED)

    def product(self, states: str, matrix: NDArray[Any], bias: NDArray[Any] | None = None) -> str:
        """The states times a matrix of [output, input]."""
        if not self.quantised:
            found = self.node("MatMul", states, matrix.T)
            return found if bias is None else self.node("Add", found, bias)
        scales = np.maximum(abs(matrix).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        parts = states, np.rint(matrix.T / scales).astype(np.int8), scales, ""
        return self.node(
            "DynamicQuantizeMatMul", *parts, "" if bias is None else bias, domain=FUSED
        )

    def product_by_token(self, states: str, matrix: NDArray[Any]) -> str:
        """The same where a few tokens have huge states, which would round all others' to 0."""
        largest = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
        sizes = self.node("Max", largest, np.array(1e-12, np.float32))
        return self.node("Mul", self.product(self.node("Div", states, sizes), matrix), sizes)
