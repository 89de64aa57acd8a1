"""The tables of terms and lemmas. A form is analysed once, and keeps its term from then on."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from seealso.storage.connections import LISTED, as_list

if TYPE_CHECKING:
    from seealso.workers import Workers

_TELLING_CHARACTERS = 500


def ids_of_forms(db: sqlite3.Connection, forms: Collection[str], language: str) -> dict[str, int]:
    query = "SELECT form, term FROM json_each(?) CROSS JOIN lemmas ON form = value AND language = ?"
    return dict(db.execute(query, (as_list(list(forms)), language)))


def ids_of_terms(db: sqlite3.Connection, terms: Collection[str], language: str) -> dict[str, int]:
    from seealso.text.terms import stop_terms

    stops = stop_terms(language)
    rows = db.execute(
        "SELECT text, stop, terms.id FROM json_each(?) CROSS JOIN terms ON text = value",
        (as_list(list(terms)),),
    )
    return {term: number for term, stop, number in rows if stop == (term in stops)}


def terms_of_forms(db: sqlite3.Connection, forms: Collection[str], language: str) -> dict[str, str]:
    query = f"""SELECT form, text FROM lemmas JOIN terms ON id = term
                WHERE form IN {LISTED} AND language = ?"""
    return dict(db.execute(query, (as_list(list(forms)), language)))


def likeliest_language(db: sqlite3.Connection, text: str, default: str) -> str:
    """Of the site's languages, the one in which it knows most words at the start of the text."""
    rows = db.execute(  # This steps from language to language, and reads no other rows.
        """WITH RECURSIVE next (code) AS (
            SELECT min(language) FROM lemmas UNION ALL
            SELECT (SELECT min(language) FROM lemmas WHERE language > code)
            FROM next WHERE code IS NOT NULL
        ) SELECT code FROM next WHERE code != ?""",
        (default,),
    ).fetchall()
    if not rows:
        return default
    from seealso.text.words import forms

    def known(language: str) -> int:
        return len(ids_of_forms(db, set(forms(text[:_TELLING_CHARACTERS], language)), language))

    return max([default, *(code for (code,) in rows)], key=known)


def lemmatise(
    db: sqlite3.Connection | None,
    counts: Mapping[str, int],
    language: str,
    workers: "Workers | None" = None,
) -> dict[str, str]:
    """The terms of new forms. This is the slow step, so it only reads; without `db`, not even."""
    from seealso.text.terms import terms_of

    known = None if db is None else lambda terms: set(ids_of_terms(db, terms, language))
    return terms_of(counts, language, workers, known) if counts else {}


def store_lemmas(
    db: sqlite3.Connection, terms: Mapping[str, str], counts: Mapping[str, int], language: str
) -> dict[str, int]:
    """Store each form's term, and return its id. A form that another writer stored first stays."""
    from seealso.text.terms import stop_terms

    stops = stop_terms(language)
    uses: Counter[str] = Counter()
    for form, term in terms.items():
        uses[term] += counts[form]
    distinct = sorted(uses)
    db.executemany(
        "INSERT OR IGNORE INTO terms (text, stop) VALUES (?, ?)",
        (
            (term, int(term in stops))
            for term in sorted(distinct, key=uses.__getitem__, reverse=True)
        ),
    )
    ids = ids_of_terms(db, distinct, language)
    forms = sorted(terms)
    stored = db.executemany(
        "INSERT OR IGNORE INTO lemmas VALUES (?, ?, ?)",
        ((language, form, ids[terms[form]]) for form in forms),
    )
    if stored.rowcount < len(forms):
        return ids_of_forms(db, forms, language)
    return {form: ids[term] for form, term in terms.items()}
