"""The full encoder: a transformer on ONNX Runtime."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

from seealso.errors import BadInput
from seealso.progress import Progress
from seealso.text.encoder.converted_model import ConvertedModel
from seealso.text.encoder.model_files import ModelFiles
from seealso.text.encoder.names import is_built_in
from seealso.text.encoder.runtime import Session
from seealso.text.encoder.tokeniser import Tokeniser
from seealso.text.encoder.usage import Usage


class Transformer(ConvertedModel):
    """Runs one text a call, and one call a core.

    Activations are scaled to 8 bits by their range in a call, so texts in one call would change
    each other's vectors. A single text also needs no padding.
    """

    def __init__(self, name: str, progress: Progress) -> None:
        super().__init__(name, partial(_convert, trusted=is_built_in(name)), progress)
        self._usage = Usage(*json.loads((self.folder / "usage.json").read_bytes()))
        self._tokeniser = Tokeniser(self.folder, self._usage.most_tokens)
        self.max_characters = self._tokeniser.max_characters
        try:
            self._session = Session(min(self.folder.glob("*.onnx")))
            self.dimensions = len(self._vector(next(self._tokeniser.of(["a"], framed=True))))
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise BadInput(f"the encoder {name} in {self.folder} cannot run: {error}") from error

    def encode(self, texts: Sequence[str], questions: bool = False) -> NDArray[np.float32]:
        usage = self._usage
        prompt = usage.question_prompt if questions else usage.page_prompt
        texts = [prompt + text[: self.max_characters] for text in texts]
        texts = [text.lower() for text in texts] if usage.lower_case else texts
        tokens = self._tokeniser.of(texts, framed=True)
        opening = len(next(self._tokeniser.of([prompt.strip()], framed=True))) - 1 if prompt else 0
        vector = partial(self._vector, prompt_tokens=opening)
        if len(texts) == 1:
            return vector(next(tokens))[None]
        row = np.dtype((np.float32, self.dimensions))
        return np.fromiter(_threads().map(vector, tokens), row, len(texts))

    def _vector(self, tokens: NDArray[np.int64], prompt_tokens: int = 0) -> NDArray[np.float32]:
        return self._usage.pooled(self._session.states(tokens), prompt_tokens)


@cache
def _threads() -> ThreadPoolExecutor:
    """One pool a process, however many threads encode. A lone text does not queue in it."""
    return ThreadPoolExecutor(cpu_count(), "encoder")


def _convert(files: ModelFiles, out: Path, trusted: bool) -> None:
    from seealso.text.encoder.conversion import write_model

    (out / "usage.json").write_text(json.dumps(usage := Usage.of(files)))
    write_model(files, usage, out, trusted)
