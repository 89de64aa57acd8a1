import re
from typing import get_args
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from seealso import Index
from seealso.queries import MODELS, ModelName, ReasonKind
from seealso_client.v1.common_pb2 import ErrorKind
from seealso_server.web.static_files import VIEWS
from support.browser import AWKWARD, HIDDEN, IMAGE, LONG, SCRIPT, WRITE_KEY

LISTED = ".related h3"


def at(server, view, **parameters):
    return f"{server.url}/{view}?{urlencode(parameters)}"


def titles(server, *names, **options):
    with Index(server.folder) as index:
        return [page.title for page in index.related(*names, **options).related]


def test_search_and_follow_a_recommendation_by_keyboard(server, visit):
    tab = visit(server.url)
    expect(tab.get_by_role("combobox")).to_be_focused()
    tab.keyboard.type("OTT")
    expect(tab.get_by_role("option")).to_have_text(["Otter"])
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator(LISTED)).to_have_text(titles(server, "Otter"))
    expect(tab.locator(".back-links li")).to_have_text(["Holt", "River"])
    holt = tab.locator(".related > li", has=tab.get_by_role("link", name="Holt"))
    expect(holt).to_contain_text("Words: holt")

    first = tab.locator(f"{LISTED} a").first
    name = first.inner_text()
    for _ in range(6):  # The site's link, two tabs, two filters, and the first title.
        tab.keyboard.press("Tab")
    expect(first).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab).to_have_title(f"{name} · seealso")
    assert tab.url == at(server, "page", title=name)
    tab.go_back()
    expect(tab.locator("h1")).to_have_text("Otter")
    tab.keyboard.press("/")
    expect(tab.get_by_role("combobox", name="Search titles")).to_be_focused()


def test_the_address_holds_the_model_the_filter_and_the_place(server, visit):
    tab = visit(at(server, "page", title="lutra LUTRA"))
    tab.locator("#model").select_option("rnd")
    expect(tab.locator(LISTED)).to_have_text(titles(server, "Otter", model="rnd"))
    tab.get_by_label("Leave out linked pages").check()
    options = {"model": "rnd", "exclude_linked": "both"}
    expect(tab.get_by_role("link", name="Next")).to_have_attribute("href", re.compile("unlinked"))
    tab.get_by_role("link", name="Next").click()
    tab.reload()
    expect(tab.locator(LISTED)).to_have_text(titles(server, "Otter", offset=10, **options))


def test_models_side_by_side(server, visit):
    tab = visit(at(server, "compare", title="Kiln"))
    for model in MODELS:
        column = tab.locator(".models section", has=tab.locator(f"code:text-is('{model}')"))
        expect(column.get_by_role("link")).to_contain_text(titles(server, "Kiln", model=model))


def test_a_draft_gets_related_pages_and_links_and_stays_out_of_the_address(server, visit):
    text = "Her glazed pots cracked in the kiln."
    tab = visit(f"{server.url}/draft")
    tab.get_by_label("Your draft").fill(text)
    expect(tab.locator(LISTED)).to_have_text(titles(server, text=text))
    expect(tab.locator("mark", has_text="kiln")).to_be_visible()
    assert tab.url == f"{server.url}/draft"
    tab.locator(f"{LISTED} a").first.click()
    expect(tab.locator(".facts")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_label("Your draft")).to_have_value(text)


def test_words_that_are_no_title_search_the_text(server, visit):
    tab = visit(server.url)
    tab.get_by_role("combobox").fill("cubs among roots")
    expect(tab.locator(".offers")).to_have_text("No title has those words.")
    tab.keyboard.press("Enter")
    expect(tab.locator(LISTED)).to_have_text(titles(server, text="cubs among roots"))


def test_a_misspelt_search_offers_near_titles(server, visit):
    tab = visit(at(server, "search", q="Ottre", open=1))
    tab.locator(".card", has_text="Did you mean").get_by_role("link", name="Otter").click()
    expect(tab.locator("h1")).to_have_text("Otter")


def test_awkward_titles_and_urls_stay_text(server, visit):
    tab = visit(at(server, "page", title="Beaver", model="trm"))
    for title in (SCRIPT, IMAGE, AWKWARD):
        tab.locator(LISTED).get_by_role("link", name=title, exact=True).click()
        expect(tab.locator("h1")).to_have_text(title)
        expect(tab.locator("main :is(script, img), a[href*='script:' i]")).to_have_count(0)
        expect(tab.get_by_role("link", name="Open on the site")).to_have_count(0)
        tab.go_back()
        expect(tab.locator("h1")).to_have_text("Beaver")
    tab.goto(at(server, "search", q=IMAGE))
    expect(tab.locator("h1")).to_contain_text(IMAGE)


