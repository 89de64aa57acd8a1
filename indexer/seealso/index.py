"""The Python API: open an index, ask it, change it."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from seealso.changes import Change, Receipt
from seealso.engine import Engine, retried_after_repair
from seealso.errors import BadInput
from seealso.export import export_parts
from seealso.links.predictor.ranker import ranker_origin
from seealso.progress import Progress, silent
from seealso.queries import (
    SCORE_DIGITS,
    LinkSuggestion,
    ListOptions,
    ModelName,
    PageInfo,
    RelatedList,
    Space,
    Status,
    Title,
    TitleMatch,
    check_page_size,
)
from seealso.query import page_facts
from seealso.signals.meaning import encode_changes
from seealso.storage import locks
from seealso.storage.reads.title_search import search_titles

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from seealso.query.vectors import ExactVectors, Vectors

_DEFAULT_OPTIONS = ListOptions()


class Index:
    """An index folder, open. Each call sees every write committed before it, by any process.

    Threads may share it, and their queries run side by side. Pages are named by id, title, alias
    or URL. A name that no visible page has raises `UnknownTitle`.
    """

    def __init__(
        self, folder: str | os.PathLike[str], *, repair: bool = True, keep_fresh: bool = True
    ) -> None:
        """Open the index in `folder`, which `build_index` or `seealso index` has made.

        With `repair`, a query that meets a damaged derived file, or one of an earlier release,
        waits for a rebuild. Without it, the query raises DamagedIndex.

        With `keep_fresh`, `apply` has the index rebuilt once changes pile up, unless a server does
        that. It waits for a small index. A larger one is rebuilt by another process meanwhile.
        """
        self._engine = Engine(folder, repair)
        self._keep_fresh = keep_fresh

    @property
    def folder(self) -> Path:
        return self._engine.store.folder

    @retried_after_repair
    def related(
        self,
        *titles: str,
        text: str | None = None,
        vector: ArrayLike | None = None,
        space: Space = "meaning",
        unlike: Sequence[str] = (),
        options: ListOptions | None = None,
        **fields: Any,
    ) -> RelatedList:
        """The pages related to these pages, a text or a vector, and not to those in `unlike`.

        Args:
            titles: The pages to ask about. Several make one list together.
            text: Any text, such as a draft, which counts like one more page.
            vector: A vector of `space`, which counts like one more page and scores by its cosine.
                Beside a text, `blend` takes a vector of meaning as that text's embedding.
            space: "terms", "concepts" or "meaning".
            unlike: Pages that the answers should not resemble.
            options: How to rank and filter the list.
            fields: Fields of `ListOptions`, such as `k=5`. They override those of `options`.
        """
        unlike = [unlike] if isinstance(unlike, str) else unlike
        with self._engine.reading() as reader:
            return reader.ask(titles, _options(options, fields), text, unlike, vector, space)

    def export(
        self,
        options: ListOptions | None = None,
        *,
        cluster: str | None = None,
        progress: Progress = silent,
        **fields: Any,
    ) -> Iterator[RelatedList]:
        """The list of every page, or with `targets` of every target, in the order of their ids.

        Args:
            options: How to rank and filter each list. `fields` override it, as for `related`.
            cluster: The address of a Dask scheduler to make the lists on.
            progress: Called with a step's name, the units done and their total.
        """
        for lists in export_parts(self._engine, list, _options(options, fields), cluster, progress):
            yield from lists

    @overload
    def vectors(
        self, space: Space, *, titles: Sequence[str] | None = None, exact: Literal[False] = False
    ) -> "Vectors": ...

    @overload
    def vectors(
        self, space: Space, *, titles: Sequence[str] | None = None, exact: Literal[True]
    ) -> "ExactVectors": ...

    @retried_after_repair
    def vectors(
        self, space: Space, *, titles: Sequence[str] | None = None, exact: bool = False
    ) -> "Vectors | ExactVectors":
        """The `ids` of the visible pages in order, and a `matrix` of their unit vectors.

        Args:
            space: "terms", "concepts" or "meaning".
            titles: Only these pages, in this order.
            exact: Give the sparse TF-IDF or the whole ESA vectors, of which the usual ones are
                projections, and also the term or the concept of each of their `columns`.
        """
        from seealso.query.vectors import page_vectors

        with self._engine.reading() as reader:
            return page_vectors(
                reader, space, exact, [titles] if isinstance(titles, str) else titles
            )

    @retried_after_repair
    def embed(self, texts: Collection[str], space: Space, *, exact: bool = False) -> Any:
        """A matrix with a row for each of the `texts`, in the `space` and form of `vectors`."""
        from seealso.query.vectors import text_vectors

        with self._engine.reading() as reader:
            return text_vectors(
                reader, [texts] if isinstance(texts, str) else [*texts], space, exact
            )

    @retried_after_repair
    def neighbours(self, k: int = 10, model: ModelName = "blend", **fields: Any) -> "csr_array":
        """Every page's list as one sparse matrix of scores, [page, page in its list].

        Rows and columns are in the order of `vectors`. `k`, `model` and any other `fields` of
        `ListOptions` are as for `related`.
        """
        from seealso.query.vectors import neighbour_matrix

        with self._engine.reading() as reader:
            return neighbour_matrix(reader, ListOptions(k=k, model=model, **fields))

    @retried_after_repair
    def similarity(
        self, pairs: Iterable[tuple[str, str]], model: ModelName = "blend"
    ) -> list[float]:
        """Score each of the `pairs` of pages by `model`, as the mean of its two directions."""
        ListOptions(model=model)
        with self._engine.reading() as reader:
            ends = [
                [reader.number(reader.snapshot.require(name)) for name in pair] for pair in pairs
            ]
            if not ends:
                return []
            scorer, (a, b) = reader.model(model), np.array(ends, np.int32).T
            found = scorer.similarities(np.append(a, b), np.append(b, a)).astype(float)
        scores = found.reshape(2, -1).mean(axis=0)
        if scorer.self_similarity is not None:
            scores[a == b] = scorer.self_similarity
        return scores.round(SCORE_DIGITS).tolist()

    @retried_after_repair
    def back_links(self, title: str, k: int = 10, offset: int = 0) -> RelatedList:
        """The pages that link to `title`, the closest in text first: `k` of them after `offset`."""
        check_page_size(k, offset)
        with self._engine.reading() as reader:
            return reader.back_links(reader.snapshot.require(title), k, offset)

    def search(self, prefix: str, k: int = 10, offset: int = 0) -> list[TitleMatch]:
        """Pages with a title or alias that starts with `prefix`, then those that hold its words.

        Letter case and accents do not matter. `k` is how many to list after skipping `offset`.
        """
        check_page_size(k, offset)
        with self._engine.store.read() as snapshot:
            return search_titles(snapshot, prefix, k, offset)

    @retried_after_repair
    def page(self, title: str) -> PageInfo:
        """What the index knows of the page `title`: its names, fields, excerpt and counts."""
        with self._engine.reading() as reader:
            return page_facts.page_info(reader, reader.snapshot.require(title))

    @retried_after_repair
    def orphans(self, k: int = 100, after: str = "") -> list[Title]:
        """Up to `k` pages that nothing links to, in the order of their ids.

        To get the next ones, pass the last id as `after`.
        """
        check_page_size(k)
        with self._engine.reading() as reader:
            return page_facts.orphans(reader, k, after)

    @retried_after_repair
    def suggest_links_to(self, title: str, k: int = 5) -> list[LinkSuggestion]:
        """Up to `k` pages that should link to `title`, each with the sentence to link from."""
        from seealso.links import suggestions

        check_page_size(k)
        with self._engine.reading() as reader:
            page = reader.page(reader.snapshot.require(title))
            return suggestions.links_to(reader, page, k)

    @retried_after_repair
    def suggest_links_from(
        self, title: str | None = None, *, text: str | None = None, k: int = 10
    ) -> list[LinkSuggestion]:
        """Up to `k` links that the page `title` lacks, or else that the draft `text` lacks."""
        from seealso.links import suggestions

        check_page_size(k)
        if (title is None) == (text is None):
            raise BadInput("give either a title or a text")
        with self._engine.reading() as reader:
            if title is None:
                return suggestions.links_from(reader, reader.draft(text or ""), k, text)
            page = reader.page(reader.snapshot.require(title))
            return suggestions.links_from(reader, page, k)

    @retried_after_repair
    def status(self) -> Status:
        """The site's counts, and how many changes the next rebuild will take in."""
        with self._engine.reading() as reader:
            return page_facts.status(reader, ranker_origin(reader.generation))

    def apply(self, changes: Iterable[Change] | Any, request_id: str | None = None) -> Receipt:
        """Make all the changes or none. They are on disk when this returns.

        Args:
            changes: Pages to add or replace, and any other change in `seealso.changes`. Pages may
                also be dicts or (title, text) tuples, or all be in one pandas or Polars frame.
            request_id: Makes a retry safe. For a day, a batch with a known id is not applied
                again, and gets its first receipt.
        """
        from seealso.sources.python_values import pages_in
        from seealso.storage.writes.batches import apply_changes

        store = self._engine.store
        with store.read() as snapshot:
            before = snapshot.state().head
        with locks.encoding(store.folder):
            receipt = apply_changes(store, pages_in(changes), request_id)
            with store.read() as snapshot:
                encode_changes(snapshot, before)
        if self._keep_fresh:
            self._engine.rebuilder().after_write()
        return receipt

    def rebuild(self) -> None:
        """Build a new generation, which takes in the changes made since the last."""
        from seealso.indexing import rebuild

        rebuild(self.folder)

    @retried_after_repair
    def warm_up(self) -> None:
        """Load what the first queries and writes would otherwise wait for."""
        from seealso.query.warm_up import load_kernels, load_parts
        from seealso.text.terms import warm_up

        with self._engine.reading() as reader:
            load_kernels(reader)
            warm_up(reader.snapshot.language)
            load_parts(reader)

    @contextmanager
    def frozen(self) -> Iterator["Index"]:
        """An index for one thread whose lists see no later write, for the length of the block."""
        with self._engine.reading() as reader:
            view: Any = copy(self)
            view._engine = copy(self._engine)
            view._engine.reading = lambda: nullcontext(reader)
            yield view

    def close(self) -> None:
        """Wait for a rebuild that `apply` started, and release the files. `with` does this too."""
        try:
            self._engine.finish_rebuilds()
        finally:
            self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


def engine_of(index: Index) -> Engine:
    """The store and the readers behind an index, for the library's own modules."""
    return index._engine


def _options(options: ListOptions | None, fields: dict[str, Any]) -> ListOptions:
    if options is None:
        return ListOptions(**fields) if fields else _DEFAULT_OPTIONS
    return replace(options, **fields) if fields else options
