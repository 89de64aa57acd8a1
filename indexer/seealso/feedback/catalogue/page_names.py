"""The index's pages as the matcher sees them: by name, with their years and kinds."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from seealso.feedback.catalogue import titles
from seealso.storage.feedback import item_pages
from seealso.storage.snapshot import Snapshot

LEAD_CHARACTERS = 300

_VERB = re.compile(r" (?:is|was) (?:an?|the) ")
_BETWEEN_NAMES = re.compile(r"""[():;,"“”]| (?:as|or|titled?|aka|lit\.) """)


@dataclass(frozen=True)
class PageClues:
    id: str
    title: str
    disambiguation: bool
    categories: tuple[str, ...]  # In lower case, like the next two.
    qualifier: str
    lead: str

    @cached_property
    def years(self) -> frozenset[int]:
        """When the page says that its subject came out."""
        own_name = titles.split_qualifier(self.title)[0].lower()
        lead = self.lead.replace(own_name, "")  # "2001: A Space Odyssey is a 1968 film".
        stated = titles.YEARS.findall(self.qualifier) + titles.YEARS.findall(lead)[:1]
        filed = [name[:4] for name in self.categories if titles.YEARS.match(name)]
        return frozenset(map(int, stated + filed))

    @cached_property
    def words(self) -> str:
        return titles.words_of(titles.split_qualifier(self.title)[0])

    @cached_property
    def other_titles(self) -> str:
        """The names before the lead's verb, between bars: "X (Italian: Y), also known as Z, is"."""
        subject, *rest = _VERB.split(self.lead, 1)
        names = [subject, *_BETWEEN_NAMES.split(subject)] if rest else []
        return "|".join(["", *map(titles.words_of, names), ""])

    def kind_evidence(self, kind: str) -> int:
        """The paper's count of categories that contain the word, and the title and lead too."""
        counted = sum(kind in name for name in self.categories)
        return counted + 3 * (kind in self.qualifier) + (kind in self.lead)

    def kind_words(self) -> set[str]:
        """The last words, which say what a thing is: "1995 film", "French novels"."""
        words = re.findall(r"(?m)[^\W\d]{3,}$", "\n".join([self.qualifier, *self.categories]))
        return {word.removesuffix("s") for word in words}


class PageNames:
    """Hidden pages are here too, so that their items are hidden with them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._facts: dict[int, PageClues] = {}
        self.whole: dict[str, list[tuple[int, str]]] = defaultdict(list)  # Key -> (page, name).
        self.parts: dict[str, list[int]] = defaultdict(list)
        for page, full_name in item_pages.titles_and_aliases(snapshot):
            for name in {full_name, titles.split_qualifier(full_name)[0]}:
                self.whole[titles.key_of(name)].append((page, name))
            for part in titles.parts_of(titles.split_qualifier(full_name)[0]):
                self.parts[titles.key_of(part)].append(page)

    def facts(self, page: int) -> PageClues:
        if page not in self._facts:
            page_id, title, disambiguation, lead = item_pages.opening(
                self.snapshot, page, LEAD_CHARACTERS
            )
            categories = tuple(name for _, name in item_pages.categories(self.snapshot, [page]))
            qualifier, lead = titles.split_qualifier(title)[1].lower(), lead.lower()
            disambiguation = (
                disambiguation or qualifier == "disambiguation" or " may refer to" in lead
            )
            self._facts[page] = PageClues(
                page_id, title, bool(disambiguation), categories, qualifier, lead
            )
        return self._facts[page]

    @cached_property
    def by_year(self) -> dict[int, list[int]]:
        pages = defaultdict(list)
        for page in item_pages.all_keys(self.snapshot):
            for year in self.facts(page).years:
                pages[year].append(page)
        return dict(pages)

    def commonest_kind(self, pages: list[int]) -> str | None:
        """The word that most of these pages' categories and qualifiers share."""
        kinds = [words for page in pages if (words := self.facts(page).kind_words())]
        tally = Counter(word for words in kinds for word in sorted(words))
        if len(kinds) >= 3 and (best := tally.most_common(1)[0])[1] * 2 > len(kinds):
            return best[0]
        return None


class NameCache:
    """Keeps the names between calls, for as long as no page changes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: tuple[object, PageNames] | None = None

    @contextmanager
    def of(self, snapshot: Snapshot) -> Iterator[PageNames]:
        with self._lock:
            version = (snapshot.epoch, snapshot.state())
            if self._kept is None or self._kept[0] != version:
                self._kept = (version, PageNames(snapshot))
            self._kept[1].snapshot = snapshot
            yield self._kept[1]
