"""The tables of terms and lemmas. A form is analysed once, and keeps its term from then on."""

import sqlite3
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from seealso.storage.connections import LISTED, as_list

if TYPE_CHECKING:
    from seealso.workers import Workers


def ids_of_forms(db: sqlite3.Connection, forms: Collection[str]) -> dict[str, int]:
    query = "SELECT form, term FROM json_each(?) CROSS JOIN lemmas ON form = value"
    return dict(db.execute(query, (as_list(list(forms)),)))


def ids_of_terms(db: sqlite3.Connection, terms: Collection[str]) -> dict[str, int]:
    query = f"SELECT text, id FROM terms WHERE text IN {LISTED}"
    return dict(db.execute(query, (as_list(list(terms)),)))


def terms_of_forms(db: sqlite3.Connection, forms: Collection[str]) -> dict[str, str]:
    query = f"SELECT form, text FROM lemmas JOIN terms ON id = term WHERE form IN {LISTED}"
    return dict(db.execute(query, (as_list(list(forms)),)))


def lemmatise(
    db: sqlite3.Connection,
    counts: Mapping[str, int],
    language: str,
    workers: "Workers | None" = None,
) -> dict[str, str]:
    """The terms of new forms. This is the slow step, so it only reads."""
    from seealso.text.terms import terms_of

    return terms_of(counts, language, workers, lambda terms: set(ids_of_terms(db, terms)))


def store_lemmas(db: sqlite3.Connection, terms: Mapping[str, str], language: str) -> dict[str, int]:
    """Store each form's term, and return its id. A form that another writer stored first stays."""
    from seealso.text.terms import stop_terms

    stops = stop_terms(language)
    distinct = sorted(set(terms.values()))
    db.executemany(
        "INSERT OR IGNORE INTO terms (text, stop) VALUES (?, ?)",
        ((term, term in stops) for term in distinct),
    )
    ids = ids_of_terms(db, distinct)
    forms = sorted(terms)
    stored = db.executemany(
        "INSERT OR IGNORE INTO lemmas VALUES (?, ?)", ((form, ids[terms[form]]) for form in forms)
    )
    if stored.rowcount < len(forms):
        return ids_of_forms(db, forms)
    return {form: ids[term] for form, term in terms.items()}
