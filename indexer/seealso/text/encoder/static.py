"""The cheap encoder: a text's vector is the weighted sum of a fixed vector for each token.

Those are the full model's token vectors, reduced to their 256 main axes. Frequent tokens weigh
less, and a text's first 256 tokens count.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seealso.progress import Progress
from seealso.text.encoder.converted_model import ConvertedModel
from seealso.text.encoder.limits import MOST_STATIC_TOKENS
from seealso.text.encoder.model_files import SAFETENSORS, ModelFiles
from seealso.text.encoder.tokeniser import Tokeniser

_DIMENSIONS = 256
_SMOOTHING = 1e-3  # A token that is this share of all text gets half the weight.


class StaticEncoder(ConvertedModel):
    def __init__(self, name: str, progress: Progress) -> None:
        super().__init__(name, _distil, progress)
        self._tokeniser = Tokeniser(self.folder, MOST_STATIC_TOKENS)
        self._table = np.asarray(np.load(self.folder / "vectors.npy", mmap_mode="r"))
        self._weights = np.load(self.folder / "weights.npy")
        self.max_characters = self._tokeniser.max_characters
        self.dimensions = self._table.shape[1]

    def encode(self, texts: Sequence[str], questions: bool = False) -> NDArray[np.float32]:
        rows = np.empty((len(texts), self.dimensions), np.float32)
        for place, tokens in enumerate(self._tokeniser.of(texts, framed=False)):
            rows[place] = self._weights[tokens] @ self._table[tokens].astype(np.float32)
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _distil(files: ModelFiles, out: Path) -> None:
    """Keep the main axes of the transformer's token vectors, and weigh frequent tokens down.

    Running the transformer on each token, as Model2Vec does, gave lists no better and took minutes.
    """
    from seealso.text.encoder.weights import WORD_VECTORS, read_weights  # It is slow to import.

    files.require([SAFETENSORS], f"static vectors are made from {SAFETENSORS}, which it lacks")
    tokens = Tokeniser(out, MOST_STATIC_TOKENS)
    vectors = read_weights(files.read[SAFETENSORS])[WORD_VECTORS][: tokens.vocabulary]
    letters = np.array([tokens.letters(token) for token in range(len(vectors))])
    words = letters > 1
    vectors = vectors - vectors[words].mean(axis=0)
    sample = vectors[words]
    vectors = vectors @ np.linalg.eigh(sample.T @ sample).eigenvectors[:, -_DIMENSIONS:]
    # A vocabulary lists its words by frequency, so Zipf's law gives their shares.
    share = 1 / (np.cumsum(words) + 1) / np.log(len(vectors))
    weight = np.where(words, _SMOOTHING / (_SMOOTHING + share), 0.2 * letters)
    scales = np.maximum(abs(vectors).max(axis=1), 1e-9) / 127
    np.save(out / "vectors.npy", np.rint(vectors / scales[:, None]).astype(np.int8))
    np.save(out / "weights.npy", (weight * scales).astype(np.float32))
