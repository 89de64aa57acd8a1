"""From texts to a model's token numbers."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from seealso.errors import BadInput
from seealso.text.encoder.limits import CHARACTERS_A_TOKEN

_OPENING = 12  # Tokens that keep their punctuation, for titles such as "C++".
_BATCH = 512


class Tokeniser:
    """A model's tokeniser, which reads only the start of a text.

    A text of over `limit` tokens first loses its punctuation. That is a quarter of the tokens of a
    manual, and lists are as good without it.
    """

    def __init__(self, folder: Path, limit: int) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        except Exception as error:  # The library names no class for them.
            raise BadInput(f"the encoder's tokenizer.json cannot be used: {error}") from error
        self._limit = limit
        self.max_characters = CHARACTERS_A_TOKEN * limit
        self.vocabulary = self._tokenizer.get_vocab_size()
        self.letters = cache(self._letters)

    def _letters(self, token: int) -> int:
        """How many letters and digits a token has. The mark for an unknown word has none."""
        return sum(map(str.isalnum, self._tokenizer.decode([token])))

    def of(self, texts: Sequence[str], framed: bool) -> Iterator[NDArray[np.int64]]:
        """Each text's tokens. `framed` adds the marks that a transformer expects at both ends."""
        for start in range(0, len(texts), _BATCH):
            # The tokeniser refuses a lone surrogate.
            openings = [
                text[: self.max_characters].encode(errors="ignore").decode()
                for text in texts[start : start + _BATCH]
            ]
            for encoding in self._tokenizer.encode_batch(
                openings,
                add_special_tokens=framed,
                encode_special_tokens=True,
                padding=None,
                truncation=None,
            ):
                ids = encoding.ids
                if len(ids) > self._limit:
                    words = filter(self.letters, ids[_OPENING:-1])
                    ids = [*ids[:_OPENING], *islice(words, self._limit - _OPENING - 1), ids[-1]]
                yield np.array(ids, np.int64)
