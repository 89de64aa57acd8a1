"""The forms that a catalogue's title may take as a page's name."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from seealso.text.normal_forms import fold_accents

# Of the languages in which catalogues move an article behind the title: "Visiteurs, Les".
_ARTICLE = "the|an?|l'|l[aeo]|les|las|los|il|gli|i|el|une?|una|der|die|das|eine?|de|den|det|het|os?"
_MOVED_ARTICLE = re.compile(rf"^(.+?), ({_ARTICLE})(?=$|:| -| or\b)", re.IGNORECASE)
_FIRST_ARTICLE = re.compile(r"^(the|an?|l|l[aeo]|les|las|los|il|el|der|die|das) (?=.)")
_YEAR = r"1[5-9]\d\d|20\d\d"
_LAST_YEAR = re.compile(rf"\s*[(\[]({_YEAR})(?:\s*[-–/]\s*\w*)?[)\]]\s*$")
_LAST_BRACKET = re.compile(r"(?<=\S)\s*\(((?:[^()]|\([^()]*\))*)\)\s*$")
_ALSO_KNOWN = re.compile(r"^(a\.?k\.?a\.?|also known as) ", re.IGNORECASE)
_SUBTITLE = re.compile(r": | [-–—] ")
_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen",
    "i ii iii iv v vi vii viii ix x xi xii xiii",
)
_SAME_WORDS = {
    **{word: str(n) for words in _NUMBERS for n, word in enumerate(words.split(), 1)},
    **{"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"},
    **{"sixth": "6th", "seventh": "7th", "eighth": "8th", "ninth": "9th", "tenth": "10th"},
    **{"&": "and", "+": "and", "versus": "vs", "volume": "vol", "mister": "mr", "doctor": "dr"},
    **{"saint": "st", "boulevard": "blvd"},
}

YEARS = re.compile(rf"\b(?:{_YEAR})\b")
ADDRESS = re.compile(
    r"^<?(?:https?://)?(?:[\w-]+\.)*(?:wiki|db)pedia\.org/(?:wiki|resource|page)/([^#>]+)"
)


def title_at(address: str) -> str | None:
    """The title of the article at an address of Wikipedia or DBpedia."""
    found = ADDRESS.search(address)
    return unquote(found[1].partition("?oldid")[0]).replace("_", " ") if found else None


def split_year(title: str) -> tuple[str, int | None]:
    """ "Heat (1995)" -> ("Heat", 1995)."""
    if (found := _LAST_YEAR.search(title)) and found.start():
        return title[: found.start()], int(found[1])
    return title, None


def split_qualifier(name: str) -> tuple[str, str]:
    """ "Heat (1995 film)" -> ("Heat", "1995 film")."""
    if name.endswith(")") and (found := _LAST_BRACKET.search(name)):
        return name[: found.start()], found[1]
    return name, ""


def names_in(title: str) -> list[str]:
    """The title, whole and without its brackets, and the other titles in those brackets."""
    rest, others = title, []
    while (parts := split_qualifier(rest))[1]:
        rest = parts[0]
        others.append(_ALSO_KNOWN.sub("", parts[1]))
    names = [title, rest, *reversed(others)]
    return list(dict.fromkeys(_MOVED_ARTICLE.sub(r"\2 \1", name) for name in names))


def words_of(name: str) -> str:
    """Without case, accents or punctuation, and with one spelling for numbers and "and"."""
    plain = re.sub(r"(?<=\w\w)'|'(?=[smtd]\b)", "", fold_accents(name, "en"))
    words = re.findall(r"[^\W_]+[#+]*|[&+]", plain)
    return " ".join(_SAME_WORDS.get(word, word) for word in words) or plain


def key_of(name: str) -> str:
    """Equal for two spellings of a name, with or without its article."""
    return _FIRST_ARTICLE.sub("", words_of(name)).replace(" ", "")


def parts_of(name: str) -> Iterator[str]:
    """Shorter names that may stand for the same thing."""
    if len(halves := _SUBTITLE.split(name, 1)) == 2:
        yield from halves
    if len(halves := re.split(r"(?<=\w)['’]s ", name, maxsplit=1)) == 2 and " " in halves[0]:
        yield halves[1]  # "Bram Stoker's Dracula"
