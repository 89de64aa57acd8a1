"""What writers and editors ran into: search, drafts, keys, rivals, and judging by keyboard."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from seealso import Index
from seealso.changes import Block, Hide, JudgeLink, MarkAnswer, NeverRecommend, Pin
from seealso.overview import editors_choices, review
from seealso.pages import Entry, Page
from support.browser import HIDDEN, LABELS_DRAWN, READ_KEY, WRITE_KEY
from support.running_server import serving
from support.store_sites import run


@pytest.fixture(scope="module")
def own(site, tmp_path_factory):
    """A server whose index these tests change, and that index."""
    folder = shutil.copytree(site, tmp_path_factory.mktemp("workbench") / "index")
    keys = [f"read:{READ_KEY}", f"write,ratings:{WRITE_KEY}"]
    with Index(folder) as index, serving(folder, keys=keys, auto_rebuild=False) as server:
        text = (Entry("some words"),)
        index.apply([Page("Polish", text), Page("polish", text)])
        index.apply([Page("Seven", text, id="1984"), Page("1984", text, id="novel")])
        index.apply([Page(f"Chapter {n}", text) for n in range(35)])
        yield server.url, index


def search(tab, text):
    tab.get_by_role("combobox", name="Search titles").fill(text)
    tab.keyboard.press("Enter")


def test_enter_goes_by_title_and_results_go_on(own, visit):
    tab = visit(own[0], key=READ_KEY)
    search(tab, "1984")
    expect(tab.locator("h1")).to_have_text("1984")
    search(tab, "chapter")
    expect(tab.locator(".chips li")).to_have_count(30)
    tab.get_by_role("link", name="Next").click()
    expect(tab.locator(".chips li")).to_have_count(5)
    expect(tab.get_by_role("combobox")).to_have_value("chapter")
    tab.get_by_role("combobox").fill("lutra")
    expect(tab.get_by_role("option")).to_have_text("Otter also called “Lutra lutra”")


def test_a_slow_answer_takes_over_neither_the_view_nor_the_box(own, visit):
    tab, held = visit(f"{own[0]}/page?title=Kiln", key=READ_KEY), []
    tab.route("**/SearchTitles", lambda route: held.append(route))
    with tab.expect_request("**/SearchTitles"):
        search(tab, "Otter")
    tab.get_by_role("link", name="Draft").click()
    expect(tab.locator("h1")).to_have_text("Try a draft")
    tab.unroute_all(behavior="ignoreErrors")

    tab.route("**/GetPage", lambda route: held.append(route))
    with tab.expect_request("**/GetPage"):
        search(tab, "Comet")
    tab.keyboard.type(" tail")
    held[-1].continue_()
    expect(tab.locator("h1")).to_have_text("Comet")
    expect(tab.get_by_role("combobox", name="Search titles")).to_have_value("Comet tail")


def test_a_draft_and_a_language_outlast_a_reload(own, visit):
    tab = visit(f"{own[0]}/draft?lang=tr", key=READ_KEY)
    tab.locator("textarea").fill(text := "🦦 `kiln` cooled, so the potter opened the kiln.")
    tab.goto(f"{own[0]}/draft")
    expect(tab.get_by_label("Taslağınız")).to_have_value(text)
    marked = tab.locator(".mention", has=tab.locator("mark", has_text="kiln"))
    assert marked.inner_html().endswith("opened the <mark>kiln</mark>.")


def test_the_comparison_has_no_pins_and_lists_of_one_length(own, visit):
    url, index = own
    index.apply([Pin("Kiln", "Polish")])
    tab = visit(f"{url}/compare?title=Kiln", key=READ_KEY)
    for model in ("blend", "links", "trm", "rnd"):
        expect(tab.locator(f"[data-model={model}] li")).to_have_count(10)
    expect(tab.locator(".models section:not([data-model=rnd]) [data-page=Polish]")).to_have_count(0)


def test_an_editor_is_told_that_a_page_is_hidden_and_gets_no_other(own, visit):
    url, index = own
    tab = visit(f"{url}/page?title=Polish", key=WRITE_KEY)
    tab.get_by_role("button", name="Hide this page").click()
    expect(tab.locator(".notice")).to_contain_text("This page is hidden")
    assert [page.title for page in index.search("polish")] == ["polish"]
    search(tab, HIDDEN.lower())
    expect(tab.locator(".notice")).to_contain_text("Its source marks it")
    index.apply([Hide("Polish", on=False)])


def test_a_pin_without_effect_says_why(own, visit):
    url, index = own
    index.apply([Pin("Sun", other) for other in ("Eel", "Gluten", "Salmon", "Otter")])
    index.apply([Block("Eel", "Sun"), Hide("Gluten"), NeverRecommend("Salmon")])
    tab = visit(f"{url}/page?title=Sun", key=WRITE_KEY)
    why = ["the pair is blocked", "a page is hidden", "never recommended", "Pinned", "Blocked"]
    expect(tab.locator(".choices .badge")).to_contain_text(why)
    expect(tab.locator(".related .pinned")).to_have_count(1)
    tab.goto(f"{url}/page?title=Kiln")
    tab.get_by_role("combobox", name="Pin another page").fill("Salmon")
    tab.keyboard.press("Enter")
    expect(tab.locator("#toast")).to_contain_text("Pin has no effect: never recommended")


@pytest.mark.parametrize(
    ("key", "message"),
    [(None, "have not entered a key"), ("x" * 20, "no longer knows"), (READ_KEY, "is read-only")],
)
def test_each_lack_of_a_key_has_its_message(own, visit, key, message):
    expect(visit(f"{own[0]}/choices", key=key).locator("main")).to_contain_text(message)


def test_one_editor_does_not_overrule_another_unawares(own, visit):
    url, index = own
    tab = visit(f"{url}/orphans?title=Holt", key=WRITE_KEY)
    accept = tab.get_by_role("button", name="Accept: Otter → Holt")
    accept.wait_for()
    index.apply([JudgeLink("Otter", "Holt", "rejected")])
    accept.click()
    expect(tab.locator("#toast")).to_contain_text("Another editor has just rejected")
    expect(tab.locator("li.rejected")).to_contain_text("Otter")

    tab.goto(f"{url}/page?title=Comet")
    first = tab.locator(".related h3").first.inner_text()
    index.apply([Pin("Comet", first), JudgeLink("Otter", "Holt", None)])
    tab.get_by_role("button", name=f"Block: {first}", exact=True).click()
    expect(tab.locator("#toast")).to_contain_text("so it was not blocked")
    assert index.related("Comet").related[0].title == first

    second = tab.locator(".related h3").nth(1).inner_text()
    index.apply([Pin(second, "Comet")])
    tab.get_by_role("button", name=f"Block: {second}", exact=True).click()
    expect(tab.locator("#toast")).to_contain_text(f"“{second}” in the other’s list")
    assert "Comet" in [page.title for page in index.related(second).related]


def test_links_are_judged_by_keyboard_and_progress_shows(own, visit, tmp_path):
    url, index = own
    orphans, (first, second, *_) = index.status().orphans, index.suggest_links_to("Lodge")
    tab = visit(f"{url}/orphans?title=Lodge", key=WRITE_KEY)
    expect(tab.locator(".link-progress")).to_contain_text(f"0 of {orphans} orphans")
    for key in "jaaur":
        tab.keyboard.press(key)
    expect(tab.locator("li.rejected")).to_contain_text(second.source.title)
    expect(tab.locator(".link-progress")).to_contain_text(f"1 of {orphans} orphans")
    expect(tab.locator("li.accepted .state")).to_have_text("Waiting to be written")
    index.apply([Page(first.source.title, (Entry("Another sentence names the lodge."),))])
    tab.reload()
    expect(tab.locator("li.accepted .state")).to_have_text("Add it by hand")
    index.apply([Page(first.source.title, (Entry("A [[Lodge]]."),))])
    index.apply([JudgeLink("Comet", other, "accepted") for other in ("Otter", "Salmon")])
    tab.reload()
    expect(tab.locator("li.accepted")).to_contain_text(first.source.title)
    expect(tab.locator("li.accepted .state")).to_have_text("Written")
    assert f"Orphans:          {orphans - 1}\n" in run("status", index.folder)
    expect(tab.locator(".link-progress")).to_contain_text(f"0 of {orphans - 1} orphans")
    expect(tab.locator(".link-progress")).to_contain_text("No longer orphans: 1.")
    tab.get_by_role("link", name="written: 2. On the site: 1.").click()
    expect(tab.locator(".state")).to_have_text(["Add it by hand"] * 2)
    run("apply-links", index.folder, "--export", tmp_path / "edits.json")
    assert [row["words"] for row in json.loads((tmp_path / "edits.json").read_text())] == ["", ""]


def test_undo_takes_back_only_the_editors_own_verdict(own, visit):
    url, index = own
    first, second = (link.source.id for link in index.suggest_links_to("Beaver", 2))
    tab = visit(f"{url}/orphans?title=Beaver", key=WRITE_KEY)
    rows = tab.locator(".suggestion")
    rows.nth(1).wait_for()
    index.apply([JudgeLink(second, "Beaver", "rejected")])
    rows.nth(1).press("a")
    expect(rows.nth(1)).to_contain_class("rejected")
    rows.first.press("a")
    expect(rows.first).to_contain_class("accepted")
    for key in "uuukr":
        tab.keyboard.press(key)
    expect(rows.first).to_contain_class("rejected")
    judged = editors_choices(index, "", "Beaver", 10, 0)
    assert [(one.kind, one.page.id) for one in judged if one.other.id == "Beaver"] == [
        ("rejected", second),
        ("rejected", first),
    ]


def test_answers_are_marked_by_keyboard_and_do_not_come_again(own, visit):
    url, index = own
    tab = visit(f"{url}/review", key=WRITE_KEY)
    good, bad, skipped = review(index, 3, 0)["answers"]
    following = review(index, 1, 20)["answers"][0]
    expect(tab.locator(".suggestion").first).to_be_focused()
    for key in "bugb":
        tab.keyboard.press(key)
    expect(tab.locator("main")).to_contain_text("Marked good: 1. Marked bad: 1.")
    for kind, answer in (("good", good), ("bad", bad)):
        (mark,) = editors_choices(index, kind, "", 10, 0)
        assert (mark.page.id, mark.other.id) == (answer.page.id, answer.other.id)
    for key in [*"j" * 18, "Enter"]:
        tab.keyboard.press(key)
    expect(tab.get_by_role("link", name="From the start")).to_be_visible()
    expect(tab.locator(".answers h3").first).to_contain_text(following.page.title)
    assert review(index, 1, 0)["answers"] == [skipped]

    pages = [page.id for page in index.search("", 40) if page.id != "Lodge"]
    lists = [(page, index.related(page).related) for page in pages]
    index.apply([MarkAnswer(page, found[-1].id, "good") for page, found in lists if found])
    tab.get_by_role("button", name="Learn now").click()
    expect(tab.locator("#toast")).to_have_text("The index is rebuilt.", timeout=300_000)
    said = run("status", index.folder)
    for figure in re.search(r"nDCG (\S+) to (\S+)", said).groups():
        expect(tab.locator(".link-progress")).to_contain_text(figure)


def test_an_item_is_found_by_name_or_said_to_be_unknown(own, visit):
    tab = visit(f"{own[0]}/ratings?user=viewer1", key=WRITE_KEY)
    item = tab.get_by_role("combobox", name="Item (optional)")
    item.fill("orbit")
    with tab.expect_request("**/PredictRatings") as asked:
        tab.get_by_role("option", name="Orbit of Ash").click()
    assert json.loads(asked.value.post_data)["pairs"][0]["item"] == "Orbit of Ash"
    expect(tab.locator("main")).to_contain_text("This is for “Orbit of Ash”")
    item.fill("Nonesuch")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("No item is called “Nonesuch”")


def test_the_map_works_by_keyboard_and_has_no_hidden_page(own, visit):
    url, index = own
    with (tab := visit(url, key=READ_KEY)).expect_response("**/web/map") as answer:
        tab.get_by_role("link", name="Map").click()
    pages = answer.value.json()["pages"]
    assert {page[0] for page in pages} == {page.id for page in index.search("", 1000)}
    assert {page[0] for page in pages if page[5]} == {page.id for page in index.orphans(1000)}
    tab.locator(".topics summary").first.press("Enter")
    expect(tab.locator(".topics a")).to_have_count(sum(page[4] == 0 for page in pages))
    tab.locator("canvas").press("+")
    name = tab.locator(".pointed a").inner_text()
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text(name)


def test_a_click_on_a_title_opens_that_page_and_the_way_back_leads_to_the_same_place(own, visit):
    tab = visit(f"{own[0]}/map?topic=2&orphans=1", key=READ_KEY)
    expect(tab.get_by_label("Only orphans")).to_be_checked()
    tab.get_by_label("Only orphans").uncheck()
    tab.wait_for_url(lambda url: "zoom=" in url and "orphans" not in url)
    tab.evaluate(f"() => {LABELS_DRAWN}")
    tab.get_by_role("button", name="Zoom in").click()
    labels = tab.wait_for_function("() => window.labels").json_value()
    assert len(labels) >= 3
    for text, x, y in labels[:4]:
        tab.locator("canvas").click(position={"x": x, "y": y})
        expect(tab.locator("h1")).to_contain_text(text.removesuffix("…"))
        tab.go_back()
        expect(tab.locator(".topics details").nth(1)).to_have_attribute("open", "")
        tab.wait_for_function("(n) => window.labels[0][0] === n", arg=labels[0][0])
