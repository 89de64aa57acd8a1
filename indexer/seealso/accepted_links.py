"""The link suggestions that editors have accepted, as edits for a wiki or for Markdown files."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from seealso.changes import JudgeLink
from seealso.errors import BadInput
from seealso.index import Index, engine_of
from seealso.indexing.inputs import Source, as_read_before
from seealso.links.edits.accepted import EditRow, as_edit, placed
from seealso.links.edits.markdown import FileEdit, MarkdownFolder, Skipped, unreadable_paths
from seealso.links.suggestions import finder_of
from seealso.queries import LinkSuggestion
from seealso.query.page_facts import orphaned
from seealso.query.reader import Reader
from seealso.signals.links import Links
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.storage.provenance import known_sources
from seealso.storage.reads.accepted_links import Accepted, accepted_pairs
from seealso.storage.reads.anchors import texts_of
from seealso.storage.reads.lookup import spelling
from seealso.workers import Workers

__all__ = ["AcceptedLinks", "EditRow", "FileEdit", "Skipped"]


class AcceptedLinks:
    """Those between pages that readers may see."""

    def __init__(self, index: Index) -> None:
        self._index, self._engine = index, engine_of(index)

    def progress(self) -> dict[str, int]:
        """How many are `made` and `waiting`, and how many `orphans` there are now.

        `promised` of those have a waiting link. `adopted` pages would be orphans but for made ones.
        """
        with self._engine.reading() as reader:
            pairs, lonely = accepted_pairs(reader.snapshot), orphaned(reader)
            in_links, wanted = reader.generation[Links].in_links, reader.table.recommendable
            made = Counter(reader.numbers(pair.target for pair in pairs if pair.made))
            waiting = Counter(reader.numbers(pair.target for pair in pairs if not pair.made))
            return {
                "made": made.total(),
                "waiting": waiting.total(),
                "orphans": int(lonely.sum()),
                "promised": sum(bool(lonely[page]) for page in waiting),
                "adopted": sum(bool(wanted[p] and in_links[p] == n) for p, n in made.items()),
            }

    def rows(
        self, after: int = 0, most: int = -1, page_id: str = "", made: bool | None = None
    ) -> tuple[list[EditRow], int | None]:
        """A row for each, in the order of accepting, and the `after` that gives the next ones.

        `page_id` keeps those from and to one page, and `made` those that are made or are not.
        """
        with self._engine.reading() as reader:
            pairs = accepted_pairs(reader.snapshot, after, most, page_id, made)
            links = _placed(reader, pairs)
        rows = [as_edit(link, bool(pair.made)) for pair, link in zip(pairs, links, strict=True)]
        return rows, pairs[-1].turn if len(pairs) == most else None

    def with_sentence(self, change: JudgeLink) -> JudgeLink:
        """An acceptance, with the sentence that is suggested for it now."""
        if change.verdict != "accepted":
            return change
        with self._engine.reading() as reader:
            names = map(spelling, (change.source, change.target))
            source, target = map(reader.snapshot.find, names)
            if not (source and target):
                return change
            (link,) = _placed(reader, [Accepted(0, source, target, False, None)])
        return replace(change, sentence=link.sentence)

    def file_edits(self, folder: Path, warn: Warn = ignore) -> list[FileEdit | Skipped]:
        """What would put the waiting links into the folder's Markdown. Nothing is written."""
        if folder.is_file():
            raise BadInput(
                f"{folder} is no folder of Markdown; get its edits with --export edits.csv"
            )
        with self._engine.reading() as reader:
            snapshot = reader.snapshot
            if not (pairs := accepted_pairs(snapshot, made=False)):
                return []
            links = _placed(reader, pairs)
            indexed = {
                link.source.id: [entry.text for entry in texts_of(snapshot, pair.source)]
                for pair, link in zip(pairs, links, strict=True)
            }
            language, known = snapshot.language, known_sources(snapshot)
        options = ReadOptions(exclude_paths=tuple(unreadable_paths(folder, warn)))
        source = as_read_before(Source("", folder, options), known, self._index.folder)
        with Workers(None) as workers:
            encoding = json.loads(source.options).get("encoding")
            files = MarkdownFolder(folder, source.records(workers, warn), encoding)
        if not files.notes:
            raise BadInput(
                f"{folder} holds no Markdown pages; get the edits with --export edits.csv"
            )
        return list(files.edits(links, indexed, language))


def _placed(reader: Reader, pairs: list[Accepted]) -> list[LinkSuggestion]:
    return list(placed(reader.snapshot, finder_of(reader), pairs)) if pairs else []
