"""What the readers of all kinds of site share."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec
import xxhash

from seealso.errors import TooLarge
from seealso.sources import addresses
from seealso.sources.live.base import LiveJob
from seealso.sources.live.web.fetcher import Fetcher

Note = TypeVar("Note")

STEP = "Fetching pages"
MAX_API_PAGES = 2_000_000
_SECONDS_BETWEEN_LISTINGS = 7 * 86_400


class Entrance(msgspec.Struct):
    """How a site is read. It is found at the first reading, and then remembered."""

    kind: str
    start: str  # The address, after its redirects.
    path: str = ""  # The part of the site that the address means, without slashes at its ends.
    api: str = ""
    archive: dict[str, str] = {}  # The filter of the WordPress archive that the address shows.
    listings: list[str] = []  # Sitemaps, or else feeds.


@dataclass(frozen=True)
class Visit:
    job: LiveJob
    fetcher: Fetcher
    entrance: Entrance

    def recall(self, name: str, shape: type[Note]) -> Note | None:
        return recall(self.job, name, shape)

    def note(self, name: str, value: object) -> None:
        self.job.checkpoint.notes[name] = msgspec.msgpack.encode(value)

    def covers(self, url: str) -> bool:
        return is_within(addresses.url_parts(url)[1], self.entrance.path)

    def check_rules(self, *rules: object) -> None:
        """Forget the last reading if robots.txt or these, which bear on every page, changed."""
        robots = self.fetcher.robots(self.entrance.start)[0].splitlines()
        lines = [line for line in robots if line.lower().lstrip().startswith(("user", "al", "dis"))]
        digest = xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode((lines, rules)))
        if self.recall("rules", str) != digest:
            self.job.checkpoint.notes.clear()
        self.note("rules", digest)

    def check_count(self, count: int, limit: int = MAX_API_PAGES) -> None:
        if count > limit:
            raise TooLarge(
                f"{self.entrance.start}: more than the limit of {limit:,} pages; "
                "index the site's export, or the address of a part of it"
            )

    def is_due_for_listing(self) -> bool:
        """Some changes, such as a script's, are reported nowhere. A listing of all finds them."""
        return time.time() - (self.recall("listed", float) or 0) > _SECONDS_BETWEEN_LISTINGS

    def note_listing(self) -> None:
        self.note("listed", time.time())


def recall(job: LiveJob, name: str, shape: type[Note]) -> Note | None:
    """A note of the last reading, unless another version wrote it in another shape."""
    try:
        return msgspec.msgpack.decode(job.checkpoint.notes.get(name, b""), type=shape)
    except msgspec.DecodeError:
        return None


def is_within(path: str, part: str) -> bool:
    return not part or f"{path}/".startswith(f"{part}/")


def batches(items: Sequence[Note], size: int) -> Iterator[Sequence[Note]]:
    return (items[start : start + size] for start in range(0, len(items), size))
