"""Folders of Markdown or text notes. A note's id is its path without the suffix."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from unicodedata import normalize
from urllib.parse import quote, unquote

import msgspec

from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.generators import DATED_NAME, Generator, is_index_name
from seealso.sources.html.blocks import Block, entry_of
from seealso.sources.io.formats import MARKDOWN_SUFFIXES
from seealso.sources.io.parser_pool import Spool, parse_all
from seealso.sources.io.streams import decode
from seealso.sources.io.trees import Tree
from seealso.sources.markdown.front_matter import (
    fields_of,
    is_hidden,
    scalar,
    split_front_matter,
    strings,
)
from seealso.sources.markdown.syntax import BY_NAME, parse_markdown
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables.dates import iso_or_none
from seealso.workers import Workers

_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|ogg|wav|m4a|webm|mov|mkv|zip|canvas|base"
    r"|csv|docx?|xlsx?)$",
    re.IGNORECASE,
)


class _Note(msgspec.Struct):
    id: str
    title: str
    url_path: str
    tells_url: bool
    hidden: bool
    hides_folder: bool
    problem: str
    date: str | None
    aliases: list[str]
    old_paths: list[str]
    categories: list[str]
    blocks: list[Block]


def read_markdown(
    tree: Tree,
    names: list[str],
    generator: Generator,
    options: ReadOptions,
    workers: Workers | None,
    warn: Warn,
) -> Iterator[Page]:
    ids = _ids(generator.published(names), generator.root)
    files = ((ids[name], tree.place(name), data) for name, data in tree.read(ids))
    parse = partial(_parse, generator, options.encoding)
    base_url = options.base_url or generator.base_url
    known, hidden_folders = _Names(generator.base_url, base_url), []
    with Spool(_Note) as notes:
        for note in parse_all(parse, files, lambda file: len(file[2]), workers):
            if note.problem:
                warn(note.problem)
            if note.hides_folder:
                hidden_folders.append(note.id.rpartition("/")[0] + "/" * ("/" in note.id))
            known.add(note)
            notes.append(note)
        for note in notes:
            if note.hidden or note.id.startswith(tuple(hidden_folders)):
                yield Page(note.title, id=note.id, hidden=True)
                continue
            has_url = note.tells_url or generator.name or base_url
            yield Page(
                note.title,
                (entry_of(note.blocks, partial(known.resolve, note), note.id, note.date),),
                note.id,
                tuple(note.aliases),
                tuple(note.categories),
                addresses.under(base_url, note.url_path) if has_url else None,
                hidden=False,
            )


def _without_suffix(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in MARKDOWN_SUFFIXES else name


def _ids(names: list[str], root: str) -> dict[str, str]:
    """Beside a.md, a.txt keeps its suffix."""
    shared = Counter(map(_without_suffix, names))
    return {
        name: (
            _without_suffix(name)
            if name.endswith(".md") or shared[_without_suffix(name)] == 1
            else name
        ).removeprefix(root)
        for name in names
    }


def _parse(generator: Generator, encoding: str | None, file: tuple[str, str, bytes]) -> _Note:
    page_id, place, data = file
    fields, body, problem = split_front_matter(normalize("NFC", decode(data, place, encoding)))
    folder, _, stem = page_id.rpartition("/")
    name = folder.rpartition("/")[2] if folder and is_index_name(stem) else stem
    if generator.name == "jekyll" and (dated := DATED_NAME.fullmatch(name)):
        fields, name = {"date": dated[1]} | fields, dated[2]
    hidden = is_hidden(fields)
    blocks, tags = parse_markdown(body, place, plain=place.lower().endswith(".txt"))
    title = scalar(fields, "title", "baslik")
    if blocks and blocks[0].level == 1 and title in ("", blocks[0].text):
        title = blocks[0].text
        blocks[0] = Block("", 0, blocks[0].links)
    title = title or name
    if summary := scalar(fields, "description", "summary"):
        blocks.insert(0, Block(summary, 0, []))
    # Obsidian's properties may hold links, such as `related: "[[otter]]"`.
    values = " ".join(strings(fields, *list(fields)[:100]))
    named = re.findall(r"\[\[([^\[\]|#]+)", values)
    blocks.insert(0, Block("", 0, [(BY_NAME + quote(note), "") for note in named]))
    others = strings(fields, "aliases", "alias")
    old_paths = [other for other in others if other.startswith("/")]
    aliases = [other for other in others if not other.startswith("/")]
    aliases += [name, scalar(fields, "slug")]
    categories = strings(fields, "categories", "category", "tags", "tag", "etiketler", "kategori")
    if generator.name == "jekyll":  # It splits a single value at spaces.
        for key in ("categories", "tags"):
            if len(words := scalar(fields, key).split()) > 1 and "," not in scalar(fields, key):
                categories = [c for c in categories if c != " ".join(words)] + words
    categories += [] if generator.name else tags
    date = iso_or_none(scalar(fields, "date", "publishdate", "tarih"))
    cascade = fields.get("cascade")
    cascades = cascade if isinstance(cascade, list) else [cascade]
    return _Note(
        page_id,
        title,
        generator.url_path(page_id, fields, title, date),
        tells_url=bool(scalar(fields, "permalink", "slug")) or scalar(fields, "url")[:1] == "/",
        hidden=hidden,
        hides_folder=generator.name == "hugo"
        and stem in ("_index", "index")
        and (
            any(is_hidden(fields_of(values)) for values in cascades[:100])
            or is_hidden({"draft": fields.get("draft")})
            or (hidden and stem == "index")
        ),
        problem=problem and f"{place}: broken front matter ({problem}); read as text",
        date=date,
        aliases=[alias for alias in dict.fromkeys(aliases) if alias and alias != title],
        old_paths=old_paths + strings(fields, "redirectfrom"),
        categories=list(dict.fromkeys(c.lstrip("#") for c in categories if c.strip("#"))),
        blocks=[] if hidden else blocks,
    )


def _key(name: str) -> str:
    return name.replace("İ", "i").lower()


class _Names:
    """The note that a link means."""

    def __init__(self, *base_urls: str) -> None:
        self._bases = [addresses.split(url) for url in base_urls if url]
        self._ids: set[str] = set()
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        self._by_route: dict[str, list[str]] = defaultdict(list)

    def add(self, note: _Note) -> None:
        self._ids.add(note.id)
        parts = _key(note.id).split("/")
        for path in [parts, parts[:-1]] if is_index_name(parts[-1]) else [parts]:
            self._by_path["/".join(path)].append(note.id)
            for start in range(len(path)):
                self._by_ending["/".join(path[start:])].append(note.id)
        for url in (note.url_path, *note.old_paths):
            self._by_route[addresses.route(unquote(url))].append(note.id)

    def resolve(self, note: _Note, href: str) -> str | None:
        folder = note.id.rpartition("/")[0]
        if href.startswith(BY_NAME):
            name = _without_suffix(unquote(href.removeprefix(BY_NAME)))
            # A name that no file has may be a title or an alias, or a note yet to be written.
            return self._named(name, folder) or (None if _ATTACHMENT.search(name) else name)
        url = addresses.split(href)
        written = addresses.file_path(url)
        if url.scheme or url.netloc:
            on_site = any(addresses.host(url) == addresses.host(base) for base in self._bases)
            return self._served_at(written) if on_site and url.netloc else None
        if not written or _ATTACHMENT.search(written):
            return None
        name = _without_suffix(written)
        path = posixpath.normpath(posixpath.join("/", folder, name)).lstrip("/")
        served = posixpath.normpath(posixpath.join(posixpath.dirname(note.url_path), written))
        if name == written:
            found = self._served_at(unquote(served)) or self._at(re.sub(r"\.html$", "", path))
            return found or (None if "/" in name else self._named(name, folder))
        if posixpath.normpath(posixpath.join(folder, name)).startswith("../"):
            return None
        return self._at(path) or self._named(name, folder) or path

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
