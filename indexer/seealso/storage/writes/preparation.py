"""Analysis first, the write lock afterwards."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from seealso.progress import Progress, silent
from seealso.storage.connections import explained, read_meta
from seealso.storage.store import Store
from seealso.storage.writes.analysis import Analysis
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.steps import texts_of

if TYPE_CHECKING:
    from seealso.workers import Workers


@contextmanager
def prepared_writer(
    store: Store,
    steps: Callable[[], Iterable[object]],
    workers: "Workers | None" = None,
    progress: Progress = silent,
) -> Iterator[PageWriter]:
    """Analyse the texts of `steps()`, then open a transaction in which to run the same steps."""
    while True:
        with store.read() as snapshot:
            language, epoch = snapshot.language, snapshot.epoch
        with explained(store.folder), Analysis(language, store.folder, workers) as analysis:
            analysis.split((text for step in steps() for text in texts_of(step)), progress)
            with store.read() as snapshot:
                analysis.lemmatise(snapshot.db)
            with store.write() as db:
                # After a replacement meanwhile, the term ids and even the language may be others.
                if read_meta(db, "epoch") == epoch:
                    yield PageWriter(db, language, analysis.results(db))
                    return
