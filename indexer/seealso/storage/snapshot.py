"""What one read transaction sees."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from seealso.changes import PageName
from seealso.errors import UnknownTitle
from seealso.queries import Title
from seealso.settings import Settings
from seealso.storage import vocabulary
from seealso.storage.connections import LISTED, as_list, read_meta
from seealso.storage.link_resolver import NamedPage
from seealso.storage.reads import lookup

GENERATIONS = "generations"

# The log is trimmed, so its head is the last position ever given out.
HEAD = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'log'"
NO_KEY = 0  # Pages' keys start at 1.
_STATE = f"""
    SELECT (SELECT value FROM meta WHERE name = 'generation'),
           (SELECT value FROM meta WHERE name = 'built_at'),
           ({HEAD}),
           (SELECT value FROM meta WHERE name = 'language'),
           (SELECT value FROM meta WHERE name = 'epoch')
"""


class State(NamedTuple):
    generation: str
    built_at: int  # The log position that the generation holds.
    head: int


class Snapshot:
    """Its connection is private to the package `storage`, whose functions take a snapshot."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db = db
        self.folder = folder
        generation, built_at, head, language, epoch = db.execute(_STATE).fetchone()
        self._state = State(generation, built_at, head)
        self.language: str = language
        self.epoch: str = epoch  # Changes when page keys and term ids are given out anew.

    @cached_property
    def settings(self) -> Settings:
        return msgspec.json.decode(read_meta(self._db, "settings"), type=Settings)

    def state(self) -> State:
        return self._state

    def generation_folder(self, name: str) -> Path:
        return self.folder / GENERATIONS / name

    @property
    def named_language(self) -> str | None:
        """The site's language, if it was given rather than detected."""
        return read_meta(self._db, "named_language")

    def language_of(self, key: int) -> str:
        query = "SELECT max(language) FROM pages WHERE key = ?"
        return self._db.execute(query, (int(key),)).fetchone()[0] or self.language

    @cached_property
    def _languages(self) -> list[str]:
        return [self.language, *vocabulary.other_languages(self._db, self.language)]

    def language_of_text(self, text: str) -> str:
        return vocabulary.likeliest_language(self._db, text, self._languages)

    def changed_since(self, position: int) -> list[int]:
        """The pages that the engine must load again, in the order in which they first changed."""
        query = """SELECT page FROM log WHERE position > ? AND NOT minor
                   GROUP BY page ORDER BY min(position)"""
        return [key for (key,) in self._db.execute(query, (position,))]

    def touched_since(self, position: int) -> list[int]:
        """Those, and the pages of which only the fields, date, image or summary have changed."""
        query = "SELECT page FROM log WHERE position > ? GROUP BY page ORDER BY min(position)"
        return [key for (key,) in self._db.execute(query, (position,))]

    def pending_log_rows(self) -> int:
        query = "SELECT count(*) FROM log WHERE position > ? AND NOT minor"
        return self._db.execute(query, (self._state.built_at,)).fetchone()[0]

    def find(self, name: str, scope: str = "") -> int | None:
        """The visible page of this name: exactly, else without case, else without accents, else
        as its URL. Among equals, one in `scope` wins."""
        return lookup.find(self._db, name, self.language, scope)

    def find_linked(self, target: str) -> int | None:
        """The visible page that a link in a free text leads to."""
        return lookup.find_linked(self._db, target, self.language)

    def require(self, name: str, scope: str = "") -> int:
        key = self.find(name, scope)
        if key is None:
            raise UnknownTitle(name, lookup.close_titles(self._db, name, self.language))
        return key

    def find_for_writing(self, name: PageName) -> NamedPage | None:
        """The page, hidden or not, that a change would mean by this name."""
        return lookup.find_for_writing(self._db, name, self.language)

    def titles(self, keys: Iterable[int]) -> dict[int, Title]:
        rows = self._db.execute(
            f"SELECT key, id, title, url FROM pages WHERE key IN {LISTED}",
            (as_list(list(map(int, keys))),),
        )
        return {key: Title(page_id, title, url) for key, page_id, title, url in rows}

    def term_ids(self, forms: Sequence[str], analyse: bool = True, language: str = "") -> list[int]:
        """Each form's term, or -1 where the index lacks it. Nothing is written."""
        language = language or self.language
        ids = vocabulary.ids_of_forms(self._db, set(forms), language)
        if analyse and (unknown := Counter(form for form in forms if form not in ids)):
            terms = vocabulary.lemmatise(self._db, unknown, language)
            known = vocabulary.ids_of_terms(self._db, set(terms.values()), language)
            ids |= {form: known[term] for form, term in terms.items() if term in known}
        return [ids.get(form, -1) for form in forms]
