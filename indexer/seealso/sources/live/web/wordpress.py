"""A WordPress site, through its REST API.

The API reports no deletions. So a sync looks at the newest posts, and lists all ids only if their
number is then not the one that it expects. The notes hold each post's addresses, terms and links,
by which a post is read again when what it refers to has changed.
"""

import html
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec

from seealso.errors import SourceUnavailable
from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.html.fragments import fragment_blocks
from seealso.sources.live.web.downloads import Downloads
from seealso.sources.live.web.fetcher import Overloaded
from seealso.sources.live.web.visit import STEP, Visit
from seealso.sources.live.web.wordpress_api import ApiPost, Medium, RestApi, Stamp, Term
from seealso.sources.scopes import Clues, language_tag, scopes_of
from seealso.sources.tables.dates import iso_or_none
from seealso.sources.wiki.wordpress import INTERNAL_TYPES, Addresses, Post, page_of

_KINDS = {"posts": "post", "pages": "page"}  # By route.
_TAXONOMIES = ("categories", "tags")
# An edit shows in the first order, a scheduled post in the second, and an import in the third.
_ORDERS = ("modified", "date", "id")
_NEWEST = 20
_SAME_MOMENT = 2  # Seconds. A second edit so soon may leave the time of modification as it is.
_MOST_FORMER_ADDRESSES = 500  # That one reading asks about.
_NO_POST = re.compile(r"\.(?!html?$)\w{2,5}$|(^|/)(category|tag|author|feed|page|wp-[\w-]+)(/|$)")


class _Known(msgspec.Struct, array_like=True):
    route: str
    modified: str | None  # None while a further edit could go unnoticed.
    link: str
    guid: str
    slugs: list[str]  # The present one first.
    language: str
    title: str
    terms: list[int]
    hrefs: list[str]  # Its links within the site.


class _Fetched(msgspec.Struct):
    post: ApiPost
    known: _Known


