"""How much of a text an encoder reads."""

from seealso.text.encoder.names import STATIC

MOST_TOKENS = 128  # More cost time in proportion, and add little.
MOST_STATIC_TOKENS = 256
CHARACTERS_A_TOKEN = 8  # Generous, so that a text's tokens end before its characters.


def characters_read(name: str) -> int:
    """No more of a text than this goes to the encoder of that name."""
    return CHARACTERS_A_TOKEN * (MOST_STATIC_TOKENS if name.endswith(STATIC) else MOST_TOKENS)
