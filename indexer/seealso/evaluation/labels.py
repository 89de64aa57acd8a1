"""Which pages are known to be related: from a file of pairs, or from the site's own sections."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from seealso.errors import BadInput
from seealso.evaluation.see_also_sections import cut_sections
from seealso.index import Index, engine_of
from seealso.indexing import add, rebuild
from seealso.pages import Page
from seealso.progress import Progress
from seealso.query.reader import Reader
from seealso.storage.backup_copy import copy_store
from seealso.storage.reads.whole_pages import stored_pages
from seealso.storage.snapshot import Snapshot

BEST_GRADE = 4
_COLUMNS = {
    "source": ("source title", "source id", "page", "from", "kaynak"),
    "target": ("target title", "target id", "candidate", "related", "to", "hedef"),
    "grade": ("score", "label", "puan"),
}


class KnownPairs(NamedTuple):
    grades: dict[int, dict[int, int]]  # By the keys of a page and of a page for its list.
    graded: bool  # If not, only related pairs are known, and each has the best grade.
    unknown: int  # Pairs left out, because readers may see no page of that name.


def read_labels(snapshot: Snapshot, path: Path) -> KnownPairs:
    """A table of source, target and perhaps a grade: from 1 to 4, or else 0 or 1."""
    from seealso.sources.io.streams import check_exists
    from seealso.sources.tables.table import read_table

    check_exists(path)
    pairs: list[tuple[str, str, int]] = []
    roles = tuple(_COLUMNS)
    for batch in read_table(path, _COLUMNS, roles[:2], headerless=roles):
        grades = batch.numbers("grade").tolist() if "grade" in batch else [1] * len(batch)
        for row, grade in enumerate(grades):
            if grade not in range(BEST_GRADE + 1):
                raise batch.error(row, f"a grade is a whole number up to 4, not {grade:g}")
        pairs += zip(*map(batch.strings, roles[:2]), map(int, grades), strict=True)
    graded = any(grade > 1 for *_, grade in pairs)
    if graded:
        pairs = [(source, target, max(grade, 1)) for source, target, grade in pairs]
    else:
        pairs = [(source, target, BEST_GRADE) for source, target, grade in pairs if grade]
    labels = _resolved(snapshot, pairs, {}, graded)
    if not labels.grades:
        example = f", such as {pairs[0][0]!r} and {pairs[0][1]!r}" if pairs else ""
        raise BadInput(f"{path}: no row names two related pages of this index{example}")
    return labels


def section_labels(snapshot: Snapshot, progress: Progress) -> tuple[KnownPairs, list[Page]]:
    """The pairs in "See also" sections, and the pages that have one, without it."""
    progress('Finding "See also" sections', 0, None)
    pairs, pages = [], []
    for page in stored_pages(snapshot):
        cut, targets = cut_sections(page, snapshot.language)
        if targets and not page.hidden:
            pages.append(cut)
            pairs += [(page.id, target, BEST_GRADE) for target in targets]
    return _resolved(snapshot, pairs, {page.id: page.scope for page in pages}, False), pages


@contextmanager
def site_with(snapshot: Snapshot, pages: list[Page], progress: Progress) -> Iterator[Reader]:
    """A temporary index in which these pages replace their namesakes. Pages keep their keys.

    It starts as a copy of the store, so that the encoder runs only on texts that changed.
    """
    with TemporaryDirectory(prefix="seealso-", ignore_cleanup_errors=True) as folder:
        copy_store(snapshot, Path(folder), snapshot.state().generation)
        if not add(folder, pages, progress=progress).rebuilt:
            rebuild(folder, progress=progress)
        with Index(folder) as index, engine_of(index).reading() as reader:
            yield reader


def _resolved(
    snapshot: Snapshot, pairs: list[tuple[str, str, int]], scopes: dict[str, str], graded: bool
) -> KnownPairs:
    find = cache(snapshot.find)
    grades: dict[int, dict[int, int]] = defaultdict(dict)
    unknown = 0
    for source, target, grade in pairs:
        page, other = find(source), find(target, scopes.get(source, ""))
        if page is None or other is None:
            unknown += 1
        elif page != other:
            grades[page][other] = grade
    useful = {page: known for page, known in grades.items() if max(known.values()) > 1}
    return KnownPairs(useful, graded, unknown)
