"""Putting newly imported pages in the place of a live index's, and losing nothing else."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Self

from seealso.changes import MarkedPage
from seealso.errors import BadInput, SeealsoError
from seealso.pages import Page
from seealso.progress import Progress
from seealso.storage import generations, marks, page_rows
from seealso.storage.connections import read_meta, write_meta
from seealso.storage.generations import Sealed
from seealso.storage.path_patterns import mark_matches, patterns
from seealso.storage.reads.census import Census, census
from seealso.storage.reads.moved_pages import differences, find_moves
from seealso.storage.snapshot import GENERATIONS, HEAD
from seealso.storage.store import Store, transaction
from seealso.storage.writes import journal
from seealso.storage.writes.analysis import Analysis
from seealso.storage.writes.moves import Followed, edited_fields, follow_moves
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.preparation import prepared_writer
from seealso.storage.writes.steps import Put, texts_of
from seealso.workers import Workers

_IMPORTED_TABLES = (
    "pages",
    "stored_names",
    "categories",
    "page_vectors",
    "encoder_vectors",
    "stored_entries",
    "text_blocks",
    "term_blocks",
    "stored_links",
    "terms",
    "lemmas",
    "stored_imports",
    "source_notes",
    "sent_digests",
)
_IMPORTED_META = "('language', 'named_language', 'language_open', 'settings', 'epoch')"


class Replacement:
    """Enter it under the builder's lock, before the sources are read.

    A write that is acknowledged from then on counts as coming after the replacement.
    """

    def __init__(self, live: Store) -> None:
        self._live = live
        self._dumped_marks: list[Page] = []
        self._swapped = False

    def __enter__(self) -> Self:
        with self._live.write() as db:
            journal.start(db)
        return self

    def __exit__(self, *exc_info: object) -> None:
        # Whatever is left undone here, the next builder does.
        with suppress(SeealsoError):
            if not self._swapped:
                journal.stop_abandoned(self._live)
            generations.remove_old(self._live)

    def carry_over(self, staging: Store, workers: Workers, progress: Progress) -> Census:
        """Give the staging store what the files lack, so that its generation holds that too.

        Returns the live pages as they were at that moment.
        """
        with staging.read() as new:
            marked = "SELECT page_id FROM marks UNION SELECT page_id FROM pair_marks"
            self._dumped_marks = [
                MarkedPage(page_id, marks=marks.marks_of(new._db, page_id))
                for (page_id,) in new._db.execute(marked).fetchall()
            ]
        with self._live.read() as old:
            with staging.read() as new:
                kept = _written_directly(old._db, new._db)
                former = _former_titles(old._db)
                renamed = [page_id for page_id in former if page_rows.key_of(new._db, page_id)]

            def steps() -> Iterator[Put]:
                yield from (_carried(old._db, key, *what) for key, what in kept.items())
                yield from (Put(Page(name, aliases=former[name]), False) for name in renamed)

            with prepared_writer(staging, steps, workers, progress) as writer:
                for step in steps():
                    writer.put(step)
                writer.db.executemany(
                    """UPDATE stored_names SET former = 1 WHERE alias = ?
                    AND page = (SELECT key FROM pages WHERE id = ?)""",
                    [(title, page_id) for page_id, titles in former.items() for title in titles],
                )
                edited = "SELECT id FROM pages WHERE edited_fields != '[]'"
                for (page_id,) in old._db.execute(edited):
                    if edit := edited_fields(old._db, writer.db, page_id, page_id):
                        writer.run(edit)
                write_meta(writer.db, replaces=bytes(old.folder))  # For the `VectorCache`.
                self._carry_marks(old._db, writer)
                marked = "SELECT key FROM marks JOIN pages ON id = page_id"
                for (key,) in writer.db.execute(marked).fetchall():
                    writer.mark_changed(key)
                writer.finish()
            return census(old)

    def _carry_marks(self, old: sqlite3.Connection, writer: PageWriter) -> None:
        """Mark the new pages as they will be marked once identities have followed their moves."""
        writer.entries.flush()
        moves = find_moves(old, writer.db, *differences(old, writer.db))
        new_ids = {one.page_id: name for name, one in moves.moved.items() if one.page_id}
        for page_id, kind in old.execute("SELECT page_id, kind FROM marks WHERE NOT by_pattern"):
            marks.set_mark(writer.db, new_ids.get(page_id, page_id), kind, True)
            if kind == "hide":
                moves.hidden.add(page_id)
        for page_id in moves.hidden:
            marks.set_mark(writer.db, page_id, "hide", True)
        writer.db.executemany("INSERT INTO path_patterns VALUES (?, ?)", patterns(old))
        mark_matches(writer.db)

    def commit(self, staging: Store, generation: Sealed) -> Followed:
        """Change pages, terms and the generation's name in one transaction of the live store."""
        live = self._live
        built = staging.folder / GENERATIONS / generation.name
        generations.move_in(built, live.folder, generation.name)
        with live.writer() as db, Store(staging.folder) as closed, closed.read() as new:
            db.execute("ATTACH ? AS staging", (f"{staging.file.as_uri()}?mode=ro",))
            try:
                with transaction(db), live.read() as old:
                    followed = self._swap(db, old._db, new._db, generation)
                self._swapped = True
            finally:
                db.execute("DETACH staging")
        return followed

    def _swap(
        self,
        db: sqlite3.Connection,
        old: sqlite3.Connection,
        new: sqlite3.Connection,
        generation: Sealed,
    ) -> Followed:
        language = read_meta(new, "language")
        steps = journal.steps(db)
        journal.stop(db)
        with Analysis(self._live.folder) as analysis:
            analysis.split(texts_of(new, steps, language))
            analysis.borrow_lemmas(db)
            _copy_tables(db)
            generations.point_to(db, generation, db.execute(HEAD).fetchone()[0])
            analysis.lemmatise(db)
            writer = PageWriter(db, self._live.folder, language, analysis.results(db))
            writer.replaying = True
            for step in steps:
                with suppress(BadInput):  # A rename to an id that the new pages use.
                    writer.run(step)
        followed = follow_moves(old, writer, *differences(old, db))
        for page in self._dumped_marks:
            marks.restore_marks(db, page)
        mark_matches(db)
        differing = db.execute(
            """SELECT key FROM main.pages WHERE id IN (
                SELECT page_id FROM (
                    SELECT * FROM main.marks UNION ALL SELECT * FROM staging.marks
                ) GROUP BY page_id, kind HAVING count(*) = 1)"""
        )
        for (key,) in differing.fetchall():
            writer.mark_changed(key)
        writer.finish()
        db.execute(
            """DELETE FROM main.sources WHERE key NOT IN (
                SELECT key FROM staging.sources UNION SELECT source FROM main.pages)"""
        )
        return followed


