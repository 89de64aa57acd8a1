"""Markdown or text notes as pages. A note's id is its path without the suffix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from unicodedata import normalize
from urllib.parse import quote

import msgspec

from seealso.pages import Link, Page
from seealso.sources import addresses
from seealso.sources.fields import named_fields
from seealso.sources.generators.publication import SiteFile
from seealso.sources.html.blocks import TextBlock, entry_of, opening
from seealso.sources.html.fragments import public_line
from seealso.sources.html.navigation import Outline
from seealso.sources.io.parse_cache import parse_changed
from seealso.sources.io.parser_pool import Spool
from seealso.sources.io.streams import decode
from seealso.sources.markdown import front_matter
from seealso.sources.markdown.boilerplate import Boilerplate, without_plugin_wording
from seealso.sources.markdown.front_matter import Fields, fields_of, scalar, strings
from seealso.sources.markdown.links import LinkTargets, is_index_name
from seealso.sources.markdown.shelves import Shelf
from seealso.sources.markdown.syntax import BY_NAME, Flavour, parse_markdown
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.paywalls import is_paid, public_part
from seealso.sources.scopes import Clues, language_tag, scopes_of
from seealso.sources.tables.dates import iso_or_none
from seealso.text.see_also import SECTION
from seealso.workers import Workers

_NOTE_OVERHEAD = 1_000  # What a note takes in memory besides its text, in characters.
_DATED_NAME = re.compile(r"(\d{4}-\d\d?-\d\d?)-(.+)")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#]+)")
_RELATED = ("related", "seealso", "relatedposts", "relatedpages", "ilgili")  # In front matter.


class _File(msgspec.Struct):
    path: str
    id: str
    place: str
    site_file: SiteFile | None
    data: bytes


class _Note(msgspec.Struct):
    path: str
    page: Page  # Without its text, which needs the other notes' names.
    url_path: str  # From the site's root.
    problems: list[str]
    hides_folder: bool
    expires: bool
    old_paths: list[str] = []
    blocks: list[TextBlock] = []
    related: list[str] = []  # The hrefs of the pages that its front matter lists.


def read_notes(
    shelf: Shelf, options: ReadOptions, workers: Workers | None, warn: Warn
) -> Iterator[tuple[str, Page]]:
    """Each note's path and page."""
    site, wanted = shelf.publication, options.path_filter()
    paths = [p for p, id_ in shelf.ids.items() if wanted(p, p[p.rfind(id_) :])]
    unpublished = {path for path in paths if site and shelf.site_files[path].url is None}
    files = (
        _File(path, shelf.ids[path], shelf.tree.place(path), shelf.site_files.get(path), data)
        for path, data in shelf.read([path for path in paths if path not in unpublished])
    )
    base_url = site.base_url if site else ""
    parse = _Parser(shelf.flavour, site.judged if site else (), base_url, options)
    targets, clues = LinkTargets(base_url, options.base_url or ""), {}
    hidden_folders: tuple[str, ...] = ()
    for path in sorted(unpublished):
        targets.add(shelf.ids[path], ())
        yield path, Page(shelf.ids[path], hidden=True)
    settings, boilerplate = repr(parse), Boilerplate()

    def inputs(file: _File) -> tuple[bytes, object]:
        return file.data, (settings, file.path, file.id, file.site_file, "_posts/" in file.place)

    with Spool[_Note]() as notes:
        for note in parse_changed(parse, files, inputs, _lasts, workers, options.cache):
            for problem in note.problems:
                warn(problem)
            if note.hides_folder:
                hidden_folders += (note.path[: note.path.rfind("/") + 1],)
            if not note.page.hidden:
                clues[note.path] = Clues(note.page.language, opening(note.blocks))
                boilerplate.add(note.path, note.blocks)
            targets.add(note.page.id, (note.url_path, *note.old_paths))
            notes.append(note, _NOTE_OVERHEAD + sum(len(block.text) for block in note.blocks))
        if hidden_folders and options.cache:  # It has their text, which they did not know to hide.
            options.cache.unlink(missing_ok=True)
        scopes = scopes_of(clues, exact=bool(site and site.knows_languages))
        boilerplate.settle(scopes)
        for note in notes:
            page = note.page
            if page.hidden or note.path.startswith(hidden_folders):
                yield note.path, Page(page.title, id=page.id, hidden=True)
                continue
            scope, language = scopes[note.path]
            note.blocks = boilerplate.own_blocks(note.blocks, scope)
            hrefs = {href for block in note.blocks for href, _ in block.links}
            resolve = {href: targets.resolve(page.id, note.url_path, href) for href in hrefs}.get
            outline = Outline(note.blocks, resolve, page.id)
            is_page = shelf.flavour != "obsidian" and "_posts/" not in note.path
            routes, like_a_post = (page.id, note.url_path), bool(page.date or page.categories)
            navigation = (
                page.disambiguation
                or outline.is_link_list()
                or (is_page and outline.is_utility(page.title, *routes, like_a_post=like_a_post))
                or (is_index_name(page.id.rpartition("/")[2]) and not opening(note.blocks))
            )
            entry = entry_of(note.blocks, resolve, page.id, page.date)
            if page.summary and entry.text.startswith(page.summary):  # From the front matter.
                entry.unlinkable = ((0, len(page.summary)), *(entry.unlinkable or ()))
            listed = (targets.resolve(page.id, note.url_path, href) for href in note.related)
            if related := [Link(one, "", SECTION) for one in listed if one and one != page.id]:
                entry = replace(entry, links=(*entry.links, *dict.fromkeys(related)))
            page.scope, page.language = page.scope or scope, language
            page.entries, page.disambiguation = (entry,), navigation
            yield note.path, page


