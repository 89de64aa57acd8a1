"""The mention finder, through the calls that the web page and the command use."""

import random
import shutil
from importlib import resources

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from seealso import Index
from seealso.changes import Hide, Rename
from seealso.indexing import build_index
from seealso.links.mentions.habits import _logistic_regression
from seealso.links.mentions.names import NameSet, may_hold
from seealso.links.mentions.prose import markdown_prose
from seealso.pages import Entry, Page

TITLES = {
    "Otter": "A river mammal that eats fish and sleeps in a holt.",
    "Sea otter": "A marine mammal that floats among kelp and cracks shellfish.",
    "York": "A walled city in England with a minster.",
    "*LISP": "A parallel dialect for the Connection Machine.",
    "(c)": "The sign of copyright in plain characters.",
    ".NET": "A framework with a runtime for programs.",
    "C++": "A programming language with classes and templates.",
    "TCP/IP": "The protocols of the internet.",
    "Go": "A board game with black and white stones.",
    "nice": "A command that lowers the priority of a process.",
    "IT": "Information technology: computers in an office.",
    "12": "The month of taxes.",
    "Mercury (planet)": "The planet closest to the sun, with a short orbit and craters.",
    "Mercury (element)": "A liquid metal, toxic, once used in a thermometer.",
}


def page(title, text, **more):
    return Page(title, (Entry(text),), **more)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pages = [page(title, text, url=f"/wiki/{n}/") for n, (title, text) in enumerate(TITLES.items())]
    pages.append(
        page("Log", "Run `otter` from /opt/otter. We saw one otter eat fish in the river.")
    )
    pages.append(page("Sky", "[[Mercury (planet)|Mercury]] is no toxic liquid metal."))
    build_index(pages, folder := tmp_path_factory.mktemp("finder") / "index", language="en")
    return folder


@pytest.fixture(scope="module")
def index(folder):
    with Index(folder) as opened:
        yield opened


def marked(index, text):
    links = index.suggest_links_from(text=text, k=100)
    assert all(link.sentence[link.start :].startswith(link.words) for link in links)
    return {link.target.title: link.words for link in links if link.words}


@pytest.mark.parametrize(
    "link",
    [
        "[[Otter|this one]]",
        "[this one](Otter.md)",
        "[this one](../notes/otter.md#diet)",
        "[this one](/wiki/0/)",
        '<a class="x" href="/wiki/0/"><b>this one</b></a>',
        "[this one][1]\n\n[1]: /wiki/0/",
        "[otter](https://elsewhere.example/a)",
    ],
)
def test_a_page_that_the_draft_links_is_not_offered(index, link):
    assert marked(index, "An otter eats fish.") == {"Otter": "otter"}
    found = index.suggest_links_from(text=f"An otter eats fish. See {link}")
    assert "Otter" not in {one.target.title for one in found}


@pytest.mark.parametrize(
    "text",
    [
        "Run `otter` now.",
        "Run ``the `otter` one`` now.",
        "Run:\n\n```sh\nan otter\n```\n",
        "Run:\n\n    an otter\n",
        "<html><head><title>An otter</title></head><body><h2>An otter</h2><p>Hello.</p></body>",
        "== An otter ==\r\nHello.",
        "[https://a.example an otter], [[File:a.png|an otter in [[Kelp]] beds]] {{a|{{b}} otter}}",
        "[url=https://a.example]an otter[/url] <button>an otter</button>",
        "\t# An otter\n\n\tHello.",
        "Run <code>an otter</code> now.",
        '<img alt="an otter"> <!-- an otter -->',
        "![an otter](a.png) and [an otter story](https://a.example)",
        "---\ntags: otter\n---\n# The otter\n",
        "At https://a.example/an-otter?x=otter and otter@a.example.",
        r"In /usr/otter, src/otter, otter/bin, C:\otter, otter.py, my_otter and otter().",
        "In New York. New York is big. The York Minster Trust.",
        "We go there, and it is nice. Go there for 12 minutes.",
        "The lisp of a net, in c and in ASP.NET; a *lisp* too. So. Net gain.",
    ],
)
def test_what_is_no_mention_is_not_marked(index, text):
    assert marked(index, text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "<div>\n\n    <p>\n        An otter eats fish\n    </p>\n\n</div>",
        "\tAn otter eats fish",
        "Notes\n\n\tan otter eats fish",
        "# Notes\n\n## Rivers\n\nWe saw this:\n\n    An otter eats fish.\n",
        "== Diet ==\n# An otter eats [[fish]]",
    ],
)
def test_indented_and_listed_prose_is_prose(index, text):
    assert marked(index, text) == {"Otter": "otter"}


