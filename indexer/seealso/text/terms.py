"""From word forms to terms."""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import TYPE_CHECKING

import Stemmer

from seealso.text.stop_words import stop_words

if TYPE_CHECKING:
    from seealso.workers import Workers


def terms_of(
    counts: Mapping[str, int],
    language: str,
    workers: "Workers | None" = None,
    known: Callable[[Collection[str]], set[str]] | None = None,
) -> dict[str, str]:
    """The term of each form."""
    forms = list(counts)
    try:
        stemmer = Stemmer.Stemmer(language, 0)
    except KeyError:
        return {form: form for form in forms}
    return {form: stem or form for form, stem in zip(forms, stemmer.stemWords(forms), strict=True)}


@cache
def stop_terms(language: str) -> frozenset[str]:
    """The terms of the language's function words."""
    return frozenset(terms_of(dict.fromkeys(stop_words(language), 1), language).values())


def warm_up(language: str) -> None:
    """Load what `terms_of` needs."""
    terms_of({"a": 1}, language)
