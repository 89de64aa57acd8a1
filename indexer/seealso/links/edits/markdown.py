"""Accepted links as edits of Markdown files. An edit only wraps words in a link's markup."""

import codecs
import difflib
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from seealso import user_files
from seealso.links.edits.markdown_links import with_link
from seealso.links.edits.styles import BY_NAME, RELATIVE, Note, style_of
from seealso.pages import Page
from seealso.queries import LinkSuggestion
from seealso.sources.options import Warn

_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown", ".mkd")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class FileEdit(NamedTuple):
    path: Path
    before: bytes
    after: bytes
    diff: list[str]
    links: int

    def write(self) -> bool:
        """False if the file is no longer as it was read."""
        if not self.path.is_file() or self.path.read_bytes() != self.before:
            return False
        user_files.rewrite(self.path, self.after, [Path(tempfile.gettempdir())])
        return True


class Skipped(NamedTuple):
    link: LinkSuggestion
    why: str


class MarkdownFolder:
    """`pages` are what the folder's reader makes of its files now."""

    def __init__(self, folder: Path, pages: Iterable[Page], encoding: str | None = None) -> None:
        self._folder, self._encoding = folder, encoding or "utf-8"
        self._pages = {page.id: page for page in pages}
        self.notes = _notes(folder, self._pages)
        vault = any((place / ".obsidian").is_dir() for place in (folder, *folder.resolve().parents))
        self._style = style_of(self._links_of(self.notes)) or (BY_NAME if vault else RELATIVE)

    def edits(
        self, links: Iterable[LinkSuggestion], indexed: Mapping[str, Sequence[str]], language: str
    ) -> Iterator[FileEdit | Skipped]:
        """`indexed` has the texts of each source as the index has them, and as editors saw them."""
        by_source = defaultdict(list)
        for link in links:
            if why := self._obstacle(link, indexed[link.source.id]):
                yield Skipped(link, why)
            else:
                by_source[link.source.id].append(link)
        for page_id, wanted in by_source.items():
            yield from self._edit(self.notes[page_id], wanted, language)

    def _obstacle(self, link: LinkSuggestion, indexed: Sequence[str]) -> str:
        for end in (link.source, link.target):
            if end.id not in self.notes or self._pages[end.id].hidden:
                return f"no published Markdown file in the folder is the page {end.id!r}"
        entries = self._pages[link.source.id].entries
        if any(made.target == link.target.id for entry in entries for made in entry.links):
            return "the file has this link already"
        if [entry.text for entry in entries] != list(indexed):
            return "the file has changed since it was indexed; run `seealso sync`, and try again"
        return "" if link.words else "it has no accepted words for this link, so add it by hand"

    def _edit(
        self, source: Note, links: list[LinkSuggestion], language: str
    ) -> Iterator[FileEdit | Skipped]:
        data, encoding, old = self._read(source)
        if old.encode(encoding, "replace") != data:
            yield from (Skipped(link, f"the file is not in {encoding}") for link in links)
            return
        style, new, made = style_of(self._links_of([source.id])), old, 0
        if style is None or style.frame == self._style.frame:  # The site has more examples.
            style = self._style
        for link in links:
            markup = partial(style.link, source, self.notes[link.target.id])
            edited = with_link(new, link, language, markup)
            if edited is None:
                yield Skipped(
                    link, "its words stand in markup that takes no link, so add it by hand"
                )
            elif edited.encode(encoding, "replace").decode(encoding) != edited:
                yield Skipped(link, f"the link cannot be written in {encoding}")
            else:
                new, made = edited, made + 1
        if made:
            names = (f"a/{source.path}", f"b/{source.path}")
            diff = difflib.unified_diff(
                old.splitlines(), new.splitlines(), *names, n=1, lineterm=""
            )
            yield FileEdit(self._folder / source.path, data, new.encode(encoding), list(diff), made)

    def _read(self, note: Note) -> tuple[bytes, str, str]:
        """The bytes, their encoding, and their text with any byte order mark and line ends kept."""
        data = (self._folder / note.path).read_bytes()
        encoding = (
            "utf-8" if data.startswith(codecs.BOM_UTF8) else _UTF_16.get(data[:2], self._encoding)
        )
        return data, encoding, data.decode(encoding, "replace")

    def _links_of(self, page_ids: Iterable[str]) -> Iterator[tuple[Note, Note, str]]:
        for page_id in page_ids:
            targets = {
                link.target for entry in self._pages[page_id].entries for link in entry.links
            }
            if targets := targets & self.notes.keys():
                text = self._read(self.notes[page_id])[2]
                yield from ((self.notes[page_id], self.notes[to], text) for to in sorted(targets))


def unreadable_paths(folder: Path, warn: Warn) -> Iterator[str]:
    """Patterns, as in .gitignore, of the notes and folders that a reading would stop at."""
    errors: list[OSError] = []
    for path in _markdown_files(folder, errors.append):
        try:
            if (folder / path).is_file():
                (folder / path).open("rb").close()
        except OSError as error:
            errors.append(OSError(error.errno, error.strerror, folder / path))
    for failure in errors:
        warn(f"{failure.filename}: left as it was: {failure.strerror}")
        name = normalize("NFC", Path(failure.filename).relative_to(folder).as_posix())
        yield "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", name)


def _markdown_files(
    folder: Path, on_error: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, onerror=on_error):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        for file in sorted(files, key=lambda name: name.endswith(".md")):
            if file.lower().endswith(_SUFFIXES):
                yield Path(parent, file).relative_to(folder)


def _notes(folder: Path, pages: Mapping[str, Page]) -> dict[str, Note]:
    """A page's id is its file's path without the suffix, from the folder or from one inside it."""
    by_root: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path in _markdown_files(folder):
        parts = path.with_suffix("").parts
        for cut in range(len(parts)):
            if (page_id := normalize("NFC", "/".join(parts[cut:]))) in pages:
                by_root["/".join(parts[:cut])][page_id] = path.as_posix()
    paths = max(by_root.values(), key=len, default={})
    stems = Counter(Path(path).stem.casefold() for path in paths.values())
    return {
        page_id: Note(
            page_id, path, pages[page_id].url or "", page_id if stems[stem.casefold()] > 1 else stem
        )
        for page_id, path in paths.items()
        for stem in [Path(path).stem]
    }
