"""Folders of HTML. A page's id is its path."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.html.blocks import TextBlock, entry_of, opening
from seealso.sources.html.document import HtmlPage, parse_page
from seealso.sources.html.navigation import Outline
from seealso.sources.io.parse_cache import parse_changed
from seealso.sources.io.parser_pool import Spool
from seealso.sources.io.trees import Tree
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.scopes import Clues, scopes_of
from seealso.workers import Workers

_NO_HOST = "http://site.invalid/"  # Stands in for the address of a site that does not tell it.
_TITLE_PARTS = re.compile(r" (?:[|·•»–—-]|::?) ")
_NO_PAGE = re.compile(r"^(\w\w/)?404\.html$|(^|/)_drafts/")
_FEWEST_REPEATS = 4
_DEEPEST_PREFIX = 6


class Site:
    """What is learned from all the pages together: the site's address, redirects and chrome."""

    def __init__(self, pages: Spool[HtmlPage], names: list[str], base_url: str | None) -> None:
        self._names = set(names)
        self._by_route = {addresses.route(name): name for name in reversed(names)}
        self._titles: dict[str, str] = {}
        roots = Counter[str]()
        for page in pages:
            self._titles[page.name] = page.title
            if root := _root_of(page):
                roots[root] += 1
        told = min(roots, key=lambda root: (-roots[root], len(root), root)) if roots else None
        told = told or self._root_of_links(pages)
        given = base_url and addresses.under(base_url, "")
        self._given = given
        self.url = given or (told if addresses.is_web(told) else None)
        self._root = told or (given if addresses.is_web(given) else None) or _NO_HOST
        self._roots = [addresses.split(root) for root in (self._root, given) if root]
        self._find = cache(self._find_uncached)
        self._by_canonical: dict[str, str] = {}
        self.moved: dict[str, str] = {}
        self.finding_aids: set[str | None] = set()
        self.scopes = scopes_of({p.name: self._clues(p) for p in pages if not p.redirect})
        self._learn_pointers(pages)
        self._counts = Counter(key for page in pages for key in self._repeatable(page))

    def _clues(self, page: HtmlPage) -> Clues:
        resolve = self.resolver(page)
        own = (tag for href, tag in page.translations.items() if tag and resolve(href) == page.name)
        return Clues(min(own, key=len, default=page.language), opening(page.blocks))

    def _repeatable(self, page: HtmlPage) -> set[int]:
        """What a template may put on every page. Each language and version has its own."""
        parts = _TITLE_PARTS.split(page.title)
        texts = [
            ("page", ""),
            ("heading", page.heading),
            ("heading", page.title_heading),
            ("whole title", page.title),
            ("head", page.summary),
            ("head", page.image),
        ]
        texts += [("title", end) for end in (parts[0], parts[-1]) if len(parts) > 1]
        texts += [("block", block.text) for block in page.blocks]
        return {hash((self.scopes.get(page.name), *text)) for text in texts if not page.redirect}

    def _root_of_links(self, pages: Spool[HtmlPage]) -> str | None:
        """The address under which absolute links find a good part of the files."""
        found: dict[str, set[str]] = defaultdict(set)
        for page in pages:
            for href in {href for block in page.blocks for href, _ in block.links}:
                if addresses.is_web(href):
                    url = addresses.split(href)
                    parts = url.path.split("/")
                    for depth in range(1, min(len(parts), _DEEPEST_PREFIX)):
                        route = addresses.route(unquote("/".join(parts[depth:])))
                        if route and route in self._by_route:
                            prefix = "/".join(parts[:depth])
                            found[f"{url.scheme}://{url.netloc}{prefix}/"].add(route)
        best = max(sorted(found), key=lambda root: len(found[root]), default=None)
        return best if best and len(found[best]) >= max(3, len(self._names) / 5) else None

    def _learn_pointers(self, pages: Spool[HtmlPage]) -> None:
        moved = {}
        canonical = Counter(self.resolver(p)(p.canonical) for p in pages if p.canonical)
        for page in pages:
            resolve = self.resolver(page)
            self.finding_aids.update(map(resolve, page.finding_aids))
            href = page.redirect or page.canonical
            target = resolve(href) if href else page.name
            if page.redirect and target != page.name:
                moved[page.name] = target or ""
            elif target is None:
                address = addresses.split(href, self._address(page))
                self._by_canonical.setdefault(_address_key(address.geturl()), page.name)
            elif (
                target != page.name
                and (
                    # Some templates give one page, often the home page, as every canonical URL.
                    self._titles[target] == page.title
                    or (
                        addresses.route(target)
                        and canonical[target] <= max(3, len(self._names) / 2)
                    )
                )
                and self.scopes.get(target) == self.scopes.get(page.name)
            ):
                moved[page.name] = target
        for name, target in moved.items():
            for _ in range(10):
                target = moved.get(target, target)
            if target not in moved:  # Pages that point at each other all stay.
                self.moved[name] = target
        self._find.cache_clear()

    def _address(self, page: HtmlPage) -> str:
        return addresses.split(page.base, self._root + quote(page.name)).geturl()

    def resolver(self, page: HtmlPage) -> Callable[[str], str | None]:
        base = self._address(page)

        @cache
        def resolve(href: str) -> str | None:
            name = self._find(addresses.split(href, base)._replace(query="").geturl())
            return name and self.moved.get(name, name)

        return lambda href: resolve(path) if (path := href.partition("#")[0]) else page.name

    def _find_uncached(self, address: str) -> str | None:
        url = addresses.split(address)
        path = addresses.file_path(url)
        for root in self._roots:
            prefix = addresses.file_path(root)
            if addresses.host(url) == addresses.host(root) and f"{path}/".startswith(prefix):
                rest = path[len(prefix) :]
                found = self._file_at(rest)
                if not found and self._root == _NO_HOST and "/" in rest.strip("/"):
                    found = self._file_at(rest.partition("/")[2])  # Served under a prefix.
                if found:
                    return found
        return self._by_canonical.get(_address_key(address))

    def _file_at(self, path: str) -> str | None:
        exact = (name for name in (path, f"{path}index.html") if name in self._names)
        return next(exact, None) or self._by_route.get(addresses.route(path))

    def _is_common(self, page: HtmlPage, kind: str, text: str, fewest: int = 2) -> bool:
        scope = self.scopes.get(page.name)
        count = self._counts[hash((scope, kind, text))]
        return count >= fewest and 2 * count > self._counts[hash((scope, "page", ""))]

    def own_blocks(self, page: HtmlPage) -> list[TextBlock]:
        """The page's blocks, without those that most pages repeat."""
        return [
            b for b in page.blocks if not self._is_common(page, "block", b.text, _FEWEST_REPEATS)
        ]

    def own(self, page: HtmlPage, text: str) -> str | None:
        """A summary or an image, unless it is the whole site's."""
        return None if self._is_common(page, "head", text) else text or None

    def title(self, page: HtmlPage) -> str:
        """An <h1> that <title> agrees with, else one that heads the content, else <title>."""
        title, parts = page.title, _TITLE_PARTS.split(page.title)
        has_own_title = title and not self._is_common(page, "whole title", title)
        headings = [page.heading] if page.heading in parts or not has_own_title else []
        if len(self._names) > 1 or page.heading_is_doubtful:  # One page can't tell the site's name.
            headings.append(page.title_heading)
        headings.append("" if page.heading_is_doubtful else page.heading)
        for heading in headings:
            if heading and not self._is_common(page, "heading", heading):
                return heading
        if len(parts) > 1 and self._is_common(page, "title", parts[-1]):
            title = title.removesuffix(parts[-1]).rstrip(" |·•»–—:-")
        elif len(parts) > 1 and self._is_common(page, "title", parts[0]):
            title = title.removeprefix(parts[0]).lstrip(" |·•»–—:-")
        return title or page.heading or PurePosixPath(page.name).stem

    def page_url(self, page: HtmlPage) -> str:
        own = addresses.is_web(page.canonical) and self.resolver(page)(page.canonical) == page.name
        if own and not self._given:
            return page.canonical
        return addresses.under(self.url, quote(re.sub(r"(^|/)index\.html?$", r"\1", page.name)))


