"""Finding the note that a link leads to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from seealso.sources import addresses
from seealso.sources.markdown.shelves import without_suffix
from seealso.sources.markdown.syntax import BY_NAME

_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|ogg|wav|m4a|webm|mov|mkv|zip|canvas|base"
    r"|csv|docx?|xlsx?)$",
    re.IGNORECASE,
)


def is_index_name(stem: str) -> bool:
    return stem.lower().partition(".")[0] in ("index", "_index", "readme")


def _key(name: str) -> str:
    return name.replace("İ", "i").lower()


class LinkTargets:
    def __init__(self, *base_urls: str) -> None:
        self._bases = [addresses.split(url) for url in base_urls if url]
        self._ids: set[str] = set()
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        self._by_route: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], str | None] = {}

    def add(self, note_id: str, url_paths: Iterable[str]) -> None:
        self._ids.add(note_id)
        parts = _key(note_id).split("/")
        for path in [parts, parts[:-1]] if is_index_name(parts[-1]) else [parts]:
            self._by_path["/".join(path)].append(note_id)
            for start in range(len(path)):
                self._by_ending["/".join(path[start:])].append(note_id)
        for url in url_paths:
            self._by_route[addresses.route(unquote(url))].append(note_id)

    def resolve(self, note_id: str, url_path: str, href: str) -> str | None:
        """The id or name that an href leads to. Call it once all notes have been added."""
        folder = note_id.rpartition("/")[0]
        if href.startswith(BY_NAME):
            if (href, folder) not in self._by_name:
                self._by_name[href, folder] = self._linked_by_name(href, folder)
            return self._by_name[href, folder]
        url = addresses.split(href)
        written = addresses.file_path(url)
        if url.scheme or url.netloc:
            on_site = any(addresses.host(url) == addresses.host(base) for base in self._bases)
            return self._served_at(written) if on_site and url.netloc else None
        if not written or _ATTACHMENT.search(written):
            return None
        name = without_suffix(written)
        path = posixpath.normpath(posixpath.join("/", folder, name)).lstrip("/")
        served = posixpath.normpath(posixpath.join(posixpath.dirname(url_path), written))
        if name == written:
            found = self._served_at(unquote(served)) or self._at(re.sub(r"\.html$", "", path))
            return found or (None if "/" in name else self._named(name, folder))
        if posixpath.normpath(posixpath.join(folder, name)).startswith("../"):
            return None
        return self._at(path) or self._named(name, folder) or path

    def _linked_by_name(self, href: str, folder: str) -> str | None:
        name = without_suffix(unquote(href.removeprefix(BY_NAME)))
        # A name that no file has may be a title or an alias, or a note yet to be written.
        return self._named(name, folder) or (None if _ATTACHMENT.search(name) else name)

    def _at(self, path: str) -> str | None:
        return path if path in self._ids else min(self._by_path.get(_key(path), ()), default=None)

    def _served_at(self, path: str) -> str | None:
        for prefix in (*(base.path.rstrip("/") for base in self._bases), ""):
            if path.startswith(prefix):
                route = addresses.route(path.removeprefix(prefix))
                if route in self._by_route:
                    return min(self._by_route[route])
        return None

    def _named(self, name: str, folder: str) -> str | None:
        """The note beside this one, else at that path, else the nearest whose path ends so."""
        beside = posixpath.normpath(posixpath.join("/", folder, name)).lstrip("/")
        if not name or name.startswith(("./", "../", "/")):
            return self._at(beside) if name else None
        first, second = (name, beside) if "/" in name else (beside, name)
        if found := self._at(first) or self._at(second):
            return found

        def distance(page_id: str) -> tuple[int, int, str]:
            shared = posixpath.commonprefix([f"{folder}/", page_id]).count("/")
            return -shared, page_id.count("/"), page_id

        return min(self._by_ending.get(_key(name.rstrip("/")), ()), key=distance, default=None)
