"""A MediaWiki, through its Action API.

The notes hold each title's revision and redirect. A sync asks the recent changes which titles to
look at, and lists all titles only when the wiki's own counts show that those leave something out.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import Any
from unicodedata import normalize
from urllib.parse import parse_qs, quote

import msgspec

from seealso.errors import SourceUnavailable
from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.live.web.downloads import Downloads
from seealso.sources.live.web.fetcher import MAX_LISTING_SIZE, with_query
from seealso.sources.live.web.visit import MAX_API_PAGES, STEP, Visit, is_within
from seealso.sources.wiki.mediawiki import (
    Revision,
    Titles,
    article_pages,
    redirect_target,
    url_start_of,
    wiki_with,
)

_COMMON = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
_CONCLUSIVE = {"revisions", "missing", "invalid"}  # A long result has each page in several parts.
_TITLES_A_REQUEST = 50  # The API's limit for a visitor.
_LONGEST_QUERY = 6_000  # Servers refuse a request line of 8 KiB.
_OVERLAP = timedelta(seconds=30)  # A change may be listed a little later than its time says.
_PAGES_ADDED = {"delete": -1, "delete_redir": -1, "delete_redir2": -1, "restore": 1, "upload": 1}


class _Title(msgspec.Struct, array_like=True):
    revision: int
    redirect: str = ""


class _Cursor(msgspec.Struct):
    time: str
    seen: set[int]  # The changes since then that have been applied.
    pages: int
    edits: int


class _Fetched(msgspec.Struct):
    number: int
    revision: Revision


class _DeniedError(SourceUnavailable):
    """An extension keeps one of the pages from visitors."""


class _Api:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit

    def query(self, **parameters: object) -> Iterator[dict[str, Any]]:
        """Each part of the result, to the end."""
        visit, seen = self._visit, set()
        continuation: dict[str, object] = {}
        while True:
            url = with_query(visit.entrance.api, _COMMON | parameters | continuation)
            answer = visit.fetcher.get(url, limit=MAX_LISTING_SIZE)
            result = answer.json(dict[str, Any])
            if error := result.get("error"):
                failure = answer.failure(f"the wiki answered {str(error.get('info'))[:200]!r}")
                raise _DeniedError(failure) if error.get("code") == "accessdenied" else failure
            continuation = result.get("continue", {})
            if not (continuation or "batchcomplete" in result) or str(continuation) in seen:
                raise answer.failure("the wiki's listing breaks off, or goes round in circles")
            seen.add(str(continuation))
            visit.check_count(len(seen), MAX_API_PAGES // 10)
            yield result.get("query", {}) | {"now": result.get("curtimestamp")}
            if not continuation:
                return

    def pages(self, **parameters: object) -> Iterator[dict[str, Any]]:
        return (page for part in self.query(**parameters) for page in part.get("pages", ()))

    def latest(self, titles: list[str]) -> Iterator[tuple[str, _Fetched | None]]:
        """Each title's latest revision, or None where the wiki says that it has no such article."""
        details = {"rvprop": "ids|timestamp|content", "rvslots": "main"}
        try:
            pages = list(self.pages(prop="info|revisions", titles="|".join(titles), **details))
        except _DeniedError:
            if len(titles) == 1:
                yield titles[0], None
            else:
                yield from (found for title in titles for found in self.latest([title]))
            return
        answered = {page["title"]: page for page in pages if page.keys() & _CONCLUSIVE}
        for title in titles:
            page = answered[title]
            revision = page.get("revisions", [{}])[0]
            slot = revision.get("slots", {}).get("main", revision)  # Before 1.32, there are none.
            if slot.get("contentmodel") != "wikitext" or "content" not in slot:
                yield title, None
                continue
            text = normalize("NFC", slot["content"].strip())
            redirect = redirect_target(text, is_marked=bool(page.get("redirect")))
            found = Revision(title, text, revision["timestamp"], redirect)
            yield title, _Fetched(revision["revid"], found)


