import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seealso.text.normal_forms import fold_accents, fold_case


@pytest.mark.parametrize(
    ("name", "language", "key"),
    [
        ("IŞIK", "tr", "ışık"),
        ("İstanbul", "tr", "istanbul"),
        (unicodedata.normalize("NFD", "İSTANBUL"), "tr", "istanbul"),
        ("İstanbul".lower(), "tr", "istanbul"),
        ("İstanbul", "en", "istanbul"),
        ("INTERNET", "en", "internet"),
        ("Straße", "de", "strasse"),
        ("  New\u00a0\tYork ", "en", "new york"),
    ],
)
def test_case_follows_the_language(name, language, key):
    assert fold_case(name, language) == key


def test_case_folding_keeps_distinct_names_apart():
    names = ["C", "C++", "C#", "007", "7", "a/b c", "sık", "sik", "öl", "ol"]
    assert len({fold_case(name, "tr") for name in names}) == len(names)


@pytest.mark.parametrize(
    ("one", "other"),
    [("öğrenci", "OGRENCI"), ("INTERNET", "internet"), ("kâğıt", "kagit"), ("Łódź", "lodz")],
)
def test_names_meet_without_accents(one, other):
    assert fold_accents(one, "tr") == fold_accents(other, "tr")


@pytest.mark.parametrize(("one", "other"), [("कल", "काल"), ("かき", "かぎ"), ("ปา", "ป่า")])
def test_marks_that_make_letters_are_no_accents(one, other):
    assert fold_accents(one, "en") != fold_accents(other, "en")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text("Iİıi\u0307\u0301ßẞΣςǰŉ "), st.sampled_from(["tr", "en"]))
def test_the_coarse_key_follows_from_the_fine_one(name, language):
    assert fold_accents(fold_case(name, language), language) == fold_accents(name, language)


@pytest.mark.parametrize("language", ["en", "tr"])
def test_the_short_cut_for_accented_latin_agrees_with_the_long_way(language):
    for letter in map(chr, range(0x250)):
        name = f" A{letter} {letter}b"
        assert f"{fold_accents(name, language)} ж" == fold_accents(f"{name} ж", language)
