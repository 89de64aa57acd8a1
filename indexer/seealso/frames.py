"""Results as data frames."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, is_dataclass
from importlib import import_module
from typing import Any, Literal

from seealso.errors import BadInput
from seealso.queries import RelatedList

_LIST_COLUMNS = ("page_id", "page_title", "rank", "id", "title", "score", "url", "reasons")


def to_frame(results: Any, library: Literal["polars", "pandas"] = "polars") -> Any:
    """A frame with a row for each answer.

    Args:
        results: A `RelatedList`, or several as `Index.export` gives them. Other results, such as
            predictions or similar items, get a column for each of their fields.
        library: Whose frame to make. pandas has to be installed.
    """
    if library not in ("polars", "pandas"):
        raise BadInput(f"library must be polars or pandas, not {library!r}")
    columns: dict[str, list[Any]] = {}
    for result in results if isinstance(results, Iterable) else [results]:
        if isinstance(result, RelatedList):  # An empty list still has columns.
            columns = columns or {name: [] for name in _LIST_COLUMNS}
        for row in _rows(result):
            for name, value in row.items():
                columns.setdefault(name, []).append(value)
    return import_module(library).DataFrame(columns)


def _rows(result: Any) -> Iterator[dict[str, Any]]:
    if isinstance(result, RelatedList):
        for rank, page in enumerate(result.related, 1):
            reasons = "; ".join(reason.text for reason in page.reasons)
            row = result.id, result.title, rank, page.id, page.title, page.score, page.url, reasons
            yield dict(zip(_LIST_COLUMNS, row, strict=True))
    elif is_dataclass(result) and not isinstance(result, type):
        # Polars takes lists of dicts, such as the reasons for a prediction, but no tuples of them.
        yield {name: list(v) if isinstance(v, tuple) else v for name, v in asdict(result).items()}
    else:
        raise BadInput(f"a frame is made of seealso's results, not of {type(result).__name__}")
