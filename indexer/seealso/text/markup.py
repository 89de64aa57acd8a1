"""Links that writers mark up in their text."""

import re

from seealso.pages import Link

Marked = tuple[str, str]  # A link's target and its words.

# No part of a link can hold the mark that opens it, so a failed match ends at the next opening
# and the search takes linear time.
_WIKI = r"\[\[(?P<target>[^\[\]|]++)(?:\|(?P<words>[^\[\]]*+))?\]\]"
_SEE = r"\((?i:bkz)(?:\.? ?:|\.)(?P<see>(?:[^()\n]++|\([^()\n]*+\))++)\)"
# The usual one, which needs no tidying and has white space around it.
_TIDY_SEE = r"\((?<!\S\()bkz: (?P<tidy>(?!\s)[^()\[\]`\n]++)(?<!\s)\)(?!\S)"
_QUOTED = r"`(?P<quoted>[^`\n]++)`"

_WIKI_LINKS = re.compile(_WIKI)
# A pattern with one first character is found several times sooner.
_SEE_LINKS = re.compile(f"{_TIDY_SEE}|{_SEE}")
_SOZLUK_LINKS = re.compile(f"{_WIKI}|{_SEE}|{_QUOTED}")
# Letters that follow a link belong to its words: [[otter]]s. Not so in scripts without spaces.
_TRAIL = re.compile(r"[a-zß-öø-ɏά-ώа-џ]{1,20}")
_LINE_BREAK = re.compile(r"(?<!\s)[ \t\r]*+\n\s*+")  # Wrapped text may break a line inside a link.
_INNER_MARKUP = re.compile(r"\((?i:bkz)(?:\.? ?:|\.)|\[\[|\]\]|`:?")


def parse_links(text: str, language: str) -> tuple[str, list[Link]]:
    """Return the text as a reader sees it, and its links in order, with targets as written."""
    shown, links = marked_links(text, language)
    return shown, [Link(*link) for link in links]


def marked_links(text: str, language: str) -> tuple[str, list[Marked]]:
    """`parse_links` with tuples for links, which an import of millions makes sooner."""
    wiki = "[" in text and "[[" in text
    if language == "tr" and (wiki or "`" in text):
        pattern = _SOZLUK_LINKS
    elif language == "tr" and "(" in text:
        pattern = _SEE_LINKS
    elif wiki:
        pattern = _WIKI_LINKS
    else:
        return text, []
    links: list[Marked] = []

    def show(match: re.Match[str]) -> str:
        trail, kind = None, match.lastgroup
        if kind == "tidy":
            links.append((target := match["tidy"], target))
            return target
        if kind in ("target", "words"):
            target = match["target"].strip()
            if "\n" in target:
                target = _LINE_BREAK.sub(" ", target)
            words = match["words"] or match["target"]
            trail = _TRAIL.match(text, match.end())
        elif kind == "see":
            target = words = _innermost(match["see"])
            words = _set_apart(words, text, match)
        elif match["quoted"].startswith(":"):
            target = match["quoted"][1:].strip()
            words = _set_apart("", text, match)
        else:
            words = match["quoted"]
            trail = _TRAIL.match(text, match.end())
            target = words.strip()
        if not target:
            return match[0]
        links.append((target, words.strip() + (trail[0] if trail else "")))
        return words

    return pattern.sub(show, text), links


def _innermost(target: str) -> str:
    """The target inside doubled markup, such as (bkz: `x`) or (bkz: (bkz: x))."""
    if "(" not in target and "[" not in target and "]" not in target and "`" not in target:
        return target.strip()
    bare = _INNER_MARKUP.sub("", target).strip()
    return bare.removesuffix(")").strip() if bare.count(")") > bare.count("(") else bare


def _set_apart(words: str, text: str, match: re.Match[str]) -> str:
    """Keep apart the words that only the markup divided."""
    start, end = match.span()
    before, after = text[start - 1] if start else "", text[end : end + 1]
    left = before.isalnum() or before in (")", "`", "]")
    right = after.isalnum() or after in ("`", "[")
    if not words:
        return " " * (left and right)
    return " " * left + words + " " * right
