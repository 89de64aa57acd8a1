"""How a folder of Markdown writes a link: whichever style spells the most of its present links."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice, product
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, urlsplit

_LINKS_READ = 300


class Note(NamedTuple):
    id: str
    path: str  # Of its file, from the folder.
    url: str
    name: str  # The shortest name that no other file has: its stem, or else its id.


def _relative(source: Note, target: Note) -> str:
    return posixpath.relpath(f"/{target.path}", posixpath.dirname(f"/{source.path}"))


def _relative_url(source: Note, target: Note) -> str:
    here, there = (urlsplit(note.url).path for note in (source, target))
    if not (here and there):
        return ""
    return posixpath.relpath(f"/{there}", posixpath.dirname(f"/{here}")) + "/" * there.endswith("/")


def _suffix(note: Note) -> str:
    return PurePosixPath(note.path).suffix


# Where several spell the same links, the earliest wins, since it works from any folder.
_PATHS: dict[str, Callable[[Note, Note], str]] = {
    "relative": _relative,
    "dotted": lambda a, b: re.sub(r"^(?!\.\./)", "./", _relative(a, b)),
    "name": lambda a, b: b.name,
    "relative stem": lambda a, b: _relative(a, b).removesuffix(_suffix(b)),
    "relative html": lambda a, b: _relative(a, b).removesuffix(_suffix(b)) + ".html",
    "url path": lambda a, b: urlsplit(b.url).path,
    "bare url path": lambda a, b: urlsplit(b.url).path.rstrip("/"),
    "url": lambda a, b: b.url,
    "relative url": _relative_url,
    "id": lambda a, b: b.id,
    "rooted id": lambda a, b: f"/{b.id}",
    "rooted folder": lambda a, b: f"/{b.id}/",
    "file": lambda a, b: b.id + _suffix(b),
    "rooted file": lambda a, b: f"/{b.id}{_suffix(b)}",
    "file name": lambda a, b: b.name + _suffix(b),
}
_WIKI, _PLAIN = "[[PATH", "](PATH)"
_FRAMES = (
    _WIKI,
    _PLAIN,
    "](<PATH>)",
    "]({{ site.baseurl }}PATH)",
    ']({{< ref "PATH" >}})',
    ']({{< relref "PATH" >}})',
    "]({% link PATH %})",
    "]({% post_url PATH %})",
    "]({{ site.baseurl }}{% link PATH %})",
    "]({{ site.baseurl }}{% post_url PATH %})",
)


class Style(NamedTuple):
    frame: str
    path: str

    def link(self, source: Note, target: Note, words: str, in_table: bool) -> str:
        """The markup of a link. Where this style cannot name the target, a relative path does."""
        path = self._path(source, target)
        if self.frame == _WIKI and not re.search(r"[][|#^\r\n]", path + words):
            bar = r"\|" if in_table else "|"
            return f"[[{words}]]" if words == path else f"[[{path}{bar}{words}]]"
        if self.frame == _WIKI or not path or re.search('["<>{}]', path):
            return RELATIVE.link(source, target, words, in_table)
        if "post_url" in self.frame and "_posts/" not in target.path:
            return Style(self.frame.replace("post_url", "link"), "file").link(
                source, target, words, in_table
            )
        return f"[{words}{self.frame.replace('PATH', path)}"

    def _path(self, source: Note, target: Note) -> str:
        path = _PATHS[self.path](source, target)
        if self.frame.endswith("PATH)") and "url" not in self.path:
            return re.sub(r'[\s()%#?"<>{}|]', lambda unsafe: quote(unsafe[0]), path)
        return path

    def spells(self, source: Note, target: Note, text: str) -> bool:
        opening, closing = self.frame.split("PATH")
        if opening not in text or not (path := self._path(source, target)):
            return False
        return any(opening + path + end in text for end in (closing or "]]", "#", "|"))


RELATIVE, BY_NAME = Style(_PLAIN, "relative"), Style(_WIKI, "name")


def style_of(links: Iterable[tuple[Note, Note, str]]) -> Style | None:
    """The commonest style of these links, each given as its two ends and its source's text."""
    styles = [Style(*parts) for parts in product(_FRAMES, _PATHS)]
    votes = Counter(dict.fromkeys(styles, 0))
    for link in islice(links, _LINKS_READ):
        votes.update(style for style in styles if style.spells(*link))
    style, count = votes.most_common(1)[0]
    return style if count else None
