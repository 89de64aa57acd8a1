import re
import signal
import subprocess
import sys

import pytest

from seealso import Index, ListOptions, build_index
from seealso.changes import Hide
from seealso.errors import BadInput
from seealso.indexing import sync
from seealso.inject import Injection, inject
from seealso.pages import Entry, Page
from support.source_files import write

TEXTS = {
    "otter/index.html": "The otter hunts fish in the river and sleeps in a holt on the bank.",
    "dens/holt ş.html": "A holt is the den of an otter, dug in the river bank.",
    "tax.html": "Send your tax form to the office before April.",
    "about.html": "We write about the otter, its holt and the river bank.",
}


def html(name, head=""):
    return f"<html>{head}<main><h1>{name[:5]}</h1><p>{TEXTS[name]}</p></main></html>"


@pytest.fixture
def site(tmp_path):
    return write(tmp_path / "site", {name: html(name) for name in TEXTS})


def hrefs(path):
    return re.findall(r'href="(.*?)"', path.read_text())


def test_a_built_site_gets_its_boxes_and_is_read_as_before(tmp_path, site):
    build_index(site, tmp_path / "index", language="en")
    with Index(tmp_path / "index") as index:
        assert inject(index, site) == Injection(files=4, pages=4, boxes=2, changed=2)
        assert hrefs(site / "otter/index.html") == ["../dens/holt%20%C5%9F.html"]
        assert hrefs(site / "dens/holt ş.html") == ["../otter/"]
        assert inject(index, site).changed == 0
        assert sync(tmp_path / "index", site).unchanged == 4

        index.apply([Hide("dens/holt ş.html")])
        inject(index, site)
    assert {name: (site / name).read_text() for name in TEXTS} == {n: html(n) for n in TEXTS}


def test_pages_are_found_by_their_urls(tmp_path, site):
    otter, holt, tax, _ = TEXTS.values()
    urls = [("https://a.example/x/otter", otter), ("https://a.example/x/dens/holt%20ş.html", holt),
            ("https://a.example/x/tax.html", tax)]  # fmt: skip
    more = "An otter sleeps in its holt by the river. "
    urls += [("https://a.example/x/gone/", more + "Moss"), ("https://b.example/", more + "Reeds"),
             ("javascript:alert(1)", more + "Eels")]  # fmt: skip
    pages = [Page(f"Page {i}", (Entry(text),), url=url) for i, (url, text) in enumerate(urls)]
    build_index(pages, tmp_path / "index", language="en")
    with Index(tmp_path / "index") as index:
        inject(index, site, ListOptions(min_score=0.01, keep_copies=True), heading="More")
        with pytest.raises(BadInput, match="none of its 0 HTML files"):
            inject(index, write(tmp_path / "sources", {"a.md": "a"}))
    found = set(hrefs(site / "otter/index.html")) - {"/x/tax.html"}
    assert found == {"/x/dens/holt%20&#351;.html", "https://b.example/"}
    assert "<h2>More</h2>" in (site / "otter/index.html").read_text()


def test_a_file_that_cannot_be_read_is_reported_and_stops_nothing(tmp_path, site):
    build_index(site, tmp_path / "index", language="en")
    (site / "a.html").write_bytes("<p>a".encode("utf-16")[:-1])
    (site / "b.html").write_text("<div>" * 20_000 + "<nav data-seealso-box></nav>")
    warnings = []
    with Index(tmp_path / "index") as index:
        done = inject(index, site, warn=warnings.append)
    assert done == Injection(files=6, pages=4, boxes=2, changed=2, failed=2)
    assert [line.partition(":")[0] for line in warnings] == [f"{site}/a.html", f"{site}/b.html"]


def test_a_kill_leaves_nothing_in_the_site(tmp_path, site):
    build_index(site, tmp_path / "index", language="en")
    before = {path: path.is_file() and path.read_bytes() for path in site.rglob("*")}
    (site / "otter/.seealso-4711").write_text("Release 0.2.0 staged its files here.")
    killed = f"""
import os, tempfile, seealso, seealso.inject
index, tempfile.tempdir = seealso.Index({str(tmp_path / "index")!r}), {str(tmp_path)!r}
list(index.export(k=5))
os.replace = lambda *_: os.kill(os.getpid(), 9)
seealso.inject.inject(index, {str(site)!r})
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == -signal.SIGKILL
    assert {path: path.is_file() and path.read_bytes() for path in site.rglob("*")} == before
