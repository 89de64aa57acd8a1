"""Taking in ratings, a catalogue and its matches: all of them, or nothing."""

from collections.abc import Iterator, Mapping

from seealso.feedback.ratings.fits import require_ratings
from seealso.feedback.ratings.models.item_knn import check_size
from seealso.feedback.ratings.scale import check_scale
from seealso.feedback.records import Item, Match
from seealso.sources.options import Warn
from seealso.storage.feedback import item_rows, rating_rows
from seealso.storage.feedback.rating_rows import GivenRatings
from seealso.storage.feedback.state import RatingState, changing
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store


def take_in(
    store: Store,
    given: GivenRatings | None,
    items: list[Item] | None,
    matches: list[Match],
    settings: Mapping[str, object],
    replace: bool = False,
) -> None:
    with changing(store, RatingState) as (snapshot, state):
        if replace:
            rating_rows.clear_ratings(snapshot, state)
        if items is not None:
            rows = [(str(item.id), item.title, item.year, item.genres) for item in items]
            item_rows.put_items(snapshot, state, rows, replace)
        if given is not None:
            check_scale(snapshot, state, given)
            rating_rows.import_ratings(snapshot, state, given)
        pages = [(match.item, match.page, match.status == "given") for match in matches]
        item_rows.put_pages(snapshot, state, pages)
        item_rows.link_unlisted(snapshot, state)
        if any(getattr(state, name) != value for name, value in settings.items() if name != "kind"):
            state.drop_fit(snapshot)
        vars(state).update(settings)
        if "model" in settings:
            _check_fits(snapshot, state)


def losses(
    snapshot: Snapshot, given: GivenRatings | None, items: list[Item] | None
) -> Iterator[tuple[str, int, int]]:
    """For ratings and for items: how many would go if these replaced them, and of how many."""
    if given:
        total = RatingState.read(snapshot).ratings
        yield "ratings", total - rating_rows.count_stored(snapshot, given), total
    if items:
        stored = {row[0] for row in item_rows.listed_items(snapshot, True)}
        yield "items", len(stored - {item.id for item in items}), len(stored)


def warn_of_gaps(snapshot: Snapshot, matches: list[Match], warn: Warn) -> None:
    if doubtful := sum(match.status == "doubtful" for match in matches):
        warn(f"the pages of {doubtful:,} items are doubtful; `seealso ratings match` lists them")
    if awaited := [match.page for match in matches if match.status == "given" and match.note]:
        warn(f"{len(awaited):,} items name a page that is not there, such as {awaited[0]!r}")
    count, example = item_rows.undescribed(snapshot)
    if count:
        listed = item_rows.has_catalogue(snapshot)
        lack = "are not in the catalogue" if listed else "name no page (is --items missing?)"
        warn(
            f"{count:,} rated items, such as {example!r}, {lack}; only their ratings speak for them"
        )


def _check_fits(snapshot: Snapshot, state: RatingState) -> None:
    """Raise now, while nothing is committed, what fitting would raise."""
    require_ratings(state)
    if state.model == "filled":
        check_size(*item_rows.pairs_to_compare(snapshot))
