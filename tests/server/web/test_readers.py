import pytest
from playwright.sync_api import expect

from seealso.queries import MODELS
from seealso.study import invitations, studies
from seealso.study.design import Design, create_study
from seealso.study.report import all_answers
from seealso_server.services import ENDPOINTS
from support.browser import WRITE_KEY, bearer


@pytest.fixture
def token(index):
    study = create_study(index, Design(targets=2, per_model=1, subtests=1))
    yield invitations.invite(index, ["Ada"])[0].token
    studies.delete_study(index, study.name, with_answers=True)


def ratings(index):
    return [answer.rating for answer in sorted(all_answers(index), key=lambda a: a.time)]


def test_a_reader_rates_skips_goes_back_and_finishes(keyed, index, token, visit):
    tab = visit(f"{keyed.url}/study#{token}", viewport={"width": 320, "height": 640})
    place = tab.get_by_role("status")
    expect(place).to_contain_text("Pair 1 of")
    total = int(place.inner_text().split()[-1])
    shown = tuple(tab.locator("h2").all_inner_texts())
    expect(tab.get_by_role("link")).to_have_count(0)
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

    tab.get_by_role("button", name="4 Closely related").dblclick(delay=100)
    expect(place).to_contain_text("Pair 2 of")
    (first,) = all_answers(index)
    assert ((first.target, first.other), first.rating) == (shown, 4)
    tab.keyboard.press("0")
    expect(place).to_contain_text("Pair 3 of")
    assert ratings(index) == [4, None]

    tab.reload()
    expect(place).to_contain_text("Pair 3 of")
    tab.keyboard.press("ArrowLeft")
    expect(tab.get_by_role("button", pressed=True)).to_contain_text("Skip")
    for number in range(2, total + 1):
        expect(place).to_contain_text(f"Pair {number} of")
        tab.keyboard.press("2")
    expect(tab.locator("h1")).to_have_text("Thank you")
    assert ratings(index) == [4] + [2] * (total - 1)


def test_an_answer_that_was_not_stored_keeps_its_pair(keyed, index, token, visit):
    tab = visit(f"{keyed.url}/study#{token}")
    expect(tab.get_by_role("status")).to_contain_text("Pair 1 of")
    tab.context.set_offline(True)
    tab.keyboard.press("3")
    expect(tab.get_by_role("alert")).to_contain_text("Your answer was not saved")
    tab.context.set_offline(False)
    tab.keyboard.press("3")
    expect(tab.get_by_role("status")).to_contain_text("Pair 2 of")

    studies.set_closed(index, None, True)
    tab.keyboard.press("1")
    expect(tab.locator("h1")).to_have_text("This study is closed")
    assert ratings(index) == [3]
    tab.goto(f"{keyed.url}/study#{token[:-1]}")
    expect(tab.locator("h1")).to_have_text("This link does not work")


def test_a_token_opens_nothing_else(http, token):
    calls = [each.method.path for each in ENDPOINTS.values() if not each.method.streaming]
    for path in calls:
        assert http.post(path, json={}, headers=bearer(token)).status_code == 401, path
    for path in (
        "metrics",
        "web/session",
        "web/health",
        "web/starting-points",
        "web/accepted-links",
    ):
        assert http.get(f"/{path}", headers=bearer(token)).status_code == 401, path


def test_only_a_token_opens_the_sheet_and_it_names_no_model(http, token):
    for headers in ({}, bearer(WRITE_KEY)):
        assert http.get("/web/study/sheet", headers=headers).status_code == 401
        answer = http.post("/web/study/answer", json={"pair": 1, "rating": 1}, headers=headers)
        assert answer.status_code == 401
    sheet = http.get("/web/study/sheet", headers=bearer(token))
    assert sheet.json()["question"]["number"] == 1
    assert not any(f'"{word}"' in sheet.text for word in (*MODELS, "models", "score", "subtest"))


def test_wrong_answers_are_refused(http, index, token):
    pair = http.get("/web/study/sheet", headers=bearer(token)).json()["question"]["pair"]
    wrong = [{"pair": pair, "rating": rating} for rating in (0, 5, 2.5, "3", True, 10**30)]
    for body in (*wrong, {"pair": pair}, {"pair": 10**30, "rating": 1}, []):
        assert http.post("/web/study/answer", json=body, headers=bearer(token)).status_code == 400
    assert ratings(index) == []


def test_an_answer_whose_reply_is_lost_counts_and_the_next_pair_starts_at_the_top(
    keyed, index, token, visit
):
    tab = visit(f"{keyed.url}/study#{token}", viewport={"width": 320, "height": 300})
    expect(tab.get_by_role("status")).to_contain_text("Pair 1 of")
    tab.route("**/answer", lambda route: (route.fetch(), route.abort()))
    tab.evaluate("scrollTo(0, 200)")
    tab.keyboard.press("3")
    expect(tab.get_by_role("status")).to_contain_text("Pair 2 of")
    assert (ratings(index), tab.evaluate("scrollY"), tab.get_by_role("alert").count()) == (
        [3],
        0,
        0,
    )


def test_a_server_that_never_answers_is_given_up_on(keyed, token, visit):
    tab = visit(f"{keyed.url}/study#{token}")
    expect(tab.get_by_role("status")).to_contain_text("Pair 1 of")
    tab.route("**/answer", lambda route: None)
    tab.keyboard.press("3")
    expect(tab.get_by_role("alert")).to_contain_text("not known whether your answer arrived")
