"""What a user can say about a source where recognising it is not enough."""

import codecs
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from seealso.errors import BadInput

FORMATS = (
    "jsonl", "json", "csv", "tsv", "xlsx", "parquet", "mediawiki", "wordpress", "markdown", "html"
)  # fmt: skip
DATE_ORDERS = ("dmy", "mdy")

Warn = Callable[[str], None]


def ignore(message: str) -> None:
    """The default `Warn`: report nothing."""


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str | None = None
    format: str | None = None  # One of FORMATS.
    columns: Mapping[str, str] = field(default_factory=dict)  # Role -> header, or number from 1.
    links: Path | None = None  # A table of links between the pages.
    base_url: str | None = None  # Where the site is served; makes its URLs absolute.
    date_order: str | None = None  # How to read 01/02/2024: one of DATE_ORDERS.
    sheet: str | None = None  # Of a workbook.

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise BadInput(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        if self.date_order not in (None, *DATE_ORDERS):
            raise BadInput(f"unknown date order {self.date_order!r}; choose dmy or mdy")
        if self.encoding is not None:
            try:
                codecs.encode("", self.encoding).decode(self.encoding)
            except (LookupError, ValueError, TypeError, AttributeError):
                raise BadInput(f"unknown encoding {self.encoding!r}") from None


DEFAULTS = ReadOptions()
