"""The guide's nginx configuration, with TLS and a path prefix, before two indexes."""

import re
import shutil
from pathlib import Path

import pytest
import trustme
from playwright.sync_api import expect

from scripts.free_ports import free_ports
from seealso import Index
from support.browser import READ_KEY
from support.nginx import running_nginx
from support.running_server import serving

GUIDE = Path(__file__).parents[3] / "docs" / "guides" / "run-a-server.md"
ARTICLE = '<h1>Otter</h1><script src="/seealso/indexes/wiki/box.js" async></script>'


@pytest.fixture(scope="module")
def origin(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    for name in ("wiki", "other"):
        shutil.copytree(site, folder / "sites" / name)
    certificate = trustme.CA().issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "privkey.pem")
    (port,) = free_ports(1)
    origin = f"https://127.0.0.1:{port}"

    options = {"keys": f"read:{READ_KEY}", "embed_origins": f"wiki={origin}"}
    with serving(folder / "sites", **options) as server:
        block = re.search(r"```nginx\n(.*?)}\n```", GUIDE.read_text(), re.DOTALL)[1]
        block = block.replace("443", f"127.0.0.1:{port}").replace("/etc/ssl", str(folder))
        block = block.replace("http://127.0.0.1:50052", server.url)
        block += f"location = /article {{ default_type text/html; return 200 '{ARTICLE}'; }} }}"
        with running_nginx(folder, block, port):
            yield origin


@pytest.fixture(scope="module")
def wanted(site):
    with Index(site) as index:
        return [page.title for page in index.related("Otter", k=5).related]


def test_the_web_page_stays_under_the_prefix(origin, wanted, visit):
    home, asked = f"{origin}/seealso/indexes/wiki", []
    tab = visit(home, key=READ_KEY, ignore_https_errors=True)
    assert tab.url == f"{home}/"
    tab.on("response", lambda reply: asked.append((reply.url, reply.status)))
    tab.get_by_role("combobox").first.fill("Otter")
    tab.get_by_role("option", name="Otter").first.click()
    tab.get_by_role("link", name=wanted[0], exact=True).first.click()
    tab.reload()
    expect(tab.get_by_role("heading", name=wanted[0]).first).to_be_visible()
    assert [each for each in asked if not each[0].startswith(f"{home}/") or each[1] >= 400] == []


def test_the_box_shows_on_the_proxys_own_site(origin, wanted, visit):
    tab = visit(f"{origin}/article", ignore_https_errors=True)
    expect(tab.locator(".seealso li")).to_contain_text(wanted)
