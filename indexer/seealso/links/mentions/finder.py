"""The mention finder: a site's names and habits of linking, applied to one page or draft."""

import random
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from seealso.generation import first_use
from seealso.links.mentions.habits import Array, Candidate, LinkHabits
from seealso.links.mentions.names import Mention, NameSet, may_hold
from seealso.links.mentions.prose import document_prose, in_bare_line, masked, paragraphs, prose_of
from seealso.links.mentions.word_forms import base_forms, is_plain
from seealso.storage.reads import anchors
from seealso.storage.reads.anchors import Anchor, StoredText
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links
from seealso.text.words import forms

DRAFT = 0  # In place of a page's key.

# A larger site is sampled: links are counted in this much text, and less of it is read.
_CHARACTERS_TALLIED, _CHARACTERS_READ = 6_000_000, 2_000_000
_PARAGRAPHS_READ = 3  # That name a page, since writers link one of its first mentions.
_PAGES_KNOWN = 200_000  # Above this, a page's names are loaded only when a text may mention it.
_SHORTEST_PLURAL = 4  # Characters.
_QUALIFIED = re.compile(r"(.*\w.*) \([^()]+\)")

Wanted = Callable[[str, str], bool]  # Whether a text in a language is worth reading.


class EntryProse(NamedTuple):
    """The text of an entry or a draft, with its links."""

    shown: str
    passages: list[tuple[int, str]]  # The start of each, and its text with all but prose masked.
    anchors: list[Anchor]


class PageProse(NamedTuple):
    """A page or a draft, as the finder reads it."""

    key: int
    language: str
    texts: list[EntryProse]

    @property
    def linked(self) -> set[int]:
        return {page for text in self.texts for _, page in text.anchors if page}


class Place(NamedTuple):
    """Words that could link to a page."""

    target: int
    text: str  # The entry or draft that they stand in.
    start: int
    end: int
    learned: float  # The two log-odds of `LinkHabits.log_odds`.
    unlearned: float

    @property
    def merit(self) -> tuple[bool, float]:
        """Orders the places of one link. A line that looks like a heading comes last."""
        return not in_bare_line(self.text, self.start, self.end), self.learned


def stored_prose(
    snapshot: Snapshot, key: int, language: str, wanted: Wanted | None = None
) -> PageProse:
    """With `wanted`, only the first few paragraphs that it asks for are read."""
    texts, room = [], _PARAGRAPHS_READ
    for stored in anchors.texts_of(snapshot, key):
        shown, linkable = _shown(stored, language) if room else ("", "")
        parts = [(0, linkable)]
        if wanted:
            parts = [*islice((p for p in paragraphs(linkable) if wanted(p[1], language)), room)]
            room -= len(parts)
        passages = [(start, prose_of(text, language).text) for start, text in parts]
        texts.append(EntryProse(shown, passages, stored.anchors))
    return PageProse(key, language, texts)


def _shown(stored: StoredText, language: str) -> tuple[str, str]:
    """The text without its markup, and that with its headings and outside links masked."""
    # It goes piece by piece, since markup that is taken out moves what follows it.
    edges = accumulate([0, *chain.from_iterable(stored.unlinkable), len(stored.text)], max)
    pieces = [stored.text[start:end] for start, end in pairwise(edges)]
    if stored.markup:
        pieces = [parse_links(piece, language)[0] for piece in pieces]
    shown, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    return shown, masked(shown, zip(ends[::2], ends[1::2], strict=False))


def draft_prose(snapshot: Snapshot, draft: str, language: str) -> PageProse:
    """A draft's link leads to the page that its target names, or else that its words name."""
    prose, links = document_prose(draft, language)
    pages = {_linked_page(snapshot, link.target, link.words) for link in set(links)}
    return PageProse(
        DRAFT, language, [EntryProse(draft, [(0, prose)], [("", page) for page in pages])]
    )


