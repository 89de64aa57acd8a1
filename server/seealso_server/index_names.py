"""What requests, keys and settings call an index."""

import unicodedata

from seealso.errors import SeealsoError


class UnknownIndex(SeealsoError):
    """The server has no index of this name."""


class IndexUnavailable(SeealsoError):
    """The index is being checked, or could not be opened."""


def index_name(text: str) -> str:
    """The name of the index in a folder that is called `text`: wiki.index is `wiki`."""
    return unicodedata.normalize("NFC", text.removesuffix(".index") or text)