def _copy_tables(db: sqlite3.Connection) -> None:
    for table in reversed(_IMPORTED_TABLES):  # Pages go last, so their triggers find nothing to do.
        db.execute(f"DELETE FROM main.{table}")
    written = f"{page_rows.PAGE_COLUMNS}, edited_fields"
    db.execute(f"INSERT INTO main.pages ({written}) SELECT {written} FROM staging.pages")
    for table in _IMPORTED_TABLES[1:]:
        db.execute(f"INSERT INTO main.{table} SELECT * FROM staging.{table}")
    # Readers keep arrays by page key, so keys must not climb with every replacement.
    db.execute(
        """UPDATE main.sqlite_sequence SET seq = (SELECT max(key) FROM staging.pages)
        WHERE name = 'pages'"""
    )
    db.execute("DELETE FROM main.spent_names")
    db.execute("INSERT OR REPLACE INTO main.sources SELECT * FROM staging.sources")
    db.execute(f"REPLACE INTO main.meta SELECT * FROM staging.meta WHERE name IN {_IMPORTED_META}")


def _written_directly(
    old: sqlite3.Connection, new: sqlite3.Connection
) -> dict[int, tuple[bool, set[int]]]:
    """What only the API has sent. By page: whether the files have it, and which entries."""
    entries: defaultdict[int, set[int]] = defaultdict(set)
    imported: dict[int, bool] = {}
    for key, page_id in old.execute("SELECT key, id FROM pages WHERE source = ?", (page_rows.API,)):
        if not page_rows.key_of(new, page_id):
            imported[key] = False
    for key, entry_id, page, page_id in old.execute(
        """SELECT entries.key, entries.id, page, pages.id
        FROM entries JOIN pages ON pages.key = page WHERE entries.source = ?""",
        (page_rows.API,),
    ):
        in_files = page_rows.key_of(new, page_id) is not None
        if entry_id is None:
            wanted = not in_files
        else:
            wanted = not new.execute("SELECT 1 FROM entries WHERE id = ?", (entry_id,)).fetchone()
        if wanted:
            imported[page] = in_files
            entries[page].add(key)
    return {key: (imported[key], entries[key]) for key in sorted(imported)}


def _carried(old: sqlite3.Connection, key: int, imported: bool, wanted: set[int]) -> Put:
    head, _ = page_rows.stored_head(old, key)
    entries = tuple(row.entry for row in page_rows.stored_entries(old, key) if row.key in wanted)
    page = Page(head.id) if imported else head
    return Put(replace(page, entries=entries), whole=not imported)


def _former_titles(db: sqlite3.Connection) -> dict[str, tuple[str, ...]]:
    titles: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for page_id, name in db.execute(
        "SELECT id, name FROM names JOIN pages ON key = page WHERE former"
    ):
        titles[page_id] += (name,)
    return titles
