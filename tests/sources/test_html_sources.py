import pytest

from seealso.errors import TooLarge
from seealso.pages import Link
from support.source_files import by_id, read, targets, text, visible, write

PROSE = "<p>It lives by the river, where it hunts for fish at dusk and sleeps through the day.</p>"


def page(title, body, head=""):
    return f"""<!doctype html><head><title>{title} | Zoo</title>{head}</head>
    <header><h1>Zoo</h1></header><nav><a href="/p0.html">menu</a></nav>{body}
    <div class="site-footer"><a href="/p1.html">imprint</a></div><script>code()</script>"""


def site(folder, files, **options):
    filler = {f"p{i}.html": page(f"P{i}", f"<p>Text {i}.</p>") for i in range(5)}
    return by_id(read(write(folder, filler | files), **options))


@pytest.mark.parametrize("wrapper", ["<main>%s</main>", "<article>%s</article>", "%s"])
def test_only_the_main_content(tmp_path, wrapper):
    body = '<h2>Home</h2><p>An <b>ot</b>ter has a <a href="../p2.html#x">holt</a>.</p><p>End</p>'
    otter = site(tmp_path, {"a/otter.html": page("Otter", wrapper % body)})["a/otter.html"]
    assert (otter.title, text(otter)) == ("Otter", "Home An otter has a holt. End")
    assert otter.entries[0].links == (Link("p2.html", "holt", "Home"),)


def test_text_that_most_pages_repeat_goes(tmp_path):
    files = {f"{i}.html": f'<p>Own {i}</p><p>Visit <a href="0.html">us</a></p>' for i in range(5)}
    pages = read(write(tmp_path, files))
    assert [(text(page), targets(page)) for page in pages] == [(f"Own {i}", []) for i in range(5)]


def test_base_canonical_and_redirects(tmp_path):
    hrefs = [
        "b/",
        "https://zoo.example/x/p2",
        "print.html",
        "old.html",
        "//other.example/x/p4.html",
    ]
    links = "".join(f'<p>There is more to be read <a href="{href}">here</a></p>' for href in hrefs)
    canonical = '<link rel="canonical" href="https://zoo.example/x/%s">'
    pages = site(tmp_path, {
        "deep/a.html": page("A", links, '<base href="/x/">'),
        "b/index.html": page("B", PROSE, canonical % "b/"),
        "print.html": page("P3", "<p>Text 3.</p>", canonical % "p3.html"),
        "old.html": '<meta http-equiv="refresh" content="0; url=p1.html">',
    })  # fmt: skip
    assert targets(pages["deep/a.html"]) == ["b/index.html", "p2.html", "p3.html", "p1.html"]
    assert pages["deep/a.html"].url == "https://zoo.example/x/deep/a.html"
    assert not {"print.html", "old.html"} & set(pages)


def test_one_canonical_url_on_every_page_loses_none(tmp_path):
    head = '<link rel="canonical" href="https://zoo.example/">'
    files = {f"{name}.html": page(name, PROSE, head) for name in ("index", "a", "b")}
    assert len({page.url for page in read(write(tmp_path, files))}) == 3


def test_noindex(tmp_path):
    pages = site(tmp_path, {
        "a.html": page("A", "secret", '<META NAME="Robots" CONTENT="NOINDEX,follow">'),
        "b.html": page("B", "b", '<meta name="robots" content="max-image-preview:none">'),
    })  # fmt: skip
    assert {"a.html", "b.html"} & visible(pages.values()) == {"b.html"}
    assert "secret" not in repr(pages)


def test_navigation_pages_are_marked_and_lose_their_links(tmp_path):
    items = [f'<a href="p{i}.html">Page {i}</a>' for i in range(5)]
    pages = site(tmp_path, {
        "a.html": page("A", "".join(f"<li>{item}</li>" for item in items)),
        "b.html": page("B", "".join(f"<article><h2>{i}</h2>{PROSE}</article>" for i in items)),
        "c.html": page("C", '<main><form><input name="q"></form></main>'),
        "d.html": page("D", PROSE * 3 + "".join(f"<li>{item}</li>" for item in items)),
    })  # fmt: skip
    assert {id_ for id_ in pages if pages[id_].disambiguation} == {"a.html", "b.html", "c.html"}
    assert [len(targets(pages[f"{name}.html"])) for name in "abcd"] == [0, 0, 0, 5]


def test_deep_nesting(tmp_path):
    with pytest.raises(TooLarge, match=r"a\.html: nested"):
        read(write(tmp_path, {"a.html": "<div>" * 100_000}))


def test_absolute_links_reveal_the_sites_address(tmp_path):
    hrefs = [*(f"https://zoo.example/x/p{i}.html" for i in range(3)), "https://a.example/p4.html"]
    links = "".join(f'<p>There is more to be read <a href="{href}">here</a></p>' for href in hrefs)
    home = site(tmp_path, {"index.html": page("Home", links)})["index.html"]
    assert targets(home) == ["p0.html", "p1.html", "p2.html"]
    assert home.url == "https://zoo.example/x/"


@pytest.mark.parametrize(
    ("beside", "navigation"), [("", True), ("Opens", True), (PROSE * 2, False)]
)
def test_many_links_to_the_sections_of_one_page(tmp_path, beside, navigation):
    rows = (f'<p><a href="p1.html#{i}">Part {i}</a></p><div>{beside}</div>' for i in range(20))
    pages = site(tmp_path, {"a.html": page("A", PROSE + "".join(rows))})
    assert pages["a.html"].disambiguation == navigation
