"""Keys under which different spellings of a name or word meet."""

import re
import unicodedata

DOTLESS_I_LANGUAGES = frozenset({"tr", "az"})

# Accents of Latin, Greek and Cyrillic, and the optional vowel points of Hebrew and Arabic. The
# marks of Indic scripts, Thai and kana are parts of letters.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0670]")
# Marks that writers add or leave out: the vowel points of Hebrew, Arabic and Syriac script, the
# stroke that stretches Arabic letters, and the stress marks of Cyrillic.
_READING_AIDS = re.compile(
    "[\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u0730-\u074a]"
    "|(?<=[\u0400-\u04ff])[\u0300\u0301]"
)
_PERSIAN_LETTERS = str.maketrans("يىك", "ییک")  # Arabic keyboards give the first three.
_ACCENTED_ASCII = re.compile("[\0-\x7fÀ-ÅÇ-ÏÑ-ÖÙ-Ýà-åç-ïñ-öù-ýĞğİıŞş]*")
_WITHOUT_DECOMPOSITION = str.maketrans(
    {"ı": "i", "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe", "’": "'"}
)


def lower(text: str, language: str) -> str:
    """Fold the case of composed text by the language's rules."""
    if language in DOTLESS_I_LANGUAGES:
        text = text.replace("I", "ı")
    if text.isascii():
        return text.lower()
    # Unicode lowers İ to an i with a second dot, and other programs leave that in texts.
    return unicodedata.normalize("NFC", text.casefold().replace("i\u0307", "i"))


def without_reading_aids(word: str, language: str) -> str:
    bare = _READING_AIDS.sub("", word) or word
    return bare.translate(_PERSIAN_LETTERS) if language in ("fa", "ur") else bare


def fold_case(name: str, language: str) -> str:
    """The key of a case-insensitive name. Punctuation stays, so C, C++ and C# differ."""
    return " ".join(lower(unicodedata.normalize("NFC", name), language).split())


def fold_accents(name: str, language: str) -> str:
    """A coarser key than `fold_case`: ogrenci is öğrenci, and ı is i."""
    if _ACCENTED_ASCII.fullmatch(name):  # A short cut, since every link's target comes here.
        letters = unicodedata.normalize("NFD", name.replace("ı", "i")).encode("ascii", "ignore")
        return " ".join(letters.decode().lower().split())
    name = fold_case(name, language)
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", name)).translate(_WITHOUT_DECOMPOSITION)
    return " ".join(unicodedata.normalize("NFC", bare).split())
