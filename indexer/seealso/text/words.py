"""Words and sentences of a text. No word crosses white space, which `bulk` relies on."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from seealso.text.normal_forms import DOTLESS_I_LANGUAGES, lower

MAX_FORM_LENGTH = 48  # Longer ones are hashes, encoded data or a key held down.

_UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]&&\p{L}]"
)
_LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}]--{_UNSPACED}--[ʼﾞﾟ]]"
_INVISIBLE = "\u00ad\u200c\u200d\u2060\ufe0e\ufe0f"
_APOSTROPHES = "'’ʼ‘´′"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}{_INVISIBLE}]*+"
_TOKENS = regex.compile(
    rf"(?i:(?:https?|ftps?)://|www\.(?=[a-z0-9]))[^\s<>\"\x1c-\x1f{_UNSPACED}\u3000-\u303f\uff00-\uffef]*+"
    rf"|(?P<word>{_RUN}(?:(?:\+\+|#)(?![\p{{L}}#+]))?(?:[{_APOSTROPHES}]{_RUN})*+)"
    rf"|(?P<unspaced>{_UNSPACED}[{_UNSPACED}\p{{M}}ﾞﾟ]*+)",
    regex.VERSION1,
)
_CHARACTERS = regex.compile(r"\X")
_CHUNKS = re.compile(r"\S+")
_PUNCTUATION = r"""[.,;:!?()\[\]*"'“”‘’«»…-]*+"""
# Letters that need nothing but lowering. The circumflex and ß are not among them.
_EASY = "[0-9A-Za-zÀÁÃ-ÍÏ-ÖØ-ÚÜ-Þàáã-íï-öø-úü-ÿĞğİıŞşЀ-џ]"
_WORD = f"({_EASY}{{1,{MAX_FORM_LENGTH}}}+)"
# A Turkish suffix after an apostrophe. Shorter heads may be part of a name: O'Reilly, Kur'an.
_SUFFIX = f"(?:(?<={_EASY}{{4}})['’]{_EASY}{{1,{MAX_FORM_LENGTH}}}+)?"
_SIMPLE, _SIMPLE_TURKISH = (
    re.compile(f"{_PUNCTUATION}{_WORD}{suffix}{_PUNCTUATION}\n|.*\n") for suffix in ("", _SUFFIX)
)
_TIDY = str.maketrans(dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys(_INVISIBLE))
_CIRCUMFLEXES = str.maketrans("âîû", "aiu")

_ENGLISH_CLITICS = re.compile(r"(?:'(?:s|d|m|ll|re|ve))+$")
_ELISIONS = re.compile(
    r"^(?:[cdjlmnstv]|qu|jusqu|lorsqu|puisqu|quoiqu|un|gl|(?:a|co|da|de|ne|su|que)ll|quest)'"
)
# O'Reilly and d'Artagnan, but not o'nun and d'ye; and the glottal stop of Kur'an.
_NAME_WITH_APOSTROPHE = re.compile(
    r"[odl]'(?!(?:[nys]?[aeıiuü]n?|n?[dt][aeıiuü][nr]?|l[ae]r|y?l[aeıiuü]k?|ki|y[dm]\w\w?|[sm]\wz)"
    r"{1,4}(?:'|$))[^']{3,}|kur'an"
)

_SENTENCE_BREAKS = re.compile(r"(?<![.!?…])[.!?…।؟]++[\"'’”»)\]]*+(?=\s)|[。！？]++[」』”）]*+|\n")
_ABBREVIATION = re.compile(
    r"(?<![^\s(.])(?:[^\W\d_]|\d{1,2}|mrs?|ms|dr|prof|doç|st|vs|cf|örn|bkz|hz|sn)\.\Z", re.I
)


def forms(text: str, language: str) -> list[str]:
    """The normalised words of a text, in order."""
    chunks = text.split()
    simple = simple_forms(chunks, language)
    if all(simple):
        return simple
    return [
        form
        for chunk, word in zip(chunks, simple, strict=True)
        for form in ((word,) if word else odd_forms(chunk, language))
    ]


def spans(text: str, language: str) -> list[tuple[int, int, str]]:
    """The same forms as `forms`, each after its start and end in `text`."""
    chunks, found = list(_CHUNKS.finditer(text)), []
    simple = simple_forms([chunk[0] for chunk in chunks], language)
    for chunk, form in zip(chunks, simple, strict=True):
        at = chunk.start()
        if len(form) == len(chunk[0]):  # The chunk is the word, without punctuation around it.
            found.append((at, chunk.end(), form))
        else:
            found += [(at + start, at + end, f) for start, end, f in _scan(chunk[0], language)]
    return found


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without white space around it. A line ends one too."""
    ends = [
        match.end()
        for match in _SENTENCE_BREAKS.finditer(text)
        if match[0] != "." or not _ABBREVIATION.search(text, max(match.end() - 6, 0), match.end())
    ]
    found = []
    for start, end in pairwise([0, *ends, len(text)]):
        if sentence := text[start:end].lstrip():
            first = end - len(sentence)
            found.append((first, first + len(sentence.rstrip())))
    return found


def simple_forms(chunks: list[str], language: str) -> list[str]:
    """The form of each chunk that is one word amid punctuation, and "" for the others.

    Most chunks are such, and one search over all of them is several times quicker than `_scan`.
    """
    turkish, lines = language in DOTLESS_I_LANGUAGES, "\n".join([*chunks, ""])
    words = "\n".join([*(_SIMPLE_TURKISH if turkish else _SIMPLE).findall(lines), ""])
    if turkish:
        words = words.replace("I", "ı")
    return words.replace("İ", "i").lower().split("\n")[:-1]


def odd_forms(chunk: str, language: str) -> list[str]:
    """The forms of any piece of text that has no white space."""
    return [form for _, _, form in _scan(chunk, language)]


def _scan(chunk: str, language: str) -> Iterator[tuple[int, int, str]]:
    for token in _TOKENS.finditer(chunk):
        if token.lastgroup == "word":
            form = _without_clitics(_normalise(token[0], language), language)
            if 0 < len(form) <= MAX_FORM_LENGTH:
                yield token.start(), token.end(), form
        elif token.lastgroup == "unspaced":
            cuts = [c.start() for c in _CHARACTERS.finditer(chunk, *token.span())] + [token.end()]
            for start, end in zip(cuts, cuts[2:] or cuts[1:], strict=False):
                if end - start <= MAX_FORM_LENGTH:
                    yield start, end, _normalise(chunk[start:end], language)


def _normalise(word: str, language: str) -> str:
    if word.isascii():
        return lower(word, language)
    if len(word) > 4 * MAX_FORM_LENGTH:  # Normalising a heap of marks takes quadratic time.
        return ""
    word = lower(unicodedata.normalize("NFKC", word.translate(_TIDY)), language).replace(" ", "")
    return word.translate(_CIRCUMFLEXES) if language == "tr" else word


def _without_clitics(word: str, language: str) -> str:
    if "'" not in word or len(word) > 4 * MAX_FORM_LENGTH:
        return word
    if language in DOTLESS_I_LANGUAGES:
        name = _NAME_WITH_APOSTROPHE.match(word)
        return name[0] if name else word.partition("'")[0]
    if language in ("fr", "it", "ca"):
        word = _ELISIONS.sub("", word)
    return _ENGLISH_CLITICS.sub("", word)
