"""Each item's page: as corrected, as given now or earlier, or as matched by its title."""

import json
from collections.abc import Iterable, Mapping

from seealso.errors import BadInput
from seealso.feedback.catalogue.page_names import NameCache
from seealso.feedback.catalogue.titles import title_at
from seealso.feedback.records import Item, Match
from seealso.storage.feedback import item_rows
from seealso.storage.feedback.item_pages import page_named
from seealso.storage.feedback.state import RatingState
from seealso.storage.snapshot import Snapshot

Corrections = Mapping[str, tuple[str, str]]  # Item -> (its page, or "" for none; the place).

_SAMPLE_ITEMS = 500


def find_pages(
    snapshot: Snapshot,
    names: NameCache,
    items: list[Item] | None,
    corrections: Corrections,
    kind: str | None = None,
    *,
    everything: bool = False,
    also: Iterable[str] = (),
) -> tuple[list[Match], str]:
    """Match the `items`, or else the stored ones: `everything`, or those that have no page.

    Corrections may be for these, for any stored item, and for those named by `also`. The kind
    word that was used is returned too.
    """
    from seealso.feedback.catalogue.matcher import match_items

    sample: list[Item] = []
    if items is None:
        stored = item_rows.listed_items(snapshot, everything)
        items = [Item(*row[:3], tuple(json.loads(row[3]))) for row in stored]
        if items and not everything:  # Many were left over because their years disagree.
            stored = item_rows.listed_items(snapshot, True)
            sample = [Item(*row[:3]) for row in stored[:: 1 + len(stored) // _SAMPLE_ITEMS]]
    titles = {str(item.id): item.title for item in items}
    others = {name: name for name in also} | item_rows.titles_of(snapshot, corrections)
    for name, (_, place) in corrections.items():
        if name not in titles and name not in others:
            raise BadInput(f"{place}: there is no item {name!r}")
        titles.setdefault(name, others.get(name, name))

    given, notes = item_rows.given_pages(snapshot), {}
    named = {str(item.id): (item.page, "") for item in items if item.page is not None}
    for item_id, (name, place) in {**named, **corrections}.items():
        article = title_at(name)
        given[item_id] = page_named(snapshot, article or name) if name else None
        if name and given[item_id] is None:
            if item_id in corrections:
                raise BadInput(f"{place}: no page is called {name!r}")
            if article:  # It may have been renamed, so the item's title is tried.
                del given[item_id]
                continue
            given[item_id], notes[item_id] = name, "no page has this id yet"
    kind = RatingState.read(snapshot).kind if kind is None else kind
    found: list[Match] = []
    if unnamed := [item for item in items if item.id not in given]:
        with names.of(snapshot) as pages:
            found, kind = match_items(pages, unnamed, kind, sample)
    matches = {match.item: match for match in found}
    return [
        matches.get(name) or Match(name, title, given[name], "given", notes.get(name, ""))
        for name, title in titles.items()
    ], kind
