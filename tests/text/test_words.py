import unicodedata
from itertools import count, islice
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seealso.text import bulk
from seealso.text.words import forms, sentences, spans
from seealso.workers import Workers


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("C, C++ and C#; C++11", "en", "c c++ and c# c++ 11"),
        ("page#top a+b #tag", "en", "page top a b tag"),
        ("see https://example.org/a-b?c=d or (www.example.org).", "en", "see or"),
        ("O'Reilly’s otters' den isn't", "en", "o'reilly otters den isn't"),
        ("snake_case, well-known 007", "en", "snake case well known 007"),
        ("ﬁle Ｗide hy\u00adphen", "en", "file wide hyphen"),
        ("l'eau qu’il aujourd'hui", "fr", "eau il aujourd'hui"),
        ("Ankara Ankara'da Ankara’nın", "tr", "ankara ankara ankara"),
        ("O'Reilly O'Reilly'nin O'Neil", "tr", "o'reilly o'reilly o'neil"),
        ("O'nun D'den Kur'an'ı C++'ta 1923'te", "tr", "o d kur'an c++ 1923"),
        ("IŞIK İstanbul kâğıt", "tr", "ışık istanbul kağıt"),
        (unicodedata.normalize("NFD", "İstanbul Öğrenci"), "tr", "istanbul öğrenci"),
        ("हिन्दी भाषा।", "hi", "हिन्दी भाषा"),
        ("東京都。猫 iPhoneを", "ja", "東京 京都 猫 iphone を"),
        ("น้ำดี", "th", "น้ำดี"),
        ("!!! 🙂 ❤️ ... " + "x" * 49, "en", ""),
    ],
)
def test_forms(text, language, expected):
    assert forms(text, language) == [unicodedata.normalize("NFKC", w) for w in expected.split()]


def test_spans_point_into_the_text_as_given():
    text = "  “İstanbul’da”, I\u0307zmir ﬁlm"
    found = [(text[start:end], form) for start, end, form in spans(text, "tr")]
    assert found == [("İstanbul’da", "istanbul"), ("I\u0307zmir", "izmir"), ("ﬁlm", "film")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two?! “Three.” Four", ["One.", "Two?!", "“Three.”", "Four"]),
        ("Dr. J. Doe paid 3.50, e.g. here.", ["Dr. J. Doe paid 3.50, e.g. here."]),
        ("2. dünya savaşı bitti. sonra", ["2. dünya savaşı bitti.", "sonra"]),
        (" Title\r\n\r\nBody ", ["Title", "Body"]),
        ("猫です。犬です。", ["猫です。", "犬です。"]),
        (" \n", []),
    ],
)
def test_sentences(text, expected):
    assert [text[start:end] for start, end in sentences(text)] == expected


@pytest.mark.parametrize("piece", [".", "a", "a'", "'s", "\u0301\u0323", "www", "c+"])
def test_a_long_run_of_one_thing_is_no_burden(piece):
    text = "a" + piece * 100_000 + "a"
    assert sentences(text) == [(0, len(text))]
    assert all(len(form) <= 48 for form in forms(text, "en"))


def split(texts, language, workers=None):
    """In two batches, of which the second meets the chunks of the first again."""
    splitter, found = bulk.Splitter(language, count().__next__, workers), []
    for batch in (texts[: len(texts) // 2], texts):
        codes, sizes = splitter.split(batch)
        assert codes.dtype == "int32"
        words = map(list(splitter.codes).__getitem__, codes)
        found.append([list(islice(words, size)) for size in sizes])
    assert found[0] == found[1][: len(texts) // 2]
    return found[1]


PIECES = [*" \n\t\r\x1c\u00a0'’.,()-+#_IİıâßΣЖé東\u0307\u00ad", "kur", "an", "Otter", "www", "s"]
PIECES += ["http://", "o", "x" * 24, "  "]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(TEXTS, st.sampled_from(["en", "tr", "fr", "az"]))
def test_every_way_of_splitting_agrees(texts, language):
    expected = [forms(text, language) for text in texts]
    assert split(texts, language) == expected
    for most in (2, 1000):
        with patch.multiple(bulk, _FEW_CHARACTERS=1, _MOST_CHUNKS=most):
            assert split(texts, language) == expected
    assert [[form for _, _, form in spans(text, language)] for text in texts] == expected


@pytest.mark.parametrize("language", ["en", "tr"])
def test_bulk_splitting_agrees_on_every_european_letter(language, monkeypatch):
    monkeypatch.setattr(bulk, "_FEW_CHARACTERS", 1)
    texts = [f"{letter} Word{letter}'s" for letter in map(chr, range(0x600))]
    assert split(texts, language) == [forms(text, language) for text in texts]


def test_workers_split_a_script_without_spaces(monkeypatch):
    monkeypatch.setattr(bulk, "_ODD_CHARACTERS_A_JOB", 4)
    monkeypatch.setattr(bulk, "_FEW_CHARACTERS", 1)
    texts = ["東京の川 otter", "獺は川に住む", "川獺 holt 巣穴です"]
    with Workers() as workers:
        assert split(texts, "ja", workers) == [forms(text, "ja") for text in texts]


def test_a_lone_surrogate_in_a_large_batch_is_no_word():
    texts = ["otter \ud83d holt", " " * 600_000]
    assert split(texts, "en") == [["otter", "holt"], []]
