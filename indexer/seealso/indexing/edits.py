"""Changing single pages of an index folder, as the commands do, without loading it for queries."""

from collections.abc import Iterable, Sequence

from seealso.changes import Block, ById, Change, Hide, NeverRecommend, PageName, Pin, Receipt
from seealso.indexing.freshness import finish_write
from seealso.indexing.inputs import PathLike
from seealso.progress import Progress, silent
from seealso.sources.options import Warn, ignore
from seealso.storage import locks
from seealso.storage.path_patterns import is_marked_by_pattern
from seealso.storage.reads.choices import editors_choices
from seealso.storage.reads.lookup import spelling
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store
from seealso.storage.writes.batches import apply_changes

_IDLE_PINS = {
    "deleted": "one of the pages is deleted",
    "hidden": "one of the pages is hidden",
    "blocked": "the two pages are blocked",
    "never_recommend": "the pinned page is never recommended",
    "navigation": "the pinned page only leads to other pages or is about the site; "
    "`seealso never-recommend --undo` lets it into lists",
}


def edit(
    folder: PathLike,
    changes: Iterable[Change],
    *,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Receipt:
    """Make all the changes or none, and wait for a rebuild if one is due.

    Unlike `Index.apply`, this refuses to delete what is not there. `warn` is told of a change that
    has no effect for now.
    """
    changes = list(changes)
    with Store.open(folder) as store, locks.encoding(store.folder):
        receipt = apply_changes(store, changes, must_exist=True)
        with store.read() as snapshot:
            for message in _idle_changes(snapshot, changes):
                warn(message)
        if receipt.changed:
            finish_write(store, progress, warn)
    return receipt


def _idle_changes(snapshot: Snapshot, changes: Sequence[Change]) -> Iterable[str]:
    def page_id(name: PageName) -> str:
        page = snapshot.find_for_writing(name)
        return page.id if page else ""

    def kept(name: PageName, kind: str) -> bool:
        return is_marked_by_pattern(snapshot, page_id(name), kind)

    def idle_pins(*names: PageName) -> Iterable[str]:
        ids = set(map(page_id, names))
        for pin in editors_choices(snapshot, "pin", min(ids), -1, 0):
            if pin.idle and pin.other and ids <= {pin.page.id, pin.other.id}:
                yield (
                    f"the pin of {pin.other.title!r} in the list of {pin.page.title!r} "
                    f"has no effect while {_IDLE_PINS[pin.idle]}"
                )

    for change in changes:
        match change:
            case Hide(str() | ById() as name, False) if kept(name, "hide"):
                yield f"{spelling(name)!r} stays hidden, because it matches a path pattern"
            case Hide(str() | ById() as name, False):
                if (page := snapshot.find_for_writing(name)) and page.hidden:
                    yield f"{spelling(name)!r} stays hidden, because its source hides it"
            case NeverRecommend(str() | ById() as name, False) if kept(name, "never_recommend"):
                yield f"{spelling(name)!r} stays out of lists, because it matches a path pattern"
            case Pin(name, other, True) | Block(name, other, True):
                yield from idle_pins(name, other)
            case NeverRecommend(str() | ById() as name, True):
                yield from idle_pins(name)
