import csv

from playwright.sync_api import expect

from seealso.changes import DeletePage, Hide, JudgeLink, Pin
from seealso.pages import Entry, Page
from support.browser import FORMULA, HIDDEN, READ_KEY, SCRIPT, WRITE_KEY, bearer

LISTED = ".related h3"


def listed(index, title):
    return [page.title for page in index.related(title).related]


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).first.click()


def test_a_key_is_asked_for_checked_and_forgotten(keyed, visit):
    tab = visit(f"{keyed.url}/page?title=Otter")
    for wrong in ("not-the-key-0123456789", "anahtar-ışık"):
        tab.get_by_label("Key", exact=True).fill(wrong)
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("alert")).to_have_text("The server does not know that key.")
    tab.get_by_label("Key", exact=True).fill(f" {READ_KEY} ")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("Otter")
    expect(tab.locator("main button")).to_have_count(0)
    assert READ_KEY not in tab.url + tab.evaluate("JSON.stringify(localStorage)")

    tab.goto(f"{keyed.url}/choices")
    expect(tab.locator("main")).to_contain_text("needs a key that can write")
    press(tab, "Forget it")
    expect(tab.get_by_role("button", name="Forget it")).to_have_count(0)
    tab.goto(keyed.url)
    expect(tab.locator("h1")).to_have_text("Access key")


def test_a_withdrawn_key_leads_back_to_the_form(keyed, visit):
    tab = visit(keyed.url, key="withdrawn-0123456789")
    expect(tab.locator("h1")).to_have_text("Access key")


def test_pin_block_and_take_back(keyed, index, visit):
    before = listed(index, "Kiln")
    tab = visit(f"{keyed.url}/page?title=Kiln", key=WRITE_KEY)
    press(tab, f"Pin: {before[3]}")
    expect(tab.locator(LISTED).first).to_have_text(before[3])
    assert listed(index, "Kiln")[0] == before[3]
    expect(tab.locator(".related").get_by_role("button", name="Unpin")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.locator(LISTED)).to_have_text(before)

    tab.get_by_role("button", name=f"Block: {before[0]}", exact=True).dblclick(delay=100)
    expect(tab.locator(LISTED).first).to_have_text(before[1])
    assert before[0] not in listed(index, "Kiln")
    press(tab, "Undo")
    expect(tab.locator(LISTED)).to_have_text(before)

    tab.get_by_role("combobox", name="Pin another page").fill("come")
    tab.get_by_role("option", name="Comet").click()
    expect(tab.locator(LISTED).first).to_have_text("Comet")
    tab.goto(f"{keyed.url}/choices?kind=pin")
    press(tab, "Unpin: Comet")
    expect(tab.locator(".empty")).to_be_visible()
    assert listed(index, "Kiln") == before


def test_a_hidden_page_is_unknown_to_readers_and_an_editor_can_bring_it_back(keyed, index, visit):
    editor = visit(f"{keyed.url}/page?title=Holt", key=WRITE_KEY)
    press(editor, "Hide this page: Holt")
    expect(editor.locator(".notice")).to_contain_text("This page is hidden")

    reader = visit(keyed.url, key=READ_KEY)
    for view in ("", "page?title=Otter", "compare?title=Otter", "search?q=hol", "orphans"):
        reader.goto(f"{keyed.url}/{view}")
        expect(reader.locator("main .chips, main .card").first).to_be_visible()
        assert "Holt" not in reader.locator("main").inner_html(), view
    for title in ("Holt", HIDDEN):
        reader.goto(f"{keyed.url}/page?title={title}")
        expect(reader.locator("h1")).to_have_text("No such page")

    editor.goto(f"{keyed.url}/choices")
    press(editor, "Unhide: Holt")
    expect(editor.locator("#toast")).to_contain_text("no longer hidden")
    assert "Holt" in listed(index, "Otter")


def test_choices_about_pages_that_are_gone_or_hidden_can_be_taken_back(keyed, index, visit):
    index.apply([Page("Brief", (Entry("soon gone"),)), Pin("Sun", "Brief"), Pin("Sun", "Gluten")])
    index.apply([DeletePage("Brief"), Hide("Gluten")])
    tab = visit(f"{keyed.url}/choices", key=WRITE_KEY)
    expect(tab.locator(".choices")).to_contain_text("Gluten")
    for button in ("Unpin: Gluten", "Unpin: Brief", "Unhide: Gluten"):
        press(tab, button)
        expect(tab.get_by_role("button", name=button)).to_have_count(0)
    expect(tab.locator(".empty")).to_be_visible()


def test_judge_suggestions_and_download_the_accepted_ones(keyed, index, visit):
    tab = visit(f"{keyed.url}/orphans", key=WRITE_KEY)
    expect(tab.locator(".orphan h2")).to_have_text([page.title for page in index.orphans(10)])
    press(tab, "Download accepted links")
    expect(tab.locator("#toast")).to_have_text("No link has been accepted yet.")
    tab.get_by_role("link", name="Next").click()
    expect(tab.locator(".orphan h2")).to_have_text([page.title for page in index.orphans(20)[10:]])

    tab.goto(f"{keyed.url}/orphans?title=Beaver")
    press(tab, f"Accept: {FORMULA} → Beaver")
    press(tab, "Reject: Lodge → Beaver")
    press(tab, f"Reject: {SCRIPT} → Beaver")
    press(tab, f"Undo: {SCRIPT} → Beaver")
    press(tab, f"Accept: {SCRIPT} → Beaver")
    expect(tab.locator("li.accepted")).to_have_count(2)
    left = {link.source.title for link in index.suggest_links_to("Beaver", 10)}
    assert not left & {FORMULA, SCRIPT, "Lodge"}

    with tab.expect_download() as download:
        press(tab, "Download accepted links")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        formula, script = csv.DictReader(file)
    assert formula["source_title"] == f"'{FORMULA}"
    assert formula["sentence"] == '\'@SUM(A1), "said" the beaver, is a dam by the lodge.'
    assert (formula["target_id"], formula["words"], formula["linked"]) == (
        "Beaver",
        "beaver",
        "false",
    )
    assert script["source_title"] == SCRIPT
    index.apply([JudgeLink(source, "Beaver", None) for source in (FORMULA, SCRIPT, "Lodge")])


def test_accepted_links_come_in_parts(index, http):
    pages = [page.id for page in index.orphans(11)]
    pairs = [(a, b) for a in pages for b in pages if a != b]
    index.apply([JudgeLink(*pair, "accepted") for pair in pairs])
    found, after = [], 0
    while after is not None:
        part = http.get(f"/web/accepted-links?after={after}", headers=bearer(WRITE_KEY)).json()
        found += [(link["source_id"], link["target_id"]) for link in part["links"]]
        after = part["next"]
    index.apply([JudgeLink(*pair, None) for pair in pairs])
    assert len(found) > 100
    assert found == pairs


def test_a_reader_sees_suggestions_but_cannot_judge_them(keyed, visit):
    tab = visit(f"{keyed.url}/orphans?title=Beaver", key=READ_KEY)
    expect(tab.locator("mark").first).to_have_text("beaver")
    expect(tab.locator("main button")).to_have_count(0)
