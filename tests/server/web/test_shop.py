"""A shop beside a wiki on one server: fields, pictures, scopes, cards, and what visitors do."""

import shutil
from dataclasses import replace

import httpx
import pytest
from playwright.sync_api import expect

from seealso import Index
from seealso.events import Events, Impression
from seealso.indexing import build_index
from support import shop_site
from support.running_server import serving
from support.server_sites import eventually
from support.store_sites import run

PERSON = "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/140.0"

ESCAPED_TAGS = "<p>&lt;b&gt;Good&lt;/b&gt;</p>"  # It is stored as the text <b>Good</b>.


@pytest.fixture(scope="module")
def shop(site, host, tmp_path_factory):
    """The server's URL, and the shop's index."""
    folder = tmp_path_factory.mktemp("sites")
    pages = [
        replace(page, scope="en", url=f"{host[0]}/{n}/", image="a.png", summary=ESCAPED_TAGS)
        for n, page in enumerate(shop_site.pages())
    ]
    pages.append(replace(pages[0], id="tr/tent", title="Canvas çadır", url="/tr/", scope="tr"))
    build_index(pages, folder / "shop", language="en")
    shutil.copytree(site, folder / "wiki")
    with Index(folder / "shop") as index:
        Events(index).add(shop_site.orders())
        with serving(folder, embed_origins=[f"shop={host[0]}"]) as server:
            yield server.url, index


def with_box(host, shop, attributes, heading="Canvas tent", path="/page"):
    host[1][path] = (
        f'<meta http-equiv="content-security-policy" content="default-src {host[0]} {shop[0]}">'
        f'<body text="#123456"><h1>{heading}</h1>'
        f'<script src="{shop[0]}/indexes/shop/box.js" {attributes}></script><p id="after">After'
    )
    return host[0] + path


def test_an_index_is_chosen_and_its_fields_scopes_and_trends_show(shop, host, visit):
    tab = visit(shop[0])
    tab.get_by_role("link", name="shop").click()
    tab.get_by_role("link", name="Visitors").click()
    expect(tab.locator(".bars tbody th").first).to_have_text(Events(shop[1]).trending()[0].title)

    tab.goto(f"{shop[0]}/indexes/shop/page?title=Canvas+tent")
    expect(tab.locator(".heading img")).to_have_attribute("src", f"{host[0]}/0/a.png")
    expect(tab.locator(".related h3").first).to_have_text("Canvas tent deluxe")
    tab.get_by_label("Language or version").select_option("tr")
    expect(tab.locator(".related h3")).to_have_text(["Canvas çadır"])
    tab.goto(f"{shop[0]}/indexes/shop/page?title=Canvas+tent&model=together")
    expect(tab).to_have_title("Canvas tent · shop · seealso")
    prices, where = tab.locator(".related .page-fields"), tab.get_by_label("Only where")
    unfiltered = len(shop[1].related("Canvas tent", model="together").related)
    where.fill("price>1, price<9,5")
    expect(prices).to_have_text(["price9"])
    expect(where).to_be_focused()
    where.clear()
    expect(prices).to_have_count(unfiltered)
    tab.get_by_label("price, at most").fill("9,5")
    expect(prices).to_have_text(["price9"])
    tab.reload()
    expect(prices).to_have_text(["price9"])
    expect(tab.locator(".related > li").first).to_contain_text("taken together")

    tab.get_by_role("link", name="Site: shop").click()
    expect(tab.locator("h1")).to_have_text("Choose a site")
    tab.goto(f"{shop[0]}/indexes/shoq/page?title=Otter")
    expect(tab.get_by_role("alert")).to_have_text("This server has no site of that name.")
    tab.get_by_role("link", name="wiki").click()
    expect(tab.get_by_role("link", name="Site: wiki")).to_be_visible()


def test_cards_take_the_sites_colours_and_move_nothing(shop, host, visit):
    tab, held = visit(host[0], viewport={"width": 320, "height": 640}), []
    tab.route("**/box.json*", lambda route: held.append(route))
    settings = 'data-layout="cards" data-model="together" data-fields="{price} €; {none}"'
    with tab.expect_request("**/box.json*"):
        tab.goto(with_box(host, shop, f'{settings} data-where="price<10"'))
    before = tab.locator("#after").bounding_box()
    held[0].continue_()
    first = tab.locator(".seealso li").first
    expect(first).to_have_text("Gas stove 9 €<b>Good</b>")
    expect(first).to_have_css("color", "rgb(18, 52, 86)")
    assert tab.locator("#after").bounding_box() == before
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("heading", "path"),
    [
        ('Canvas tent<a class="headerlink" href="#t">¶</a>', "/page"),
        ('<a href="#t">#</a> Canvas\n tent¶', "/page"),
        ("Our best seller", "/0/"),
    ],
)
def test_the_box_finds_its_page_by_address_or_by_a_clean_heading(shop, host, visit, heading, path):
    tab = visit(with_box(host, shop, "async", heading, path))
    expect(tab.locator(".seealso li").first).to_have_text("Canvas tent deluxe")


def test_the_box_reports_only_once_the_owner_asks_and_sets_no_cookie(shop, host, visit):
    events, page = Events(shop[1]), with_box(host, shop, "async")
    tab = visit(page, user_agent=PERSON)
    expect(tab.locator(".seealso a").first).to_be_visible()
    assert tab.evaluate("sessionStorage.length + localStorage.length") == 0
    report = f"{shop[0]}/indexes/shop/box/events"
    assert (
        httpx.post(report, json={}, headers={"origin": host[0]}, trust_env=False).status_code == 403
    )

    events.set_box(True)
    with tab.expect_response("**/box/events"):
        tab.reload()
    tab.locator(".seealso a").first.click()
    (clicks,) = eventually(lambda: [one for one in events.click_through().models if one.clicked])
    assert (clicks.lists, clicks.positions[0].clicked, tab.context.cookies()) == (1, 1, [])
    for origin, status in ((host[0], 400), ("https://other.example", 403)):
        sent = httpx.post(report, content=b"[", headers={"origin": origin}, trust_env=False)
        assert sent.status_code == status
    tab.goto(f"{shop[0]}/indexes/shop/visitors")
    expect(tab.locator("main")).to_contain_text("100.0% of 1 lists were clicked")
    events.set_box(False)


def test_the_page_and_the_command_name_the_same_winner(shop, visit):
    events, shown = Events(shop[1]), ["Gas stove"]
    events.set_box(True, ["blend", "together"])
    events.add_impressions(
        Impression(f"{model} {n}", "Canvas tent", shown, shown[: n < clicks], model)
        for model, clicks in (("blend", 11), ("together", 93))
        for n in range(100)
    )
    said = run("events", "clicks", shop[1].folder)
    tab = visit(f"{shop[0]}/indexes/shop/visitors")
    notice = tab.locator(".notice").inner_text()
    events.set_box(False)
    assert "blend has 0.110 and together has 0.930" in said
    assert "+0.820 (+0.718 to +0.879), so together is clicked more" in said
    assert notice.startswith("“Taken together” is clicked more.")
    assert "93.0% of the lists of “Taken together” and in 11.0%" in notice
    assert "82.0 points (95 % interval: 71.8 to 87.9)" in notice
    bars = tab.locator(".bars", has_text="Clicked").locator(".bar span")
    low, high = sorted(bar.bounding_box()["width"] for bar in bars.all())[-2:]
    assert low < high / 5
