"""One server on a folder of indexes, with keys for some of them."""

import shutil
from itertools import product
from types import SimpleNamespace

import pytest

from seealso import Index
from seealso.changes import DeletePage
from seealso.errors import BadInput
from seealso_client import Client, Page, errors
from seealso_client.protocol import METHODS
from seealso_server.transport.gateway import Gateway
from seealso_server.web.routes import web_routes
from support.running_server import serving
from support.server_sites import eventually, fresh_index, metric, titles, web

ADMIN, WIKI_ONLY, LATE = (f"{name}-0123456789abcdef" for name in ("admin", "wiki", "late"))
RELATED = METHODS["RelatedTitles"].path
ORIGIN = "https://wiki.example"


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    sites = tmp_path_factory.mktemp("sites")
    for name in ("wiki.index", "sözlük", "broken.index", ".unfinished"):
        fresh_index(tmp_path_factory).rename(sites / name)
    with Index(sites / "sözlük") as other:
        other.apply([DeletePage("Holt")])
    (sites / "broken.index" / "store.sqlite").write_bytes(b"no database" * 1000)
    (sites / "keys").write_text(f"write:{ADMIN}\nwrite@wiki:{WIKI_ONLY}\n")
    options = {"keys_file": sites / "keys", "embed_origins": [f"wiki={ORIGIN}"]}
    with serving(sites, auto_rebuild=False, **options) as running:
        yield running


def ask(server, index, key=ADMIN):
    """Otter's list, or the kind of error."""
    with Client(server.address, index=index, key=key) as client:
        try:
            return titles(client.related("Otter"))
        except errors.ClientError as error:
            return type(error)


def test_the_same_request_gets_each_indexs_own_answer(server):
    assert "Holt" in ask(server, "wiki") and ask(server, "wiki.index") == ask(server, "wiki")
    assert "Holt" not in ask(server, "sözlük")
    with web(server, headers=bearer(ADMIN), params={"title": "Otter"}) as http:
        for reply in (
            http.get(f"/indexes/sözlük{RELATED}"),
            http.get(RELATED, headers={"seealso-index": "s%C3%B6zl%C3%BCk"}),
        ):
            assert [page["title"] for page in reply.json()["related"]] == ask(server, "sözlük")


def test_an_index_must_be_named_and_be_there(server):
    assert ask(server, None) is errors.BadInput
    assert {ask(server, name) for name in ("nowhere", ".unfinished", "..")} == {errors.UnknownIndex}


def test_a_damaged_index_stops_no_other(server):
    with web(server, headers=bearer(ADMIN)) as http:
        assert http.get(f"/indexes/broken{RELATED}?title=Otter").status_code == 503
    assert metric(server, 'seealso_index_up{index="broken"', headers=bearer(ADMIN)) == 0
    assert metric(server, 'seealso_pages{index="wiki"', headers=bearer(ADMIN)) > 0
    with Client(server.address, key=ADMIN) as client:
        listed = {each.name: each.available for each in client.indexes()}
    assert listed == {"broken": False, "sözlük": True, "wiki": True}


def test_a_limited_key_opens_its_index_and_learns_of_no_other(server):
    assert ask(server, None, WIKI_ONLY) == ask(server, "wiki", WIKI_ONLY) == ask(server, "wiki")
    refusals = {ask(server, name, WIKI_ONLY) for name in ("sözlük", "broken", "nowhere")}
    assert refusals == {errors.PermissionDenied}
    with Client(server.address, key=WIKI_ONLY) as client, web(server) as http:
        assert [each.name for each in client.indexes()] == ["wiki"]
        assert http.get("/metrics", headers=bearer(WIKI_ONLY)).status_code == 403
        assert http.get(f"/indexes/nowhere{RELATED}").status_code == 401
    with (
        Client(server.address, key=WIKI_ONLY, index="sözlük") as client,
        pytest.raises(errors.PermissionDenied),
    ):
        client.load_pages([Page(title="Stray", text="")])


def test_an_embed_origin_opens_the_box_of_its_index_only(server):
    with web(server, headers={"origin": ORIGIN}, params={"title": "Otter"}) as http:
        assert http.get("/indexes/wiki/box.json").json()["related"]
        assert http.get("/indexes/sözlük/box.json").status_code == 403
    with pytest.raises(BadInput, match=f"INDEX={ORIGIN}"):
        serving(server.folder, embed_origins=[ORIGIN]).start()


def test_an_index_and_its_key_come_change_and_go_without_a_restart(server, tmp_path_factory):
    late, keys, workers = server.folder / "late", server.folder / "keys", server.worker_pids
    before = keys.read_text()
    shutil.copytree(server.folder / "sözlük", late)
    keys.write_text(f"{before}read@late:{LATE}\n")
    eventually(lambda: ask(server, "late", LATE) == ask(server, "sözlük"))
    shutil.rmtree(late)
    fresh_index(tmp_path_factory).rename(late)
    eventually(lambda: ask(server, "late", LATE) == ask(server, "wiki"))
    shutil.rmtree(late)
    eventually(lambda: ask(server, "late") is errors.UnknownIndex)
    keys.write_text(before)
    eventually(lambda: ask(server, "late", LATE) is errors.Unauthenticated)
    assert server.worker_pids == workers


def test_two_indexes_of_one_name_are_refused(server, tmp_path_factory):
    with pytest.raises(BadInput, match="both be called 'wiki'"):
        serving([server.folder / "wiki.index", fresh_index(tmp_path_factory)]).start()


@pytest.mark.parametrize("key", ["", "a-wrong-key-0123456789", WIKI_ONLY])
def test_no_route_tells_a_stranger_which_indexes_exist(server, key):
    paths = [route.path for route in web_routes(Gateway(SimpleNamespace(options=0, keyring=0)))]
    paths += ["", *(method.path for method in METHODS.values())]
    assert {"/web/study/sheet", "/box/events"} < set(paths)
    headers = {"origin": ORIGIN} | (bearer(key) if key else {})
    deadlines = [{}, {"connect-timeout-ms": "0"}, {"connect-timeout-ms": "soon"}]
    with web(server, headers=headers) as http:
        for path, verb, deadline in product(paths, ("GET", "POST"), deadlines):
            answers = set()
            for name in ("sözlük", "broken", "nowhere"):
                reply = http.request(verb, f"/indexes/{name}{path}", json={}, headers=deadline)
                answers.add((reply.status_code, reply.text.replace(name, "")))
            assert len(answers) == 1, (verb, path, deadline)
