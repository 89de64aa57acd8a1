"""The tables of terms and lemmas. A form is analysed once, and keeps its term from then on."""

import sqlite3
from collections.abc import Collection, Mapping

from seealso.storage.bulk_rows import insert_columns
from seealso.storage.connections import LISTED, as_list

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


def other_languages(db: sqlite3.Connection, default: str) -> list[str]:
    rows = db.execute(  # This steps from language to language, and reads no other rows.
        """WITH RECURSIVE next (code) AS (
            SELECT min(language) FROM lemmas UNION ALL
            SELECT (SELECT min(language) FROM lemmas WHERE language > code)
            FROM next WHERE code IS NOT NULL
        ) SELECT code FROM next WHERE code != ?""",
        (default,),
    )
    return [code for (code,) in rows]


def likeliest_language(db: sqlite3.Connection, text: str, languages: list[str]) -> str:
    """The language in which the site knows most of the text's first words; the first wins ties."""
    if len(languages) == 1:
        return languages[0]
    from seealso.text.words import forms

    def known(language: str) -> int:
        return len(ids_of_forms(db, set(forms(text[:_TELLING_CHARACTERS], language)), language))

    return max(languages, key=known)


def lemmatise(
    db: sqlite3.Connection | None, counts: Mapping[str, int], language: str
) -> dict[str, str]:
    """Find the terms of new forms. This step is slow, so it never writes, and `db` is optional."""
    from seealso.text.terms import terms_of

    known = None if db is None else lambda terms: set(ids_of_terms(db, terms, language))
    return terms_of(counts, language, known) if counts else {}


def store_lemmas(
    db: sqlite3.Connection, terms: Mapping[str, str], counts: Mapping[str, int], language: str
) -> dict[str, int]:
    """Store each form's term, and return its id. A form that another writer stored first stays."""
    from seealso.text.terms import stop_terms

    stops = stop_terms(language)
    fresh = db.execute("SELECT 1 FROM terms LIMIT 1").fetchone() is None
    stored = {} if fresh else ids_of_forms(db, terms, language)
    uses = dict.fromkeys(sorted(set(terms.values())), 0)
    for form, term in terms.items():
        uses[term] += counts[form]
    ids = {} if fresh else ids_of_terms(db, uses, language)
    new = sorted((term for term in uses if term not in ids), key=uses.__getitem__, reverse=True)
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM terms").fetchone()
    numbers = range(last + 1, last + 1 + len(new))
    insert_columns(db, "terms", id=numbers, text=new, stop=[int(term in stops) for term in new])
    ids.update(zip(new, numbers, strict=True))
    forms = sorted(form for form in terms if form not in stored)
    found = [ids[terms[form]] for form in forms]
    insert_columns(db, "lemmas", language=[language] * len(forms), form=forms, term=found)
    return stored | dict(zip(forms, found, strict=True))