class _Reading:
    def __init__(self, visit: Visit, downloads: Downloads[_Fetched]) -> None:
        self._visit, self._downloads, self._api = visit, downloads, RestApi(visit)
        visit.check_rules()
        self._old = visit.recall("posts", dict[int, _Known]) or {}
        self._posts = dict(self._old)
        self._fetched: set[int] = set()
        self._routes = ["posts"] if visit.entrance.archive else list(_KINDS)
        self._must_list = not self._old or visit.is_due_for_listing()
        # By route: how many posts WordPress counted and did not list, in its last two listings.
        self._unlisted = visit.recall("unlisted", dict[str, tuple[int, int]]) or {}

    def pages(self) -> Iterator[Page]:
        visit, job = self._visit, self._visit.job
        if not self._old:
            self._warn_of_other_types()
        for route in self._routes:
            self._catch_up(route)
        if not self._old:
            self._ask_for_forgotten()
        if self._must_list:
            visit.note_listing()
        old_terms = visit.recall("terms", dict[int, Term]) or {}
        terms = self._terms(old_terms)
        self._learn_former_slugs()
        known = _addresses_of(self._posts)
        if self._old and (self._fetched or terms != old_terms):
            renamed = {number for number in old_terms if old_terms[number] != terms.get(number)}
            self._fetch_affected(known, renamed)
        for name, note in (("posts", self._posts), ("terms", terms), ("unlisted", self._unlisted)):
            visit.note(name, note)
        gone = set(map(str, self._fetched))
        for page in self._built(known, terms) if self._fetched else ():
            gone.discard(page.id)
            yield page
        job.checkpoint.deleted = gone if self._old else None

    def _warn_of_other_types(self) -> None:
        answer = self._api.get("types", {"context": "embed"})
        types = answer.json(dict[str, Any]) if answer.status == 200 else {}
        others = [kind for kind in types if kind not in _KINDS.values()]
        if others := [repr(kind) for kind in others if not INTERNAL_TYPES.fullmatch(kind)]:
            self._visit.job.warn(
                f"{self._visit.entrance.start}: only posts and pages are read, and not "
                f"{', '.join(others[:5])}; --format html reads all that the sitemap lists"
            )

    def _ask_for_forgotten(self) -> None:
        """The posts that the index has, and that neither the notes nor the listings name."""
        numbers = {int(name) for name in self._visit.job.checkpoint.known_ids() if name.isdecimal()}
        for route in self._routes:
            self._fetch(route, dict.fromkeys(numbers - self._posts.keys()))

    def _catch_up(self, route: str) -> None:
        noted = {number: old.modified for number, old in self._old.items() if old.route == route}
        if not self._must_list:
            unsure = {number: None for number, modified in noted.items() if modified is None}
            newest, total = self._newest(route, noted)
            self._fetch(route, unsure | newest)
            noted = {n: known.modified for n, known in self._posts.items() if known.route == route}
            # A plug-in keeps as many out each time. A listing that was cut off does not.
            if total == len(noted) + min(self._unlisted.get(route, (0, 0))):
                return
        listed, total = {}, 0
        for stamps, total in self._api.pages(route, Stamp, orderby="id", order="asc"):
            listed.update({stamp.id: stamp.modified_gmt for stamp in stamps})
            self._visit.job.progress("Listing pages", len(listed), total)
        if not self._old and len(listed) != total:
            self._visit.job.warn(
                f"{self._visit.entrance.start} lists only {len(listed):,} of its {total:,} {route}"
            )
        differing = {
            number: listed.get(number)
            for number in listed.keys() | noted.keys()
            if number not in listed or listed[number] != noted.get(number, "")
        }
        self._fetch(route, differing)
        missed = total - sum(known.route == route for known in self._posts.values())
        self._unlisted[route] = self._unlisted.get(route, (0, 0))[1], missed

    def _newest(
        self, route: str, noted: dict[int, str | None]
    ) -> tuple[dict[int, str | None], int]:
        """The posts at the head of each order that are not as noted, and the number of all."""
        found: dict[int, str | None] = {}
        total = 0
        for order in _ORDERS:
            for stamps, total in self._api.pages(route, Stamp, _NEWEST, orderby=order):  # noqa: B007
                news = {s.id: s.modified_gmt for s in stamps if s.modified_gmt != noted.get(s.id)}
                found |= news
                if not stamps or stamps[-1].id not in news:
                    break
            if total <= _NEWEST:
                break
        return found, total

    def _fetch(self, route: str, modified: dict[int, str | None]) -> None:
        """Fetch these posts, but for those that an interrupted reading has left as they are now."""
        lacking = set()
        for number in modified:
            earlier = self._downloads.get(str(number))
            is_same = earlier and modified[number] and earlier.known.modified == modified[number]
            if earlier and is_same and not self._old:
                self._posts[number] = earlier.known
                self._fetched.add(number)
            else:
                lacking.add(number)
        total = len(self._fetched | lacking)
        for post in self._api.named(route, ApiPost, list(lacking)):
            lacking.discard(post.id)
            self._learn(route, post)
            self._visit.job.progress(STEP, len(self._fetched), total)
        for number in lacking:  # Its absence from a listing is no proof.
            found = self._api.post(route, number)
            if found and self._is_in_archive(found):
                self._learn(route, found)
            else:
                self._posts.pop(number, None)
                self._fetched.add(number)

    def _is_in_archive(self, post: ApiPost) -> bool:
        archive = self._visit.entrance.archive
        return all(
            int(archive[kind]) in getattr(post, kind) for kind in _TAXONOMIES if kind in archive
        )

    def _learn(self, route: str, post: ApiPost) -> None:
        modified = iso_or_none(f"{post.modified_gmt}Z")
        age = self._api.time - datetime.fromisoformat(modified).timestamp() if modified else 1e9
        blocks = fragment_blocks(post.content.rendered, post.link)
        hrefs = {addresses.split(href, post.link) for block in blocks for href, _ in block.links}
        hosts = {addresses.host(addresses.split(url)) for url in (post.link, post.guid.rendered)}
        old = self._posts.get(post.id)
        known = _Known(
            route,
            post.modified_gmt if abs(age) > _SAME_MOMENT else None,
            post.link,
            html.unescape(post.guid.rendered),
            list(dict.fromkeys([post.slug, *(old.slugs if old else ())])),
            language_tag(post.lang),
            post.title.rendered,
            post.categories + post.tags,
            sorted(
                {
                    url._replace(fragment="").geturl()
                    for url in hrefs
                    if addresses.host(url) in hosts
                }
            ),
        )
        self._posts[post.id] = known
        self._fetched.add(post.id)
        self._downloads.put(str(post.id), _Fetched(post, known))

    def _terms(self, old: dict[int, Term]) -> dict[int, Term]:
        """A term has no time of modification. A sync sees a new name among the most used ones."""
        used = {number for known in self._posts.values() for number in known.terms}
        terms, complete = {}, True
        for taxonomy in _TAXONOMIES:
            order = "id" if self._must_list else "count"
            pages = self._api.pages(taxonomy, Term, hide_empty=1, orderby=order, order="desc")
            for found, total in pages if self._must_list else islice(pages, 1):
                terms.update({term.id: term for term in found})
                complete &= self._must_list or total == len(found)
        if not complete:
            terms = old | terms
        for taxonomy in _TAXONOMIES:
            terms.update({t.id: t for t in self._api.named(taxonomy, Term, used - terms.keys())})
        return {number: terms[number] for number in sorted(used & terms.keys())}

    def _learn_former_slugs(self) -> None:
        """The API does not tell them, but the site redirects from them."""
        if not (fetched := [self._posts[n] for n in sorted(self._fetched & self._posts.keys())]):
            return
        known, fetcher = _addresses_of(self._posts), self._visit.fetcher
        asked = {href for old in self._old.values() for href in old.hrefs}
        hrefs = dict.fromkeys(href for post in fetched for href in post.hrefs if href not in asked)
        unknown = (
            (href, path)
            for href in hrefs
            if (path := addresses.url_parts(href)[1]) and "?" not in href
            if not _NO_POST.search(path) and not known.resolve("", href)
        )
        for href, path in islice(unknown, _MOST_FORMER_ADDRESSES):
            try:
                answer = fetcher.get(href, only_html=True)
            except Overloaded:
                raise
            except SourceUnavailable as error:
                self._visit.job.warn(f"{error}; links to former addresses may be missing")
                return
            if answer.status == 200 and (target := known.resolve("", answer.url)):
                post = self._posts[int(target)]
                slugs = [*post.slugs, path.rpartition("/")[2]]
                self._posts[int(target)] = msgspec.structs.replace(post, slugs=slugs)

    def _fetch_affected(self, known: Addresses, renamed: set[int]) -> None:
        """Posts that were not edited, but whose terms, links, scope or address are now others."""
        before, scopes = _addresses_of(self._old), (_scopes(self._old), _scopes(self._posts))
        hrefs = {href for post in self._posts.values() for href in post.hrefs}
        turned = {href for href in hrefs if before.resolve("", href) != known.resolve("", href)}
        moved = tuple(
            old.link.rstrip("/") + "/"
            for number in self._fetched
            if (old := self._old.get(number)) and old.route == "pages"
            if number not in self._posts or self._posts[number].link != old.link
        )
        for route in _KINDS:
            affected = [
                number
                for number, post in self._posts.items()
                if post.route == route and number not in self._fetched
                if not (renamed.isdisjoint(post.terms) and turned.isdisjoint(post.hrefs))
                or scopes[0].get(str(number)) != scopes[1][str(number)]
                or post.link.startswith(moved)
            ]
            self._fetch(route, dict.fromkeys(affected))

    def _built(self, known: Addresses, terms: dict[int, Term]) -> Iterator[Page]:
        visit, options = self._visit, self._visit.job.options
        numbers = [
            str(number)
            for number in sorted(self._fetched & self._posts.keys())
            if visit.covers(link := self._posts[number].link) and visit.fetcher.allows(link)
        ]

        def fetched() -> Iterator[_Fetched]:
            return filter(None, map(self._downloads.get, numbers))

        media = {one.post.featured_media for one in fetched()} - {0}
        images = {one.id: one.source_url for one in self._api.named("media", Medium, media)}
        scopes, wanted = _scopes(self._posts), options.path_filter()
        for one in fetched():
            post = _post(one, terms, images.get(one.post.featured_media))
            page = page_of(post, known, scopes[post.id], options)
            if wanted(*addresses.paths_of(page)):
                yield page


