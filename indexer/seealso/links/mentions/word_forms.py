"""Which written words may stand for a title's word, and which words are too plain to be names."""

import re
from functools import cache, lru_cache

from seealso.text.stop_words import stop_words
from seealso.text.terms import terms_of

# Plural, possessive, case, -ki and the copula; no suffix that makes a new word, as -süz does.
_TURKISH_ENDING = re.compile(
    r"(l[ae]r)?([ıiuü]m|[ıiuü]?[mn][ıiuü]z|s?[ıiuü]n?)?"
    r"(y?[aeıiuü]|[dt][ae](n|ki)?|n?[ıiuü]n|y?l[ae])?([dt][ıiuü]r|y?[dt][ıiuü]|y?m[ıiuü]ş)?"
)
# Neyi is far more often "what" than a form of ney, the flute.
_TURKISH_PRONOUN = re.compile(f"(ney|bun|şun|kim|[bs]en|[bs]iz){_TURKISH_ENDING.pattern}")
_TURKISH_HARDENED = {"ğ": "k", "g": "k", "b": "p", "c": "ç", "d": "t"}  # Kitabı is of kitap.
_LEAST_LETTERS = 3  # Of a word that takes an ending.
_LONGEST_ENDING = 3  # In the languages that have only a stemmer.

_EVERYDAY = {
    "en": """
        able act add age ago aim air allow almost along already always answer area ask away back bad
        base become begin believe best better big bit black book box break bring build busy buy call
        care carry case catch cause change check choose class clean clear close cold come common
        compare cool copy cost course cut dark date day deal deep done down draw drive drop early
        easy eat else end enough enter even ever every example exit face fact fair fall false far
        fast feel few fill find fine finish first fit fix follow form free fresh front full fun get
        give go good got great grow half hand happen happy hard head hear heavy help high hit hold
        home hope hot idea include join keep kill kind know large last late lead learn least leave
        left less let level life light like line list little live long look lose lot love low made
        main make man many matter mean meet mind miss move much name near need never new next nice
        none note now number often old one open order own page paper part pass past pay people pick
        place plan play point pretty print problem pull push put quick quite rather read ready real
        really reason rest result return right round run safe same save say second see seem sell
        send set share short show side simple sit sleep slow small soon sort sound speak stand start
        state stay step still stop strong sure take talk tell test thank thing think three time
        today top touch true try turn two type use view visit wait walk want warm watch way week
        well white whole wide win word work world write wrong year yes young
    """,
    "tr": """
        abi adam al alt an ara arada aslında at ayrıca az aynı bak bana baş başka bazen belli bence
        benim beş bil bin bugün bunu bunun büyük çık devam doğru dön dur durum dün el eski et evet
        falan fark fazla geç gel gene gerçek gerçekten gerek geri git gör gün güzel hadi hak hal
        hala hayır hemen herhalde iç içinde iki ilk insan iş iyi kaç kal karşı keşke kez kısa kişi
        kolay konu kötü küçük lazım mesela neden neyse ol olan olay olur olsun on onu ön önce önemli
        para peki saat sana sene sıra son sonra soru söz şimdi tabi tabii tam tamam tane tek tekrar
        uzun üç üst var ver yap yaz yeni yer yıl yok yol yüz zaman zor
    """,
}


@cache
def everyday_words(language: str) -> frozenset[str]:
    """Words that are seldom meant as a name. A site's own links can still show that one is."""
    return frozenset([*stop_words(language), *_EVERYDAY.get(language, "").split()])


@lru_cache(2**16)
def is_plain(phrase: str, language: str) -> bool:
    """Whether it has one letter or none, or is all function words, or one everyday word."""
    if (len(phrase) < 2 and phrase.isascii()) or not any(map(str.isalpha, phrase)):
        return True
    return phrase in everyday_words(language) or function_words(language) >= set(phrase.split())


@cache
def function_words(language: str) -> frozenset[str]:
    return frozenset(stop_words(language))


def base_forms(word: str, language: str) -> list[str]:
    """What a word in lower case may be an inflection of, the longest first."""
    if language == "en":
        endings = (("s", ""), ("es", ""), ("ies", "y"))
        bases = [word.removesuffix(end) + new for end, new in endings if word.endswith(end)]
        return [base for base in bases if len(base) > 1 and not word.endswith("ss")]
    cuts = range(len(word) - 1, _LEAST_LETTERS - 1, -1)
    if language == "tr":
        if word in everyday_words(language) or _TURKISH_PRONOUN.fullmatch(word):
            return []
        bases = [word[:cut] for cut in cuts if _TURKISH_ENDING.fullmatch(word, cut)]
        softened = (b for b in bases if b[-1] in _TURKISH_HARDENED and word[len(b)] in "aeıiuü")
        return bases + [base[:-1] + _TURKISH_HARDENED[base[-1]] for base in softened]
    bases = [word[:cut] for cut in cuts[:_LONGEST_ENDING]]
    stems = terms_of(dict.fromkeys([word, *bases], 1), language)
    return [base for base in bases if stems[base] == stems[word]]
