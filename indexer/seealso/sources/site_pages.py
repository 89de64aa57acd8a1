"""Telling the pages about a site itself, such as its privacy policy, from articles.

A name alone cannot tell: a wiki has an article on privacy, and a manual one on cookies. So the less
a page's name and place say, the more its text has to speak for the site. Length does not count.
"""

import re
from enum import IntEnum
from functools import lru_cache
from urllib.parse import unquote

from seealso.pages import Page
from seealso.sources import addresses, site_page_names
from seealso.sources.tables.columns import header_key

_LONGEST_NAME = 80
_CHARACTERS_READ = 4_000
_CHARACTERS_TO_A_WE = 600  # A text that says "we" more rarely does not speak for anybody.


class _Name(IntEnum):
    OTHER = 0
    ALSO_A_SUBJECT = 1
    OF_THE_TOP = 2
    NOTICE = 3


_NAMES = {
    header_key(name): kind
    for kind, names in (
        (_Name.ALSO_A_SUBJECT, site_page_names.ALSO_SUBJECTS),
        (_Name.OF_THE_TOP, site_page_names.OF_THE_TOP),
        (_Name.NOTICE, site_page_names.NOTICES),
    )
    for name in names.split(",")
}
_FOLDERS = set(map(header_key, site_page_names.FOLDERS.split(",")))
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?")
_OF_ARTICLES = re.compile(
    r"_?posts?|blog|news|articles?|wiki|glossary|products?|yaz[ıi](?:lar)?|haber(?:ler)?|\d{4}"
)
# Patterns that only a few pages need stay strings, so that no command waits for them to compile.
_AROUND_A_NAME = r"^our[-_ ]|(?:[-_ ](?:page|sayfas[ıi]|\d|eu|uk))?(?:\.[a-z]{2}|\.php|\.aspx?)?$"
_AND = r"[-_ ](?:and|ve|und|et|y|e|en|и)[-_ ]|[&,]"
_THANKS = (
    r"thanks?(?:you)?for(?:your)?(?:subscri|donat|signing|regist|contact|order|purchas|support).*"
    r"|(?:donation|donate|order|contact|newsletter)thanks?(?:you)?|.*n[iu]zicintesekkur.*"
)
_WE = (
    r"\b(?:we|our|us|biz(?:e|i|im\w*)?|\w{2,}(?:[ıiuü]m[ıiuü]z\w*|yoruz|[ae]y[ıi]z)|sitemiz\w*"
    r"|wir|uns|unser\w*|nous|notre|nosotros|nuestr\w+|noi|nostr[aeio]|wij|ons|onze|noss[ao]s?"
    r"|мы|наш\w{0,3})\b"
)
# What a site says to its visitors, and an article hardly does.
_TO_VISITORS = (
    r"\b(?:we (?:may |do not |don.t |never |only |also )?(?:collect|sell|use cookies)"
    r"|this (?:privacy |cookie )(?:policy|notice|statement)|these terms (?:of|and|govern|apply)"
    r"|(?:this|our) (?:web)?site uses|by using (?:this|our) (?:web)?site"
    r"|your (?:donation|gift) (?:helps|will|keeps|supports|is tax)|your (?:cart|basket) is"
    r"|(?:forgot|lost) your password\?|i̇?şbu|kişisel verileriniz|bağış(?:lar)?ınız|sepetiniz"
    r"|sitemiz|ihrer? personenbezogenen|ihre spende|vos données personnelles|votre don\b"
    r"|[st]us datos personales|[st]uoi dati personali|uw persoonsgegevens|seus dados pessoais"
    r"|ваши\w? персональны)"
)
_DEFINITION = r"\s*(?:[,(]|(?:is|are|refers|means|ist|sind|est|es|è|é)\b|— это)"


def is_about_the_site(title: str, text: str, *paths: str, like_a_post: bool = False) -> bool:
    """Whether the page at these paths from the site's root is its imprint, its cart or the like.

    `like_a_post` says that it has a date or categories, so that its "we" may be any writer's.
    """
    titled = _kind_of(title)
    for path in paths:
        *folders, slug = addresses.route(unquote(path)).split("/")
        named = _kind_of(slug)
        if not (named or titled) or any(map(_OF_ARTICLES.fullmatch, folders)):
            continue
        if is_an_entry_on(title, text):
            return False
        at_top = all(map(_is_of_the_site, folders))
        if at_top and named and max(named, titled) >= _Name.OF_THE_TOP:
            return True
        if at_top or _Name.NOTICE in (named, titled):
            is_plain = titled >= _Name.OF_THE_TOP or (titled and not like_a_post)
            if _speaks_for_the_site(text[:_CHARACTERS_READ], bool(is_plain)):
                return True
    return False


def is_row_about_the_site(page: Page) -> bool:
    """A row needs a URL to tell. Entries with ids, and titles in lower case, are a dictionary's."""
    if not page.url or page.title.islower() or any(entry.id for entry in page.entries):
        return False
    path = page.url.partition("#")[0].partition("?")[0]
    path = path.partition("//")[2].partition("/")[2] if "//" in path else path
    text = page.entries[0].text if page.entries else ""
    return is_about_the_site(page.title, text, path, like_a_post=bool(page.date or page.categories))


def is_an_entry_on(title: str, text: str) -> bool:
    """Whether the text explains its title, as an encyclopedia or a sözlük does."""
    start = re.sub(r"<[^<>]*>|[*']", "", text[:_CHARACTERS_READ]).lower().lstrip()
    opening = re.match(rf"(?:\w{{1,3}} )?{re.escape(title.lower())}{_DEFINITION}", start)
    if title.islower() and "(bkz:" in start:
        return True
    return bool(opening) and not re.search(_WE, start[:200])


def _speaks_for_the_site(text: str, we_is_enough: bool) -> bool:
    if "`" in text or "<code" in text:  # A manual.
        return False
    text = text.lower()
    says_we = len(re.findall(_WE, text)) * _CHARACTERS_TO_A_WE > len(text)
    return (says_we and we_is_enough) or bool(re.search(_TO_VISITORS, text))


def _kind_of(name: str) -> _Name:
    """Names may be joined, as in "Privacy and cookie policy"."""
    if len(name) > _LONGEST_NAME:
        return _Name.OTHER
    name = re.sub(_AROUND_A_NAME, "", name.lower())
    if kind := _NAMES.get(key := header_key(name)):
        return kind
    if re.fullmatch(_THANKS, key):
        return _Name.OF_THE_TOP
    parts = re.split(_AND, name)
    kinds = [_NAMES.get(header_key(part), _Name.OTHER) for part in parts if len(parts) > 1]
    return max(kinds) if kinds and all(kinds) else _Name.OTHER


@lru_cache(1_000)
def _is_of_the_site(folder: str) -> bool:
    return bool(_LANGUAGE.fullmatch(folder) or header_key(folder) in _FOLDERS or _kind_of(folder))
