"""Keys and TLS, on a server that the command started from the environment."""

import json
import socket
import ssl

import grpc
import pytest
import trustme
from click.testing import CliRunner

from seealso.errors import BadInput, NotAnIndex
from seealso_cli.main import main
from seealso_client import Client, Page, errors
from seealso_client.protocol import DEFAULT_PORT, METHODS
from seealso_server import Key, ServerOptions
from seealso_server.auth.keys import read_keys
from seealso_server.services import ENDPOINTS
from support.running_server import serving, serving_by_command
from support.server_sites import fresh_index, web, without_settings

KEYS = {scope: f"{scope}-0123456789abcdef" for scope in ("read", "ratings", "write", "events")}
WRONG_KEY = "wrong-0123456789abcdef"


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    return folder


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, pem):
    (pem / "keys").write_text(f"# The editors' key.\r\n\r\nwrite:{KEYS['write']}\r\n", "utf-8-sig")
    env = without_settings() | {
        "SEEALSO_KEYS": f"read:{KEYS['read']} ratings:{KEYS['ratings']} events:{KEYS['events']}",
        "SEEALSO_KEYS_FILE": str(pem / "keys"),
        "SEEALSO_TLS_CERT": str(pem / "cert.pem"),
        "SEEALSO_TLS_KEY": str(pem / "key.pem"),
        "SEEALSO_WORKERS": "1",
    }
    with serving_by_command(fresh_index(tmp_path_factory), "--log-level=debug", env=env) as running:
        yield running


@pytest.fixture(scope="module")
def https(guarded, pem):
    with web(guarded, verify=ssl.create_default_context(cafile=pem / "ca.pem")) as connected:
        yield connected


def bearer(key):
    return {"authorization": f"Bearer {key}"} if key else {}


@pytest.mark.parametrize("name", ENDPOINTS)
def test_each_call_needs_its_scope_on_both_ports(guarded, pem, https, name):
    method, scope = METHODS[name], ENDPOINTS[name].scope
    openers = {KEYS[scope], KEYS["write"]} if scope in ("read", "events") else {KEYS[scope]}
    trusted = grpc.ssl_channel_credentials((pem / "ca.pem").read_bytes())
    with grpc.secure_channel(guarded.address, trusted) as channel:
        for key in (None, WRONG_KEY, *KEYS.values()):
            code, status = ("UNAUTHENTICATED", 401)
            if key in KEYS.values():  # The request is broken, so an open door changes nothing.
                opens = key in openers
                code, status = ("INVALID_ARGUMENT", 400) if opens else ("PERMISSION_DENIED", 403)
            with pytest.raises(grpc.RpcError) as raised:
                channel.unary_unary(method.path)(b"\xff", metadata=tuple(bearer(key).items()))
            assert raised.value.code().name == code
            if not method.streaming:
                assert https.post(method.path, json=[], headers=bearer(key)).status_code == status


def test_the_client_speaks_tls_and_names_refusals(guarded, pem):
    def connect(key):
        return Client(guarded.address, key=key, tls=pem / "ca.pem")

    with connect(KEYS["read"]) as reader, connect(WRONG_KEY) as stranger:
        assert reader.related("Otter").related
        with pytest.raises(errors.PermissionDenied, match="write"):
            reader.add_pages([Page(title="x", text="x")])
        with pytest.raises(errors.Unauthenticated):
            stranger.related("Otter")
    with Client(guarded.address, key=KEYS["read"]) as clear, pytest.raises(errors.Unavailable):
        clear.status()


def test_health_is_open_and_metrics_are_not(https):
    assert https.get("/healthz", headers={"host": "behind.proxy.example"}).status_code == 200
    assert https.get("/metrics").status_code == 401
    assert https.get("/metrics", headers=bearer(KEYS["read"])).status_code == 200


def test_the_log_is_json_and_holds_no_key_or_title(guarded, https):
    for key in (WRONG_KEY, KEYS["read"]):
        https.get(METHODS["GetPage"].path, params={"title": "Banneton"}, headers=bearer(key))
    log = guarded.log.read_text()
    calls = [line for line in map(json.loads, log.splitlines()) if line["event"] == "call"]
    assert [call["code"] for call in calls[-2:]] == ["UNAUTHENTICATED", "OK"]
    assert "0123456789abcdef" not in log and "Banneton" not in log


def test_a_browser_is_refused_on_the_grpc_port_too(server):
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as raised:
        origin = [("origin", "https://other.example")]
        channel.unary_unary(METHODS["GetStatus"].path)(b"", metadata=origin)
    assert raised.value.code() == grpc.StatusCode.PERMISSION_DENIED


def test_defaults_are_loopback_and_the_clients_port():
    options = ServerOptions()
    assert (options.host, options.port) == ("127.0.0.1", DEFAULT_PORT)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
def test_no_other_address_without_a_key(tmp_path, host):
    with pytest.raises(BadInput, match="needs a key"):
        serving(tmp_path, host=host).start()


def test_a_port_in_use_is_an_error(server):
    grpc_port = int(server.address.rpartition(":")[2])
    with pytest.raises(BadInput, match=f"gRPC on {server.address}: .*in use"):
        serving(server.folder, port=grpc_port, http_port=0).start()
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        for name in ("port", "http_port"):
            with pytest.raises(BadInput, match="in use"):
                serving(server.folder, **{"http_port": 0, name: other.getsockname()[1]}).start()


def test_a_folder_that_is_no_index_is_left_as_it_was(tmp_path):
    with pytest.raises(NotAnIndex):
        serving(tmp_path).start()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--key", WRONG_KEY], "SCOPES:SECRET"),
        (["--key", f"{WRONG_KEY}:read"], "SCOPES:SECRET"),
        (["--key", "read:short"], "16"),
        (["--port", "70000"], "65535"),
        (["--workers", "0"], "workers"),
        (["--tls-cert", __file__], "both"),
        (["--tls-cert", __file__, "--tls-key", __file__], "PEM"),
        (["--keys-file", __file__], "line 1"),
    ],
)
def test_a_wrong_setting_is_one_line_without_the_key(tmp_path, flags, words):
    result = CliRunner().invoke(main, ["serve", str(tmp_path), *flags])
    assert result.exit_code == 1
    assert words in result.stderr and WRONG_KEY not in result.stderr


def test_an_emptied_keys_file_does_not_open_the_server(tmp_path):
    (tmp_path / "keys").write_text("# None yet.\n")
    with pytest.raises(BadInput, match="no key"):
        read_keys(tmp_path / "keys")


def test_a_key_keeps_no_secret():
    assert WRONG_KEY not in repr(Key.parse(f"Read, ratings:{WRONG_KEY}"))
