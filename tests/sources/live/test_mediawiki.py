"""Against a real MediaWiki, whose own export says what is right. The tests share one wiki."""

import json
import time

import pytest
import requests

from seealso import Index, indexing
from seealso.errors import SourceUnavailable
from seealso.sources.live.web import mediawiki
from seealso.sources.live.web.fetcher import Fetcher
from seealso.sources.reading import read_pages
from support.doc_examples import examples
from support.real_sites import MediaWiki
from support.running_server import serving
from support.site_mirror import shown

pytestmark = pytest.mark.integration

PAGES = {
    "Otter": "An otter hunts [[eel]]s in the [[stream]], near the [[Beaver]]. [[Category:Mammals]]",
    "Otter/Diet": "An otter eats fish from the river. See [[../]].",
    "Beaver": "A beaver builds a dam in the [[River|river]]. [[Category:Mammals]]",
    "Eel": "A fish that the [[otter]] hunts in the river. [[Image:Eel.png|An [[elver]]]]",
    "River": "Water for the otter, the beaver and the [[Heron]].",
    "Stream": "#REDIRECT [[River]]",
    "Heron": "A heron wades in the [[stream]] for fish.",
    "Işık & gölge?": "The light on the [[River]].",
    "Poaching": "__NOINDEX__ Where otters live.",
    "Talk:Otter": "Is it a weasel?",
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with MediaWiki(tmp_path_factory.mktemp("wiki")) as site:
        for title, text in PAGES.items():
            site.edit(title, text)
        yield site


def exported(wiki):
    return shown(read_pages(wiki.export()))


def test_its_address_gives_lists(wiki, tmp_path):
    indexing.build_index(wiki.url, tmp_path / "index")
    with Index(tmp_path / "index") as index:
        assert "Eel" in [page.title for page in index.related("Otter", k=3).related]


def test_every_change_ends_as_in_the_export(wiki, mirror_of, monkeypatch):
    mirror = mirror_of(wiki.url)
    assert mirror.sync() == exported(wiki)
    assert mirror.pages["River"].aliases == ("Stream",) and mirror.pages["Poaching"].hidden
    monkeypatch.delattr(mediawiki._Reading, "_differing")  # The recent changes have to do.
    mirror.sync()
    assert mirror.given == {}

    wiki.edit("Mink", "A mink hunts in the [[stream]]. [[Category:Mammals]]")
    wiki.edit("Beaver", "A beaver gnaws aspen. [[Category:Rodents]]")
    assert mirror.sync() == exported(wiki)
    assert mirror.given.keys() == {"Mink", "Beaver"}

    wiki.act("move", **{"from": "River", "to": "Watercourse"})
    wiki.act("move", **{"from": "Mink", "to": "User:Admin/Mink", "noredirect": 1})
    wiki.act("delete", title="Heron")
    wiki.edit("Beaver", "__NOINDEX__")
    assert mirror.sync() == exported(wiki)
    assert not {"River", "Mink", "Heron", "Beaver"} & mirror.sync().keys()

    wiki.act("undelete", title="Heron")
    wiki.edit("Stream", "#REDIRECT [[Eel]]")
    wiki.edit("Beaver", PAGES["Beaver"])
    assert mirror.sync() == exported(wiki)


def test_changes_that_the_wiki_does_not_report_are_found(wiki, mirror_of):
    wiki.edit("Libel", "Something to suppress.")
    mirror = mirror_of(wiki.url)
    assert "Libel" in mirror.sync()
    wiki.php(
        """$page = $services->getWikiPageFactory()->newFromTitle(Title::newFromText('Libel'));
        $page->doDeleteArticleReal('', User::newFromName('Admin'), true);"""
    )
    assert "Libel" not in mirror.sync()
    wiki.script("edit", "--no-rc", "Vole", input="A vole digs by the [[Otter]].")
    assert "Vole" in mirror.sync()


def test_a_page_that_an_extension_closes_is_left_out(wiki, mirror_of):
    settings = wiki.settings.read_text()
    rule = "fn($title, $user, $action, &$result) => $result = $title->getText() != 'Eel';"
    wiki.settings.write_text(f"{settings}$wgHooks['userCan'][] = {rule}")
    try:
        assert {"Otter", "Eel"} & mirror_of(wiki.url).sync().keys() == {"Otter"}
    finally:
        wiki.settings.write_text(settings)


def test_an_article_means_that_part_of_the_wiki(wiki, mirror_of):
    assert mirror_of(f"{wiki.url}/index.php/Otter").sync().keys() == {"Otter", "Otter/Diet"}
    assert "Eel" in mirror_of(f"{wiki.url}/index.php/Main_Page").sync()


def test_a_wiki_that_stops_loses_nothing_and_the_reading_goes_on(wiki, mirror_of, monkeypatch):
    monkeypatch.setattr(mediawiki, "_TITLES_A_REQUEST", 3)
    get, asked = Fetcher.get, []

    def stopping(self, url, *more, **named):
        if "rvprop" in url and (asked.append(url) or len(asked) == 3):
            wiki.stop()
        return get(self, url, *more, **named)

    monkeypatch.setattr(Fetcher, "get", stopping)
    mirror = mirror_of(wiki.url)
    for _ in range(2):  # In the first reading, and in a sync.
        with pytest.raises(SourceUnavailable, match="no whole answer"):
            mirror.sync()
        wiki.start()
        assert mirror.sync() == exported(wiki)
        assert asked[3] == asked[2] or mirror.given.keys() < mirror.pages.keys()
        asked.clear()
        for number in range(7):
            wiki.edit(f"Pond {number}", f"A pond at {time.time()}.")


@pytest.mark.parametrize(
    "answer",
    ["<h1>Back soon</h1>", "{}", '{"batchcomplete": true}', '{"error": {"code": "readapidenied"}}'],
)
def test_a_strange_answer_is_no_deletion(wiki, site, mirror_of, answer):
    def relayed(path):
        if "rvprop" in path and mirror.pages:
            return answer
        real = requests.get(wiki.url + ("/index.php/Main_Page" if path == "/" else path))
        return real.text.replace(wiki.url, site.url)

    site.instead, mirror = relayed, mirror_of(site.url)
    assert "Eel" in mirror.sync()
    wiki.edit("Eel", f"{PAGES['Eel']} {json.dumps(answer)}")
    with pytest.raises(SourceUnavailable):
        mirror.sync()


def test_the_guides_recipe_shows_the_box(wiki, browser, tmp_path):
    indexing.build_index(wiki.url, tmp_path / "index")
    (recipe,) = (
        one for one in examples("docs/guides/live-site.md", "MediaWiki") if one.language == "php"
    )
    with serving(tmp_path / "index", embed_origins=wiki.url) as server, browser.new_page() as page:
        with wiki.settings.open("a") as settings:
            settings.write(recipe.text.replace("https://seealso.example", server.url))
        for title in ("Işık_%26_gölge%3F", "Otter"):
            page.goto(f"{wiki.url}/index.php/{title}")
            page.locator("nav.seealso a").first.wait_for()
        page.locator("nav.seealso").get_by_role("link", name="Eel").click()
        page.wait_for_url(f"{wiki.url}/index.php/Eel")
        for path in ("/Talk:Otter", "/Nothing", "?title=Otter&action=history"):
            assert "box.js" not in requests.get(f"{wiki.url}/index.php{path}").text
