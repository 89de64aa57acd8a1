import gzip

import pytest

from seealso import Index, indexing
from seealso.errors import SourceUnavailable
from seealso.sources.live.web import crawl
from seealso.sources.reading import read_pages
from support.site_mirror import shown
from support.small_site import article, html, sitemap

OLD, NEW = "2020-01-01T10:00:00Z", "2020-02-02T10:00:00Z"
NOTICE = html("One moment", "<p>We are moving to a new server.</p>")


def ids(*numbers):
    return {f"a/{number}/index.html" for number in numbers}


@pytest.fixture
def dates(site):
    """Fills the site with eight articles, and gives its sitemap's entries for a test to change."""
    listed = {f"{site.url}/a/{number}/": OLD for number in range(8)}
    site.answers |= {
        f"/a/{n}/": article(
            n, f'<p>As <a href="../{n + 1}/">here</a> it is in article {n} as well, and so on.</p>'
        )
        for n in range(8)
    }
    site.answers["/"] = html("Home", '<a href="/a/0/">First</a>')
    site.answers["/sitemap.xml"] = lambda: sitemap(listed)
    return listed


@pytest.fixture
def mirror(site, dates, mirror_of):
    read = mirror_of(site.url)
    assert read.sync().keys() == ids(*range(8))
    site.sent()
    return read


def test_a_site_gives_the_pages_of_its_folder(site, mirror, tmp_path):
    for number in range(8):
        (folder := tmp_path / "built" / "a" / str(number)).mkdir(parents=True)
        (folder / "index.html").write_text(site.answers[f"/a/{number}/"])
    built = shown(read_pages(tmp_path / "built"))
    for page in built.values():
        page.url = site.url + page.url
    assert mirror.pages == built


def test_an_index_follows_its_site(site, dates, tmp_path):
    indexing.build_index(site.url, tmp_path / "index", language="en")
    del site.answers["/a/3/"], dates[f"{site.url}/a/3/"]
    ((_, update),) = indexing.sync_all(tmp_path / "index")
    assert (update.deleted, update.unchanged) == (1, 6)
    with Index(tmp_path / "index") as index:
        listed = {page.id for page in index.related(f"{site.url}/a/4/").related}
    assert ids(5) <= listed and not ids(3) & listed


def test_only_pages_with_a_new_date_are_fetched(site, dates, mirror):
    mirror.sync()
    assert [path for path, _, _ in site.requests] == ["/robots.txt", "/sitemap.xml"]
    assert mirror.given == {}
    site.answers["/a/2/"] = article(2, "<p>Otters.</p>")
    dates[f"{site.url}/a/2/"] = NEW
    assert "Otters." in mirror.sync()["a/2/index.html"].entries[0].text
    assert site.sent() == ["/a/2/"]


def test_without_dates_only_changed_pages_are_sent(site, dates, mirror):
    dates.update(dict.fromkeys(dates))
    site.answers["/a/2/"] = article(2, "<p>Otters.</p>")
    assert mirror.sync().keys() == ids(*range(8))
    assert site.sent() == ["/a/2/"]


def test_a_day_without_a_time_is_asked_about_again_when_it_is_over(
    site, dates, mirror, monkeypatch
):
    dates[f"{site.url}/a/2/"] = "2020-03-03"
    with monkeypatch.context() as that_day:
        that_day.setattr(crawl.time, "time", lambda: 1583236800.0)
        mirror.sync()
        site.answers["/a/2/"] = article(2, "<p>Otters.</p>")
    assert "Otters." in mirror.sync()["a/2/index.html"].entries[0].text
    site.requests.clear()
    mirror.sync()
    assert len(site.requests) == 2


@pytest.mark.parametrize(
    "answer",
    [
        *((status, {}, "") for status in (401, 403, 404, 410)),
        (302, {"Location": "/login"}, ""),
        article(3, head='<meta name="robots" content="noindex">'),
        article(3, head='<meta name="seealso" content="noindex">'),
        (200, {"X-Robots-Tag": "max-snippet: 9, noindex"}, article(3)),
        html("Article 3", '<form><input type="password"></form>'),
    ],
)
def test_a_withdrawn_page_leaves(site, dates, mirror, answer):
    site.answers |= {"/a/3/": answer, "/login": html("Log in", '<input type="password">')}
    del dates[f"{site.url}/a/3/"]
    assert mirror.sync().keys() == ids(0, 1, 2, 4, 5, 6, 7)


