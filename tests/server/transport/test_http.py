"""The HTTP port of a server without keys."""

import socket

import pytest
from google.protobuf.json_format import MessageToDict

from seealso_client.protocol import MAX_MESSAGE_BYTES, METHODS
from seealso_server.services import ENDPOINTS
from seealso_server.transport.json_messages import to_dict
from support.server_sites import metric, web

RELATED = METHODS["RelatedTitles"].path
APPLY = METHODS["ApplyChanges"].path
HIDE_OTTER = '{"changes": [{"hide": {"page": "Otter"}}]}'
JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def http(server):
    with web(server) as connected:
        yield connected


def test_get_and_post_give_what_grpc_gives(http, client):
    expected = to_dict(
        client.related("Otter", k=3, model="trm", exclude=["Holt", "Eel"], reasons=True)
    )
    assert len(expected["related"]) == 3
    fields = {"title": "Otter", "k": 3, "model": "trm", "exclude": ["Holt", "Eel"], "reasons": True}
    assert http.get(RELATED, params=fields).json() == expected
    assert http.post(RELATED, json=fields).json() == expected
    canonical = {**fields, "model": "MODEL_TRM", "excludeLinked": "EXCLUDE_LINKED_NONE"}
    assert http.post(RELATED, json=canonical).json() == expected


@pytest.mark.parametrize(
    "method", [e.method for e in ENDPOINTS.values() if not e.method.streaming], ids=lambda m: m.name
)
def test_every_unary_call_has_a_route_and_only_reads_take_get(http, method):
    assert "no field 'nonsense'" in http.post(method.path, json={"nonsense": 1}).json()["message"]
    assert http.get(method.path + "?nonsense").status_code == (400 if method.read_only else 405)


def test_json_is_what_protobufs_own_writer_gives(client):
    found = client.related("Otter", reasons=True)
    found.related[0].fields.update({"price": 5, "sizes": ["S"]})
    batch = METHODS["BatchRelatedTitles"].reply(results=[{"list": found}, {"error": {"kind": 1}}])
    empty = (method.reply() for method in METHODS.values())
    for message in (batch, client.page("Otter"), *client.suggest_links_to("Holt"), *empty):
        options = {
            "always_print_fields_with_no_presence": True,
            "preserving_proto_field_name": True,
        }
        assert to_dict(message) == MessageToDict(message, **options)


def test_an_error_is_json(http):
    reply = http.get(RELATED, params={"title": "Oter"})
    assert reply.status_code == 404
    assert reply.headers["x-content-type-options"] == "nosniff"
    assert reply.json()["code"] == "not_found"
    assert reply.json()["close_titles"][0] == "Otter"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"{", "not JSON"),
        (b'{"title": "\xff"}', "not JSON"),
        (b'{"title": "\\ud800"}', "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "object"),
        (b'{"title": ["Otter"]}', "title"),
        (b'{"titles": "Otter"}', "titles"),
        (b'{"title": "Otter", "k": "many"}', "k"),
        (b'{"title": "Otter", "k": 1e30}', "k"),
        (b'{"title": "Otter", "min_score": 1%s}' % (b"0" * 400), "range"),
        (b'{"title": "Otter", "model": "best"}', "blend, trm"),
        (b'{"title": "Otter", "model": {}}', "model"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_body_is_named(http, body, words):
    reply = http.post(RELATED, content=body, headers=JSON)
    assert reply.status_code == 400
    assert words in reply.json()["message"]


@pytest.mark.parametrize("query", ["title=%FF", "title=a&title=b", "title=Otter&exact=perhaps"])
def test_a_wrong_query_string_is_refused(http, query):
    assert http.get(f"{RELATED}?{query}").status_code == 400


def test_a_list_past_every_limit_is_refused(http):
    assert http.post(APPLY, json={"changes": [{}] * 100_001}).status_code == 413


def test_a_number_is_an_id(http):
    assert "called '7'" in http.post(RELATED, json={"title": 7}).json()["message"]


def test_a_body_past_the_limit_is_refused_before_it_is_sent(server):
    host, port = server.url.removeprefix("http://").split(":")
    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(
            f"POST {RELATED} HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {MAX_MESSAGE_BYTES + 1}\r\n\r\n".encode()
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_passed_deadline_is_honoured(http):
    reply = http.get(RELATED, params={"title": "Otter"}, headers={"connect-timeout-ms": "0"})
    assert reply.status_code == 504


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "rebound.example", "origin": "http://rebound.example"},
        {"host": "127.0.0.1.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"x-forwarded-for": "192.0.2.1"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(http, client, headers):
    for reply in (
        http.get(RELATED, params={"title": "Otter"}, headers=headers),
        http.get("/metrics", headers=headers),
        http.post(APPLY, content=HIDE_OTTER, headers=JSON | headers),
    ):
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers
    assert client.page("Otter").title == "Otter"


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded", ""])
def test_a_form_cannot_write_even_without_an_origin(http, client, kind):
    assert http.post(APPLY, content=HIDE_OTTER, headers={"content-type": kind}).status_code == 400
    assert client.page("Otter").title == "Otter"


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:9"])
def test_its_own_page_is_answered(http, host):
    headers = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
    assert http.post(RELATED, json={"title": "Otter"}, headers=headers).status_code == 200


def test_health_and_the_indexs_gauges(http, server, client):
    assert http.get("/healthz").text == "ok\n"
    assert metric(server, "seealso_pages ") == client.status().pages
