"""From forms to terms: Zemberek's lemmas for Turkish, else Snowball's stems if it has any."""

from collections.abc import Callable, Collection, Mapping
from functools import cache

import Stemmer

from seealso.text.normal_forms import fold_accents, without_reading_aids
from seealso.text.stop_words import stop_words

_SNOWBALL_CODES = {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr"}


def terms_of(
    counts: Mapping[str, int],
    language: str,
    known: Callable[[Collection[str]], set[str]] | None = None,
) -> dict[str, str]:
    """The term of each form that `counts` has the frequency of.

    Give all forms of a build at once: Turkish forms settle each other's doubts. Later ones follow
    the index through `known(terms)`, which says which of these terms it has.
    """
    if language == "tr":
        from seealso.text.turkish.lemmas import lemmas_of

        return lemmas_of(counts, known)
    forms = list(counts)
    words = [form if form.isascii() else without_reading_aids(form, language) for form in forms]
    if language == "en":  # English writers take or leave accents: café, naïve.
        words = [word if word.isascii() else fold_accents(word, language) for word in words]
    try:
        # A stemmer is not thread-safe, and a new one costs microseconds.
        stemmer = Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language), 0)
    except KeyError:
        return dict(zip(forms, words, strict=True))
    return {form: stem or form for form, stem in zip(forms, stemmer.stemWords(words), strict=True)}


def same_english_word(one: str, other: str) -> bool:
    """Whether two forms of one stem differ at most in number. Iron and ironically do not."""
    short, long = sorted((fold_accents(form, "en") for form in (one, other)), key=len)
    return long in (short, short + "s", short + "es", short.removesuffix("y") + "ies")


@cache
def stop_terms(language: str) -> frozenset[str]:
    """The terms of the language's function words. This does not load Zemberek."""
    words = stop_words(language)
    if language == "tr":  # Listed as lemmas.
        return frozenset(words)
    stems = frozenset(terms_of(dict.fromkeys(words, 1), language).values())
    # The other stemmers cut deeper: Spanish como and comer are both com, which has to stay.
    return stems if language == "en" else stems.intersection(words)


def warm_up(language: str) -> None:
    """Load what `terms_of` needs, so that the first write or query does not wait for it."""
    terms_of(dict.fromkeys(["kitaplarında", "geliyorlardı"], 1), language)
