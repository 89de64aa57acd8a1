"""Sentence encoders: from a text to a unit vector that lies near those of texts like it in meaning.

Importing this package is cheap. ONNX Runtime and the hub library load when an encoder is opened.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from seealso.errors import EncoderUnavailable
from seealso.progress import Progress, silent
from seealso.text.encoder.limits import characters_read
from seealso.text.encoder.names import STATIC, default_encoder, is_built_in, pages_a_minute

__all__ = [
    "STATIC",
    "Encoder",
    "EncoderUnavailable",
    "characters_read",
    "default_encoder",
    "is_built_in",
    "open_encoder",
    "pages_a_minute",
]


class Encoder(Protocol):
    """An open encoder. Threads may share it."""

    name: str  # What opens it again, from any working folder.
    version: str  # Vectors can be compared only if their encoders agree on this.
    dimensions: int

    def encode(self, texts: Sequence[str], questions: bool = False) -> NDArray[np.float32]:
        """Return one unit row for each text. A row does not depend on the other texts.

        The texts are pages or else `questions`, for which a model may have another prompt.
        The static variant gives a row of zeros for a text with no word that it knows.
        """


def open_encoder(name: str, progress: Progress = silent) -> Encoder:
    """Open an encoder, fetching and converting its model the first time.

    Args:
        name: A short name such as `all-MiniLM-L6-v2`, a hub name with an optional `@revision`, or
            a folder. Append `#static` for the cheap variant.
        progress: Told how the download and the conversion go.

    Raises:
        EncoderUnavailable: The model is not cached, and cannot be fetched or stored.
        BadInput: There is no such model, or it is of a kind that cannot be run.
    """
    if name.endswith(STATIC):
        from seealso.text.encoder.static import StaticEncoder

        return StaticEncoder(name, progress)
    from seealso.text.encoder.transformer import Transformer

    return Transformer(name, progress)
