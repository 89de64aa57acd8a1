"""Wording that a plug-in, a template or a theme puts into many notes, and that relates none."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from seealso.sources.html.blocks import TextBlock

_FEWEST_NOTES, _SMALLEST_SHARE = 4, 0.01
_SHORTEST = 40  # Characters. Below that, a line such as "1 tsp salt" is repeated by chance.
# A note that shares so many characters, and such a share of them, is a copy and keeps its text.
_COPY_SIZE, _COPY_SHARE = 1500, 0.8
_LEAST_OWN = 20  # So does one with fewer of its own, which could not be known again if it moved.

# The code that Obsidian's plug-ins replace with what it finds or draws.
_PLUGIN_CODE = re.compile(
    r"^(`{3,}+)(?:dataview(?:js)?|query|tasks|base|button|meta-bind[\w-]*+|compressed-json|leaflet"
    r"|tracker|table-of-contents)[ \t]*+$(?s:.*?)(?:^\1`*+[ \t]*+$|\Z)",
    re.MULTILINE,
)
_AROUND_A_DRAWING = re.compile(
    r"^(?:==.*==|#++ (?:Excalidraw Data|Text Elements|Element Links|Embedded [Ff]iles))[ \t]*+$"
    r"|^(?:[\da-f]{40}|\w{8}): (?=\[\[|http|\$\$)|^#++ Drawing$(?s:.*)",
    re.MULTILINE,
)


def without_plugin_wording(body: str, is_drawing: bool) -> str:
    """Of an Excalidraw drawing, the words in it are left."""
    body = _PLUGIN_CODE.sub("", body)
    return _AROUND_A_DRAWING.sub("", body) if is_drawing else body


def _could_be_boilerplate(block: TextBlock) -> bool:
    """Headings name a link's section, and a line of links says what a note belongs to."""
    linked = sum(len(words) for _, words in block.links)
    return not block.level and len(block.text) - linked >= _SHORTEST


class Boilerplate:
    """Finds the paragraphs that many notes of one scope have."""

    def __init__(self) -> None:
        self._paragraphs: dict[str, array[int]] = {}  # Their hashes, by the note's path.
        self._repeated: dict[str, set[int]] = {}  # By scope.

    def add(self, path: str, blocks: Sequence[TextBlock]) -> None:
        hashes = {hash(block.text) for block in blocks if _could_be_boilerplate(block)}
        self._paragraphs[path] = array("q", hashes)

    def settle(self, scopes: Mapping[str, tuple[str, str]]) -> None:
        notes = defaultdict(list)
        for path, hashes in self._paragraphs.items():
            notes[scopes[path][0]].append(hashes)
        for scope, all_hashes in notes.items():
            counts = Counter(one for hashes in all_hashes for one in hashes)
            fewest = max(_FEWEST_NOTES, _SMALLEST_SHARE * len(all_hashes))
            self._repeated[scope] = {one for one, count in counts.items() if count >= fewest}
        self._paragraphs.clear()

    def own_blocks(self, blocks: list[TextBlock], scope: str) -> list[TextBlock]:
        repeated = self._repeated[scope]
        own = [b for b in blocks if hash(b.text) not in repeated or not _could_be_boilerplate(b)]
        size, own_size = (sum(len(b.text) for b in some if not b.level) for some in (blocks, own))
        is_copy = own_size < _LEAST_OWN or size - own_size > max(_COPY_SIZE, _COPY_SHARE * size)
        return blocks if is_copy else own
