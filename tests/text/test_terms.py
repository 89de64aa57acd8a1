import pytest

from seealso.text.terms import stop_terms, terms_of
from seealso.text.words import forms


def terms(text, language):
    found = forms(text, language)
    table = terms_of(dict.fromkeys(found, 1), language)
    return [table[form] for form in found]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Otter otters otter's", "en"),
        ("café cafes", "en"),
        ("Haus Häuser", "de"),
        ("l'école écoles", "fr"),
        ("книга книги", "ru"),
        ("ΔΡΌΜΟΣ δρόμος δρόμοι", "el"),
        ("bil bilen", "nb"),
    ],
)
def test_forms_of_a_word_are_one_term(text, language):
    assert len(set(terms(text, language))) == 1


def test_a_language_without_a_stemmer_keeps_its_forms():
    assert terms("vitabu kitabu", "sw") == ["vitabu", "kitabu"]
    assert stop_terms("sw") == frozenset()


@pytest.mark.parametrize(
    ("language", "function_words", "content_words"),
    [
        ("en", "The of and being doesn't", "system computer fire bill C C++ one mine"),
        ("tr", "ve bunlar için onların değildi olan mi", "et su ışık yaz bilgisayar"),
        ("tr", "the you there would", "it at on an not can his but"),
        ("es", "el de los que", "comer par valor"),
        ("de", "der eine für", "Wert Weg Mann"),
    ],
)
def test_only_function_words_are_stop_terms(language, function_words, content_words):
    assert set(terms(function_words, language)) <= stop_terms(language)
    assert not set(terms(content_words, language)) & stop_terms(language)


def test_turkish_stop_terms_are_their_own_lemmas():
    listed = sorted(stop_terms("tr"))
    assert terms(" ".join(listed), "tr") == listed
