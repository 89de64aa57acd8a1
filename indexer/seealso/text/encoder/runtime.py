"""Runs a graph on one text's tokens, in one thread of ONNX Runtime."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


class Session:
    def __init__(self, path: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read at import, and on by default.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = {
            one.name: np.int32 if one.type == "tensor(int32)" else np.int64
            for one in self._session.get_inputs()
        }
        if unknown := self._inputs.keys() - _feed(np.zeros(1, np.int64)).keys():
            raise ValueError(f"its export wants the input {min(unknown)}, which no encoder has")
        outputs = [one.name for one in self._session.get_outputs()]
        # An export that has pooled already knows best how.
        self._output = ["sentence_embedding"] if "sentence_embedding" in outputs else outputs[:1]

    def states(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        """[token, width], or one row where the graph has pooled them."""
        feed = _feed(tokens)
        given = {name: feed[name][None].astype(kind) for name, kind in self._inputs.items()}
        return np.atleast_2d(self._session.run(self._output, given)[0][0]).astype("f4", copy=False)


def _feed(tokens: NDArray[np.int64]) -> dict[str, NDArray[np.int64]]:
    return {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
        "position_ids": np.arange(len(tokens)),
    }
