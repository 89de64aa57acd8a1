"""Any site, as HTML: the pages of its sitemap, or else those that its feed and links lead to.

Titles and menus are told by comparing all pages, so each URL's parsed page is kept as a note.
A page is gone only when the site says so at the page's own URL, and while other pages still answer.
"""

import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice

from msgspec.structs import replace

from seealso.errors import SourceUnavailable
from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.html.blocks import opening
from seealso.sources.html.document import HtmlPage
from seealso.sources.html.site import Site, page_of
from seealso.sources.io.parser_pool import Spool
from seealso.sources.live.web import listings
from seealso.sources.live.web.downloads import Downloads
from seealso.sources.live.web.fetcher import Overloaded
from seealso.sources.live.web.html_records import Record, name_of, record_of, unpacked, url_of
from seealso.sources.live.web.visit import STEP, Visit

MAX_LISTED = 200_000
MAX_FOLLOWED = 10_000  # URLs found by links, of which a calendar or a search has no end.
MAX_DEPTH = 100
_FAILURES_IN_A_ROW = 3
_DOUBTS_BETWEEN_CHECKS = 20
_WITNESSES = 3
_DAY_ENDS_EVERYWHERE = 36 * 3600  # Seconds after it begins in UTC.
_RESUMED_WITHIN = 86_400  # Seconds, for a page that no sitemap dates.
_NO_PAGE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|css|js|json|xml|rss|atom|txt|pdf|docx?|xlsx?|pptx?|epub"
    r"|zip|gz|bz2|xz|tar|mp[34]|webm|ogg|woff2?|ttf|exe|dmg|iso)$",
    re.IGNORECASE,
)
# Links that act, or that show a page once more in another way.
_NOT_FOLLOWED = re.compile(
    r"[?&](action|do|oldid|diff|sort\w*|order\w*|filter[^=]*|replytocom|share|print\w*|add-to-cart"
    r"|sid|phpsessid|returnto|redirect\w*|variant|_wpnonce)=|/(log|sign)[-_]?(out|off)\b|/cart/",
    re.IGNORECASE,
)