def test_empty_and_error_states(server, visit):
    tab = visit(at(server, "page", title="!!!"))
    expect(tab.locator(".empty")).to_contain_text(["It has no words to compare", "is an orphan"])
    tab.goto(at(server, "page", title="Ottr"))
    expect(tab.locator("h1")).to_have_text("No such page")

    tab.context.set_offline(True)
    tab.get_by_role("link", name="Otter", exact=True).click()
    expect(tab.get_by_role("alert")).to_contain_text("The server does not answer")
    tab.context.set_offline(False)
    tab.get_by_role("button", name="Try again").click()
    expect(tab.locator("h1")).to_have_text("Otter")


def test_the_page_works_under_a_proxys_prefix_and_with_storage_refused(keyed, host, visit):
    def forward(route):
        url = route.request.url.replace(f"{host[0]}/see/also", keyed.url)
        route.fulfill(response=route.fetch(url=url))

    tab = visit(host[0])
    tab.route("**/see/also/**", forward)
    tab.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("refused"); } });""")
    tab.goto(f"{host[0]}/see/also/")
    tab.get_by_label("Key", exact=True).fill(WRITE_KEY)
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="River", exact=True).click()
    expect(tab.locator(LISTED)).to_have_text(titles(keyed, "River"))
    assert tab.url == f"{host[0]}/see/also/page?title=River"
    tab.unroute_all(behavior="ignoreErrors")  # The icon may still be on its way.


def test_turkish_follows_the_browser_and_a_choice_is_kept(server, visit):
    tab = visit(at(server, "page", title="Otter", model="links"), locale="tr-TR")
    expect(tab.locator(".related")).to_contain_text("buraya bağlantı veriyor")
    expect(tab.locator(".score").first).to_have_text(re.compile(r"\d,\d\d"))
    expect(tab.locator("html")).to_have_attribute("lang", "tr")
    tab.get_by_role("button", name="English").click()
    expect(tab.locator(".related")).to_contain_text("links here")
    tab.reload()
    expect(tab.locator(".related")).to_contain_text("links here")
    tab.goto(at(server, "page", title="!!!", lang="tr"))
    expect(tab.locator(".empty").first).to_contain_text("karşılaştırılacak sözcüğü yok")


def test_both_languages_have_words_for_all_that_the_server_can_say(server, visit):
    english, turkish = visit(server.url).evaluate("""() => {
        const paths = (words, at) => typeof words !== "object" ? [`${at}:${typeof words}`]
            : Object.entries(words).flatMap(([name, part]) => paths(part, `${at}.${name}`));
        const load = async (code) => paths((await import(`./static/words/${code}.js`)).default, "");
        return Promise.all(["en", "tr"].map(load));
    }""")
    assert english == turkish
    errors = [kind.removeprefix("ERROR_KIND_").lower() for kind in ErrorKind.keys()[1:]]
    assert {path.partition(":")[0] for path in english} >= {
        *(f".reasons.{kind}" for kind in get_args(ReasonKind)),
        *(f".errors.{kind}" for kind in errors),
        *(f".models.{model}.name" for model in get_args(ModelName)),
    }


@pytest.mark.parametrize(("scheme", "locale"), [("light", "en-GB"), ("dark", "tr-TR")])
def test_every_view_fits_a_phone_and_shows_no_hidden_page(keyed, visit, scheme, locale):
    phone = {"viewport": {"width": 320, "height": 640}, "color_scheme": scheme, "locale": locale}
    tab = visit(keyed.url, key=WRITE_KEY, **phone)
    for view in VIEWS:
        title = LONG if scheme == "dark" else "Beaver"
        tab.goto(at(keyed, view, title=title, q="beaver", user="viewer1"))
        drawn = {"health": ".results", "map": "canvas"}.get(view, "main h1")
        tab.locator(drawn).first.wait_for(timeout=300_000)
        assert tab.locator(".trouble").count() == 0, view
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        assert not re.search(f"{HIDDEN}|undefined|NaN|\\[object", tab.locator("body").inner_text())
    paper = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.search(r"\d+", paper)[0]) < 128) == (scheme == "dark")
