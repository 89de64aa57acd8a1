"""Folders of HTML. A page's id is its path."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.html.blocks import Block, entry_of
from seealso.sources.html.document import HtmlPage, parse_page
from seealso.sources.html.navigation import Outline
from seealso.sources.io.parser_pool import Spool, parse_all
from seealso.sources.io.trees import Tree
from seealso.sources.options import ReadOptions
from seealso.sources.tables.dates import is_scheduled
from seealso.workers import Workers

_NO_HOST = "http://site.invalid/"  # Stands in for the address of a site that does not tell it.
_TITLE_PARTS = re.compile(r" (?:[|·•»–—-]|::) ")
_FEWEST_REPEATS = 4
_DEEPEST_PREFIX = 6


class _Site:
    """What only all the pages together can tell."""

    def __init__(self, pages: Spool[HtmlPage], names: list[str], base_url: str | None) -> None:
        self._names = set(names)
        self._by_route = {addresses.route(name): name for name in reversed(names)}
        self._blocks, self._headings, self._title_ends = (Counter[object]() for _ in range(3))
        self._titles: dict[str, str] = {}
        roots = Counter[str]()
        for page in pages:
            self._blocks.update({hash(block.text) for block in page.blocks})
            self._headings[page.heading] += 1
            if len(parts := _TITLE_PARTS.split(page.title)) > 1:
                self._title_ends.update({parts[0], parts[-1]})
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
        self._learn_pointers(pages)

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
            elif target != page.name and (
                # Some templates give the home page as every page's canonical URL.
                addresses.route(target) or self._titles[target] == page.title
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

    def _is_common(self, count: int, fewest: int = _FEWEST_REPEATS) -> bool:
        return count >= fewest and 2 * count > len(self._names)

    def own_blocks(self, page: HtmlPage) -> list[Block]:
        """Without the text that most pages repeat."""
        return [b for b in page.blocks if not self._is_common(self._blocks[hash(b.text)])]

    def title(self, page: HtmlPage) -> str:
        heading_count = self._headings[page.heading]
        if page.heading and not self._is_common(heading_count, 2):
            return page.heading
        title, parts = page.title, _TITLE_PARTS.split(page.title)
        if len(parts) > 1 and self._is_common(self._title_ends[parts[-1]], 2):
            title = title.removesuffix(parts[-1]).rstrip(" |·•»–—:-")
        elif len(parts) > 1 and self._is_common(self._title_ends[parts[0]], 2):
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
    tree: Tree, names: list[str], options: ReadOptions, workers: Workers | None
) -> Iterator[Page]:
    names = [name for name in names if name != "404.html" and "_drafts/" not in name]
    files = ((name, tree.place(name), data) for name, data in tree.read(names))
    parse = partial(parse_page, options.encoding)
    with Spool(HtmlPage) as pages:
        for page in parse_all(parse, files, lambda file: len(file[2]), workers):
            pages.append(page)
        site = _Site(pages, names, options.base_url)
        for page in pages:
            if page.name in site.moved:
                continue
            title = site.title(page)
            if page.noindex or is_scheduled(page.date):
                yield Page(title, id=page.name, hidden=True)
                continue
            resolve = site.resolver(page)
            blocks = [b for b in site.own_blocks(page) if (b.level, b.text) != (1, title)]
            outline = Outline(blocks, resolve, page.name)
            navigation = page.name in site.finding_aids or outline.is_navigation(
                page.has_search_box
            )
            if navigation:  # Its links would make every page a neighbour of every other.
                blocks = [Block(b.text, b.level, []) for b in outline.prose]
            yield Page(
                title,
                (entry_of(blocks, resolve, page.name, page.date),),
                page.name,
                categories=tuple(page.categories),
                url=site.page_url(page),
                hidden=False,
                disambiguation=navigation,
            )
