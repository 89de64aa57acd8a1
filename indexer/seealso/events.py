"""Learning from what visitors view, click and buy."""

import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from seealso.engine import retried_after_repair
from seealso.errors import BadInput, NotReady, TooLarge
from seealso.feedback.checks import checked_id, checked_ids, checked_number, checked_text
from seealso.feedback.erasure import erase_user
from seealso.feedback.events import box, intake, visitors
from seealso.feedback.events.event_log import event_log
from seealso.feedback.records import (
    MAX_RECENT,
    BoxSettings,
    Event,
    EventReceipt,
    EventsStatus,
    Given,
    Id,
    Impression,
    ListedItem,
)
from seealso.feedback.together.model import Together
from seealso.index import Index, engine_of
from seealso.progress import Progress, silent
from seealso.queries import ListOptions, ModelName, RelatedList, check_page_size
from seealso.ratings import Ratings
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.storage.feedback import event_rows, subjects
from seealso.storage.feedback.state import EventState, changing
from seealso.text.normal_forms import fold_case

if TYPE_CHECKING:
    from seealso.evaluation.report import ClickThrough
    from seealso.feedback.events.personal import PersonalLists

__all__ = [
    "BoxSettings", "Event", "EventReceipt", "Events", "EventsStatus", "Impression",
    "ListedItem",
]  # fmt: skip

# A new fit is due when this share of the events is new, and at least this many.
REFIT_SHARE, REFIT_EVENTS = 0.1, 50
_TRENDS_AT_ONCE = 200


