"""Escaping unclosed wiki markup. The parser would read to the end of the text for each piece."""

import re
from collections import defaultdict

_MARK = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|^[ \t:]*+(?P<table>\{\||\|\}(?!\}))"
    r"|<(?P<end>/?)(?P<tag>[a-zA-Z]\w*+)[^<>]*+>"
    r"|(?P<stray><|\[(?=(?:\w+:)?//[^\]\n]{0,2000}+(?!\])))",
    re.MULTILINE,
)
_OPENERS = {"}}": "{{", "]]": "[[", "|}": "{|"}
_LINE_TAGS = {"br", "hr", "p", "li", "dd", "dt", "tr", "div"}


def balanced(source: str) -> str:
    stack: list[tuple[str, re.Match[str]]] = []
    depths: dict[str, list[int]] = defaultdict(list)  # Where each kind stands in the stack.
    unclosed = []
    for mark in _MARK.finditer(source):
        kind = (mark["tag"] or mark["table"] or mark[0]).lower()
        if mark["stray"]:
            unclosed.append(mark)
        elif mark["end"] or kind in _OPENERS:
            if openers := depths[_OPENERS.get(kind, kind)]:
                depth = openers.pop()
                for inner_kind, inner in stack[depth + 1 :]:
                    depths[inner_kind].pop()
                    unclosed.append(inner)
                del stack[depth:]
        elif not mark[0].endswith("/>"):
            depths[kind].append(len(stack))
            stack.append((kind, mark))
    unclosed += [mark for _, mark in stack]
    pieces, done = [], 0
    for mark in sorted(unclosed, key=lambda mark: mark.start()):
        pieces += [source[done : mark.start()], _stand_in(mark)]
        done = mark.end()
    return "".join(pieces) + source[done:]


def _stand_in(mark: re.Match[str]) -> str:
    if mark["table"]:
        return "|"  # Its line then goes, like the table's other lines.
    if mark["tag"]:
        return "<br/>" if mark["tag"].lower() in _LINE_TAGS else " "
    return "&lt;" if mark[0] == "<" else " "
