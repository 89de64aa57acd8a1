"""Taking in a set of ratings, a catalogue and corrections: all of them, or nothing."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from seealso.errors import BadInput
from seealso.ratings import files, item_writes, rating_writes
from seealso.ratings.checks import checked_item
from seealso.ratings.page_names import NameCache
from seealso.ratings.shapes import Item, Match, Rating
from seealso.ratings.state import State
from seealso.sources.options import ReadOptions, Warn
from seealso.storage.connections import LISTED, as_list
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store

Source = str | os.PathLike[str]
Corrections = dict[str, tuple[str, str]]


def ratings_from(source: Source | Iterable[Rating], read: ReadOptions, warn: Warn) -> files.Given:
    if isinstance(source, str | os.PathLike):
        return files.read_ratings(Path(source), read, warn)
    return files.gather_ratings(source)


def items_from(source: Source | Iterable[Item], read: ReadOptions, warn: Warn) -> list[Item]:
    if isinstance(source, str | os.PathLike):
        return item_writes.latest(files.read_items(Path(source), read, warn))
    return item_writes.latest(map(checked_item, source))


def corrections_from(source: Source | None, read: ReadOptions) -> Corrections:
    return {} if source is None else files.read_corrections(Path(source), read)


def match(
    store: Store,
    items: list[Item] | None,
    corrections: Corrections,
    kind: str | None,
    *,
    everything: bool,
    also: Iterable[str] = (),
    names: NameCache | None = None,
) -> tuple[list[Match], str]:
    """Match the `items`, or else the stored ones: `everything`, or those that have no page.

    Corrections may be for these, for any stored item, and for those named by `also`.
    """
    with store.read() as snapshot:
        db = snapshot.db
        if items is None:
            items = item_writes.stored_items(db, "1" if everything else item_writes.WITHOUT_PAGE)
        query = f"SELECT id, title FROM items WHERE id IN {LISTED}"
        titles = {name: name for name in also}
        titles.update(db.execute(query, (as_list(list(corrections)),)))
        ids = {item.id for item in items}
        for name, (_, place) in corrections.items():
            if name not in ids and name not in titles:
                raise BadInput(f"{place}: there is no item {name!r}")
        others = [Item(name, titles[name]) for name in corrections if name not in ids]
        kind = State.read(db).kind if kind is None else kind
        return item_writes.find_pages(
            snapshot, [*items, *others], corrections, kind, names or NameCache()
        )


def take_in(
    store: Store,
    given: files.Given | None,
    items: list[Item] | None,
    matches: list[Match],
    settings: dict[str, object],
    replace: bool,
) -> None:
    with rating_writes.changing(store) as (db, state):
        snapshot = Snapshot(db, store.folder)
        if replace:
            rating_writes.clear_ratings(db, state)
        if replace and items is not None:
            db.execute(
                f"DELETE FROM items WHERE id NOT IN {LISTED}",
                (as_list([item.id for item in items]),),
            )
        if items is not None:
            item_writes.put_items(db, state, items)
        if given is not None:
            rating_writes.import_ratings(db, state, given, snapshot.language)
        item_writes.put_matches(db, state, matches)
        item_writes.link_unlisted(db, state, snapshot.language)
        if any(getattr(state, name) != value for name, value in settings.items() if name != "kind"):
            state.drop_fit(db)
        vars(state).update(settings)
        _check_fits(snapshot, state)


def warn_of_gaps(db: sqlite3.Connection, matches: list[Match], warn: Warn) -> None:
    if doubtful := sum(match.status == "doubtful" for match in matches):
        warn(f"the pages of {doubtful:,} items are doubtful; `seealso ratings match` lists them")
    if awaited := [match.page for match in matches if match.status == "given" and match.note]:
        warn(f"{len(awaited):,} items name a page that is not there, such as {awaited[0]!r}")
    query = "SELECT count(*), min(id) FROM items WHERE NOT listed AND page_id IS NULL"
    count, example = db.execute(query).fetchone()
    if count:
        lack = (
            "are not in the catalogue"
            if item_writes.has_catalogue(db)
            else "name no page (is --items missing?)"
        )
        warn(
            f"{count:,} rated items, such as {example!r}, {lack}; only their ratings speak for them"
        )


def _check_fits(snapshot: Snapshot, state: State) -> None:
    """Raise now, while nothing is committed, what fitting would raise."""
    from seealso.ratings.catalogue import item_sources
    from seealso.ratings.fits import require_ratings
    from seealso.ratings.neighbourhood import check_size

    require_ratings(state)
    if state.model == "filled":
        things = "visible_pages" if item_sources(snapshot)[1] else "items"
        query = f"SELECT (SELECT count(*) FROM {things}), count(DISTINCT item) FROM ratings"
        check_size(*snapshot.db.execute(query).fetchone())