class _Crawl:
    def __init__(self, visit: Visit, downloads: Downloads[Record]) -> None:
        self._visit, self._downloads = visit, downloads
        self._old = {key: note for key, note in visit.job.checkpoint.notes.items() if key[0] == "/"}
        self.notes: dict[str, bytes] = {}  # By address.
        self.changed = False
        self.failed: set[str] = set()  # Ids.
        self._wanted = visit.job.options.path_filter()
        self._waiting: deque[tuple[str, int]] = deque()  # With the links that led there.
        self._dates: dict[str, str] = {}  # Of every address that has been in `_waiting`.
        self._follows_links = True
        self._witnesses: list[Record] = []  # Pages that are believed to be there,
        self._doubted: list[Record] = []  # and those that were there, and are not as they were.
        self._doubts = self._failures = 0

    def run(self) -> None:
        visit = self._visit
        self._read_listings()
        if self._follows_links:
            self._add(visit.entrance.start)
        self._drain()
        self._add_forgotten()
        self._drain()
        if self._doubts or not self._old:
            self._check_site()
        if self._follows_links and len(self._dates) >= MAX_FOLLOWED:
            visit.job.warn(
                f"{visit.entrance.start}: links were followed only to the limit of "
                f"{MAX_FOLLOWED:,} addresses; give the site a sitemap, and sync with --full"
            )

    def _add_forgotten(self) -> None:
        """The pages that the index has, and that are no longer listed or linked to."""
        for key in sorted(self._old.keys() - self._dates.keys()):
            old = unpacked(self._old[key])
            if old and old.page:
                self._add(old.url, MAX_DEPTH)
            elif old and old.leads_to and addresses.address_of(old.leads_to) in self._dates:
                self.notes[key] = self._old[key]  # Old links may still go through it.
            else:
                self.changed = True
        for name in sorted(self._visit.job.checkpoint.known_ids()):  # These may have no note.
            url = url_of(name, self._visit.entrance.start)
            if self._visit.covers(url) and self._is_wanted(url):
                self._add(url, MAX_DEPTH)

    def _read_listings(self) -> None:
        visit, foreign = self._visit, 0
        entries = listings.read(visit.fetcher, visit.entrance.listings, visit.job.warn)
        for url, date, is_sitemap in entries:
            if not visit.fetcher.is_own(url):
                foreign += 1
            elif visit.covers(url):
                self._follows_links &= not is_sitemap
                if self._is_wanted(url):
                    self._add(url, date=date)
                    visit.check_count(len(self._dates), MAX_LISTED)
        if foreign:
            visit.job.warn(f"{visit.entrance.start}: left out {foreign:,} URLs of other hosts")
        # A sitemap that is empty for a moment must not bring in all that links lead to.
        self._follows_links &= visit.recall("follows links", bool) is not False
        visit.note("follows links", self._follows_links)

    def _is_wanted(self, url: str) -> bool:
        return self._wanted(name_of(url), addresses.file_path(addresses.split(url)))

    def _add(self, url: str, depth: int = 0, date: str = "") -> None:
        url, key = url.partition("#")[0], addresses.address_of(url)
        if key not in self._dates and not _NO_PAGE.search(addresses.split(url).path):
            self._dates[key] = date
            self._waiting.append((url, depth))

    def _drain(self) -> None:
        while self._waiting:
            url, depth = self._waiting.popleft()
            if (key := addresses.address_of(url)) in self.notes:  # A redirect has led there.
                continue
            record = self._current(url, key)
            if record and record.leads_to:
                self._add(record.leads_to, depth, self._dates[key])
            for link in record.links if record and depth < MAX_DEPTH else ():
                if len(self._dates) < MAX_FOLLOWED:
                    self._add(link, depth + 1)
            self._visit.job.progress(STEP, len(self.notes), len(self._dates))

    def _current(self, url: str, key: str) -> Record | None:
        old, date = unpacked(self._old.get(key)), self._dates[key]
        if old and self._is_fresh(old, date):
            return self._keep(old, old)
        if not self._old and (earlier := self._downloads.get(key)):
            is_recent = not date and time.time() - earlier.fetched_at < _RESUMED_WITHIN
            if self._is_fresh(earlier, date) or (is_recent and self._visit.fetcher.allows(url)):
                return self._keep(earlier, None)
        try:
            new = self._fetch(old.url if old else url, old)
        except SourceUnavailable as error:
            self._failures += 1
            self.failed.add(name_of(url))
            if isinstance(error, Overloaded) or len(self._dates) == 1:
                raise
            self._visit.job.warn(f"{error}; this page waits for the next sync")
            self._doubt(now=self._failures % _FAILURES_IN_A_ROW == 0)
            if old:
                self.notes[key] = self._old[key]
            return old
        self._failures = 0
        if new.may_be_a_notice and not old:
            self._doubt(now=True)
        new.listed_date = date
        if (landed := addresses.address_of(new.url)) != key:
            if new.page and self._visit.covers(new.url) and landed not in self.notes:
                new.listed_date = self._dates.setdefault(landed, date)
                self._keep(new, unpacked(self._old.get(landed)))
            is_inside = new.page and self._visit.covers(new.url)
            links = new.links if is_inside else []
            new = Record(url, None, new.url if is_inside else "", links, {}, date, new.fetched_at)
        return self._keep(new, old)

    def _is_fresh(self, record: Record, date: str) -> bool:
        if not date or date != record.listed_date or (record.page and record.page.is_scheduled):
            return False
        if record.page is None and not record.leads_to:  # Listed but missing, perhaps not for long.
            return False
        # A date without a time does not tell of a second edit on that day.
        if day := re.fullmatch(r"(2\d\d\d)-(0[1-9]|1[0-2])-([0-3]\d)", date):
            year, month, days = map(int, day.groups())
            start = datetime(year, month, 1, tzinfo=UTC).timestamp() + (days - 1) * 86_400
            if record.fetched_at < start + _DAY_ENDS_EVERYWHERE <= time.time():
                return False
        return self._visit.fetcher.allows(record.url)

    def _fetch(self, url: str, old: Record | None = None) -> Record:
        lasting = old if old and old.page and not old.page.is_scheduled else None
        conditions = lasting.conditions if lasting else None
        answer = self._visit.fetcher.get(url, conditions, only_html=True)
        if lasting and answer.status == 304:
            return replace(lasting, fetched_at=time.time() if lasting.listed_date else 0)
        record = record_of(answer, self._visit.job.options)
        if record.may_be_a_notice and lasting and not lasting.may_be_a_notice:
            raise answer.failure("the site shows a maintenance page")
        record.links = list(filter(self._may_follow, record.links if self._follows_links else ()))
        return record

    def _may_follow(self, url: str) -> bool:
        visit = self._visit
        is_inside = len(url) < 2_000 and visit.fetcher.is_own(url) and visit.covers(url)
        return is_inside and not _NOT_FOLLOWED.search(url)

    def _keep(self, new: Record, old: Record | None) -> Record:
        key = addresses.address_of(new.url)
        if new.page and not self._is_wanted(new.url):
            new = replace(new, page=None)
        if not new.listed_date:  # It is asked for at every sync, and its note need not change.
            unchanged = old and replace(new, fetched_at=old.fetched_at) == old
            new = old if old and unchanged else new
        self.notes[key] = self._old[key] if new is old else new.packed()
        self.changed |= not old or (old.page, old.leads_to) != (new.page, new.leads_to)
        if new.is_shown and not (self._old or new.may_be_a_notice):
            self._downloads.put(key, new)
        if old and new is not old and old.is_shown and not old.resembles(new):
            if len(self._doubted) < _WITNESSES:
                self._doubted.append(old)
            self._doubt()
        elif new.is_shown and len(self._witnesses) < _WITNESSES:
            self._witnesses.append(new)
        return new

    def _doubt(self, now: bool = False) -> None:
        self._doubts += 1
        if now or self._doubts % _DOUBTS_BETWEEN_CHECKS == 0:
            self._check_site()

    def _check_site(self) -> None:
        """Raise unless the site still gives a known page, or at least two that differ.

        A site that is down may answer every URL with 404, a login form or one and the same notice.
        """
        known = self._witnesses + self._doubted
        if len(known) < _WITNESSES:
            unread = (unpacked(note) for key, note in self._old.items() if key not in self.notes)
            known += islice((old for old in unread if old and old.is_shown), _WITNESSES)
        seen: list[Record] = []
        for witness in known:
            if (now := self._fetch(witness.url)).is_shown:
                if witness.resembles(now) or any(not one.resembles(now) for one in seen):
                    return
                seen.append(now)
        if known or self._failures:
            self._downloads.clear()
            raise SourceUnavailable(
                f"{self._visit.entrance.start}: the site seems to be down, since it no longer "
                "gives the pages that it gave; if it has changed for good, sync with --full"
            )


