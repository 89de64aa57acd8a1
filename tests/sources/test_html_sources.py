import pytest

from seealso.errors import BadInput, TooLarge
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


def test_a_refresh_for_browsers_without_scripts_is_no_redirect(tmp_path):
    head = '<noscript><meta http-equiv="refresh" content="0; URL=p0.html"></noscript>'
    assert "a.html" in site(tmp_path, {"a.html": page("A", PROSE, head)})


def test_losing_most_files_is_reported(tmp_path):
    warnings, away = [], '<meta http-equiv="refresh" content="0; url=c.html">'
    read(write(tmp_path, {"a.html": away, "b.html": away, "c.html": PROSE}), warnings)
    assert "left out 2 of 3 files" in warnings[0]


def test_a_declared_encoding_is_obeyed(tmp_path):
    head = '<meta charset="iso-8859-9">'
    assert text(site(tmp_path, {"a.html": page("A", "ş", head).encode("cp1254")})["a.html"]) == "ş"
    with pytest.raises(BadInput, match="line 2: not utf-8"):
        site(tmp_path, {"a.html": page("A", "ş", "<meta charset=utf-8>").encode("cp1254")})


LINKED_DATA = '<script type="application/ld+json">{"isAccessibleForFree": "False"%s}</script>'


@pytest.mark.parametrize(
    ("head", "body", "public"),
    [("", '<p>Free</p><div class="members-only">PAID</div>', "Free"),
     ("", "<p>Free</p><!--members-only--><p>PAID</p>", "Free"),
     (LINKED_DATA % ', "hasPart": {"cssSelector": ".b"}', "<p>Free<p class=b>PAID", "Free"),
     (LINKED_DATA % "", "PAID", "")],
)  # fmt: skip
def test_text_behind_a_paywall(tmp_path, head, body, public):
    assert text(site(tmp_path, {"a.html": page("A", body, head)})["a.html"]) == public


def test_what_a_page_publishes_about_itself(tmp_path):
    head = """<meta property="og:image" content="%s"><meta name="description" content="%s">
    <meta property="product:price" content="9.50">"""
    files = {f"{i}.html": page(i, PROSE, head % ("/logo.png", "A zoo")) for i in range(3)}
    body = '<h1>C#<a href="#c">¶</a></h1><time datetime="2020-01-02">Thursday</time>'
    files["a/b.html"] = page("A", f"<main>{body}</main>", head % ("b.png", "Otters"))
    pages = by_id(read(write(tmp_path, files), fields=["product:price"]))
    own = pages["a/b.html"]
    assert (own.title, own.date, own.image, own.summary) == (
        "C#",
        "2020-01-02",
        "/a/b.png",
        "Otters",
    )
    assert own.fields == {"product:price": 9.5}
    assert (pages["0.html"].image, pages["0.html"].summary) == (None, None)


def test_the_sites_own_pages_are_not_offered(tmp_path):
    tagged = '<p>Tagged</p><li><a href="/p0.html">The first page</a>'
    files = {"about/index.html": PROSE * 9, "tr/iletisim.html": PROSE, "tags/otter.html": tagged,
             "search.html": "Type",
             "docs/search.html": "How to search", "tags/div.html": PROSE}  # fmt: skip
    pages = site(tmp_path, {name: page(name, body) for name, body in files.items()})
    assert {id_ for id_ in pages if pages[id_].disambiguation} == set(list(files)[:4])