def _addresses_of(posts: dict[int, _Known]) -> Addresses:
    known = Addresses()
    for number, post in sorted(posts.items()):
        known.add(str(number), post.link, post.guid, post.slugs)
    return known


def _scopes(posts: dict[int, _Known]) -> dict[str, tuple[str, str]]:
    return scopes_of({str(n): Clues(post.language, post.title) for n, post in posts.items()})


def _post(fetched: _Fetched, terms: dict[int, Term], image: str | None) -> Post:
    post, known = fetched.post, fetched.known
    given = post.meta if isinstance(post.meta, dict) else {}
    meta = {key: "1" if value is True else str(value) for key, value in given.items() if value}
    meta["robots"] = f"{post.yoast_head_json} {post.aioseo_head_json}"
    return Post(
        place=post.link,
        id=str(post.id),
        kind=_KINDS[known.route],
        title=post.title.rendered,
        slug=post.slug,
        link=post.link,
        date=iso_or_none(f"{post.date_gmt}Z"),
        is_public=not post.content.protected,
        content=post.content.rendered,
        excerpt="" if _has_made_up_excerpt(post) else post.excerpt.rendered,
        terms=[(terms[n].slug, terms[n].name) for n in known.terms if n in terms],
        meta=meta,
        image=image,
    )


def _has_made_up_excerpt(post: ApiPost) -> bool:
    """Where the author wrote no excerpt, the API gives the start of the text as one."""
    excerpt, text = (
        re.sub(r"<[^<>]*>|&#?\w+;|\W", "", one.rendered) for one in (post.excerpt, post.content)
    )
    return excerpt[:30] in text


def read_blog(visit: Visit) -> Iterator[Page]:
    with Downloads(visit.job.checkpoint.unfinished, _Fetched) as downloads:
        yield from _Reading(visit, downloads).pages()
