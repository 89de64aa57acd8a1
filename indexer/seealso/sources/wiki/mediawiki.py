"""MediaWiki XML dumps. A quick first pass finds the redirects, and any damage."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element

from seealso.errors import BadInput
from seealso.pages import Page, parsed_entry
from seealso.sources import addresses
from seealso.sources.io.parser_pool import parse_all
from seealso.sources.io.xml_records import read_records, text_of
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.sources.paywalls import public_part
from seealso.sources.tables.dates import iso_or_none
from seealso.sources.wiki.wikitext import CANONICAL_NAMESPACES, Article, Wiki, namespace_key
from seealso.workers import Workers

_REDIRECT = re.compile(
    r"#(?:REDIRECT(?:ION)?|YÖNLENDİR(?:ME)?|WEITERLEITUNG|REDIRECCIÓN|RINVIA|DOORVERWIJZING"
    r"|REDIRECIONAMENTO|PATRZ|ПЕРЕНАПРАВЛЕНИЕ)[\s:]*\[\[([^\]|]+)",
    re.IGNORECASE,
)
_LONGEST_REDIRECT_CHAIN = 10


@dataclass(frozen=True, slots=True)
class Revision:
    title: str
    text: str
    time: str
    redirect: str


class _Dump:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._options = path, options
        self.wiki = Wiki()
        self.others = 0  # Pages that are no articles.
        self.url_start = url_start_of("", options)

    def latest_revisions(self, warn: Warn = ignore) -> Iterator[Revision]:
        """The latest revision of each page in the articles' namespace."""
        latest: tuple[str, int, str] | None = None
        tags = ("siteinfo", "page", "revision", "logitem", "upload")
        for line, element in read_records(self._path, tags, self._options.encoding, warn):
            if element.tag == "siteinfo":
                self._learn_site(element)
            elif element.tag == "revision":
                number = text_of(element, "id")[:18]
                order = text_of(element, "timestamp"), int(number) if number.isdecimal() else 0
                if text_of(element, "model") in ("", "wikitext") and (
                    latest is None or order >= latest[:2]
                ):
                    latest = *order, text_of(element, "text")
            elif element.tag == "page":
                title, namespace = text_of(element, "title"), text_of(element, "ns")
                if not title:
                    raise BadInput(f"{self._path}, line {line}: the page has no title")
                if latest and (namespace or str(self.wiki.namespace(title))) == "0":
                    yield Revision(title, latest[2], latest[0], _redirect(element, latest[2]))
                else:
                    self.others += 1
                latest = None

    def _learn_site(self, site: Element) -> None:
        names = [
            (name.text, int(key))
            for name in site.iter("namespace")
            if name.text and re.fullmatch(r"-?\d{1,9}", key := name.get("key", ""))
        ]
        self.wiki = wiki_with(names, text_of(site, "case"))
        self.url_start = url_start_of(text_of(site, "base"), self._options)


def wiki_with(namespaces: Iterable[tuple[str, int]], case: str) -> Wiki:
    names = {namespace_key(name): number for name, number in namespaces}
    turkish = names.get("kullanıcı") == 2 or names.get("şablon") == 10
    return Wiki(CANONICAL_NAMESPACES | names, case != "case-sensitive", turkish)


def url_start_of(main_page_url: str, options: ReadOptions) -> str | None:
    if options.base_url:
        return options.base_url.rstrip("/") + "/"
    start = re.match(r"https?://.*[?&]title=|https?://.*/", main_page_url)
    return start[0] if start else None


def _redirect(page: Element, text: str) -> str:
    mark = page.find("redirect")
    if mark is not None and (title := mark.get("title")):
        return title
    return redirect_target(text, is_marked=mark is not None)


def redirect_target(text: str, is_marked: bool) -> str:
    match = re.search(r"\[\[([^\]|]+)", text) if is_marked else _REDIRECT.match(text)
    return match[1] if match else ""


class Titles:
    """What has to be known of all titles before a link can be read."""

    def __init__(self, wiki: Wiki) -> None:
        self.wiki = wiki
        self.redirects: dict[str, str] = {}
        self._prefixes: set[str] = set()
        self._slashed: set[str] = set()

    def add(self, title: str, redirect: str) -> None:
        if redirect:
            self.redirects[title] = self.wiki.title(redirect.lstrip(": "))
        if ":" in title:
            self._prefixes.add(namespace_key(title.partition(":")[0]))
        if title.startswith("/"):
            self._slashed.add(title)

    def rules(self) -> Wiki:
        return replace(
            self.wiki, own_prefixes=frozenset(self._prefixes), slashed=frozenset(self._slashed)
        )

    def final(self, title: str) -> str:
        for _ in range(_LONGEST_REDIRECT_CHAIN):
            title = self.redirects.get(title) or title
        return title


def read_dump(
    path: Path, options: ReadOptions, workers: Workers | None, warn: Warn
) -> Iterator[Page]:
    dump = _Dump(path, options)
    titles, count = Titles(dump.wiki), 0
    for revision in dump.latest_revisions(warn):
        titles.wiki = dump.wiki  # The dump describes its wiki before the first page.
        titles.add(revision.title, revision.redirect)
        count += 1
    if dump.others > count:
        warn(f"{path}: only articles are read; left out {dump.others:,} pages of other kinds")
    articles = (revision for revision in dump.latest_revisions() if not revision.redirect)
    yield from article_pages(articles, titles, dump.url_start, options, workers)


def article_pages(
    articles: Iterable[Revision],
    titles: Titles,
    url_start: str | None,
    options: ReadOptions,
    workers: Workers | None,
) -> Iterator[Page]:
    aliases = defaultdict(list)
    for title in sorted(titles.redirects):
        aliases[titles.final(title)].append(title)
    parse = partial(_page, titles.rules(), url_start)
    wanted = options.path_filter()
    for page in parse_all(parse, articles, lambda revision: len(revision.text), workers):
        if not wanted(*addresses.paths_of(page)):
            continue
        if page.hidden:
            yield page
            continue
        entry = page.entries[0]
        links = (
            replace(link, target=titles.final(link.target))
            if link.target in titles.redirects
            else link
            for link in entry.links
        )
        entry = replace(entry, links=tuple(link for link in links if link.target != page.id))
        yield replace(page, entries=(entry,), aliases=tuple(aliases.get(page.id, ())))


def _page(wiki: Wiki, url_start: str | None, revision: Revision) -> Page:
    title = revision.title
    article = Article(title, public_part(revision.text), wiki)
    if article.noindex:
        return Page(title, hidden=True)
    date = iso_or_none(revision.time)
    return Page(
        title,
        (parsed_entry(article.text, article.links, article.unlinkable, date),),
        categories=tuple(dict.fromkeys(article.categories)),
        url=url_start and url_start + quote(title.replace(" ", "_"), safe="/:(),;@$!*"),
        hidden=False,
        disambiguation=article.disambiguation,
        date=date,
        summary=article.summary,
    )
