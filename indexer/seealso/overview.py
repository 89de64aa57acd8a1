"""What the web page and the command show of a site, beyond the methods of `Index`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np

from seealso.evaluation.report import Health, Task
from seealso.export import Part, export_parts
from seealso.index import Index, engine_of
from seealso.progress import Progress
from seealso.queries import ListOptions, RelatedList, Title
from seealso.query import site_map
from seealso.query.field_choices import field_choices
from seealso.query.review import least_certain
from seealso.signals.links import Links
from seealso.storage.reads import choices, facets, overview
from seealso.storage.reads.page_facts import keys_of


class Contents(NamedTuple):
    scopes: list[str]
    has_ratings: bool
    has_events: bool
    has_fields: bool


def contents(index: Index) -> Contents:
    with engine_of(index).store.read() as snapshot:
        return Contents(
            list(facets.scopes(snapshot)),
            overview.has_rows(snapshot, "ratings"),
            overview.has_rows(snapshot, "event_segments"),
            overview.has_fields(snapshot),
        )


def field_names(index: Index) -> list[str]:
    with engine_of(index).store.read() as snapshot:
        return facets.field_names(snapshot)


def export_in_parts(
    index: Index,
    convert: Callable[[Iterable[RelatedList]], Part],
    options: ListOptions,
    cluster: str | None,
    progress: Progress,
) -> Iterator[Part]:
    """`Index.export`, with each partition converted to text or the like where it was made."""
    return export_parts(engine_of(index), convert, options, cluster, progress, processes=True)


def known_names(index: Index, names: Iterable[str]) -> set[str]:
    """Those of the names that a visible page has."""
    with engine_of(index).store.read() as snapshot:
        return {name for name in names if snapshot.find(name) is not None}


def visible_titles(index: Index, ids: list[str]) -> list[Title]:
    with engine_of(index).store.read() as snapshot:
        return list(snapshot.titles(keys_of(snapshot, ids)).values())


def most_linked(index: Index, k: int) -> list[Title]:
    with engine_of(index).reading() as reader:
        pages = np.flatnonzero(reader.table.recommendable)
        in_links = reader.generation[Links].in_links[pages].astype(np.int64)
        if len(pages) > k:  # Sorting all pages would take most of the time.
            rivals = in_links >= np.partition(in_links, -k)[-k]
            pages, in_links = pages[rivals], in_links[rivals]
        return reader.titles(pages[np.argsort(-in_links, kind="stable")[:k]])


def map_of(index: Index) -> dict[str, Any]:
    """The pages as points, their topics, and how many pages there are in all."""
    with engine_of(index).reading() as reader:
        pages, topics = site_map.site_map(reader)
        total = int(np.count_nonzero(reader.table.shown))
    return {"pages": pages, "topics": [topic._asdict() for topic in topics], "total": total}


def fields_of(index: Index) -> list[dict[str, Any]]:
    with engine_of(index).reading() as reader:
        return [field._asdict() for field in field_choices(reader)]


def things_to_do(index: Index, health: dict[str, Any] | None) -> tuple[Task, ...]:
    """As the site is now. `health` is that part of the latest evaluation, as its JSON has it."""
    from seealso.evaluation import to_do

    with engine_of(index).reading() as reader:
        return to_do.things_to_do(reader, msgspec.convert(health, Health) if health else None)


def review(index: Index, k: int, offset: int) -> dict[str, Any]:
    """The least certain answers, and whether there are more."""
    with engine_of(index).reading() as reader:
        answers, more = least_certain(reader, k, offset)
    return {"answers": answers, "more": more}


def mark_counts(index: Index) -> dict[str, int]:
    with engine_of(index).store.read() as snapshot:
        kinds = [kind for _, _, kind in choices.answer_labels(snapshot)]
    return {kind: kinds.count(kind) for kind in ("good", "bad")}


def editors_choices(
    index: Index, kind: str, page_id: str, k: int, offset: int
) -> list[choices.Choice]:
    """Hidden pages are named too. An empty `kind` or `page_id` means all."""
    with engine_of(index).store.read() as snapshot:
        return choices.editors_choices(snapshot, kind, page_id, k, offset)


def hidden_page(index: Index, name: str, by_title: bool) -> dict[str, str | bool] | None:
    """The page that this name fits best, if it is hidden, and who hides it."""
    with engine_of(index).store.read() as snapshot:
        return choices.hidden_page(snapshot, name, by_title)
