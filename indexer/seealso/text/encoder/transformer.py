"""The full encoder: a transformer on ONNX Runtime."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

from seealso.errors import BadInput
from seealso.progress import Progress
from seealso.text.encoder.model_cache import CachedModel, described
from seealso.text.encoder.tokens import Tokens

MAX_TOKENS = 96


class Transformer(CachedModel):
    """Runs one text a call, and one call a core.

    Activations are scaled to 8 bits by their range in a call, so texts in one call would change
    each other's vectors. A single text also needs no padding.
    """

    def __init__(self, name: str, progress: Progress) -> None:
        super().__init__(name, _convert, progress)
        self._tokens = Tokens(self.folder, MAX_TOKENS)
        self.max_characters = self._tokens.max_characters
        pooling = described(self.folder, "1_Pooling_config.json")
        self._first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
        try:
            self._session = _session(self.folder / "model.onnx")
            self._inputs = [found.name for found in self._session.get_inputs()]
            self.dimensions = len(self._vector(next(self._tokens.of(["a"], framed=True))))
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise BadInput(f"the encoder {name} in {self.folder} cannot run: {error}") from error

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = self._tokens.of(texts, framed=True)
        row = np.dtype((np.float32, self.dimensions))
        if len(texts) < 2:
            return np.fromiter(map(self._vector, tokens), row, len(texts))
        threads = ThreadPoolExecutor(cpu_count())
        try:
            return np.fromiter(threads.map(self._vector, tokens), row, len(texts))
        finally:
            threads.shutdown(cancel_futures=True)  # So that Ctrl-C does not wait for the rest.

    def _vector(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        feed = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states = self._session.run(None, {name: feed[name][None] for name in self._inputs})[0][0]
        pooled = states[0] if self._first else states.mean(axis=0)
        return pooled / np.linalg.norm(pooled)


def _convert(weights: Path, out: Path) -> None:
    if weights.suffix == ".onnx":
        shutil.copyfile(weights, out / "model.onnx")
    else:
        from seealso.text.encoder.onnx_graph import write_graph

        write_graph(weights, described(out, "config.json"), out / "model.onnx")


def _session(path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read at import, and on by default.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
