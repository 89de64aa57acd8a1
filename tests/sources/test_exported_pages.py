"""Pages as other programs write them: Notion, Confluence, Obsidian, blogs' themes and wikis."""

import io
import zipfile

import pytest

from seealso.errors import BadInput
from seealso.sources.wiki.wikitext import Article, Wiki
from seealso.text.see_also import SECTION
from seealso.text.terms import terms_of
from seealso.text.words import forms
from support.source_files import by_id, read, read_file, text, write

ANIMALS = ("Otters", "Herons", "Eels", "Voles", "Newts")


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_notions_zip_of_zips(tmp_path):
    parts = {f"Part-{n}.zip": zipped({f"Export/{n}.md": f"# Page {n}"}) for n in (1, 2)}
    pages = read_file(tmp_path, "export.zip", zipped(parts))
    assert [(page.id, page.title) for page in pages] == [("1", "Page 1"), ("2", "Page 2")]
    assert list(by_id(read_file(tmp_path, "notes.zip", zipped(parts | {"a.md": "a"})))) == ["a"]
    with pytest.raises(BadInput, match=r"Part-2\.zip: cannot be read"):
        read_file(tmp_path, "cut.zip", zipped(parts | {"Part-2.zip": parts["Part-2.zip"][:-30]}))


def test_confluences_titles_and_bylines(tmp_path):
    html = (
        "<title>Team : Kilns : old</title><div id=main><h1 id=title-heading>Team : Kilns : old</h1>"
        "<div id=content><div class=page-metadata>Created by Ada on a day long ago</div>"
        "<div id=main-content class='wiki-content group'><h1>Use</h1><p>Hot.</div>"
    )
    (page,) = read_file(tmp_path, "a.html", html)
    assert (page.title, text(page)) == ("Kilns : old", "Use Hot.")


@pytest.mark.parametrize(
    "shape",
    [
        "<title>{0} - River</title><h1>{0}</h1><article><h1>On {1}</h1><p>They swim.</article>",
        "<title>{0} | River</title><h1>River</h1><main><h1>On {1}</h1>a<h1>Results</h1>b</main>",
        "<title>River</title><h1>River</h1><main><h1>{0}</h1>a<h1>Results</h1>b</main>",
        "<title>All about {1} - River</title><h1>River</h1><main><h1>{0}</h1>a</main>",
    ],
)
def test_the_heading_of_a_section_is_no_title(tmp_path, shape):
    files = {f"{name}.html": shape.format(f"{name} at home", name.lower()) for name in ANIMALS}
    assert {page.title for page in read(write(tmp_path, files))} == {
        f"{n} at home" for n in ANIMALS
    }


def test_furigana_are_no_words(tmp_path):
    word = "<ruby>新<rp>(</rp><rt>しん</rt><rp>)</rp>幹<rt>かん</rt></ruby>線"
    (page,) = read_file(tmp_path, "a.html", f"<h1>{word}</h1><p>{word}で")
    assert (page.title, text(page)) == ("新幹線", "新幹線で")
    assert Article("a", word + "{{ruby|旅|たび}}", Wiki()).text == "新幹線旅"


@pytest.mark.parametrize(
    ("language", "marked", "plain"),
    [("he", "שָׁלוֹם", "שלום"), ("fa", "کِتاب", "کتاب"), ("fa", "كتـــابي", "کتابی"),
     ("ur", "اُردُو", "اردو"), ("ru", "молоко́", "молоко"), ("de", "שָׁלוֹם", "שלום")],
)  # fmt: skip
def test_reading_aids_make_no_other_term(language, marked, plain):
    terms = terms_of(dict.fromkeys(forms(f"{marked} {plain}", language), 1), language)
    assert len(terms) == 2 and len(set(terms.values())) == 1


def test_older_names_of_namespaces():
    source = "[[Imagen:A.jpg|thumb|Foto]] [[Mynd:B.PNG|thumb]] [[Ohm: Law]] [[Категория:Реки]]"
    article = Article("a", source, Wiki())
    assert (article.text, article.categories) == ("Ohm: Law", ["Реки"])
    assert [link.target for link in article.links] == ["Ohm: Law"]


def test_a_vaults_templates_are_no_notes(tmp_path):
    settings = {
        ".obsidian/templates.json": '{"folder": "Forms/"}',
        ".obsidian/daily-notes.json": '{"folder": "Days", "template": "Day"}',
        ".obsidian/plugins/templater-obsidian/data.json": '{"templates_folder": "x/y"}',
    }
    notes = dict.fromkeys(
        ["Forms/a.md", "Forms of clay.md", "Day.md", "Days/1.md", "x/y/b.md"], "a"
    )
    assert set(by_id(read(write(tmp_path, settings | notes)))) == {"Forms of clay", "Days/1"}


def test_a_plugins_wording_is_no_text(tmp_path):
    drawing = (
        "---\nexcalidraw-plugin: parsed\ntags: [excalidraw, pots]\n---\n==Open it as a drawing==\n"
        "```dataview\nLIST FROM #pots\n```\n# Excalidraw Data\n## Text Elements\nkiln ^a1\n\n"
        '## Drawing\n```json\n{"type": "excalidraw"}\n```'
    )
    (page,) = read_file(tmp_path, "Plan.excalidraw.md", drawing)
    assert (page.title, text(page), page.categories) == ("Plan", "kiln", ("pots",))


def test_a_paragraph_that_many_notes_repeat_is_no_text(tmp_path):
    plea = "If you liked this post, please subscribe to the newsletter and tell a friend."
    copy = "The otter is a mammal that lives by rivers and eats mostly fish."
    files = {f"{name}.md": f"{name} swim.\n\n- 1 tsp salt\n\n{plea}" for name in ANIMALS}
    files |= {f"copy {n}.md": copy for n in range(4)} | {f"{n}.md": "a" for n in range(20)}
    pages = by_id(read(write(tmp_path, files)))
    assert (text(pages["Eels"]), text(pages["copy 0"])) == ("Eels swim. 1 tsp salt", copy)


def test_a_sites_own_lists_are_see_also_links(tmp_path):
    note = '---\nsee_also: ["[[b|B]]", /x/c/, x/d.md, Eel, a]\nup: "[[b]]"\n---\nText'
    files = {"a.md": note} | dict.fromkeys(["b.md", "x/c.md", "x/d.md"], "Text")
    links = by_id(read(write(tmp_path / "notes", files)))["a"].entries[0].links
    assert [link.target for link in links if link.section == SECTION] == ["b", "x/c", "x/d", "Eel"]
    (row,) = read_file(tmp_path, "p.csv", "title,text,links,See also\na,Text,b,c|d")
    sections = [(link.target, link.section) for link in row.entries[0].links]
    assert sections == [("b", ""), ("c", SECTION), ("d", SECTION)]
