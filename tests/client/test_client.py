import asyncio
import inspect
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from seealso_client import AsyncClient, Client, Page, changes, errors
from seealso_client.protocol import METHODS
from seealso_client.v1.related_pb2 import IndexStatus
from support.running_server import serving
from support.server_sites import fresh_index


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with serving(fresh_index(tmp_path_factory)) as server:
        yield server.address


@pytest.fixture
def client(address):
    with Client(address) as connected:
        yield connected


def broken_source():
    yield Page(title="Before", text="")
    yield Page(title="Held back", text="")
    raise OSError("the source broke")


def test_importing_it_loads_nothing_of_the_index():
    code = "import sys, seealso_client; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "grpc" in loaded
    assert not loaded & {"numpy", "faiss", "scipy", "seealso", "seealso_server"}


def test_the_async_client_does_the_same(address, client):
    async def use():
        async with AsyncClient(address) as other:
            lists = await asyncio.gather(other.related("Otter", k=3), other.related("Kiln"))
            assert lists == [client.related("Otter", k=3), client.related("Kiln")]
            assert (await other.load_pages([{"title": "Async", "text": "x"}])).changed == 1
            await other.apply([changes.delete_page("Async")])
            with pytest.raises(errors.UnknownTitle):
                await other.page("Async")
            with pytest.raises(OSError, match="source broke"):
                await other.load_pages(broken_source(), batch=1)

    asyncio.run(use())


def test_an_error_of_the_callers_iterable_comes_back_as_it_is(client):
    with pytest.raises(OSError, match="source broke"):
        client.load_pages(broken_source(), batch=1)
    assert client.page("Before").title == "Before"


def test_one_string_is_one_name(client):
    assert client.related("Otter", exclude="Holt") == client.related("Otter", exclude=["Holt"])
    assert client.related("Otter", exclude="Holt") != client.related("Otter")


@pytest.mark.parametrize(
    ("ask", "error", "words"),
    [
        (lambda c: c.related("Otter", model="best"), errors.BadInput, "blend, trm"),
        (lambda c: c.related("Otter", top=3), errors.BadInput, "top"),
        (lambda c: c.related("Otter", k=2**40), errors.BadInput, "range"),
        (lambda c: c.add_pages([{"title": "x", "body": "y"}]), errors.BadInput, "body"),
        (lambda c: c.add_pages([Page(title="x", text="y" * 2**25)]), errors.TooLarge, "bytes"),
    ],
)
def test_a_wrong_argument_is_named(client, ask, error, words):
    with pytest.raises(error, match=words):
        ask(client)


def test_no_server_is_unavailable_and_a_silent_one_runs_into_the_deadline():
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{port.getsockname()[1]}"
        with Client(address) as client, pytest.raises(errors.Unavailable, match=address):
            client.status()
        port.listen()
        with Client(address, timeout=0.05) as client, pytest.raises(errors.DeadlineExceeded):
            client.status()
        with Client(address) as client, pytest.raises(errors.DeadlineExceeded):
            client.status(timeout=0.05)


def test_a_call_that_a_stopping_server_cancels_is_sent_again():
    codes = [grpc.StatusCode.CANCELLED]

    def status(request, context):
        if codes:
            context.abort(codes.pop(), "")
        return IndexStatus(pages=7).SerializeToString()

    server = grpc.server(ThreadPoolExecutor(1))
    handlers = {"GetStatus": grpc.unary_unary_rpc_method_handler(status)}
    server.add_registered_method_handlers(METHODS["GetStatus"].service, handlers)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with Client(f"127.0.0.1:{port}") as client:
        assert client.status().pages == 7
    server.stop(0)


def test_methods_keep_their_signatures_and_docs(client):
    assert list(inspect.signature(client.search).parameters) == ["prefix", "k", "offset", "timeout"]
    assert "prefix" in Client.search.__doc__


def test_stubs_are_current():
    script = Path(__file__).parents[2] / "scripts" / "generate_stubs.py"
    assert subprocess.run([sys.executable, script, "--check"]).returncode == 0


def test_a_change_by_id_never_hits_a_title(client):
    client.add_pages([{"id": "n7", "title": "Nineteen", "text": ""}])
    assert client.apply([changes.delete_page("Nineteen", by_id=True)]).missing == ["Nineteen"]
    with pytest.raises(errors.UnknownTitle):
        client.apply([changes.pin("Otter", "Nineteen", by_id=True)])
    assert client.apply([changes.delete_page("n7", by_id=True)]).changed == 1
