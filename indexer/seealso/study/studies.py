"""The stored studies of an index."""

import json
import sqlite3
from dataclasses import dataclass

from seealso.errors import BadInput, NotReady, TooLarge
from seealso.storage.store import Store

COMMON_SUBTEST = 0
LOWEST_RATING, HIGHEST_RATING = 1, 4
MAX_NAME_CHARACTERS = 200

_STUDIES = """
    SELECT key, name, models, targets, subtests, closed,
        (SELECT count(*) FROM study_pairs WHERE study = studies.key),
        (SELECT count(*) FROM study_readers WHERE study = studies.key),
        (SELECT count(*) FROM study_readers JOIN study_answers ON reader = study_readers.key
         WHERE study = studies.key)
    FROM studies ORDER BY key
"""


@dataclass(frozen=True, slots=True)
class Study:
    key: int
    name: str
    models: tuple[str, ...]
    targets: int
    subtests: int
    closed: bool
    pairs: int
    readers: int
    answers: int


def all_studies(db: sqlite3.Connection) -> list[Study]:
    """From the oldest."""
    return [
        Study(key, name, tuple(json.loads(models)), targets, subtests, bool(closed), *counts)
        for key, name, models, targets, subtests, closed, *counts in db.execute(_STUDIES)
    ]


def find_study(db: sqlite3.Connection, name: str | None) -> Study:
    """The study of this name. With no name there must be just one, so none is hit by mistake."""
    studies = {study.name: study for study in all_studies(db)}
    if not studies:
        raise NotReady("this index has no study; make one with `seealso study create`")
    if name is None and len(studies) == 1:
        (name,) = studies
    if name is None or name not in studies:
        trouble = "say which study" if name is None else f"no study is called {name!r}"
        raise BadInput(f"{trouble}; this index has {', '.join(map(repr, studies))}")
    return studies[name]


def set_closed(store: Store, name: str | None, closed: bool) -> Study:
    """A closed study takes no answers, and shows its readers no pages."""
    with store.write() as db:
        key = find_study(db, name).key
        db.execute("UPDATE studies SET closed = ? WHERE key = ?", (closed, key))
        return find_study(db, name)


def delete_study(store: Store, name: str, *, with_answers: bool = False) -> Study:
    """Delete it and its readers. Answers cannot be had again, so they go only when asked to."""
    with store.write() as db:
        study = find_study(db, name)
        if study.answers and not with_answers:
            raise BadInput(
                f"the study {name!r} has {study.answers:,} answers; to delete them too, give "
                "--with-answers"
            )
        for statement in (
            "DELETE FROM study_answers"
            " WHERE reader IN (SELECT key FROM study_readers WHERE study = ?)",
            "DELETE FROM study_readers WHERE study = ?",
            "DELETE FROM study_pairs WHERE study = ?",
            "DELETE FROM studies WHERE key = ?",
        ):
            db.execute(statement, (study.key,))
    return study


def checked_name(name: str, whose: str) -> str:
    name = name.strip()
    if not name:
        raise BadInput(f"{whose} name is empty")
    if len(name) > MAX_NAME_CHARACTERS:
        raise TooLarge(f"{whose} name holds at most {MAX_NAME_CHARACTERS} characters")
    return name
