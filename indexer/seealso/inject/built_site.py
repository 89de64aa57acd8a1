"""Finding each page's file in a built site, and giving it its box."""

import os
import posixpath
import re
import stat
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote

from seealso import user_files
from seealso.errors import BadInput, SeealsoError
from seealso.index import Index, engine_of
from seealso.inject.box import box_of, heading_in, labels_of
from seealso.inject.html_file import HtmlFile
from seealso.progress import Progress, silent
from seealso.queries import ListOptions, RelatedList
from seealso.sources import addresses
from seealso.sources.formats.documents import HTML_SUFFIXES
from seealso.sources.io.limits import MAX_PAGE_SIZE, page_too_large
from seealso.sources.options import Warn, ignore
from seealso.storage.reads import facets

_LEFT_BY_A_KILL = re.compile(re.escape(user_files.STAGED_PREFIX) + "[0-9a-f]+")


@dataclass(frozen=True, slots=True)
class Injection:
    """Counts of the site's HTML files."""

    files: int
    pages: int  # Those that are pages of the index.
    boxes: int  # Those that have a box now.
    changed: int
    failed: int = 0  # Files and folders that could not be read or written, and may keep an old box.


def inject(
    index: Index,
    site: str | os.PathLike[str],
    options: ListOptions | None = None,
    *,
    heading: str | None = None,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Injection:
    """Write each page's list into its HTML file, in the place of any earlier one.

    Args:
        index: Made from the built site or from its sources. Pages are matched by their URLs.
        site: The folder of the built site.
        options: Which lists to write; by default, five pages each.
        heading: The box's heading, or "" for none. By default "See also" in the page's language.
        progress: Is called as the lists are made.
        warn: Is told if many pages have no file in the site, and of each file that is left out.
    """
    if not (site := Path(site)).is_dir():
        raise BadInput(f"{site}: not a folder; give the one that the site's generator wrote")
    failed: list[Path] = []

    def fail(path: Path, error: Exception) -> None:
        failed.append(path)
        why = getattr(error, "strerror", None) or str(error).removeprefix(f"{path}: ")
        warn(f"{path}: left as it was: {why}")

    paths = _html_files(site, lambda error: fail(Path(error.filename), error))
    names = sorted(paths)
    with engine_of(index).store.read() as snapshot:
        cards = facets.cards(snapshot)
        languages = {card.id: snapshot.language_of(key) for key, card in cards.items()}
        navigation = {cards[key].id for key in facets.navigation_pages(snapshot)}
    files = _PageFiles(names, {card.id: card.url for card in cards.values()})
    if not files.by_id:
        raise BadInput(
            f"{site}: none of its {len(names):,} HTML files is a page of the index; build the "
            "site first, and give the folder that the generator wrote"
        )
    if 2 * len(files.by_id) < len(cards):
        warn(f"{site}: only {len(files.by_id):,} of the index's {len(cards):,} pages have a file")
    lists = {
        files.by_id[found.id]: found
        for found in index.export(options or ListOptions(k=5), progress=progress)
        if found.id in files.by_id
    }
    boxes = changed = 0
    staging = Path(tempfile.gettempdir()), index.folder
    for name, path in sorted(paths.items()):
        try:
            data = _read(path)
            file = HtmlFile(data, path)
            new = None
            if found := lists.get(name):
                usual = heading_in(file.language or languages.get(found.id, ""))
                links, is_xml = files.links(found, file.has_base), path.suffix.lower() == ".xhtml"
                box = box_of(usual if heading is None else heading, links, is_xml)
                is_wanted = box and (found.id not in navigation or file.has_marker)
                if is_wanted and not (new := file.with_box(box)):
                    warn(f"{path}: got no box, since one would change the rest of the page")
            if (new or file.without_box) != data:
                user_files.rewrite(path, new or file.without_box, staging, sync=False)
                changed += 1
            boxes += bool(new)
        except (OSError, SeealsoError) as error:
            fail(path, error)
    return Injection(len(names), len(lists), boxes, changed, len(failed))


def _html_files(site: Path, on_error: Callable[[OSError], None]) -> dict[str, Path]:
    """The site's files by their names in an index. It deletes what a killed run had staged."""
    paths = {}
    for parent, folders, files in os.walk(site, onerror=on_error):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        for path in (Path(parent, file) for file in files):
            try:
                if _LEFT_BY_A_KILL.fullmatch(path.name):
                    path.unlink()
                elif _is_page(path):
                    name = path.relative_to(site).as_posix().encode(errors="replace").decode()
                    paths[normalize("NFC", name)] = path
            except OSError as error:
                on_error(error)
    return paths


def _is_page(path: Path) -> bool:
    """A symbolic link is none, since it may lead out of the site."""
    is_html = path.suffix.lower() in HTML_SUFFIXES and path.name[0] != "."
    return is_html and stat.S_ISREG(path.lstat().st_mode)


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_PAGE_SIZE:
        raise page_too_large(str(path))
    return path.read_bytes()


class _PageFiles:
    """A page's file has its id, or lies where its URL leads from the site's root."""

    def __init__(self, names: list[str], urls: Mapping[str, str | None]) -> None:
        exact, by_route = set(names), {addresses.route(name): name for name in reversed(names)}

        def candidates(page_id: str) -> Iterator[tuple[tuple[str, str], str]]:
            """Each host and path under which the site may be served, and the file if it is."""
            url = addresses.split(urls[page_id] or "/" + quote(page_id))
            parts = addresses.file_path(url).lstrip("/").split("/")
            for depth in range(len(parts)):
                path = "/".join(parts[depth:])
                same = (name for name in (path, f"{path}index.html") if name in exact)
                if name := next(same, None) or by_route.get(addresses.route(path)):
                    yield (addresses.host(url), "/".join(parts[:depth])), name

        others = [page_id for page_id in urls if page_id not in exact]
        votes = Counter(root for page_id in others for root, _ in candidates(page_id))
        root = min(votes, key=lambda root: (-votes[root], len(root[1]), root), default=None)
        self.by_id = {page_id: page_id for page_id in urls if page_id in exact}
        if votes and root and (votes[root] > 1 or len(urls) == 1):
            self.by_id |= {i: name for i in others for at, name in candidates(i) if at == root}
        self._hosts = {addresses.host(addresses.split(urls[i] or "")) for i in self.by_id}

    def links(self, found: RelatedList, has_base: bool) -> Iterator[tuple[str, str]]:
        """A page of this site that has no file gets no link, since that would lead nowhere."""
        own, labels = self.by_id[found.id], labels_of(found.related)
        # A relative link works under any prefix, but not from /a where the file is /a/index.html.
        folder = addresses.file_path(addresses.split(found.url or "/"))
        is_bare = own.endswith("/index.html") and not folder.endswith(("/", ".html"))
        for other in found.related:
            url, label = addresses.split(other.url or ""), labels[other.id]
            if name := self.by_id.get(other.id):
                if (is_bare or has_base) and url.path.startswith("/"):
                    yield "/" + url.path.lstrip("/\\"), label
                else:
                    yield _relative(name, own, url.path.endswith("index.html")), label
            elif addresses.is_web(other.url) and addresses.host(url) not in self._hosts:
                yield url.geturl(), label


def _relative(name: str, start: str, names_index: bool) -> str:
    path = posixpath.relpath(f"/{name}", posixpath.dirname(f"/{start}"))
    if posixpath.basename(path) == "index.html" and not names_index:
        path = path.removesuffix("index.html") or "./"
    return quote(path)
