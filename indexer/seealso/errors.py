"""The errors that seealso raises on purpose. Their messages are written for users."""

from collections.abc import Sequence


class SeealsoError(Exception):
    """The base of every error below."""


class BadInput(SeealsoError, ValueError):
    """A file, field or option is wrong. The message names the place; nothing was changed."""


class TooLarge(BadInput):
    """Input is past a documented limit."""


class UnknownTitle(SeealsoError, LookupError):
    """No page that readers may see has this id, title or alias."""

    def __init__(self, title: str, close_titles: Sequence[str] = ()) -> None:
        super().__init__(title, tuple(close_titles))
        self.title = title
        self.close_titles = tuple(close_titles)

    def __str__(self) -> str:
        offer = ", ".join(map(repr, self.close_titles))
        return f"no page is called {self.title!r}" + (f"; did you mean {offer}?" if offer else "")


class NotAnIndex(SeealsoError):
    """The folder holds no index, or one of a newer format."""


class NotReady(SeealsoError):
    """An earlier step is missing, such as fitting the ratings."""


class ReadOnly(SeealsoError):
    """The index's folder cannot be written to. Nothing was changed."""


class EncoderUnavailable(SeealsoError):
    """A sentence encoder's model is not on this machine, and cannot be fetched."""


class SourceUnavailable(SeealsoError):
    """A site or a database did not answer, or broke off. Nothing was changed."""


class DamagedIndex(SeealsoError):
    """A file of the index is missing or fails its checksum."""


class Busy(SeealsoError):
    """Another process holds the index for now. Nothing was changed; try again."""


class DiskFull(SeealsoError):
    """There is no room to write. Nothing was changed, and reads go on."""
