"""From a page's terms back to its words as they are written."""

import numpy as np

from seealso.graph.mentions import split_names
from seealso.ranking.generation import Generation
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links
from seealso.text.words import sentences, spans
from seealso.vectors import rows
from seealso.vectors.tfidf import BODY, QUALIFIER

_CONTEXT_CHARACTERS = 150  # Of a long sentence, kept on either side of a mention.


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

    def word(self, term: int) -> str:
        """The term as the page first writes it, in its text if it is there."""
        places = np.flatnonzero(self._tokens == term)
        place = int(places[min(int(np.searchsorted(places, self._body)), len(places) - 1)])
        text, start, end = self._locate(place, 1)
        return text[start:end]

    def mention(self, other: int) -> tuple[str, str]:
        """The first sentence that holds one of the other page's names, and the name's words."""
        tokens = rows.row(self._generation.texts.tokens, other)
        idf, body = self._generation.lexicon.vocabulary.idf, self._tokens[self._body :]
        for name in sorted(split_names(tokens[: np.argmax(tokens == BODY)]), key=len, reverse=True):
            places = np.flatnonzero(body[: max(len(body) - len(name), 0) + 1] == name[0])
            for offset, term in enumerate(name):
                places = places[body[np.minimum(places + offset, len(body) - 1)] == term]
            if len(places) and idf[name].any():
                text, start, end = self._locate(self._body + int(places[0]), len(name))
                return _sentence(text, start, end), " ".join(text[start:end].split())
        return "", ""

    def _locate(self, place: int, count: int) -> tuple[str, int, int]:
        part = int(np.searchsorted(self._starts, place, "right")) - 1
        if part not in self._read:
            text = self._text(part)
            self._read[part] = text, spans(text, self._snapshot.language)
        text, words = self._read[part]
        found = words[place - self._starts[part] :][:count]
        return (text, found[0][0], found[-1][1]) if found else ("", 0, 0)

    def _text(self, part: int) -> str:
        db = self._snapshot.db
        if self._draft is not None:
            text, markup = self._draft, True
        elif part < self._names:
            names = db.execute(
                "SELECT kind, name FROM names WHERE page = ? AND kind > 0", (self._key,)
            )
            text, markup = sorted(names)[part][1], False
        else:
            text, markup = db.execute(
                """SELECT text, markup FROM entries WHERE key =
                   (SELECT key FROM entries WHERE page = ? ORDER BY key LIMIT 1 OFFSET ?)""",
                (self._key, part - self._names - 1),
            ).fetchone()
        return parse_links(text, self._snapshot.language)[0] if markup else text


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
