"""Chosen elements of an XML file, one at a time. No entity is ever declared or fetched."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from unicodedata import normalize
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from seealso.errors import BadInput, TooLarge
from seealso.sources.io.limits import MAX_NESTING, MAX_PAGE_SIZE, page_too_large
from seealso.sources.io.streams import text_blocks
from seealso.sources.options import Warn, ignore

# XML forbids these, but exporters copy them out of what people pasted.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MAX_ELEMENTS = 200_000  # In one record.


def text_of(element: Element, tag: str) -> str:
    """The text of the first child with this tag, which may have a prefix."""
    text = next((child.text for child in element if child.tag == tag), None)
    return normalize("NFC", (text or "").strip())


class _Collector:
    def __init__(self, path: Path, tags: Collection[str]) -> None:
        self.path, self.tags = path, tags
        self.ready: list[tuple[int, Element]] = []
        self.skipped_lines = 0
        self._builder = TreeBuilder()
        self._open: list[tuple[int, Element]] = []
        self._elements = 0
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._builder.data
        parser.EntityDeclHandler = self._refuse_entity

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.skipped_lines

    @property
    def place(self) -> str:
        """Where the open record starts."""
        lines = [line for line, element in self._open if element.tag in self.tags]
        return f"{self.path}, line {lines[-1] if lines else self.line}"

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append((self.line, self._builder.start(tag, attributes)))
        self._elements += 1
        if len(self._open) > MAX_NESTING:
            raise TooLarge(f"{self.place}: nested deeper than the limit of {MAX_NESTING} elements")
        if self._elements > _MAX_ELEMENTS:
            raise TooLarge(f"{self.place}: more than the limit of {_MAX_ELEMENTS:,} elements")

    def _end(self, tag: str) -> None:
        self._builder.end(tag)
        record = self._open.pop()
        if tag in self.tags and self._open:
            del self._open[-1][1][-1]
            self.ready.append(record)
            self._elements = 0

    def _refuse_entity(self, name: str, *details: object) -> None:
        raise BadInput(f"{self.place}: declares the XML entity {name!r}; entities are not allowed")


def read_records(
    path: Path, tags: Collection[str], encoding: str | None, warn: Warn = ignore
) -> Iterator[tuple[int, Element]]:
    """Each such element, with its line, as it ends. It is taken out of its parent."""
    collector, started, pending = _Collector(path, tags), False, 0
    try:
        for text in text_blocks(path, encoding, warn):
            if not started:
                collector.skipped_lines += text.count("\n") - text.lstrip().count("\n")
                text = text.lstrip()
                started = bool(text)
            collector.parser.Parse(_CONTROLS.sub(" ", text), False)
            pending = 0 if collector.ready else pending + len(text)
            if pending > MAX_PAGE_SIZE:
                raise page_too_large(collector.place)
            yield from collector.ready
            collector.ready.clear()
        started = False
        collector.parser.Parse("", True)
        yield from collector.ready
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code) if started else "the file is cut short"
        line = error.lineno + collector.skipped_lines
        raise BadInput(f"{path}, line {line}: not valid XML: {reason}") from None
