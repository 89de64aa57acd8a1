"""Finding each item's page, after Katz et al. (2011): by its name, its year and its kind.

The title is tried whole, without its year, with ", The" or ", Les" moved or dropped, and as each
other title in its brackets. Redirects count as titles, and a disambiguation page offers the pages
that it lists. Failing those, a page of about the same year may match by a part of the title, a
near spelling or another title in its first sentence, and such a match is doubtful.

Among the candidates the nearer year wins, and then the page with more categories that contain the
kind word, such as "film". A page more than three years off is refused, unless the catalogue's
years mostly disagree with the pages', as they do for editions of books.
"""

import re
import statistics
from collections.abc import Sequence
from functools import cache

from rapidfuzz import fuzz, process

from seealso.feedback.catalogue import titles
from seealso.feedback.catalogue.page_names import PageNames
from seealso.feedback.records import Item, Match
from seealso.storage.feedback.item_pages import linked_from

DEFAULT_KIND = "film"
# How well a name fits, and how far each year of difference counts against a page.
SAME, RESPELLED, LISTED, PART, ALIKE = 10.0, 9.0, 7.0, 6.0, 5.0
YEAR_COSTS = (0.0, 1.5, 3.0, 4.0)
NO_YEAR_COST, OTHER_KIND_COST = 2.0, 3.0
LEAST_LIKENESS = 88
LEAST_RESPELLED, LEAST_OTHER_TITLE = 12, 6  # Characters: shorter names agree by chance.
CLOSE_RIVAL = 1.0
LEAST_YEARS_SEEN = 10
NOTES = {
    PART: "only a part of the title agrees",
    ALIKE: "the title is similar, or stands in the page's first lines",
}


def match_items(
    pages: PageNames, items: Sequence[Item], kind: str = "", sample: Sequence[Item] = ()
) -> tuple[list[Match], str]:
    """The matches, and the kind word: as given, or as the items with one candidate show it.

    Where the items are not typical of their catalogue, a `sample` of it shows that in their place.
    """
    matcher = _Matcher(pages)
    found = [matcher.by_name(item) for item in items]
    typical = zip(sample or items, map(matcher.by_name, sample) if sample else found, strict=True)
    sure = [
        (item, next(iter(pages)))
        for item, pages in typical
        if len(pages) == 1 and SAME in pages.values()
    ]
    kind = kind.lower() or matcher.pages.commonest_kind([page for _, page in sure]) or ""
    # A catalogue of books may give the years of editions, which then rule out no page.
    gaps = [
        gap
        for item, page in sure
        if (gap := matcher.year_gap(page, _name_and_year(item)[1])) is not None
    ]
    matcher.years_agree = len(gaps) < LEAST_YEARS_SEEN or statistics.median(gaps) <= 1
    pairs = zip(items, found, strict=True)
    return [matcher.choose(item, pages, kind or DEFAULT_KIND) for item, pages in pairs], kind


def _name_and_year(item: Item) -> tuple[str, int | None]:
    name, year = titles.split_year(item.title)
    return name, year or item.year


def _may_be_respelling(words: str, other: str) -> bool:
    """Other numbers make a sequel, unless one name has none and a subtitle tells which it is."""
    ours, theirs = (re.findall(r"\d+", name) for name in (words, other))
    subtitled = not (ours and theirs) and not words[-1:].isdigit() and not other[-1:].isdigit()
    return len(words) >= LEAST_RESPELLED and (ours == theirs or subtitled)


