"""What a server needs of an index, beyond the methods of `Index`."""

from collections.abc import Sequence

from seealso import indexing
from seealso.feedback.events import box
from seealso.index import Index, engine_of
from seealso.queries import ListOptions, ModelName, RelatedList
from seealso.sparse.kernel_cache import on_first_compile as on_first_compile
from seealso.storage import page_digests as digests
from seealso.storage.reads.receipts import batch_count, knows_request
from seealso.storage.snapshot import State
from seealso.storage.study import StudyTables
from seealso.study import questionnaire
from seealso.study.invitations import NotInvited as NotInvited
from seealso.study.invitations import reader_of


def store_version(index: Index) -> int:
    """A number that moves with every commit by anybody, and is cheap to ask for."""
    return engine_of(index).store.version()


def build_state(index: Index) -> State:
    with engine_of(index).store.read() as snapshot:
        return snapshot.state()


def page_digests(index: Index, after: str, most: int) -> list[digests.PageDigest]:
    with engine_of(index).store.read() as snapshot:
        return digests.page_digests(snapshot, after, most)


def rebuild_due(index: Index) -> bool:
    return indexing.rebuild_due(engine_of(index).store)


class AwaitedBatch:
    """A batch of writes with this request id, which is to follow the state of a frozen index."""

    def __init__(self, frozen: Index, request_id: str) -> None:
        self._store, self._request_id = engine_of(frozen).store, request_id
        with engine_of(frozen).reading() as reader:
            snapshot = reader.snapshot
            self._generation, self._batches = snapshot.state().generation, batch_count(snapshot)
            self._repeated = knows_request(snapshot, request_id)

    def is_all_that_changed(self) -> bool:
        with self._store.read() as now:
            own = not self._repeated and knows_request(now, self._request_id)
            same = now.state().generation == self._generation
            return same and batch_count(now) == self._batches + own


def box_list(
    index: Index, visitor: str, names: Sequence[str], options: ListOptions
) -> tuple[RelatedList, ModelName, str] | None:
    """For the first of these names that a page has: a visitor's list, its model, its language."""
    with engine_of(index).reading() as reader:
        key = next(
            filter(None, (reader.snapshot.find(name, options.scope) for name in names)), None
        )
        if key is None:
            return None
        return *box.list_for(reader, visitor, key, options), reader.snapshot.language_of(key)


def check_invitation(index: Index, token: str) -> None:
    """Raise `NotInvited` unless a reader of a study has this token."""
    with engine_of(index).store.read() as snapshot:
        reader_of(StudyTables(snapshot), token)


def study_sheet(index: Index, token: str, number: int | None = None) -> questionnaire.Sheet:
    return questionnaire.sheet(engine_of(index).store, token, number)


def answer_study(index: Index, token: str, pair: int, rating: int | None) -> questionnaire.Sheet:
    """Store a reader's rating, and return their next sheet."""
    questionnaire.answer(engine_of(index).store, token, pair, rating)
    return study_sheet(index, token)
