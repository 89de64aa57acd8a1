import re

import pytest

from seealso_server.web.static_files import VIEWS
from support.browser import RATINGS_KEY, READ_KEY, bearer


def test_every_page_comes_with_a_strict_policy(http):
    for view in (*VIEWS, "study"):
        reply = http.get(f"/{view}")
        policy = reply.headers["content-security-policy"]
        assert reply.headers["content-type"].startswith("text/html")
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy
        assert "http" not in re.sub("img-src[^;]*", "", policy)


def test_unchanged_files_are_not_sent_again(http):
    etag = http.get("/static/app.js").headers["etag"]
    assert http.get("/static/app.js", headers={"if-none-match": etag}).status_code == 304


def test_a_page_names_files_that_are_kept_for_good_but_not_under_another_version(http):
    page = http.get("/")
    (script,) = re.findall('src="(.*?)"', page.text)
    assert page.headers["cache-control"] == "no-cache"
    assert "immutable" in http.get(f"/{script}").headers["cache-control"]
    assert http.get("/static/v-0/app.js").headers["cache-control"] == "no-cache"


@pytest.mark.parametrize(
    "path", ["nothing", "static/", "static/views", "static/%2e%2e/files.py", "static/%00"]
)
def test_only_the_static_files_are_served(http, path):
    assert http.get(f"/{path}").status_code == 404


def test_the_pages_own_calls_need_keys(http):
    assert http.get("/web/session").json() == {"keyed": True, "scopes": [], "ratings": False}
    for path, too_weak in (
        ("health", RATINGS_KEY),
        ("starting-points", RATINGS_KEY),
        ("to-do", RATINGS_KEY),
        ("fields", RATINGS_KEY),
        *((path, READ_KEY) for path in ("accepted-links", "review", "marks")),
    ):
        assert http.get(f"/web/{path}").status_code == 401
        assert http.get(f"/web/{path}", headers=bearer(too_weak)).status_code == 403


def test_another_sites_page_cannot_use_a_server_without_keys(server, http, host):
    for path in ("session", "health", "starting-points", "accepted-links"):
        assert http.get(f"{server.url}/web/{path}", headers={"origin": host[0]}).status_code == 403
