"""Finds names in prose. Letter case and a last word's ending may differ; punctuation may not."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain, repeat
from typing import NamedTuple

import numpy as np
import regex

from seealso.links.mentions.word_forms import base_forms, everyday_words, function_words
from seealso.sparse import phrases, rows
from seealso.sparse.rows import Rows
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
# The matcher reads a gap and a word for each token. No phrase crosses the edge of a paragraph.
_GAPS = {"\n": -1, "": 0, " ": 1}
_UNKNOWN = 2  # For a word that no phrase has. The words are numbered after it.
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


class NameSet:
    """Names and the words of links, as phrases of written tokens. It only grows."""

    def __init__(self) -> None:
        self._keys: list[str] = []  # By the owner that the table has for each.
        self._waiting: list[list[int]] = []  # The last of them, which the table still lacks.
        self._known: set[str] = set()
        self._numbers = dict(_GAPS)
        self._table = phrases.new_table()
        self._lock = threading.Lock()

    def add(self, name: str, language: str) -> str:
        """Returns the phrase's key."""
        key, parts = _spelled(name, language)
        with self._lock:
            if parts and key not in self._known:
                self._known.add(key)
                self._keys.append(key)
                self._waiting.append(
                    [self._numbers.setdefault(p, len(self._numbers)) for p in parts]
                )
        return key

    def mentions(self, prose: str, language: str, offset: int = 0) -> Iterator[Mention]:
        """From left to right, the longest phrase at each place. None lies inside another."""
        written = _TOKEN.findall(prose.rstrip())
        ends = list(accumulate(map(len, written)))
        # As negative indices count from the end, the edges also stand before the first token.
        tokens = [*map(_token, written, repeat(language)), _EDGE, _EDGE]
        covered, too_plain = 0, function_words(language)
        for first, (last, phrase, inflected) in self._longest(tokens).items():
            if first < covered or (
                last == first and not tokens[first].capital and phrase in too_plain
            ):
                continue
            start = ends[first] - len(written[first].lstrip().removeprefix("-") or "-")
            if not _is_glued(prose, start, ends[last]):
                covered = last + 1
                after = "\n" if tokens[covered].gap == "\n" else tokens[covered].word
                if not _in_longer_name(tokens, first, last, language):
                    span = offset + start, offset + ends[last]
                    yield Mention(*span, phrase, inflected, _before(tokens, first), after)

    def mentions_in(self, passages: Iterable[tuple[int, str]], language: str) -> Iterator[Mention]:
        """Those of several passages of a text, each given with its start."""
        for offset, prose in passages:
            yield from self.mentions(prose, language, offset)

    def _longest(self, tokens: list[Token]) -> dict[int, tuple[int, str, bool]]:
        """By a phrase's first token: its last token, its key, and whether it is inflected."""
        known, numbers = self._numbers, np.empty(2 * len(tokens), np.int32)
        numbers[::2] = [_GAPS[token.gap] for token in tokens]
        numbers[1::2] = [known.get(token.word, _UNKNOWN) for token in tokens]
        bases = [
            (2 * at + 1, known[base])
            for at, token in enumerate(tokens)
            if token.bases
            for base in token.bases
            if base in known
        ]
        places, cells = np.array(bases, np.int32).reshape(-1, 2).T.copy()
        variants = rows.packed(np.bincount(places, minlength=len(numbers)), cells)
        with self._lock:
            if self._waiting:
                owners = np.arange(len(self._keys) - len(self._waiting), len(self._keys))
                self._table = phrases.with_phrases(self._table, _as_rows(self._waiting), owners)
                self._waiting = []
            found = phrases.matches(self._table, numbers, variants)
        longest: dict[int, tuple[int, str, bool]] = {}
        for start, end, owner, inflected in found.tolist():
            first, last = start // 2, end // 2 - 1
            if first not in longest or last > longest[first][0]:
                longest[first] = last, self._keys[owner], inflected
        return longest


_EDGE = Token("\n", "\n", [], False)


def may_hold(keys: Iterable[str]) -> Callable[[str, str], bool]:
    """A test of whether a text has one of these phrases, with any ending."""
    patterns = []
    for key in filter(None, keys):
        # An ending may change the last letter too: city, cities; kitap, kitabı.
        stem, ending = (key[:-1], "") if len(key) > 2 else (key, "(?:e?s)?(?![a-z])")
        first, *rest = map(re.escape, stem.split(" "))
        opening = f"{first}(?<![a-z]{first})" if "a" <= key[0] <= "z" else first
        patterns.append(re.compile(r"[\s-]+".join([opening, *rest]) + ending))

    def test(text: str, language: str) -> bool:
        folded = _folded(text, language)
        return any(pattern.search(folded) for pattern in patterns)

    return test


def _as_rows(lists: list[list[int]]) -> Rows:
    sizes = np.fromiter(map(len, lists), np.int64)
    return rows.packed(sizes, np.fromiter(chain.from_iterable(lists), np.int32))


@lru_cache(2**14)
def _spelled(name: str, language: str) -> tuple[str, list[str]]:
    """The name's key, and its words with the gaps between them, unless it is too long."""
    tokens = map(_token, _TOKEN.findall(" ".join(name.split())), repeat(language))
    parts = [part for token in tokens for part in (token.gap, token.word)]
    return "".join(parts), parts[1:] if len(parts) <= 2 * _LONGEST_NAME else []


@lru_cache(2**17)
def _token(written: str, language: str) -> Token:
    bare = written.lstrip().removeprefix("-") or "-"
    space = written[: -len(bare)]
    gap = "\n" if space.count("\n") > 1 else " " if space else ""
    word = _folded(bare, language)
    return Token(word, gap, base_forms(word, language) if word.isalpha() else [], bare[0].isupper())


def _folded(text: str, language: str) -> str:
    text = lower(unicodedata.normalize("NFC", text), language).replace("’", "'")
    if language == "en" and not text.isascii():  # Its writers take or leave accents.
        return fold_accents(text, language) or text
    return text


def _in_longer_name(tokens: list[Token], first: int, last: int, language: str) -> bool:
    """Whether it is part of a name, as York is of New York, but not of "Compare York"."""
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