def _address_key(address: str) -> str:
    url = addresses.split(address)
    return f"{addresses.host(url)}/{addresses.route(addresses.file_path(url))}"


def _root_of(page: HtmlPage) -> str | None:
    """The URL of the folder, if the page's canonical URL or <base> ends as its own path does."""
    own = addresses.route(page.name)
    for address, ending in ((page.canonical, own), (page.base, page.name.rpartition("/")[0])):
        url = addresses.split(address)
        path = "/" + addresses.route(addresses.file_path(url))
        if url.scheme in ("http", "https", "file") and path.endswith(f"/{ending}".rstrip("/")):
            depth = len(list(filter(None, path.removesuffix(ending).split("/"))))
            prefix = "/".join(url.path.split("/")[: depth + 1])
            return f"{url.scheme}://{url.netloc}{prefix}/"
    base = addresses.split(page.base)
    return base.geturl() if addresses.is_web(page.base) and base.path.endswith("/") else None


def read_html(
    tree: Tree, names: list[str], options: ReadOptions, workers: Workers | None, warn: Warn
) -> Iterator[tuple[str, Page]]:
    """Each file's path and page."""
    names = [n for n in filter(options.path_filter(), names) if not _NO_PAGE.search(n)]
    files = ((name, tree.place(name), data) for name, data in tree.read(names))
    with Spool[HtmlPage]() as pages:
        for page in parse_changed(
            partial(parse_page, options),
            files,
            lambda file: (file[2], (options, file[0])),
            lambda page: not (page.noindex or page.is_scheduled or page.problems),
            workers,
            options.cache,
        ):
            for problem in page.problems:
                warn(problem)
            pages.append(page)
        site = Site(pages, names, options.base_url)
        if 2 * len(site.moved) > len(names):
            warn(
                f"{tree.path}: left out {len(site.moved):,} of {len(names):,} files, such as "
                f"{min(site.moved)}, which redirect or name another page as canonical"
            )
        yield from (
            (page.name, page_of(site, page)) for page in pages if page.name not in site.moved
        )


def page_of(site: Site, page: HtmlPage) -> Page:
    title = site.title(page)
    if page.noindex or page.is_scheduled:
        return Page(title, id=page.name, hidden=True)
    resolve, url, image = site.resolver(page), site.page_url(page), site.own(page, page.image)
    blocks = [block for block in site.own_blocks(page) if (block.level, block.text) != (1, title)]
    outline = Outline(blocks, resolve, page.name)
    navigation = (
        page.name in site.finding_aids
        or outline.is_navigation(page.has_search_box)
        or outline.is_utility(title, page.name, like_a_post=bool(page.date or page.categories))
    )
    scope, language = site.scopes.get(page.name, ("", ""))
    return Page(
        title,
        (
            entry_of(
                outline.unlinked_prose() if navigation else blocks, resolve, page.name, page.date
            ),
        ),
        page.name,
        categories=tuple(page.categories),
        url=url,
        hidden=False,
        disambiguation=navigation,
        scope=scope,
        language=language,
        fields=page.fields,
        date=page.date,
        image=image and addresses.split(image, url).geturl(),
        summary=site.own(page, page.summary),
    )