class _LiveSite(Site):
    """Here every page's URL is known, and its query is a part of it."""

    def __init__(self, pages: Spool[HtmlPage], urls: dict[str, str], redirects: dict[str, str]):
        self._urls = urls
        self._by_address = {addresses.address_of(url): name for name, url in urls.items()}
        for old, new in redirects.items():
            if name := self._by_address.get(addresses.address_of(new)):
                self._by_address[old] = name
        super().__init__(pages, list(urls), None)

    def resolver(self, page: HtmlPage) -> Callable[[str], str | None]:
        base = addresses.split(page.base, self._urls[page.name]).geturl()

        @cache
        def resolve(href: str) -> str | None:
            address = addresses.address_of(addresses.split(href, base).geturl())
            name = self._by_address.get(address) or self._by_address.get(address.partition("?")[0])
            return name and self.moved.get(name, name)

        return resolve

    def page_url(self, page: HtmlPage) -> str:
        return self._urls[page.name]


def read_site(visit: Visit) -> Iterator[Page]:
    checkpoint = visit.job.checkpoint
    with Downloads(checkpoint.unfinished, Record) as downloads:
        crawl = _Crawl(visit, downloads)
        crawl.run()
    is_first = not any(key[0] == "/" for key in checkpoint.notes)
    others = {key: note for key, note in checkpoint.notes.items() if key[0] != "/"}
    checkpoint.notes = others | crawl.notes
    if not (crawl.changed or is_first):
        checkpoint.deleted = set()
        return
    urls, redirects, texts = {}, {}, set()
    with Spool[HtmlPage]() as pages:
        for key in sorted(crawl.notes):
            record = unpacked(crawl.notes[key])
            if record and record.page:
                urls[record.page.name] = record.url
                pages.append(record.page)
                texts.add(hash((record.page.title, opening(record.page.blocks))))
            elif record and record.leads_to:
                redirects[key] = record.leads_to
        if is_first and len(texts) == 1 and (len(urls) > 1 or not visit.entrance.listings):
            raise SourceUnavailable(
                f"{visit.entrance.start}: no sitemap, feed or link leads to a second page; "
                "the site may be down, or may draw its pages with scripts"
            )
        site = _LiveSite(pages, urls, redirects)
        for page in (page_of(site, page) for page in pages if page.name not in site.moved):
            page.url = addresses.served_at(page.url, visit.job.options.base_url)
            yield page
    if crawl.failed & (known := checkpoint.known_ids()):
        checkpoint.deleted = known - crawl.failed - (urls.keys() - site.moved.keys())
