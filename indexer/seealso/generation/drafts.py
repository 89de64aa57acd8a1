"""A free text as a page that can ask, and that changes nothing on the site."""

from functools import cache
from typing import Any

import numpy as np

from seealso.cache import Cache, Lifetime, Slot
from seealso.generation.lexicon import completed, terms_of
from seealso.generation.parts import (
    Batch,
    Described,
    Generation,
    Part,
    Query,
    SomePart,
    page_fields,
)
from seealso.sources.cleaning import read_free_text
from seealso.sparse import tables
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import Corpus
from seealso.storage.snapshot import NO_KEY, Snapshot
from seealso.text.markup import parse_links
from seealso.text.stop_words import stop_words
from seealso.text.tokens import BODY, BREAK
from seealso.text.words import forms

_ROW, _PAGE, _SHOWN = np.zeros(1, np.int64), np.full(1, -1), np.ones(1, bool)
_BLANKS = Slot[dict[type, Any]](Lifetime.STATE)  # Each part with one empty row.
_stop_words = cache(lambda language: frozenset(stop_words(language)))
_EMPTY = Corpus(
    keys=np.array([NO_KEY]),
    titles=[""],
    paths=[""],
    scopes=[""],
    languages=[""],
    tokens=Rows(_ROW, _ROW, np.empty(0, np.int32)),
    lengths=np.zeros(1, np.int32),
    days=np.full((1, 2), np.nan, np.float32),
    recommendable=~_SHOWN,
    categories=[[]],
    fields=[{}],
    links=np.empty((0, 2), np.int64),
)


class Draft(Generation):
    """The site's parts with one row each, which is described when the part is first read."""

    def __init__(
        self, site: Generation, snapshot: Snapshot, text: str, vector: Array | None = None
    ) -> None:
        """A `vector` is the text's meaning, in place of what the encoder would make of it."""
        self.folder, self.facts, self.cache = site.folder, site.facts, Cache(site.cache)
        self._blanks, self._parts = site.cache.get(_BLANKS, dict), {}
        self.site, self.vector = site, vector
        entry = read_free_text(text)
        language = self.language = snapshot.language_of_text(entry.text)
        self.text, marked = parse_links(entry.text, language) if entry.markup else (entry.text, [])
        words = forms(self.text, language)
        terms = terms_of(site, snapshot, words, language)
        if terms[-1:] == [BREAK] and text[-1].isalpha():  # It may still be being typed.
            terms[-1] = completed(site, snapshot, words[-1], language)
        # Words that no page has show that the text is about something else.
        telling = set(words) - _stop_words(language)
        unknown = {word for word, term in zip(words, terms, strict=True) if term == BREAK}
        self.unknown_words = len(unknown & telling)
        self.unknown_share = self.unknown_words / max(len(telling), 1)
        tokens = np.array([BREAK, BODY, *terms, BREAK], np.int32)
        corpus = _EMPTY._replace(
            languages=[language],
            tokens=Rows(_ROW, np.array([len(tokens)]), tokens),
            lengths=np.array([len(terms)], np.int32),
        )
        targets = {link.target for link in (*marked, *entry.links)}
        if linked := set(map(snapshot.find_linked, targets)) - {None}:
            corpus = corpus._replace(links=np.array([(NO_KEY, key) for key in linked], np.int64))
        self.batch = Batch(self, _ROW, _PAGE, corpus, snapshot, _SHOWN)

    @property
    def asking(self) -> Query:
        return Query(self, self.batch.rows, self.batch.pages)

    def _open(self, kind: type[SomePart]) -> SomePart:
        shared = self.site[kind]
        if (blank := self._blanks.get(kind)) is None:
            blank = self._blanks[kind] = _with(shared, _blanks(shared), True)
        described = kind.IN_DRAFTS and shared.describe(self.batch)
        return _with(blank, described, False) if described else blank


def _with(part: SomePart, arrays: Described, blank: bool) -> SomePart:
    changed = object.__new__(type(part))
    changed.__dict__ = {**part.__dict__, **arrays, "blank": blank}
    return changed


def _blanks(shared: Part) -> Described:
    """One empty row of each kind."""
    fields = {name: getattr(shared, name) for name in page_fields(type(shared))}
    return {
        name: tables.empty(1)
        if isinstance(like, tuple)
        else np.zeros((1, *like.shape[1:]), like.dtype)
        for name, like in fields.items()
    }
