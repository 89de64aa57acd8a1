"""What a source declares that is named by an address: a site or a database."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from seealso.progress import Progress, silent

if TYPE_CHECKING:
    from seealso.pages import Page
    from seealso.sources.options import ReadOptions, Warn
    from seealso.workers import Workers


@dataclass
class Checkpoint:
    """Where the last reading of a source ended. A reader updates it while it gives pages.

    Attributes:
        notes: The reader's own state, such as a cursor, or an ETag for each URL. It is stored in
            the transaction that stores the pages, so a sync that fails or is stopped keeps the old
            one. It is empty whenever the source has to be read whole.
        deleted: None says that the pages given are all that the source has. A set says that they
            are only the changed ones, each with all its records, and holds the ids that have gone.
        known_ids: Gives the ids that the index has from this source.
        unfinished: A folder, not yet made, that outlasts a reading that fails or is killed, and is
            removed after one that ends. None if there is no place for one.
    """

    notes: dict[str, bytes] = field(default_factory=dict)
    deleted: set[str] | None = None
    known_ids: Callable[[], set[str]] = set
    unfinished: Path | None = None


@dataclass(frozen=True)
class LiveJob:
    address: str = field(repr=False)  # As the user wrote it, so it may hold a password.
    options: ReadOptions
    workers: Workers | None
    warn: Warn
    checkpoint: Checkpoint
    progress: Progress = silent


class LiveSource(ABC):
    @abstractmethod
    def public_address(self, address: str) -> str:
        """The one spelling by which the index and all messages name it. It has no password."""

    @abstractmethod
    def pages(self, job: LiveJob) -> Iterator[Page]:
        """Stream the pages. Raises SourceUnavailable rather than end on a part of them."""
