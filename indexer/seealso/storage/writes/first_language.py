"""The language of an index that was made empty, which its first pages have to show."""

import sqlite3
from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from seealso.storage.connections import read_meta
from seealso.storage.writes.steps import texts_of

_SAMPLED_TEXTS = 600
_ENOUGH_CHARACTERS = 2_000


class Guess(NamedTuple):
    language: str
    final: bool  # Until then, every write guesses again.


def guess_language(db: sqlite3.Connection, steps: Iterable[object]) -> Guess | None:
    """None if the language is settled, or the steps bring no text."""
    if not read_meta(db, "language_open"):
        return None
    from seealso.text.language import detect_language

    if not (sent := [text for text, _, _ in islice(texts_of(db, steps, ""), _SAMPLED_TEXTS)]):
        return None
    stored = db.execute("SELECT text FROM entries UNION ALL SELECT title FROM pages")
    texts = list(chain(sent, (text for (text,) in stored)))
    return Guess(detect_language(texts), sum(map(len, texts)) >= _ENOUGH_CHARACTERS)
