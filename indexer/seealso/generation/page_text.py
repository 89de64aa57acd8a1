"""From a page's terms back to its words as they are written."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from seealso.cache import Cache
from seealso.generation.drafts import Draft
from seealso.generation.pages import PageTable, Tokens
from seealso.generation.parts import Query
from seealso.sparse.kernels import Array
from seealso.storage.reads import page_facts
from seealso.storage.reads.corpus import page_tokens
from seealso.storage.snapshot import Snapshot
from seealso.text.terms import same_english_word
from seealso.text.tokens import BODY, QUALIFIER, split_names
from seealso.text.words import forms, odd_forms, simple_forms, spans

_PLACES_READ = 200  # Each may cost the reading of an entry.
_CHUNKS_AT_ONCE = 64

_Words = list[tuple[str, str]]  # Each form, after the text between spaces that it is from.


def _words_of(text: str, language: str) -> Iterator[_Words]:
    """Some at a time, so that a long text is read only as far as it is needed."""
    every = text.split()
    for start in range(0, len(every), _CHUNKS_AT_ONCE):
        chunks = every[start : start + _CHUNKS_AT_ONCE]
        yield [
            (chunk, form)
            for chunk, simple in zip(chunks, simple_forms(chunks, language), strict=True)
            for form in ((simple,) if simple else odd_forms(chunk, language))
        ]


class PageText:
    """One page's text, read an entry at a time. A name's or entry's nth token is its nth word."""

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        source = query.source
        self._draft = source if isinstance(source, Draft) else None
        self.site = source.site if isinstance(source, Draft) else source
        self.snapshot, self.query = snapshot, query
        self.cache = Cache()  # What signals derive from the page, for all its answers.
        self.key = int(source[PageTable].keys[query.row])
        self._language = self._draft.language if self._draft else snapshot.language_of(self.key)
        self._read: dict[int, tuple[_Words, Iterator[_Words]]] = {}
        # Turkish has true lemmas, and other languages too many endings for so simple a check.
        self._stems_mislead = self._language == "en"

    @cached_property
    def _tokens(self) -> Array:
        draft = self._draft
        tokens = draft.batch.corpus.tokens.cells if draft else self._tokens_of(self.query.page)
        return tokens[tokens != QUALIFIER]

    @cached_property
    def _body(self) -> int:
        return int(np.argmax(self._tokens == BODY)) + 1

    @cached_property
    def _starts(self) -> Array:
        """Of the names, of BODY and of the entries."""
        ends = np.flatnonzero(self._tokens[: self._body if self._draft else None] < 0)
        return np.append(0, ends + 1)

    def _tokens_of(self, page: int, with_text: bool = True) -> Array:
        tokens = page_tokens(self.snapshot, int(self.site[PageTable].keys[page]), with_text)
        return np.where(tokens < 0, tokens, self.site[Tokens].numbers_of(tokens))

    def titles(self, pages: Array) -> list[str]:
        keys = self.site[PageTable].keys[pages].tolist()
        titles = self.snapshot.titles(keys) if keys else {}
        return [titles[key].title for key in keys]

    def word(self, term: int) -> str:
        """The term as the page first writes it, in its text if it is there."""
        places = np.flatnonzero(self._tokens == term)
        place = int(places[min(int(np.searchsorted(places, self._body)), len(places) - 1)])
        written = (
            chunk[start:end]
            for chunk, form in self._words(place, 1)
            for start, end, other in spans(chunk, self._language)
            if other == form
        )
        return next(written, "")

    def names(self, other: int) -> bool:
        """Whether a mention that was found by terms also holds as the words are written."""
        if not self._stems_mislead:
            return True
        own = self._name_forms(other)
        for place, count in islice(self._places(other), _PLACES_READ):
            words = self._words(place, count)
            if words and all(_is_among(form, own) for _, form in words):
                return True
        return False

    def _places(self, other: int) -> Iterator[tuple[int, int]]:
        """The start and length of each run of terms that is a name of the other, longest first."""
        tokens = self._tokens_of(other, with_text=False)
        stop, body = self.site[Tokens].stop, self._tokens[self._body :]
        for name in sorted(split_names(tokens[: np.argmax(tokens == BODY)]), key=len, reverse=True):
            if not stop[name].all():
                places = np.flatnonzero(body[: max(len(body) - len(name), 0) + 1] == name[0])
                for offset, term in enumerate(name):
                    places = places[body[np.minimum(places + offset, len(body) - 1)] == term]
                yield from ((self._body + int(place), len(name)) for place in places)

    def _name_forms(self, page: int) -> set[str]:
        names = self._title_and_aliases(int(self.site[PageTable].keys[page]))
        return {form for name in names for form in forms(name, self._language)}

    def _title_and_aliases(self, key: int) -> list[str]:
        """In the order of the page's tokens."""
        return page_facts.names_in_token_order(self.snapshot, key)

    def _words(self, place: int, count: int) -> _Words:
        """So many words from this token on, within its name or entry."""
        part = int(self._starts.searchsorted(place, "right")) - 1
        if part not in self._read:
            self._read[part] = [], _words_of(self._text(part), self._language)
        (words, unread), first = self._read[part], place - int(self._starts[part])
        while len(words) < first + count and (more := next(unread, None)) is not None:
            words += more
        return words[first : first + count]

    def _text(self, part: int) -> str:
        if self._draft:
            return self._draft.text
        if part < (names := int(np.searchsorted(self._starts, self._body)) - 1):
            return self._title_and_aliases(self.key)[part]
        return page_facts.entry_text(self.snapshot, self.key, part - names - 1)


def _is_among(form: str, name_forms: set[str]) -> bool:
    return any(same_english_word(form, other) for other in name_forms)