class MentionFinder:
    """Learns once from a snapshot, and then follows the pages' names through later ones."""

    def __init__(self, snapshot: Snapshot, times_named: Callable[[], Array]) -> None:
        """`times_named` gives, by each page's key, how many pages name it."""
        self._phrases = NameSet()
        self._names: defaultdict[str, dict[int, str]] = defaultdict(dict)  # By phrase, then page.
        self._phrases_of: dict[int, list[str]] = {}
        self._anchors: defaultdict[str, Counter[int]] = defaultdict(Counter)  # Links, by phrase.
        self._linked_as: defaultdict[int, set[str]] = defaultdict(set)  # Those phrases, by page.
        self._anchor_words: Counter[str] = Counter()
        self._in_links: Counter[int] = Counter()
        self._lock = threading.Lock()
        self._position = snapshot.state().head

        languages = anchors.page_languages(snapshot)
        folder = snapshot.generation_folder(snapshot.state().generation)
        kept = first_use.stored(folder, LinkHabits)
        sample = kept.pages.tolist() if kept else _sample(snapshot, languages, _CHARACTERS_TALLIED)
        self._tallied = languages.keys() & sample
        links = set()
        for source, words, page in anchors.anchors_of(snapshot, self._tallied):
            links.add((source, self._phrases.add(words, languages[source]), page))
            self._anchor_words[words] += 1
        for _, phrase, page in sorted(links):
            self._anchors[phrase][page] += 1
            self._linked_as[page].add(phrase)
        self._in_links.update(page for _, page in {(source, page) for source, _, page in links})
        linked = self._in_links.keys()
        self._load_names(snapshot, languages if len(languages) <= _PAGES_KNOWN else linked)
        if not kept:
            read = _sample(snapshot, sample, _CHARACTERS_READ)
            documents = (stored_prose(snapshot, key, languages[key]) for key in read)
            candidates = chain.from_iterable(map(self._candidates, documents))
            kept = first_use.keep(folder, LinkHabits.fit(sample, read, times_named(), candidates))
        self._habits = kept

    def naming(self, snapshot: Snapshot, page: int) -> Wanted:
        """A quick test that every text passes which mentions the page."""
        self._catch_up(snapshot, [page])
        return may_hold({*self._phrases_of[page], *self._linked_as.get(page, ())})

    def places(
        self,
        snapshot: Snapshot,
        document: PageProse,
        likely: Iterable[int],
        only: int | None = None,
    ) -> list[Place]:
        """Where the text names pages that it does not link yet. Namesakes have a place each.

        `likely` are pages that it may mention, for a site whose names are not all loaded.
        With `only`, the places are those of that page and its namesakes.
        """
        self._catch_up(snapshot, likely)
        found = list(self._candidates(document, only))
        if not found:
            return []
        odds = zip(*self._habits.log_odds(found), strict=True)
        taken = {(one.text, one.mention.start) for one in found if one.linked}
        return [
            Place(one.target, one.text, *one.mention[:2], float(learned), float(unlearned))
            for one, (learned, unlearned) in zip(found, odds, strict=True)
            if (one.text, one.mention.start) not in taken
            and not _is_in_link(one, document)
            and _is_same_word(snapshot, one, document.language)
        ]

    def _catch_up(self, snapshot: Snapshot, needed: Iterable[int]) -> None:
        with self._lock:
            stale = {page for page in needed if page not in self._phrases_of}
            if (head := snapshot.state().head) > self._position:
                stale.update(snapshot.changed_since(self._position))
                self._position = head
            self._load_names(snapshot, stale)

    def _load_names(self, snapshot: Snapshot, pages: Collection[int]) -> None:
        for page in pages:
            for phrase in self._phrases_of.get(page, ()):
                self._names[phrase].pop(page, None)
            self._phrases_of[page] = []
        languages = anchors.page_languages(snapshot, pages) if pages else {}
        for page, name in anchors.names_of(snapshot, languages) if languages else ():
            for written, exact in _spellings(name, languages[page]):
                phrase = self._phrases.add(written, languages[page])
                self._names[phrase][page] = self._names[phrase].get(page) or written * exact
                self._phrases_of[page].append(phrase)

    def _anchors_in(self, document: PageProse) -> set[tuple[str, int]]:
        return {
            (self._phrases.add(words, document.language), page)
            for text in document.texts
            for words, page in text.anchors
            if words and page
        }

    def _candidates(self, document: PageProse, only: int | None = None) -> Iterator[Candidate]:
        """The text's links, and its mentions of the pages that it does not link."""
        source, language, linked = document.key, document.language, document.linked
        own = self._anchors_in(document) if source in self._tallied else set()
        own_words = {words for text in document.texts for words, _ in text.anchors if own}
        own_pages = {page for _, page in own}
        unplaced = linked - {
            page for text in document.texts for words, page in text.anchors if words
        }
        earlier: Counter[int] = Counter()
        for text in document.texts:
            links = _link_spans(text) if text.passages else {}
            for mention in self._phrases.mentions_in(text.passages, language):
                start, end, phrase = mention[:3]
                if only and not self._may_name(phrase, only):
                    continue
                words, names = text.shown[start:end], dict(self._names.get(phrase, ()))
                names = {page: name for page, name in names.items() if name} or names
                if source in names or not self._may_be_a_name(mention, words, language):
                    continue
                for page, count in self._anchors.get(phrase, _NO_PAGES).items():
                    if count > ((phrase, page) in own):
                        names.setdefault(page, "")
                link = links.get(start) or links.get(end - 1)
                if link and link[:2] != (start, end):
                    continue
                # A source that lists its links apart does not say where: take the first mention.
                chosen = link[2] if link else next(iter(unplaced & names.keys()), None)
                if chosen not in names and (link or not linked.isdisjoint(names)):
                    continue
                unplaced.discard(chosen)
                spelling = words
                if mention.inflected and language == "tr":  # A sözlük's links never have endings.
                    spelling = words[0] + phrase[1:]
                beside = start - 3 in links or end + 2 in links
                for page, name in names.items():
                    # An acronym in lower case is another word, unless the site links it so.
                    acronym = name.isupper() and words.islower() and words not in self._anchor_words
                    if page != source and not acronym:
                        elsewhere = (
                            self._in_links[page] - (page in own_pages),
                            self._anchors.get(phrase, _NO_PAGES)[page] - ((phrase, page) in own),
                            self._anchor_words[spelling] - (spelling in own_words),
                        )
                        yield Candidate(
                            source,
                            page,
                            mention,
                            text.shown,
                            name,
                            earlier[page],
                            beside,
                            page == chosen,
                            spelling,
                            elsewhere,
                        )
                        earlier[page] += 1

    def _may_name(self, phrase: str, page: int) -> bool:
        return page in self._names.get(phrase, ()) or page in self._anchors.get(phrase, ())

    def _may_be_a_name(self, mention: Mention, words: str, language: str) -> bool:
        """An everyday word or a number must be written as a name, or as links here have it."""
        if words in self._anchor_words or not is_plain(mention.phrase, language):
            return True
        return words[0].isupper() and not mention.opens_sentence and words != "I"


