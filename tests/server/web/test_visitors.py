"""Whom the server takes a report to be from, and when it stores none."""

import ipaddress

import httpx
import pytest

from seealso import Index
from seealso.events import Events
from seealso_client.protocol import METHODS
from seealso_server.transport.http_port import _in_both_families
from support.running_server import serving
from support.server_sites import fresh_index

ORIGIN, KEY = "https://wiki.example", "events-0123456789abcdef"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = fresh_index(tmp_path_factory)
    options = {"keys": f"events:{KEY}", "embed_origins": ORIGIN, "auto_rebuild": False}
    with Index(folder) as index, serving(folder, **options) as server:
        Events(index).set_box(True)
        with httpx.Client(base_url=server.url, trust_env=False, headers={"origin": ORIGIN}) as http:
            yield http, Events(index)


def report(http, session, headers):
    body = {"session": session, "page": "Otter", "model": "blend", "shown": ["Holt"]}
    http.post("/box/events", json=body, headers=headers).raise_for_status()


def test_nothing_is_stored_under_global_privacy_control(site):
    (http, events), private = site, {"sec-gpc": "1"}
    before = events.status()
    report(http, "a", private)
    http.post(
        METHODS["AddEvents"].path,
        json={"events": [{"user": "ada", "item": "Otter"}]},
        headers=private | {"authorization": f"Bearer {KEY}"},
    ).raise_for_status()
    assert events.status() == before
    assert "report" not in http.get("/box.json?title=Otter", headers=private).json()
    assert http.get("/box.json?title=Otter").json()["report"]
    report(http, "a", {})
    assert events.status().events == before.events + 1


@pytest.mark.parametrize("trusted", ["10.1.0.0/16", "::ffff:10.1.0.0/112"])
def test_a_proxy_is_trusted_in_both_spellings_of_its_address(trusted):
    networks = list(map(ipaddress.ip_network, _in_both_families([trusted, "::1/128"])))

    def is_trusted(address):
        return any(ipaddress.ip_address(address) in network for network in networks)

    assert all(map(is_trusted, ["10.1.2.3", "::ffff:10.1.2.3", "::1"]))
    assert not any(map(is_trusted, ["10.2.2.3", "::ffff:10.2.2.3", "::2"]))