@pytest.mark.parametrize(
    ("text_format", "text"),
    [
        ("markdown", "## An otter eats\n\n[[York]] has `fish`, [an otter](https://a.example). @"),
        ("html", "<p>[[York|Here]] <a href=#a> an otter</a>. @</p><h2>An otter eats</h2>"),
        ("html", "<a href=//a.example/a.pdf>An otter<p>an otter</p></a><p>@"),
        ("wikitext", "== An otter ==\n[https://a.example An otter], [[wikt:a|an otter]].\n@"),
        ("markdown", "[An otter eats](York.md). Again, [An otter eats](York.md). @"),
    ],
)
def test_a_pages_headings_and_links_get_no_suggestion(folder, tmp_path, text_format, text):
    sentence = "An otter swam by the river."
    with Index(shutil.copytree(folder, tmp_path / "index")) as index:
        for prose in ("", sentence):
            entry = Entry(text.replace("@", prose), text_format=text_format)
            index.apply([Page("Diary", (entry,))])
            found = index.suggest_links_from("Diary")
            quoted = [one.sentence for one in found if one.words and one.target.title == "Otter"]
            assert quoted == ([prose] if prose else [])


def test_a_name_keeps_its_punctuation_and_does_not_cross_any(index):
    text = (
        "A dialect like *LISP, the .NET runtime, C++ classes and TCP/IP are copyright (c) theirs."
    )
    assert set(marked(index, text).values()) >= {"*LISP", ".NET", "C++", "TCP/IP"}
    assert marked(index, "Kelp hides sea otters.") == {"Sea otter": "sea otters"}
    assert marked(index, "A stray ` sign.\n\nAn otter eats `fish`.") == {"Otter": "otter"}
    for gap in (". ", ", ", "\n\n"):
        assert "Sea otter" not in marked(index, f"Kelp grows in the sea{gap}otters float.")
    assert marked(index, "They play Go with stones on a board.") == {"Go": "Go"}


def test_the_context_chooses_between_namesakes(index):
    assert list(marked(index, "The orbit of Mercury is near the sun.")) == ["Mercury (planet)"]
    assert list(marked(index, "The thermometer holds toxic mercury.")) == ["Mercury (element)"]
    assert not any(link.words for link in index.suggest_links_from("Sky"))


def test_both_directions_quote_the_mention_that_is_prose(index):
    (to,) = (link for link in index.suggest_links_to("Otter") if link.source.title == "Log")
    assert to.sentence == "We saw one otter eat fish in the river."
    assert to in index.suggest_links_from("Log")


def test_names_follow_the_live_index(folder, tmp_path):
    with Index(shutil.copytree(folder, tmp_path / "index")) as index:
        text = "The otter met a pine marten near York."
        assert set(marked(index, text)) == {"Otter", "York"}
        index.apply(
            [page("Pine marten", "A weasel of the woods."), Hide("York"), Rename("Otter", "Lutra")]
        )
        assert marked(index, text) == {"Lutra": "otter", "Pine marten": "pine marten"}


def test_turkish_takes_inflections_and_no_derived_words(tmp_path):
    texts = {"ölüm": "hayatın sonu, cenaze", "kitap": "roman okumak, sayfa", "kale": "sur ve burç"}
    texts["ney"] = "kamıştan üflemeli çalgı"
    build_index([page(*one) for one in texts.items()], tmp_path / "index", language="tr")
    with Index(tmp_path / "index") as index:
        assert marked(index, "Ölümsüz bir kitapçı kalem sattı.") == {}
        assert marked(index, "Neyi, neyle, neyin için üflemeli?") == {}
        assert marked(index, "Kamıştan bir ney aldı.") == {"ney": "ney"}
        found = marked(index, "Ölümden sonra cenaze; kitabı okumak. (bkz: kale) kalede")
        assert found == {"ölüm": "Ölümden", "kitap": "kitabı"}