def _hrefs(listed: str) -> list[str]:
    """Where a listed title, slug, path, URL or [[link]] leads."""
    if listed.startswith("/") or addresses.is_web(listed):
        return [listed]
    return [BY_NAME + quote(name) for name in _WIKI_LINK.findall(listed) or [listed]]


def _lasts(note: _Note) -> bool:
    return not (note.page.hidden or note.hides_folder or note.expires or note.problems)


@dataclass(frozen=True)
class _Parser:
    flavour: Flavour
    judged: tuple[str, ...]
    base_url: str  # The generator's.
    options: ReadOptions

    def __call__(self, file: _File) -> _Note:
        problems: list[str] = []
        text = decode(file.data, file.place, self.options.encoding, problems.append)
        fields, body, problem = front_matter.split_front_matter(normalize("NFC", text))
        if problem:
            problems.append(f"{file.place}: broken front matter ({problem}); read as text")
        folder, _, stem = file.id.rpartition("/")
        name = folder.rpartition("/")[2] if folder and is_index_name(stem) else stem
        if "/_posts/" in f"/{file.place}" and (dated := _DATED_NAME.fullmatch(name)):
            fields, name = {"date": dated[1]} | fields, dated[2]
        fields = fields_of(fields.get("params")) | fields
        if site_file := file.site_file:
            told = {key: value for key, value in site_file.told.items() if value}
            fields = fields_of(site_file.front_matter) | fields | told
        hidden = front_matter.is_hidden({k: v for k, v in fields.items() if k not in self.judged})
        hidden |= not site_file and front_matter.is_out_of_date(fields)
        title, (url, url_path) = scalar(fields, "title", "baslik"), self._address(file, fields)
        page = Page(title or name, id=file.id, url=url, hidden=hidden or url_path == "/404.html")
        hides_folder = not site_file and front_matter.hides_folder(stem, fields)
        note = _Note(
            file.path, page, url_path, problems, hides_folder, front_matter.may_expire(fields)
        )
        if page.hidden:
            return note
        body = public_part(body, any(is_paid(key, scalar(fields, key)) for key in fields))
        if is_drawing := "excalidrawplugin" in fields:
            name = name.removesuffix(".excalidraw")
        if self.flavour in ("plain", "obsidian"):
            body = without_plugin_wording(body, is_drawing)
        blocks, tags = parse_markdown(body, file.place, self.flavour)
        if blocks and blocks[0].level == 1 and title in ("", blocks[0].text):
            title, blocks[0] = blocks[0].text, TextBlock("", 0, blocks[0].links)
        title = title or (site_file and site_file.name) or name
        summary = public_line(scalar(fields, "description", "summary", "excerpt"), file.place)
        note.related = [href for one in strings(fields, *_RELATED) for href in _hrefs(one)]
        # Obsidian's properties may hold links, such as `up: "[[otter]]"`.
        properties = [key for key in list(fields)[:100] if key not in _RELATED]
        named = _WIKI_LINK.findall(" ".join(strings(fields, *properties)))
        note.blocks = [TextBlock(summary, 0, [(BY_NAME + quote(n), "") for n in named]), *blocks]
        others = strings(fields, "aliases", "alias")
        note.old_paths = [o for o in others if o.startswith("/")] + strings(fields, "redirectfrom")
        aliases = [other for other in others if not other.startswith("/")]
        # A name such as "12" would be found in any text that has the number.
        aliases += [own for own in (name, scalar(fields, "slug")) if re.search(r"[^\W\d_]", own)]
        tags = tags if self.flavour in ("plain", "obsidian") else []
        tags[:0] = strings(fields, "categories", "category", "tags", "tag", "etiketler", "kategori")
        tags = [tag for tag in tags if not (is_drawing and tag == "excalidraw")]
        language = site_file.language.lower() if site_file else ""
        note.page = replace(
            page,
            title=title,
            aliases=tuple(alias for alias in dict.fromkeys(aliases) if alias != title),
            categories=tuple(dict.fromkeys(tag.lstrip("#") for tag in tags if tag.strip("#"))),
            disambiguation=bool(site_file and site_file.told.get("kind") in ("taxonomy", "term")),
            scope=scalar(fields, "scope"),
            language=language or language_tag(scalar(fields, "lang", "language")),
            fields=named_fields(fields, self.options, file.place),
            date=iso_or_none(scalar(fields, "date", "publishdate", "pubdate", "tarih")),
            image=self._image(fields, url),
            summary=summary or None,
        )
        return note

    def _address(self, file: _File, fields: Fields) -> tuple[str | None, str]:
        """The URL, if anything tells it, and its path from the site's root."""
        url = file.site_file.url if file.site_file else None
        if url:
            prefix = addresses.split(self.base_url).path.rstrip("/")
            path = addresses.split(url).path.removeprefix(prefix)
        elif (own := scalar(fields, "permalink", "url")).startswith("/") or (
            (own := scalar(fields, "permalink")) and "://" not in own
        ):
            url = path = addresses.under("", quote(own, safe="/%+@"))
        else:
            *folders, stem = file.id.split("/")
            last = [] if is_index_name(stem) else [scalar(fields, "slug") or stem]
            path = quote("/".join(["", *folders, *last, ""]).replace("//", "/"), safe="/%+@")
        base_url = self.options.base_url
        return addresses.under(base_url, path) if base_url else url, path

    def _image(self, fields: Fields, url: str | None) -> str | None:
        image, base_url = front_matter.image_of(fields), self.options.base_url or self.base_url
        if image.startswith("/") and not image.startswith(addresses.split(base_url).path + "/"):
            return addresses.absolute(base_url, image)
        return addresses.split(image, url or "").geturl() if image else None