class Events:
    """The events of an index. Threads may share it, and a write counts within two seconds.

    Lists of what is taken together come from `index.related(..., model="together")`.
    """

    def __init__(self, index: Index) -> None:
        self.index, self._engine = index, engine_of(index)
        self.store = self._engine.store
        self._log = event_log(index.folder)
        self._lock = threading.Lock()
        self._personal: PersonalLists | None = None

    def add(
        self,
        events: Given,
        *,
        items: Given | None = None,
        read: ReadOptions = DEFAULTS,
        progress: Progress = silent,
        warn: Warn = ignore,
    ) -> EventReceipt:
        """Store all of the events or none. They are on disk when this returns.

        Args:
            events: `Event`s or dicts or tuples of their fields, a data frame, or the path of a
                table or an access log. After a frame or a file, the models are fitted if due.
            items: A catalogue, as for `Ratings.fit`, where events name items that are not pages.
            read: How to read a table: its encoding, sheet and columns.
            progress: Is told of each step.
            warn: Is told of rows that were left out.
        """
        from seealso.feedback.imports import tables
        from seealso.feedback.imports.event_files import given_events, read_events
        from seealso.feedback.imports.given import TableSource, table_or_records

        source = table_or_records(events, Event, "events", read)
        read, listed = tables.catalogue_for(source, items, read, warn)
        if listed is not None:
            Ratings(self.index).add_items(listed)
        if not isinstance(source, TableSource):
            return intake.add_events(self.store, [given_events(source)], False, progress, warn)
        frames = read_events(source, read, warn)
        receipt = intake.add_events(self.store, frames, True, progress, warn)
        if isinstance(source, Path) and not (receipt.stored or receipt.repeated or receipt.expired):
            raise intake.nothing_known(receipt.unknown, receipt.unknown_items[0])
        if self.refit_due():
            progress("Fitting", 0, None)
            self.fit()
        return receipt

    def add_impressions(self, impressions: Iterable[Impression | Any]) -> EventReceipt:
        """Store lists that were shown, with their clicks. The default lists learn from them.

        Give `Impression`s, or dicts or tuples of their fields.
        """
        from seealso.feedback.imports.given import records

        return intake.add_impressions(self.store, records(impressions, Impression, "impressions"))

    def recommend(
        self,
        user: Id | None = None,
        *,
        recent: Iterable[Id] = (),
        k: int = 10,
        offset: int = 0,
        exclude: Iterable[Id] = (),
        categories: Iterable[str] = (),
        warn: Warn = ignore,
    ) -> list[ListedItem]:
        """The items that a visitor is likeliest to take next, of those that they have not taken.

        Args:
            user: A user or a session of the stored events. An unknown one is a newcomer.
            recent: Items or pages that count for this list alone, such as a visit's last pages.
            k: The length of the list.
            offset: Skip this many first.
            exclude: Items to leave out.
            categories: Keep only items with one of these genres or categories.
            warn: Is told of a user without events, and of recent items that are unknown.
        """
        check_page_size(k, offset)
        name = "" if user is None else checked_id(user, "user")
        if len(seen := checked_ids(recent, "item")) > MAX_RECENT:
            raise TooLarge(f"at most {MAX_RECENT:,} recent items may be sent along")
        filters = checked_ids(exclude, "item"), checked_ids(categories, "category")
        with self._lock:
            return self._lists().recommend(name, seen, *filters, slice(offset, offset + k), warn)

    def trending(
        self, *, k: int = 10, offset: int = 0, categories: Iterable[str] = (), days: float = 7
    ) -> list[ListedItem]:
        """What visitors took most in the last `days` of the events, and more than before.

        With `categories`, only items with one of these genres or categories are listed.
        """
        check_page_size(k, offset)
        if not checked_number(days, "number of days") > 0:
            raise BadInput(f"days must be above 0, not {days}")
        found: list[ListedItem] = []
        with self.store.read() as snapshot:
            wanted = {fold_case(c, snapshot.language) for c in checked_ids(categories, "category")}
            ranked = self._log.at(snapshot).trending(days)
            for start in range(0, len(ranked), _TRENDS_AT_ONCE):
                some = ranked[start : start + _TRENDS_AT_ONCE]
                rows = subjects.listable(snapshot, [item for item, _, _ in some], wanted)
                found += [
                    ListedItem(row.item, row.title, round(score, 6), row.page, row.url, count)
                    for item, score, count in some
                    if (row := rows.get(item))
                ]
                if len(found) >= offset + k:
                    break
        return found[offset : offset + k]

    def click_through(self) -> "ClickThrough":
        """How often shown lists were clicked, by model and position, and two models compared."""
        from seealso.evaluation.click_through import click_through

        with self.store.read() as snapshot:
            return click_through(snapshot)

    def box_settings(self) -> BoxSettings:
        state = self._state()
        return BoxSettings(
            bool(state.box), cast(tuple[ModelName, ...], tuple(state.compare.split()))
        )

    def set_box(self, on: bool, compare: Sequence[ModelName] = ()) -> None:
        """Let the box report views and clicks, and split visitors between two models."""
        names = " ".join(ListOptions(model=model).model for model in compare)
        if compare and not (on and len(compare) == len(set(compare)) == 2):
            raise BadInput("a comparison needs two different models, and the box's reports on")
        event_rows.secret(self.store)
        with changing(self.store, EventState) as (_, state):
            if names != state.compare:
                state.compared_from = intake.today()
            state.box, state.compare = on, names

    def visitor_of(self, address: str, session: str = "") -> str:
        """A name for a browser's visitor, from which their IP address cannot be told.

        Anybody can make up sessions, so a public address counts as one visitor. Behind a private
        one there may be a whole office or a proxy, and there the `session` tells them apart.
        """
        found = visitors.address_in(address)
        if (session := checked_text(session, "session")) and not (found and found.is_global):
            return session
        return visitors.without_address(self._state().secret, address) or "unknown"

    @retried_after_repair
    def list_for(
        self, visitor: str, title: str, options: ListOptions | None = None
    ) -> tuple[RelatedList, ModelName]:
        """A page's list for one visitor, and the model that made it.

        While the box reports, visitors are split between the compared models, and some lists end
        in a page from further down, so that it gets its chance. Otherwise this is `related`.
        """
        with self._engine.reading() as reader:
            key = reader.snapshot.require(title)
            return box.list_for(reader, visitor, key, options or ListOptions())

    def add_from_box(
        self,
        visitor: str,
        session: str,
        user_agent: str,
        page: str,
        model: str,
        shown: Sequence[str],
        clicked: str | None = None,
        fixed: bool = False,
    ) -> None:
        """Store a view of a page, the list that was shown under it, and any click in that list.

        `fixed` says that the box asked for its model by name.
        """
        if not (state := self._state()).box:
            raise NotReady("the box's reports are off; `seealso events box INDEX --on` starts them")
        if not visitors.is_crawler(user_agent[: visitors.AGENT_CHARACTERS]):
            chosen = [clicked] if clicked else []
            fixed = fixed or model != box.compared_model(state, visitor)
            seen = Impression(visitor, page, shown, chosen, cast(ModelName, model), fixed)
            self.add_impressions([seen])
            once = f"box {intake.today()}"
            clicks = [Event(visitor, name, "click", session=session, id=once) for name in chosen]
            self.add([Event(visitor, page, session=session, id=once), *clicks])

    def erase_user(self, user: Id) -> int:
        """Remove a user's or a session's events and ratings, and return how many there were."""
        return erase_user(self.store, checked_id(user, "user"))

    def expire(self, days: int | None = None) -> int:
        """Delete the events that are past their time, and return how many there were.

        With `days`, that is every event of more days ago, and the limit stays for later ones.
        """
        if days is not None and not 1 <= days <= 100_000:
            raise BadInput(f"days must lie in 1 to 100,000, not {days}")
        state = self._state()
        if days is None and (not state.secret or state.expired_on == intake.today()):
            return 0
        with changing(self.store, EventState) as (snapshot, state):
            gone = intake.expire(snapshot, state, days)
        if gone:
            self.store.clear_log()
        return gone

    def status(self) -> EventsStatus:
        with self.store.read() as snapshot:
            state, count = EventState.read(snapshot), event_rows.count(snapshot)
            events = self._log.at(snapshot).baskets.events()
        sizes = count, len(np.unique(events.visitors)), len(np.unique(events.items))
        on, compare = bool(state.box), cast(tuple[ModelName, ...], tuple(state.compare.split()))
        learns = bool(state.calibration)
        return EventsStatus(*sizes, state.impressions, state.keep_days, on, compare, learns)

    def warm_up(self) -> None:
        """Take in the stored events now, so that the next list need not."""
        with self.store.read() as snapshot:
            if EventState.read(snapshot).last:
                self._log.at(snapshot)

    def refit_due(self) -> bool:
        """Whether so many events have come since the last `fit` that a new one is worth it."""
        state = self._state()
        return state.last - state.last_at_fit >= max(REFIT_SHARE * state.last, REFIT_EVENTS)

    def fit(self) -> None:
        """Learn from the stored events how much each signal counts. New events count without it."""
        with self._engine.reading() as reader:
            before = EventState.read(reader.snapshot)
            weights = Together(reader.generation, reader.snapshot).learn_weights()
        with changing(self.store, EventState) as (_, state):
            state.weights, state.last_at_fit = weights, before.last
        if before.fit:  # Personal lists are in use.
            with self._lock:
                self._lists().refit()

    def _state(self) -> EventState:
        with self.store.read() as snapshot:
            return EventState.read(snapshot)

    def _lists(self) -> "PersonalLists":
        from seealso.feedback.events.personal import PersonalLists

        self._personal = self._personal or PersonalLists(self._engine, self._log)
        return self._personal
