import pytest
from hypothesis import given
from hypothesis import strategies as st

from seealso.text.markup import parse_links


@pytest.mark.parametrize(
    ("text", "seen", "links"),
    [
        ("an [[otter]] swims", "an otter swims", [("otter", "otter")]),
        ("[[Lutra|the otter]].", "the otter.", [("Lutra", "the otter")]),
        ("two [[otter]]s.", "two otters.", [("otter", "otters")]),
        ("[[C#]], [[a/b c]]", "C#, a/b c", [("C#", "C#"), ("a/b c", "a/b c")]),
        ("[[ holt |]]", " holt ", [("holt", "holt")]),
        ("[[東京]]は首都", "東京は首都", [("東京", "東京")]),
        ("[[a [[b]] c", "[[a b c", [("b", "b")]),
        ("[[two\nlines]]", "two\nlines", [("two lines", "two\nlines")]),
        ("[[]] [[ ]] [[open", "[[]] [[ ]] [[open", []),
        ("`code` (bkz: x)", "`code` (bkz: x)", []),
    ],
)
def test_wiki_links(text, seen, links):
    shown, found = parse_links(text, "en")
    assert (shown, [(link.target, link.words) for link in found]) == (seen, links)


@pytest.mark.parametrize(
    ("text", "seen", "links"),
    [
        ("güzel (bkz: su samuru)", "güzel su samuru", [("su samuru", "su samuru")]),
        ("(BKZ:kedi)", "kedi", [("kedi", "kedi")]),
        ("(bkz: dune (film)) iyi", "dune (film) iyi", [("dune (film)", "dune (film)")]),
        ("(bkz: a)(bkz: b)", "a b", [("a", "a"), ("b", "b")]),
        ("(bkz: `kedi`)", "kedi", [("kedi", "kedi")]),
        ("(bkz: (bkz: kedi))", "kedi", [("kedi", "kedi")]),
        ("`ankara`'da", "ankara'da", [("ankara", "ankara")]),
        ("`kedi`ler", "kediler", [("kedi", "kediler")]),
        ("komik`:swh` oldu", "komik oldu", [("swh", "")]),
        ("bir`:swh`iki", "bir iki", [("swh", "")]),
        ("[[kedi|pisi]]", "pisi", [("kedi", "pisi")]),
        ("(bkz: ) `:` tek ` işaret", "(bkz: ) `:` tek ` işaret", []),
    ],
)
def test_sozluk_links(text, seen, links):
    shown, found = parse_links(text, "tr")
    assert (shown, [(link.target, link.words) for link in found]) == (seen, links)


@pytest.mark.parametrize("piece", ["[", "[[a", "[[a|", "(bkz: ", "(bkz: (a) ", "(bkz: a(", "`\n"])
def test_a_megabyte_of_unclosed_markup_stays_text(piece):
    text = piece * (1_000_000 // len(piece))
    assert parse_links(text, "tr") == (text, [])


@given(st.lists(st.sampled_from([*" \n()[]a.", "(bkz: ", "(bkz: a b)", "(BKZ:"])).map("".join))
def test_the_short_cut_for_tidy_links_changes_nothing(text):
    """A backtick makes a text take the long way."""
    seen, links = parse_links(text, "tr")
    assert parse_links(f"{text} `", "tr") == (f"{seen} `", links)
