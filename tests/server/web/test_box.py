from html import escape

import httpx
import pytest
from playwright.sync_api import expect

from seealso.changes import Pin
from seealso.errors import BadInput
from seealso_server import ServerOptions
from support.browser import AWKWARD, HIDDEN, IMAGE, SCRIPT


def embedding(host, server, attributes, before=""):
    """The address of a page with the box, under a policy that allows no inline script or style."""
    url, pages = host
    path = f"/article/{len(pages)}"
    pages[path] = (
        f'<meta http-equiv="content-security-policy" content="default-src {url} {server.url}">'
        f'{before}<article><script src="{server.url}/box.js" {attributes} async></script></article>'
    )
    return url + path


@pytest.fixture
def awkward_first(index):
    index.apply([Pin("Lodge", other) for other in (SCRIPT, IMAGE, AWKWARD, "Beaver")])
    yield
    index.apply([Pin("Lodge", other, on=False) for other in (SCRIPT, IMAGE, AWKWARD, "Beaver")])


def test_the_box_lists_a_page_on_another_origin(keyed, index, host, visit):
    tab = visit(embedding(host, keyed, "", before="<h1> Otter </h1>"))
    wanted = index.related("Otter", k=5).related
    expect(tab.locator("article .seealso li")).to_have_text([page.title for page in wanted])
    expect(tab.get_by_role("heading", name="See also")).to_be_visible()
    expect(tab.get_by_role("link").first).to_have_attribute("href", wanted[0].url)


def test_awkward_titles_and_urls_stay_text(keyed, awkward_first, host, visit):
    tab = visit(embedding(host, keyed, 'data-title="Lodge" data-k="20"', '<html lang="tr">'))
    expect(tab.locator("h2")).to_have_text("Ayrıca bakınız")
    shown = tab.locator(".seealso li").all_inner_texts()
    assert {SCRIPT, IMAGE} <= set(shown)
    assert HIDDEN not in shown
    links = {link.inner_text(): link.get_attribute("href") for link in tab.locator("a").all()}
    assert links["Beaver"] == f"{host[0]}/wiki/beaver"
    assert not {SCRIPT, IMAGE} & links.keys()


def test_links_follow_the_sites_own_pattern(keyed, awkward_first, host, visit):
    settings = f'data-title="Lodge" data-href="/w/{{title}}" data-heading="{escape(SCRIPT)}"'
    tab = visit(embedding(host, keyed, f'{settings} data-k="20"'))
    expect(tab.locator("h2")).to_have_text(SCRIPT)
    wanted = f"{host[0]}/w/a/b%20c%3Fd%23e%26f%3D%2541%2B%C4%B1%C5%9F%C4%B1k"
    expect(tab.get_by_role("link", name=AWKWARD)).to_have_attribute("href", wanted)


def test_another_origin_and_an_unknown_title_get_no_box(keyed, host, visit):
    tab = visit(host[0])
    stranger = embedding(host, keyed, 'data-title="Otter"').replace("127.0.0.1", "localhost")
    unknown = embedding(host, keyed, 'data-title="Ottr"')
    for url, why in ((stranger, "--embed-origin http://localhost"), (unknown, "no page has")):
        with tab.expect_console_message(lambda message: message.type == "warning") as warning:
            tab.goto(url)
        assert why in warning.value.text
        expect(tab.locator(".seealso")).to_have_count(0)


def test_it_is_off_by_default(server, host):
    for headers in ({"origin": host[0]}, {"origin": server.url}, {}):
        reply = httpx.get(f"{server.url}/box.json?title=Otter", headers=headers, trust_env=False)
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers


def test_an_allowed_origin_gets_names_and_urls_and_nothing_more(http, host):
    def ask(query, **headers):
        return http.get(f"/box.json?{query}", headers=headers or {"origin": host[0]})

    assert set(ask("title=Otter&reasons=true").json()["related"][0]) == {"id", "title", "url"}
    assert ask(f"title={HIDDEN}").json() == ask("title=Ottr").json()
    assert ask("title=Otter", referer=f"{host[0]}/").json() == ask("title=Otter").json()
    assert ask("title=Otter", origin="null", referer=f"{host[0]}/").status_code == 403
    for query in ("", "title=Otter&k=0", "title=Otter&k=x", "title=Otter&exclude_linked=x"):
        assert ask(query).status_code == 400, query
    assert ask("title=Otter&k=21").status_code == 413
    other = http.get("/seealso.v1.RelatedService/GetStatus", headers={"origin": host[0]})
    assert other.status_code == 401
    assert "access-control-allow-origin" not in other.headers


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("HTTPS://Wiki.Example:443/", "https://wiki.example"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://sözlük.example", "https://xn--szlk-5qa2b.example"),
        ("https://straße.example", "https://xn--strae-oqa.example"),
    ],
)
def test_origins_are_spelled_as_browsers_spell_them(given, origin):
    assert ServerOptions(embed_origins=given).embed_origins == (origin,)


@pytest.mark.parametrize(
    "given",
    ["*", "null", "wiki.example", "https://*.example", "https://a.example/docs", "http://a:x"],
)
def test_what_is_no_origin_is_refused(given):
    with pytest.raises(BadInput, match="a scheme and a host"):
        ServerOptions(embed_origins=[given])
