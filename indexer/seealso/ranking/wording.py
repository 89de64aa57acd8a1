"""From a page's terms back to its words as they are written."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from seealso.ranking.generation import Generation
from seealso.sparse import rows
from seealso.storage.reads import page_facts
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links
from seealso.text.terms import same_english_word
from seealso.text.tokens import BODY, QUALIFIER, split_names
from seealso.text.words import forms, sentences, spans

_CONTEXT_CHARACTERS = 150  # Of a long sentence, kept on either side of a mention.
_PLACES_READ = 200  # Each may cost the reading of an entry.


class Wording:
    """One page's text, read an entry at a time. A name's or entry's nth token is its nth word."""

    def __init__(
        self, snapshot: Snapshot, generation: Generation, page: int, draft: str | None = None
    ) -> None:
        self._snapshot, self._generation, self._draft = snapshot, generation, draft
        self._key = int(generation.roster.keys[page])
        tokens = rows.row(generation.texts.tokens, page)
        self._tokens = tokens[tokens != QUALIFIER]
        self._body = int(np.argmax(self._tokens == BODY)) + 1
        ends = np.flatnonzero(self._tokens[: self._body if draft is not None else None] < 0)
        self._starts = np.append(0, ends + 1)
        self._names = int(np.searchsorted(self._starts, self._body)) - 1
        self._read: dict[int, tuple[str, list[tuple[int, int, str]]]] = {}
        # Turkish has true lemmas, and other languages too many endings for so simple a check.
        self._stems_mislead = snapshot.language == "en"

    def word(self, term: int) -> str:
        """The term as the page first writes it, in its text if it is there."""
        places = np.flatnonzero(self._tokens == term)
        place = int(places[min(int(np.searchsorted(places, self._body)), len(places) - 1)])
        text, words = self._words(place, 1)
        return text[words[0][0] : words[0][1]] if words else ""

    def mention(self, other: int) -> tuple[str, str]:
        """The first sentence that holds one of the other page's names, and the name's words."""
        words = self._naming(other)
        if words is None:
            return "", ""
        text, start, end = words
        return _sentence(text, start, end), " ".join(text[start:end].split())

    def names(self, other: int) -> bool:
        """Whether a mention that was found by terms also holds as the words are written."""
        return not self._stems_mislead or self._naming(other) is not None

    def _naming(self, other: int) -> tuple[str, int, int] | None:
        own = self._name_forms(other) if self._stems_mislead else None
        for place, count in islice(self._places(other), _PLACES_READ):
            text, words = self._words(place, count)
            if words and (own is None or all(_is_among(form, own) for _, _, form in words)):
                return text, words[0][0], words[-1][1]
        return None

    def _places(self, other: int) -> Iterator[tuple[int, int]]:
        """The start and length of each run of terms that is a name of the other, longest first."""
        tokens = rows.row(self._generation.texts.tokens, other)
        idf, body = self._generation.lexicon.vocabulary.idf, self._tokens[self._body :]
        for name in sorted(split_names(tokens[: np.argmax(tokens == BODY)]), key=len, reverse=True):
            if idf[name].any():
                places = np.flatnonzero(body[: max(len(body) - len(name), 0) + 1] == name[0])
                for offset, term in enumerate(name):
                    places = places[body[np.minimum(places + offset, len(body) - 1)] == term]
                yield from ((self._body + int(place), len(name)) for place in places)

    def _name_forms(self, page: int) -> set[str]:
        names = self._title_and_aliases(int(self._generation.roster.keys[page]))
        return {form for name in names for form in forms(name, self._snapshot.language)}

    def _title_and_aliases(self, key: int) -> list[str]:
        """In the order of the page's tokens."""
        return page_facts.names_in_token_order(self._snapshot, key)

    def _words(self, place: int, count: int) -> tuple[str, list[tuple[int, int, str]]]:
        """The name or entry that holds this token, and the spans of so many words from there."""
        part = int(np.searchsorted(self._starts, place, "right")) - 1
        if part not in self._read:
            text = self._text(part)
            self._read[part] = text, spans(text, self._snapshot.language)
        text, words = self._read[part]
        first = place - self._starts[part]
        return text, words[first : first + count]

    def _text(self, part: int) -> str:
        if self._draft is not None:
            return parse_links(self._draft, self._snapshot.language)[0]
        if part < self._names:
            return self._title_and_aliases(self._key)[part]
        return page_facts.entry_text(self._snapshot, self._key, part - self._names - 1)


def _is_among(form: str, name_forms: set[str]) -> bool:
    return any(same_english_word(form, other) for other in name_forms)


def _sentence(text: str, start: int, end: int) -> str:
    around = [span for span in sentences(text) if span[0] < end and span[1] > start]
    if not around:
        return ""
    first, last = around[0][0], around[-1][1]
    before, after = text[first:start], text[end:last]
    if len(before) > _CONTEXT_CHARACTERS:
        before = "… " + before[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return " ".join((before + text[start:end] + after).split())