_NO_PAGES: Counter[int] = Counter()


def _sample(snapshot: Snapshot, pages: Iterable[int], most: int) -> list[int]:
    keys, characters = sorted(pages), 0
    random.Random(0).shuffle(keys)
    for count, key in enumerate(keys, 1):
        characters += 100 + anchors.characters_of(snapshot, key)
        if characters > most:
            return sorted(keys[:count])
    return sorted(keys)


def _spellings(name: str, language: str) -> Iterator[tuple[str, bool]]:
    """Each way to write the name, and whether it is exact. A singular of it is not."""
    yield name, True
    if qualified := _QUALIFIED.fullmatch(name):
        yield (name := qualified[1]), True
    if language == "en" and len(name) >= _SHORTEST_PLURAL:
        yield from ((singular, False) for singular in base_forms(name, language))


def _link_spans(text: EntryProse) -> dict[int, tuple[int, int, int | None]]:
    """The start, end and page of the link that each character is in, found by its words."""
    spans, done = {}, 0
    for words, page in text.anchors:
        start = _find_words(text.shown, words, done) if words else -1
        if start < 0 and words:
            start = _find_words(text.shown, words, 0)
        if start >= 0:
            done = start + len(words)
            spans.update(dict.fromkeys(range(start, done), (start, done, page)))
    return spans


def _find_words(text: str, words: str, start: int) -> int:
    while (start := text.find(words, start)) >= 0:
        end = start + len(words)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            break
        start += 1
    return start


def _is_in_link(candidate: Candidate, document: PageProse) -> bool:
    """The store has a link's words but not their place, so any place with those words may be it."""
    text, (start, end) = candidate.text, candidate.mention[:2]
    return any(
        (inside := words.find(text[start:end])) >= 0 and text.startswith(words, start - inside)
        for entry in document.texts
        if entry.shown is text
        for words, _ in entry.anchors
    )


def _linked_page(snapshot: Snapshot, target: str, words: str) -> int | None:
    path = unquote(target).partition("#")[0].rstrip("/").removesuffix(".md").removesuffix(".html")
    last = path.rpartition("/")[2]
    names = (target, path.lstrip("./"), last, re.sub("[-_]", " ", last), words.strip("*_` "))
    return next(filter(None, map(snapshot.find, filter(None, names))), None)


def _is_same_word(snapshot: Snapshot, candidate: Candidate, language: str) -> bool:
    """In Turkish the lemmas must agree too: altın only looks like a form of alt."""
    if language != "tr" or not candidate.mention.inflected:
        return True
    start, end, phrase = candidate.mention[:3]
    last_words = [forms(name, language)[-1] for name in (candidate.text[start:end], phrase)]
    return len(set(snapshot.term_ids(last_words, language=language))) == 1
