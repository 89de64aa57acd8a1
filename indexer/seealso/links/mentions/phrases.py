"""Finds names in prose. Letter case and a last word's ending may differ; punctuation may not."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, repeat
from typing import NamedTuple

import regex

from seealso.links.mentions.word_forms import base_forms, everyday_words, function_words
from seealso.text.normal_forms import fold_accents, lower

_LONGEST_NAME = 24  # Tokens. Nobody writes a longer title out by chance.
_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]]"
# A word or any other character, with the white space or the hyphen before it.
_TOKEN = regex.compile(
    rf"(?:(?<={_LETTER})-(?={_LETTER})|\s*+)(?:{_LETTER}++(?:_++{_LETTER}++)*+|\S)", regex.V1
)
# What makes a name part of a file name, a path, an identifier, a tag or a contraction.
_GLUED_BEFORE = re.compile(r"(?:\w[./\\@:]|\w\w['’]|[$@#\\]|\w::)\Z")
_GLUED_AFTER = re.compile(r"[./\\@=]\w|::|\+\+|#|\(\)|\(\w\)|['’]t\b")
_SENTENCE_EDGES = frozenset('\n.!?:"“(*-|>#')


class Token(NamedTuple):
    word: str  # In lower case.
    gap: str  # Before it: "", " " or, at the start of a paragraph, "\n".
    bases: list[str]  # What it may be an inflection of.
    capital: bool


class Mention(NamedTuple):
    start: int
    end: int
    phrase: str  # The name or the link's words that it spells, as a key.
    inflected: bool
    before: tuple[str, str]  # The two tokens before it; "\n" stands for a paragraph's edge.
    after: str

    @property
    def opens_sentence(self) -> bool:
        return self.before[1] in _SENTENCE_EDGES


class PhraseSet:
    """A set of phrases, which only grows."""

    def __init__(self) -> None:
        self._whole: set[str] = set()
        self._beginnings: set[str] = set()

    def add(self, name: str, language: str) -> str:
        """Returns the phrase's key."""
        *beginnings, key = _keys(name, language)
        if key and len(beginnings) < _LONGEST_NAME:
            self._beginnings.update(beginnings)
            self._whole.add(key)
        return key

    def mentions(self, prose: str, language: str) -> Iterator[Mention]:
        """From left to right, the longest phrase at each place. None lies inside another."""
        written = _TOKEN.findall(prose.rstrip())
        ends = list(accumulate(map(len, written)))
        tokens = [
            *map(_token, written, repeat(language)),
            _EDGE,
            _EDGE,
        ]  # They also stand before the first.
        whole, beginnings, covered = self._whole, self._beginnings, 0
        too_plain = function_words(language)
        for first, token in enumerate(tokens):
            if first < covered or (
                token.word not in whole
                and token.word not in beginnings
                and whole.isdisjoint(token.bases)
            ):
                continue
            last, phrase, inflected = self._longest(tokens, first)
            if not phrase or (last == first and not token.capital and phrase in too_plain):
                continue
            start = ends[first] - len(written[first].lstrip().removeprefix("-") or "-")
            if not _is_glued(prose, start, ends[last]):
                covered = last + 1
                after = "\n" if tokens[covered].gap == "\n" else tokens[covered].word
                if not _in_longer_name(tokens, first, last, language):
                    yield Mention(
                        start, ends[last], phrase, inflected, _before(tokens, first), after
                    )

    def _longest(self, tokens: list[Token], first: int) -> tuple[int, str, bool]:
        """Its last token, its key if there is one, and whether it is inflected."""
        found, begun, at = (first, "", False), "", first
        while True:
            word, _, bases, _ = tokens[at]
            if begun + word in self._whole:
                found = at, begun + word, False
            else:
                for base in bases:
                    if begun + base in self._whole:
                        found = at, begun + base, True
                        break
            if begun + word not in self._beginnings:
                return found
            at += 1
            begun += word + tokens[at].gap


_EDGE = Token("\n", "\n", [], False)


@lru_cache(2**14)
def _keys(name: str, language: str) -> list[str]:
    """The key of the name's first token, of its first two, and so on."""
    tokens = map(_token, _TOKEN.findall(" ".join(name.split())), repeat(language))
    return list(accumulate(token.gap + token.word for token in tokens)) or [""]


@lru_cache(2**17)
def _token(written: str, language: str) -> Token:
    bare = written.lstrip().removeprefix("-") or "-"
    space = written[: -len(bare)]
    gap = "\n" if space.count("\n") > 1 else " " if space else ""
    word = lower(unicodedata.normalize("NFC", bare), language).replace("’", "'")
    if language == "en":  # Its writers take or leave accents.
        word = fold_accents(word, language) or word
    return Token(word, gap, base_forms(word, language) if word.isalpha() else [], bare[0].isupper())


def _in_longer_name(tokens: list[Token], first: int, last: int, language: str) -> bool:
    """As York is in New York. But a sentence may open with "The" or "Compare" before a name."""
    before, after, everyday = tokens[first - 1], tokens[last + 1], everyday_words(language)
    if tokens[last].capital and after.gap == " " and after.capital and after.word != "i":
        return True
    if not (tokens[first].capital and tokens[first].gap == " " and before.capital):
        return False
    opens = _before(tokens, first)[0] in _SENTENCE_EDGES
    return (
        not opens
        or before.word in ("new", "great", "yeni")
        or not (before.word in everyday or before.word.endswith(("ing", "ly")))
    )


def _before(tokens: list[Token], at: int) -> tuple[str, str]:
    if tokens[at].gap == "\n":
        return "\n", "\n"
    return "\n" if tokens[at - 1].gap == "\n" else tokens[at - 2].word, tokens[at - 1].word


def _is_glued(prose: str, start: int, end: int) -> bool:
    if _GLUED_BEFORE.search(prose, max(start - 3, 0), start) or _GLUED_AFTER.match(prose, end):
        return True
    # A name that begins with a sign, as .NET does, is not the end of ASP.NET, nor *LISP of *lisp*.
    sign = prose[start]
    return not sign.isalnum() and (
        prose[start - 1 : start].isalnum() or prose[end : end + 1] == sign
    )
