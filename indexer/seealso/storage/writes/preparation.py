"""Analysis first, the write lock afterwards."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import TYPE_CHECKING

from seealso.progress import Progress, silent
from seealso.storage.connections import read_meta
from seealso.storage.failures import explained
from seealso.storage.store import Store
from seealso.storage.writes.first_language import guess_language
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
        with explained(store.folder), ExitStack() as stack:
            analysis = None
            with store.read() as snapshot:
                language, epoch = snapshot.language, snapshot.epoch
                if guess := guess_language(snapshot._db, steps()):
                    language = guess.language
                texts = texts_of(snapshot._db, steps(), language)
                if first := next(texts, None):  # A change without text does not wait for NumPy.
                    from seealso.storage.writes.analysis import Analysis

                    analysis = stack.enter_context(Analysis(store.folder, workers))
                    analysis.split(chain([first], texts), progress)
                    analysis.lemmatise(snapshot._db)
            with store.write() as db:
                # After a replacement meanwhile, the term ids and even the language may be others.
                if (read_meta(db, "epoch"), read_meta(db, "language")) == (
                    epoch,
                    snapshot.language,
                ):
                    results = analysis.results(db) if analysis else iter(())
                    writer = PageWriter(db, store.folder, language, results)
                    if guess and read_meta(db, "language_open"):
                        writer.adopt_language(guess.final)
                    yield writer
                    return