class _Reading:
    def __init__(self, visit: Visit, downloads: Downloads[_Fetched]) -> None:
        self._visit, self._downloads, self._api = visit, downloads, _Api(visit)
        wanted = "general|namespaces|namespacealiases|statistics"
        (self._site,) = self._api.query(meta="siteinfo", siprop=wanted, curtimestamp=1)
        general, spaces = self._site["general"], list(self._site["namespaces"].values())
        names = [
            (space[key], space["id"])
            for space in spaces + self._site["namespacealiases"]
            for key in ("name", "canonical", "alias")
            if space.get(key)
        ]
        self._wiki = wiki_with(names, general["case"])
        self._url_start = url_start_of(general["base"], visit.job.options)
        self._part = self._wiki.title(_named_title(visit, general))
        if self._part == general["mainpage"]:
            self._part = ""
        visit.check_rules(names, general["case"], self._url_start, self._part)
        self._old = visit.recall("titles", dict[str, _Title]) or {}
        self._titles = dict(self._old)
        self._fetched: set[str] = set()

    def pages(self) -> Iterator[Page]:
        visit, job = self._visit, self._visit.job
        touched = self._recent_changes()
        self._fetch(self._differing() if touched is None else dict.fromkeys(touched, 0))
        if self._old and not self._fetched:
            job.checkpoint.deleted = set()
            return
        if self._old:
            self._fetch(dict.fromkeys(self._affected() - self._fetched, 0))
        titles = self._names(self._titles)
        visit.note("titles", self._titles)
        articles = [
            title
            for title in sorted(self._fetched & self._titles.keys())
            if not self._titles[title].redirect and is_within(title, self._part)
        ]
        revisions = (found.revision for found in map(self._downloads.get, articles) if found)
        gone = set(self._fetched)
        for page in article_pages(revisions, titles, self._url_start, job.options, job.workers):
            if not page.url or job.options.base_url or visit.fetcher.allows(page.url):
                gone.discard(page.id)
                yield page
        job.checkpoint.deleted = gone if self._old else None

    def _names(self, known: dict[str, _Title]) -> Titles:
        titles = Titles(self._wiki)
        for title in sorted(known):
            titles.add(title, known[title].redirect)
        return titles

    def _recent_changes(self) -> set[str] | None:
        """The articles that have changed, or None if only a listing of all can tell."""
        visit, counts = self._visit, self._site["statistics"]
        cursor = visit.recall("cursor", _Cursor)
        since = f"{datetime.fromisoformat(self._site['now']) - _OVERLAP:%Y-%m-%dT%H:%M:%SZ}"
        must_list = not (cursor and self._old) or visit.is_due_for_listing()
        parts = self._api.query(
            list="recentchanges",
            rcstart=cursor.time if cursor and not must_list else since,
            rcdir="newer",
            rctype="edit|new|log",
            rcprop="ids|title|timestamp|loginfo",
            rclimit="max",
        )
        changes = [change for part in parts for change in part["recentchanges"]]
        seen = {change["rcid"] for change in changes if change["timestamp"] >= since}
        visit.note("cursor", _Cursor(since, seen, counts["pages"], counts["edits"]))
        if must_list or not cursor:
            return None
        changes = [change for change in changes if change["rcid"] not in cursor.seen]
        kinds = Counter(change["type"] for change in changes)
        added, touched = kinds["new"], set()
        for change in changes:
            details = change.get("logparams") or {}
            if change.get("logtype") in ("delete", "upload"):
                added += _PAGES_ADDED.get(change["logaction"], 0)
            elif change.get("logtype") == "move":
                added += not details.get("suppressredirect")
            if change.get("ns") == 0:
                touched.add(change["title"])
            if 0 in (details.get("target_ns"), details.get("dest_ns")):
                touched.add(details.get("target_title") or details["dest_title"])
        # Imports, scripts and suppressed deletions are in the counts, but not among the changes.
        # A move makes two revisions.
        most_edits = len(changes) + kinds["log"]
        if counts["pages"] != cursor.pages + added or counts["edits"] > cursor.edits + most_edits:
            return None
        return touched

    def _differing(self) -> dict[str, int]:
        """The latest revision of each title that is not as noted; 0 for one that is not listed."""
        listed = {}
        for page in self._api.pages(generator="allpages", gaplimit="max", prop="info"):
            if is_within(page["title"], self._part) or page.get("redirect"):
                listed[page["title"]] = page["lastrevid"]
                self._visit.check_count(len(listed))
                self._visit.job.progress("Listing pages", len(listed), None)
        self._visit.note_listing()
        noted = {title: known.revision for title, known in self._old.items()}
        return {
            title: listed.get(title, 0)
            for title in listed.keys() | noted.keys()
            if listed.get(title) != noted.get(title)
        }

    def _affected(self) -> set[str]:
        """The articles whose aliases, or whose links through a redirect, are no longer right."""
        before, titles = self._names(self._old), self._names(self._titles)
        redirects = before.redirects.keys() | titles.redirects.keys()
        turned = [title for title in redirects if before.final(title) != titles.final(title)]
        affected = {names.final(title) for title in turned for names in (before, titles)}
        for batch in _batches(turned):
            linking = {"generator": "linkshere", "glhnamespace": 0, "glhlimit": "max"}
            affected.update(page["title"] for page in self._api.pages(titles=batch, **linking))
        return affected & self._titles.keys()

    def _fetch(self, revisions: dict[str, int]) -> None:
        """Fetch these titles, but for those whose revision an interrupted reading has left."""
        lacking = []
        for title, number in sorted(revisions.items()):
            if (earlier := self._downloads.get(title)) and earlier.number == number:
                self._learn(title, earlier)
            else:
                lacking.append(title)
        for batch in _batches(lacking):
            for title, found in self._api.latest(batch.split("|")):
                self._learn(title, found)
                if found:
                    self._downloads.put(title, found)
            self._visit.job.progress(STEP, len(self._fetched), len(revisions))

    def _learn(self, title: str, found: _Fetched | None) -> None:
        self._fetched.add(title)
        if found:
            self._titles[title] = _Title(found.number, found.revision.redirect)
        else:
            self._titles.pop(title, None)


def _batches(titles: Collection[str]) -> Iterator[str]:
    batch: list[str] = []
    for title in titles:
        if (
            len(batch) == _TITLES_A_REQUEST
            or len(quote("|".join([*batch, title]))) > _LONGEST_QUERY
        ):
            yield "|".join(batch)
            batch = []
        batch.append(title)
    if batch:
        yield "|".join(batch)


def _named_title(visit: Visit, general: dict[str, Any]) -> str:
    """The article that the user's address names, if it names one."""
    url = addresses.split(visit.entrance.start)
    if titles := parse_qs(url.query).get("title"):
        return titles[0]
    before, _, _ = general["articlepath"].partition("$1")
    is_article = url.path.startswith(before) and not url.path.endswith(".php")
    return url.path.removeprefix(before).rstrip("/") if is_article and visit.entrance.path else ""


def read_wiki(visit: Visit) -> Iterator[Page]:
    with Downloads(visit.job.checkpoint.unfinished, _Fetched) as downloads:
        try:
            yield from _Reading(visit, downloads).pages()
        except (KeyError, TypeError, AttributeError) as error:
            message = f"{visit.entrance.api}: the wiki's answer is incomplete ({error!r})"
            raise SourceUnavailable(message) from error