def test_a_sozluk_that_links_only_bare_titles_gets_their_inflections(tmp_path):
    demo = resources.files("seealso_cli") / "demo_data" / "sozluk.jsonl"
    build_index(demo, tmp_path / "index", language="tr")
    with Index(tmp_path / "index") as index:
        text = "Sabah vapura bindik, çayın tadı güzeldi. Neyi sevdiğini bilmiyorum."
        assert marked(index, text) == {"vapur": "vapura", "çay": "çayın"}


def test_it_learns_which_phrases_the_site_links_and_keeps_what_it_learned(tmp_path):
    chance, words = random.Random(0), [f"word{n}" for n in range(60)]
    pages = [
        page("Widget", "A part."),
        page("Gadget", "A part."),
        page("Sprocket wheel", "A part."),
    ]
    for number in range(150):
        gadget = "[[Gadget|gadget]]" if number < 4 else "gadget"
        filler = " ".join(chance.sample(words, 8))
        pages.append(
            page(f"P{number}", f"A [[Widget|widget]], a {gadget}, [[Sprocket wheel|cog]] {filler}.")
        )
    build_index(pages, tmp_path / "index", language="en")
    text = "A widget, a gadget, and one cog."

    def asked():
        with Index(tmp_path / "index") as index:
            assert marked(index, text) == {"Widget": "widget", "Sprocket wheel": "cog"}
            return index.suggest_links_from(text=text)

    learned = asked()
    (kept,) = tmp_path.rglob("linkhabits.npz")
    whole = kept.read_bytes()
    assert b"widget" not in whole
    assert asked() == learned
    kept.write_bytes(whole[:900] + bytes([whole[900] ^ 64]) + whole[901:])
    assert asked() == learned
    assert kept.read_bytes() == whole


@pytest.mark.parametrize(
    ("name", "language", "words"),
    [
        ("City", "en", "CITIES"),
        ("PC", "en", "PCs"),
        ("Cafe au lait", "en", "café-au\n lait"),
        ("C++", "en", "c++"),
        ("ışık", "tr", "IŞIĞI"),
        ("東京", "ja", "の東京で"),
    ],
)
def test_the_quick_test_passes_every_text_with_a_mention(name, language, words):
    test = may_hold([(names := NameSet()).add(name, language)])
    assert list(names.mentions(f"a {words}, b", language))
    assert test(f"a {words}, b", language)
    assert not test("an epcot velocity", language)


def test_the_regression_agrees_with_scikit_learn():
    features = np.random.default_rng(0).normal(size=(400, 4))
    labels = features @ [3, -1, 0, 0] + np.random.default_rng(1).normal(size=400) > 0
    plain = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, labels)
    assert _logistic_regression(features, labels) == pytest.approx(plain.coef_[0], abs=1e-4)


def test_a_larger_site_suggests_without_training_and_alike_both_ways(index_of, monkeypatch):
    monkeypatch.setattr("seealso.links.suggestions._MOST_PAGES_TRAINED", 10)
    monkeypatch.setattr("seealso.links.mentions.finder._CHARACTERS_READ", 20_000)
    pages = [page("Widget", "A part of a machine."), page("Machine", "It has parts.")]
    for n in range(150):
        widget = "[[Widget|widget]]" if n > 3 else "widget"
        pages.append(page(f"P{n}", f"On the [[Machine]], word{n}.\n\nA {widget} turns."))
    index = index_of(pages)
    found = [link for link in index.suggest_links_to("Widget") if link.words]
    assert {link.source.id for link in found} == {"P0", "P1", "P2", "P3"}
    back = [link for link in index.suggest_links_from("P0") if link.target.id == "Widget"]
    assert {link.sentence for link in found} == {back[0].sentence} == {"A widget turns."}
    assert not list(index.folder.rglob("linkranker.npz"))


def test_a_drafts_reference_link_is_a_link(index):
    assert marked(index, "See [the otter] in York.\n\n[The Otter]: /elsewhere") == {"York": "York"}


@pytest.mark.parametrize(
    "piece",
    ["[", "[a](", "`a ``", "<a href=", "<code", "{%", "a.", "(bkz: ", "[[a", "<nav>", "{{a"],
)
def test_unclosed_markup_keeps_every_place(piece):
    assert len(markdown_prose(piece * 5_000, "tr").text) == len(piece) * 5_000
