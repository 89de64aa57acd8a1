import gzip
import socket
import time

import pytest

from seealso.errors import BadInput, SourceUnavailable
from seealso.sources.live.web import fetcher
from seealso.sources.live.web.downloads import Downloads
from seealso.sources.live.web.fetcher import Fetcher, Overloaded
from seealso.sources.live.web.source import Website


@pytest.fixture
def get(site):
    with Fetcher(site.url) as opened:
        yield lambda path, **more: opened.get(site.url + path, **more)


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and slept.append(seconds))
    return slept


def test_it_gives_its_name_and_no_credentials(site, get, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login admin password otter")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    site.answers["/"] = (200, {"Set-Cookie": "session=1"}, "home")
    assert get("/").body == get("/").body == b"home"
    for _, _, headers in site.requests:
        assert headers["User-Agent"].startswith("seealso/")
        assert "Authorization" not in headers and "Cookie" not in headers


def test_robots_txt_holds_after_a_redirect_too(site, get):
    site.answers["/robots.txt"] = "User-agent: seealso\nDisallow: /den\n\nUser-agent: *\nAllow: /"
    site.answers["/door"] = (302, {"Location": "/den/1"}, "")
    assert "robots.txt" in get("/den/2").refusal and "robots.txt" in get("/door").refusal
    assert [path for path, _, _ in site.requests] == ["/robots.txt", "/door"]


def test_nothing_is_fetched_while_robots_txt_fails(site, get):
    site.answers |= {"/robots.txt": (500, {}, ""), "/": "home"}
    with pytest.raises(SourceUnavailable, match=r"robots.txt: .* 500"):
        get("/")
    assert site.sent() == []


@pytest.mark.parametrize("form", ["{other}/", "//{host}/", "http://{host}\\@{own}/", "file:///x"])
def test_no_redirect_leaves_the_host(site, other_host, get, form):
    place = form.format(other=other_host.url, host=other_host.url[7:], own=site.url[7:])
    site.answers["/"] = site.answers["/robots.txt"] = (301, {"Location": place}, "")
    assert "this is not on" in get("/").refusal
    assert other_host.requests == []


def test_redirects_have_a_limit(site, get):
    site.answers["/"] = (302, {"Location": "/"}, "")
    with pytest.raises(SourceUnavailable, match="limit of 10 redirects"):
        get("/")


@pytest.mark.parametrize("packed", [False, True])
def test_sizes_have_a_limit(site, get, packed):
    body = b" " * (2**20 + 1)
    site.answers["/"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(body)) if packed else body
    assert get("/").body == body
    with pytest.raises(SourceUnavailable, match="limit of 1 MiB"):
        get("/", limit=2**20)


@pytest.mark.parametrize(
    "busy",
    [
        (429, {"Retry-After": "7"}, ""),
        (503, {"Retry-After": "7"}, ""),
        (200, {"Retry-After": "7", "MediaWiki-API-Error": "maxlag"}, "{}"),
    ],
)
def test_it_waits_as_long_as_the_site_asks(site, get, waits, busy):
    site.answers["/"] = iter([busy, "home"]).__next__
    assert get("/").body == b"home"
    assert waits == [7]


def test_it_leaves_a_site_that_asks_for_a_long_pause(site, get, waits):
    site.answers["/"] = (503, {"Retry-After": "3600"}, "")
    with pytest.raises(Overloaded, match="3,600 seconds"):
        get("/")
    assert (len(site.requests), waits) == (2, [])


def test_it_keeps_the_crawl_delay(site, get, waits):
    site.answers["/robots.txt"] = "User-agent: *\nCrawl-delay: 20"
    get("/")
    assert waits == [pytest.approx(20, abs=5)]


def test_a_cut_off_answer_is_an_error(site, get):
    site.answers["/"] = (200, {"Content-Length": 100}, "only a part")
    with pytest.raises(SourceUnavailable, match="no whole answer"):
        get("/")


def test_a_silent_site_is_given_up(monkeypatch):
    monkeypatch.setattr(fetcher, "SILENCE", 0.02)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Fetcher(url) as opened, pytest.raises(SourceUnavailable, match="timed out"):
            opened.get(url)


def test_an_address_has_one_spelling_and_no_password():
    spell = Website().public_address
    assert spell("HTTPS://Wiki.Example:443/Docs/#top") == "https://wiki.example/Docs"
    for address in ("https://me:otter@wiki.example", "https://me:otter/x@wiki.example", "http://"):
        with pytest.raises(BadInput) as refusal:
            spell(address)
        assert "otter" not in str(refusal.value)


def test_downloads_outlive_a_half_written_line(tmp_path):
    with Downloads(tmp_path, int) as downloads:
        downloads.put("a", 1)
        downloads.put("b", 22)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-3])
    with Downloads(tmp_path, int) as downloads:
        downloads.put("c", 3)
        assert [downloads.get(name) for name in "abc"] == [1, None, 3]