def test_a_page_that_robots_txt_now_forbids_leaves_unasked(site, mirror):
    site.answers["/robots.txt"] = "User-agent: *\nDisallow: /a/3"
    assert mirror.sync().keys() == ids(0, 1, 2, 4, 5, 6, 7)
    assert "/a/3/" not in site.sent()


def test_links_follow_a_page_that_has_moved(site, dates, mirror):
    site.answers |= {"/a/3/": (301, {"Location": "/b/"}, ""), "/b/": article(3)}
    dates[f"{site.url}/b/"] = dates.pop(f"{site.url}/a/3/")
    for _ in range(2):
        pages = mirror.sync()
        assert pages.keys() == ids(0, 1, 2, 4, 5, 6, 7) | {"b/index.html"}
        assert [link.target for link in pages["a/2/index.html"].entries[0].links] == [
            "b/index.html"
        ]


@pytest.mark.parametrize(
    "answer",
    [
        (500, {}, ""),
        (400, {}, ""),
        (200, {"Content-Length": 9_999}, "<p>Cut"),
        (200, {}, ""),
        html("Down for maintenance", head='<meta name="robots" content="noindex">'),
    ],
)
def test_a_page_that_fails_stays_and_is_tried_again(site, dates, mirror, answer):
    before = dict(mirror.pages)
    site.answers["/a/3/"], dates[f"{site.url}/a/3/"] = answer, NEW
    assert mirror.sync() == before
    assert "/a/3/" in mirror.warnings[-1]
    site.answers["/a/3/"] = article(3, "<p>Otters.</p>")
    assert "Otters." in mirror.sync()["a/3/index.html"].entries[0].text


@pytest.mark.parametrize("left", [0, 2])
def test_a_short_sitemap_deletes_nothing(site, dates, mirror, left):
    site.answers["/sitemap.xml"] = sitemap(dict(list(dates.items())[:left]))
    assert mirror.sync().keys() == ids(*range(8))


def test_without_notes_an_error_or_a_short_sitemap_still_deletes_nothing(site, dates, mirror):
    mirror.notes.clear()
    site.answers["/a/3/"] = (500, {}, "")
    del site.answers["/a/4/"], dates[f"{site.url}/a/5/"]
    assert mirror.sync().keys() == mirror.sync().keys() == ids(0, 1, 2, 3, 5, 6, 7)


def test_a_new_page_on_maintenance_is_told_from_a_notice(site, dates, mirror):
    site.answers["/a/8/"] = notice = html("Scheduled maintenance", "<p>Repairs by plan.</p>")
    dates[f"{site.url}/a/8/"] = NEW
    site.instead = lambda path: path.startswith("/a/") and notice
    with pytest.raises(SourceUnavailable, match="seems to be down"):
        mirror.sync()
    site.instead = None
    assert mirror.sync().keys() == ids(*range(9))


def test_a_broken_sitemap_is_an_error(site, dates, mirror):
    site.answers["/sitemap.xml"] = sitemap(dates)[:300]
    with pytest.raises(SourceUnavailable, match=r"sitemap.xml: line 1: .*cut short"):
        mirror.sync()


@pytest.mark.parametrize("spared", [(), ("/sitemap.xml", "/robots.txt")])
@pytest.mark.parametrize(
    "answer",
    [NOTICE, *((status, {}, "") for status in (403, 404, 503)), (302, {"Location": "/wait"}, "")],
)
def test_a_site_that_is_down_loses_nothing(site, dates, mirror, answer, spared):
    before = dict(mirror.pages)
    dates[f"{site.url}/a/3/"] = NEW
    site.instead = lambda path: NOTICE if path == "/wait" else path not in spared and answer
    with pytest.raises(SourceUnavailable):
        mirror.sync()
    site.instead = None
    assert mirror.sync() == before


def test_an_interrupted_first_reading_goes_on(site, dates, mirror_of):
    mirror = mirror_of(site.url)
    site.instead = lambda path: any(p == "/a/4/" for p, _, _ in site.requests) and (502, {}, "")
    with pytest.raises(SourceUnavailable, match="502"):
        mirror.sync()
    site.instead, _ = None, site.sent()
    assert mirror.sync().keys() == ids(*range(8))
    assert site.sent() == ["/", "/a/5/", "/a/6/", "/a/7/", "/a/0/"]  # The last as a check.


