import json
import re
import time

import msgspec
import pytest
from playwright.sync_api import expect

from seealso.changes import Hide
from seealso.evaluation import conclusion, evaluate, task_lines
from seealso.ratings import Ratings
from seealso_server.web.evaluator import Evaluator
from support.browser import RATINGS_KEY, READ_KEY, WRITE_KEY, bearer

pytestmark = pytest.mark.integration


def health(http):
    return http.get("/web/health", headers=bearer(READ_KEY)).json()


def until(look, done):
    deadline = time.monotonic() + 300
    while not done(found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def measured(http):
    return until(lambda: health(http), lambda found: found["state"] != "measuring")


def test_the_view_shows_what_evaluate_measures(keyed, http, visit):
    earlier = measured(http)["time"]
    tab = visit(f"{keyed.url}/health", key=WRITE_KEY)
    tab.get_by_role("button", name="Measure again").click()
    expect(tab.locator(".notice")).to_contain_text("These are the earlier figures")
    report = evaluate(keyed.folder)
    expect(tab.locator(".notice")).to_have_count(0, timeout=300_000)
    expect(tab.locator(".chart polyline")).to_have_count(len(report.all_pages.models))
    assert measured(http)["time"] > earlier
    tasks = http.get("/web/to-do", headers=bearer(WRITE_KEY)).json()["tasks"]
    assert measured(http)["report"] | {"to_do": tasks} == json.loads(msgspec.json.encode(report))
    counts = [re.search(r": (\d+)\.", line)[1] for line in task_lines(report)]
    expect(tab.locator(".tasks b")).to_have_text(counts)
    expect(tab.locator(".quality")).to_contain_text(re.search(r"\d+%", conclusion(report))[0])
    row = tab.locator(".charted tbody tr").nth(list(report.all_pages.models).index("trm"))
    expect(row.locator("td").first).to_contain_text(
        f"{report.all_pages.models['trm'].auc.value:.3f}"
    )
    most = [page.title for page in report.health.most_recommended]
    expect(tab.locator(".bars a")).to_have_text(most)
    expect(tab.locator(".chips a")).to_contain_text(["!!!"])
    tab.get_by_role("link", name="Pages with no list").click()
    expect(tab.locator(".rows h3")).to_contain_text(["!!!"])


def test_the_kept_report_names_no_page_hidden_since(index, http):
    before = measured(http)
    lists = before["report"]["health"]
    top = before["report"]["hidden_links"]["models"]["trm"]["most_recommended"][0]
    names = {top["id"], lists["most_recommended"][0]["id"], lists["never_recommended"][0]["id"]}
    index.apply([Hide(name) for name in names])
    after = [health(http) for _ in range(6)]
    tasks = http.get("/web/to-do", headers=bearer(WRITE_KEY)).text
    index.apply([Hide(name, on=False) for name in names])
    assert not any(json.dumps(name) in tasks for name in names)
    for found in after:
        assert (found["state"], found["time"]) == ("ready", before["time"])
        assert found["changed_since"]
        assert not any(json.dumps(name) in json.dumps(found) for name in names)
        assert (
            found["report"]["health"]["never_recommended_count"] < lists["never_recommended_count"]
        )


def test_a_new_generation_is_measured_while_the_old_report_is_shown(index, http):
    old = measured(http)["report"]["generation"]
    index.rebuild()
    meanwhile = health(http)
    assert (meanwhile["state"], meanwhile["report"]["generation"]) == ("measuring", old)
    assert measured(http)["report"]["generation"] == index.status().generation != old


def test_a_reader_gets_the_tasks_without_their_cases(http):
    measured(http)
    read, written = (
        http.get("/web/to-do", headers=bearer(key)).json()["tasks"] for key in (READ_KEY, WRITE_KEY)
    )
    assert read == [task | {"findings": []} for task in written] != written


def test_a_reader_cannot_have_it_measured_again(http):
    measured(http)
    assert http.post("/web/health", json={}, headers=bearer(READ_KEY)).status_code == 403
    assert health(http)["state"] == "ready"


def test_workers_share_one_evaluation_and_do_not_repeat_a_failed_one(tmp_path, caplog):
    caplog.set_level("INFO")
    workers = [Evaluator(tmp_path / "no index", tmp_path / "kept", "error") for _ in range(3)]
    until(lambda: {worker.look("g")[0] for worker in workers}, lambda states: states == {"failed"})
    assert workers[0].look("g") == ("failed", None)
    assert caplog.messages.count("evaluation started") == 1


def test_a_users_predictions_and_what_they_rest_on(keyed, index, visit):
    tab = visit(f"{keyed.url}/ratings", key=READ_KEY)
    expect(tab.locator("main")).to_contain_text("needs a key for ratings")
    tab.get_by_label("Key", exact=True).fill(RATINGS_KEY)
    tab.keyboard.press("Enter")
    tab.get_by_label("User", exact=True).fill("viewer1")
    tab.keyboard.press("Enter")
    wanted = Ratings(index).recommend("viewer1", because=3)
    expect(tab.locator(".related h3")).to_have_text([film.title for film in wanted])
    first, cause = tab.locator(".related > li").first, wanted[0].because[0].title
    expect(first.locator(".score")).to_have_text(f"{wanted[0].rating:.1f}")
    expect(first).to_contain_text(cause)

    hidden = (wanted[0].title, cause)
    index.apply([Hide(title) for title in hidden])
    tab.reload()
    expect(tab.locator(".related")).to_be_visible()
    shown = tab.locator("main").inner_text()
    index.apply([Hide(title, on=False) for title in hidden])
    assert not any(title in shown for title in hidden)

    tab.goto(f"{keyed.url}/ratings?user=nobody&item=nothing")
    expect(tab.locator("main")).to_contain_text("No item is called “nothing”")
    expect(tab.locator("main")).to_contain_text("“nobody” has rated nothing")
