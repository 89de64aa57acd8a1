"""The full encoder: a transformer on ONNX Runtime.

The graph is built from the weights with 8-bit matrices. A model that is not built in is tried both
ways on a sample sentence, and stays in floating point if 8 bits would spoil it, as they do all-
mpnet-base-v2. Each text is run alone, one on each core, so its vector never depends on the texts
beside it.
"""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

from seealso.errors import BadInput
from seealso.progress import Progress
from seealso.text.encoder.converted_model import ConvertedModel, described
from seealso.text.encoder.names import ENGLISH, MULTILINGUAL, canonical
from seealso.text.encoder.tokeniser import Tokeniser

MAX_TOKENS = 96
_PROBE = "Otter. The otter (Lutra lutra) lives by rivers and coasts, and eats 1 kg of fish a day."
_CLOSE_ENOUGH = 0.97  # A cosine. The built-in models reach 0.99.


class Transformer(ConvertedModel):
    """Runs one text a call, and one call a core.

    Activations are scaled to 8 bits by their range in a call, so texts in one call would change
    each other's vectors. A single text also needs no padding.
    """

    def __init__(self, name: str, progress: Progress) -> None:
        trusted = canonical(name) in (ENGLISH, MULTILINGUAL)
        super().__init__(name, partial(_convert, trusted=trusted), progress)
        self._tokeniser = Tokeniser(self.folder, MAX_TOKENS)
        self.max_characters = self._tokeniser.max_characters
        pooling = described(self.folder, "1_Pooling_config.json")
        self._first = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
        try:
            self._session = _session(min(self.folder.glob("*.onnx")))
            self.dimensions = len(self._vector(next(self._tokeniser.of(["a"], framed=True))))
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise BadInput(f"the encoder {name} in {self.folder} cannot run: {error}") from error

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        tokens = self._tokeniser.of(texts, framed=True)
        row = np.dtype((np.float32, self.dimensions))
        if len(texts) == 1:
            return self._vector(next(tokens))[None]
        return np.fromiter(_threads().map(self._vector, tokens), row, len(texts))

    def _vector(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        states = _states(self._session, tokens)
        return _unit(states[0] if self._first else states.mean(axis=0))


@cache
def _threads() -> ThreadPoolExecutor:
    """One pool a process, however many threads encode. A lone text does not queue in it."""
    return ThreadPoolExecutor(cpu_count(), "encoder")


def _convert(weights: Path, out: Path, trusted: bool) -> None:
    """A few huge activations ruin some models at 8 bits, so an unknown one is tried both ways."""
    from seealso.text.encoder.onnx_graph import write_graph

    if weights.suffix == ".onnx":
        shutil.copyfile(weights, out / "model.onnx")
        return
    config = described(out, "config.json")
    write_graph(weights, config, out / "model.onnx", quantised=True)
    if not trusted:
        write_graph(weights, config, out / "exact.onnx", quantised=False)
        probe = next(Tokeniser(out, MAX_TOKENS).of([_PROBE], framed=True))
        small, exact = (
            _unit(_states(_session(out / file), probe).mean(axis=0))
            for file in ("model.onnx", "exact.onnx")
        )
        unused = "exact" if small @ exact >= _CLOSE_ENOUGH else "model"
        for file in list(out.glob(f"{unused}.*")):
            file.unlink()


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return vector / np.linalg.norm(vector)


def _states(session: Any, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
    feed = {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
    }
    return session.run(None, {one.name: feed[one.name][None] for one in session.get_inputs()})[0][0]


def _session(path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read at import, and on by default.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
