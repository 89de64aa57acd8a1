"""One process's picture of the items and the model, brought up to date by every call."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy import sparse

from seealso.errors import Busy, SeealsoError
from seealso.feedback.catalogue.catalogue_cache import CatalogueCache
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.learning import choice
from seealso.feedback.open_index import OpenIndex
from seealso.feedback.ratings.fits import (
    Fit,
    Material,
    load_fit,
    make_fit,
    publish,
    require_ratings,
)
from seealso.feedback.ratings.models.item_knn import Neighbourhood, content_neighbours
from seealso.feedback.ratings.models.rating_blend import RatingBlend
from seealso.feedback.records import Mix
from seealso.progress import Progress, silent
from seealso.query.reader import Reader
from seealso.storage.feedback import rating_rows
from seealso.storage.feedback.state import RatingState
from seealso.storage.snapshot import Snapshot

FittedModel = RatingBlend | Neighbourhood

# With more ratings than this, a process whose fit was dropped goes on with the one in its memory
# until the next one is stored, rather than keep a caller waiting.
QUICK_FIT_RATINGS = 20_000
FIT_TRIES = 3


def refit(index: OpenIndex, progress: Progress) -> None:
    for _ in range(FIT_TRIES):
        with index.reading() as reader:
            material = Material.read(reader, Catalogue(reader))
        if publish(index.store, make_fit(material, progress), material):
            return
    raise Busy("ratings were imported or erased during each try at fitting; fit again")


class LiveModel:
    """Keeps the fit, and the model made of it, between calls. It is for one thread at a time."""

    def __init__(self, index: OpenIndex) -> None:
        self._index = index
        self.catalogues = CatalogueCache()
        self._fit: Fit | None = None
        self._fit_serves: tuple[object, ...] = ()
        self._unstored: tuple[int, str] | None = None  # The state in which storing a fit failed.
        self._model: FittedModel | None = None
        self._model_of: tuple[object, ...] = ()
        self._followed: tuple[int, int] | None = None  # The resets and log position taken in.
        self._since_fit = np.zeros((3, 0))  # For each item: ratings, their sum, and likings.
        self._neighbours: tuple[object, sparse.csr_array | None] = (None, None)

    @contextmanager
    def fitted(self) -> Iterator[tuple[Reader, RatingState, Catalogue, FittedModel]]:
        """A reader and the model for it, which is fitted first if the store has no sound one.

        The catalogue may be partial.
        """
        for _ in range(FIT_TRIES + 1):
            with self._index.reading() as reader:
                snapshot = reader.snapshot
                state = RatingState.read(snapshot)
                require_ratings(state)
                fit = self._usable_fit(snapshot, state)
                catalogue = self.catalogues.at(reader, whole=not fit or state.model != "blend")
                if fit:
                    yield (
                        reader,
                        state,
                        catalogue,
                        self._model_for(reader, state, catalogue, fit),
                    )
                    return
                material = Material.read(reader, catalogue)
            self._fit = make_fit(material, silent)
            self._fit_serves = _serves(material.epoch, material.state)
            self._unstored = None
            try:
                publish(self._index.store, self._fit, material)
            except SeealsoError:  # A read-only, full or busy store still gives answers.
                self._unstored = (material.state.resets, material.state.fit)
        raise Busy("the ratings keep being replaced; try again")

    def _usable_fit(self, snapshot: Snapshot, state: RatingState) -> Fit | None:
        serves = _serves(snapshot.epoch, state)
        if self._fit and self._fit_serves == serves:
            dropped = not state.fit and state.ratings > QUICK_FIT_RATINGS
            if (
                self._fit.name == state.fit
                or dropped
                or self._unstored == (state.resets, state.fit)
            ):
                return self._fit
        self._fit, self._fit_serves = load_fit(snapshot, state), serves
        return self._fit

    def _model_for(
        self, reader: Reader, state: RatingState, catalogue: Catalogue, fit: Fit
    ) -> FittedModel:
        made_of = (fit.name, catalogue, None if state.model == "blend" else state.changes)
        if self._model is None or self._model_of != made_of:
            self._model = None  # Free it first.
            if state.model == "blend":
                before = np.array([row.ratings_before for row in catalogue.rows])
                lateness = np.minimum(before / max(fit.arrays["item_counts"].sum(), 1), 1)
                self._model = RatingBlend(fit.aligned(catalogue), catalogue.features, lateness)
            else:
                self._model = self._neighbourhood(reader, state, catalogue, fit)
            self._model_of, self._followed = made_of, None
        if isinstance(self._model, RatingBlend):
            self._follow_log(reader.snapshot, state, catalogue, fit, self._model)
        return self._model

    def _neighbourhood(
        self, reader: Reader, state: RatingState, catalogue: Catalogue, fit: Fit
    ) -> Neighbourhood:
        table, _ = catalogue.read_table(reader.snapshot)
        if state.model == "item-knn":
            return Neighbourhood(table)
        made_of = (fit.name, catalogue, (table.item_counts > 0).tobytes())
        if self._neighbours[0] != made_of:
            found = content_neighbours(
                reader.generation, catalogue, table, Mix(*state.mix), state.threshold
            )
            self._neighbours = (made_of, found)
        return Neighbourhood(table, self._neighbours[1], float(fit.arrays["enough"]))

    def _follow_log(
        self,
        snapshot: Snapshot,
        state: RatingState,
        catalogue: Catalogue,
        fit: Fit,
        blend: RatingBlend,
    ) -> None:
        anew = self._followed is None or self._followed[0] != state.resets
        if self._followed is None or anew:
            self._followed = (state.resets, fit.log_position)
            self._since_fit = np.zeros((3, len(catalogue)))
        liked = blend.mean + blend.spread * choice.LIKED
        found = rating_rows.changes_since(snapshot, self._followed[1], liked, *blend.scale)
        if len(found):
            places = catalogue.places(found[:, 0].astype(np.int64))
            self._since_fit[:, places[places >= 0]] += found[places >= 0, 1:].T
            self._followed = (state.resets, rating_rows.log_head(snapshot))
        if len(found) or anew:
            blend.follow(*self._since_fit)


def _serves(epoch: str, state: RatingState) -> tuple[object, ...]:
    """A fit is of no use once any of this has changed."""
    return epoch, state.clears, state.model, state.mix, state.threshold