class _Matcher:
    def __init__(self, pages: PageNames) -> None:
        self.pages = pages
        self.years_agree = True
        self._of_year = cache(self._names_and_leads)

    def by_name(self, item: Item) -> dict[int, float]:
        """Candidate pages, and how well their names fit."""
        found: dict[int, float] = {}

        def offer(page: int, fit: float) -> None:
            found[page] = max(fit, found.get(page, 0))

        for name in titles.names_in(_name_and_year(item)[0]):
            key, words = titles.key_of(name), titles.words_of(name)
            for page, its_name in self.pages.whole.get(key, ()):
                offer(page, SAME if titles.words_of(its_name) == words else RESPELLED)
            for page in self.pages.parts.get(key, ()):
                offer(page, PART)
            for part in titles.parts_of(name):
                for page, _ in self.pages.whole.get(titles.key_of(part), ()):
                    offer(page, PART)
        for page in [page for page in found if self.pages.facts(page).disambiguation]:
            if found.pop(page) >= RESPELLED:
                for listed in linked_from(self.pages.snapshot, page):
                    offer(listed, LISTED)
        return {p: fit for p, fit in found.items() if not self.pages.facts(p).disambiguation}

    def choose(self, item: Item, found: dict[int, float], kind: str) -> Match:
        name, year = _name_and_year(item)
        ranked = self._ranked(found, year, kind)
        if year and not (ranked and ranked[0][0] >= PART):
            found = dict.fromkeys(self._alike(name, year), ALIKE) | found
            ranked = self._ranked(found, year, kind)
        if not ranked:
            named = sorted(self.pages.facts(p).id for p, fit in found.items() if fit >= RESPELLED)
            note = "the pages of this name are of other years" if named else "no page has this name"
            return Match(str(item.id), item.title, None, "unmatched", note, tuple(named[:5]))
        (score, page), *rest = ranked
        notes = [NOTES[found[page]]] if found[page] in NOTES else []
        if (gap := self.year_gap(page, year)) and gap > 1 and self.years_agree:
            notes.append(f"the years differ by {gap}")
        if rest and score - rest[0][0] < CLOSE_RIVAL:
            notes.append("another page fits as well")
        others = tuple(self.pages.facts(other).id for _, other in rest[:5]) if notes else ()
        page_id = self.pages.facts(page).id
        return Match(
            str(item.id),
            item.title,
            page_id,
            "doubtful" if notes else "matched",
            "; ".join(notes),
            others,
        )

    def _ranked(
        self, found: dict[int, float], year: int | None, kind: str
    ) -> list[tuple[float, int]]:
        scored = []
        for page, fit in found.items():
            facts, gap = self.pages.facts(page), self.year_gap(page, year)
            evidence = facts.kind_evidence(kind)
            # A name that fits loosely needs the year, or a disambiguation page and the kind.
            if fit < RESPELLED and not (
                gap in (0, 1) or (gap is None and fit == LISTED and evidence)
            ):
                continue
            if gap is not None and gap >= len(YEAR_COSTS) and self.years_agree:
                continue
            cost = YEAR_COSTS[: gap + 1][-1] if gap is not None else NO_YEAR_COST * bool(year)
            score = fit - cost - OTHER_KIND_COST * (not evidence)
            scored.append((-score, -evidence, bool(facts.qualifier), facts.id, page))
        return [(-row[0], row[-1]) for row in sorted(scored)]

    def year_gap(self, page: int, year: int | None) -> int | None:
        years = self.pages.facts(page).years
        return min(abs(year - other) for other in years) if year and years else None

    def _alike(self, title: str, year: int) -> list[int]:
        """Pages of about that year with nearly this name, or with it as another title."""
        pages, names, leads = self._of_year(year)
        found = []
        for name in titles.names_in(title):
            words = titles.words_of(name)
            close = process.extract(words, names, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
            found += [pages[at] for other, _, at in close if _may_be_respelling(words, other)]
            if len(words) >= LEAST_OTHER_TITLE:
                found += [
                    page for page, lead in zip(pages, leads, strict=True) if f"|{words}|" in lead
                ]
        return found

    def _names_and_leads(self, year: int) -> tuple[list[int], list[str], list[str]]:
        by_year = self.pages.by_year
        pages = list(
            dict.fromkeys(p for near in (year, year - 1, year + 1) for p in by_year.get(near, ()))
        )
        facts = [self.pages.facts(page) for page in pages]
        return pages, [each.words for each in facts], [each.other_titles for each in facts]