def test_a_notice_in_the_middle_of_a_first_reading_is_not_kept(site, dates, mirror_of):
    mirror = mirror_of(site.url)
    site.instead = lambda path: any(p == "/a/4/" for p, _, _ in site.requests) and NOTICE
    with pytest.raises(SourceUnavailable, match="seems to be down"):
        mirror.sync()
    site.instead = None
    assert {page.title for page in mirror.sync().values()} == {f"Article {n}" for n in range(8)}


def test_sitemaps_of_every_kind_are_read_on_the_named_host_alone(
    site, other_host, dates, mirror_of
):
    urls = list(dates)
    parts = [f"{site.url}/1.xml.gz", f"{site.url}/all.xml", f"{other_host.url}/2.xml"]
    named = (f"{site.url}/all.xml", f"{site.url}/list.txt", f"{other_host.url}/3.xml")
    site.answers |= {
        "/robots.txt": "".join(f"Sitemap: {url}\n" for url in named),
        "/all.xml": sitemap(dict.fromkeys(parts), "sitemapindex", "sitemap"),
        "/1.xml.gz": gzip.compress(sitemap(dict.fromkeys([*urls[:3], other_host.url])).encode()),
        "/list.txt": "\r\n".join(urls[3:5]),
    }
    assert mirror_of(site.url).sync().keys() == ids(*range(5))
    assert other_host.requests == []


def test_a_path_means_a_part_of_the_site(site, dates, mirror_of):
    site.answers["/about/"] = html("About")
    dates[f"{site.url}/about/"] = OLD
    assert mirror_of(f"{site.url}/a", exclude_paths=["a/7/"]).sync().keys() == ids(*range(7))
    assert not {"/about/", "/a/7/"} & set(site.sent())


def test_links_lead_to_the_pages_of_a_site_without_a_sitemap(site, other_host, mirror_of):
    links = ["topic.php?t=1", "topic.php?t=2#end", "topic.php?t=1&action=edit", other_host.url]
    body = (
        "".join(f'<a href="{link}">link</a>' for link in links) + '<a rel=nofollow href="x">x</a>'
    )
    turkish = html("Işık", '<p>Bir de <a href="?t=1&utm_source=a">şuna</a> bakın, dedi yazar.</p>')
    site.answers |= {
        "/": html("Home", body),
        "/topic.php?t=1": article(1),
        "/topic.php?t=2": (
            200,
            {"Content-Type": "text/html; charset=iso-8859-9"},
            turkish.encode("cp1254"),
        ),
    }
    pages = mirror_of(site.url).sync()
    assert pages.keys() == {"index.html", "topic.php?t=1", "topic.php?t=2"}
    assert pages["topic.php?t=2"].title == "Işık"
    assert [link.target for link in pages["topic.php?t=2"].entries[0].links] == ["topic.php?t=1"]
    assert not other_host.requests and not {"/x", f"/{links[2]}"} & {r[0] for r in site.requests}


def test_a_page_that_drops_out_of_the_feed_stays(site, mirror_of):
    def feed(*numbers):
        items = "".join(f"<item><link>{site.url}/a/{n}/</link></item>" for n in numbers)
        return f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'

    head = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    site.answers |= {f"/a/{n}/": article(n) for n in range(3)}
    site.answers |= {"/": html("Home", head=head), "/feed.xml": feed(0, 1)}
    mirror = mirror_of(site.url)
    assert mirror.sync().keys() == {"index.html"} | ids(0, 1)
    site.answers["/feed.xml"] = feed(1, 2)
    assert mirror.sync().keys() == {"index.html"} | ids(0, 1, 2)


def test_endless_links_end_at_the_limit(site, mirror_of, monkeypatch):
    monkeypatch.setattr(crawl, "MAX_FOLLOWED", 12)
    site.instead = lambda path: "." not in path and article(len(path), '<a href="x/">Next</a>')
    mirror = mirror_of(site.url)
    assert len(mirror.sync()) == len(mirror.sync()) == 12
    assert "limit of 12" in mirror.warnings[0]


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"/": NOTICE}, "leads to a second page"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt does not allow"),
        ({"/": (401, {}, "")}, "status 401"),
    ],
)
def test_a_site_that_cannot_be_read_is_refused_with_the_cause(site, mirror_of, answers, cause):
    site.answers |= answers
    with pytest.raises(SourceUnavailable, match=cause):
        mirror_of(site.url).sync()
