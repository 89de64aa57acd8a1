"""The unary calls that are served from grpcio's completion queue behave as gRPC's own do."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
import pytest

from seealso_client.protocol import MAX_MESSAGE_BYTES, METHODS
from seealso_client.v1.pages_pb2 import AddPagesRequest
from seealso_client.v1.pages_pb2_grpc import PageServiceStub
from seealso_client.v1.related_pb2 import RelatedTitlesRequest
from seealso_server.transport import grpc_events
from support.running_server import serving
from support.server_sites import eventually, fresh_index, metric, refuses_connections

RELATED = METHODS["RelatedTitles"]
OTTER = RelatedTitlesRequest(title="Otter").SerializeToString()


@pytest.fixture(scope="module")
def channel(server):
    with grpc.insecure_channel(server.address) as connected:
        yield connected


def test_a_compressed_request_and_many_calls_on_one_connection(channel, client):
    call = channel.unary_unary(RELATED.path, response_deserializer=RELATED.reply.FromString)
    wanted = client.related("Otter")
    assert call(OTTER, compression=grpc.Compression.Gzip) == wanted
    assert [each.result() for each in [call.future(OTTER) for _ in range(200)]] == [wanted] * 200


@pytest.mark.parametrize(
    ("path", "messages", "code"),
    [
        (RELATED.path, [], "INVALID_ARGUMENT"),
        (RELATED.path, [b"x" * (MAX_MESSAGE_BYTES + 1)], "RESOURCE_EXHAUSTED"),
        (RELATED.path + "Soon", [OTTER], "UNIMPLEMENTED"),
    ],
    ids=["no message", "too large", "no such method"],
)
def test_a_malformed_call_gets_its_status(channel, path, messages, code):
    with pytest.raises(grpc.RpcError) as raised:
        channel.stream_unary(path)(iter(messages), timeout=60)
    assert raised.value.code().name == code


def test_a_cancelled_call_starts_no_work_and_a_stop_lets_another_finish(tmp_path_factory):
    def add(title):
        return stub.AddPages.future(AddPagesRequest(pages=[{"title": title, "text": ""}]))

    folder = fresh_index(tmp_path_factory)
    with (
        serving(folder, queue=2, grace=60) as server,
        grpc.insecure_channel(server.address) as channel,
        closing(sqlite3.connect(folder / "store.sqlite")) as other_writer,
        ThreadPoolExecutor(1) as pool,
    ):
        stub = PageServiceStub(channel)
        other_writer.execute("BEGIN IMMEDIATE")
        first = add("First")
        eventually(lambda: metric(server, "seealso_pages "))  # Time for it to take the turn.
        second = add("Second")
        assert add("Third").code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        second.cancel()
        eventually(lambda: metric(server, 'seealso_calls_total{code="DEADLINE_EXCEEDED"'))
        stop = pool.submit(server.stop)
        eventually(lambda: refuses_connections(server))
        other_writer.rollback()
        assert first.result().changed == 1
        stop.result()


def test_grpcio_runs_our_handler_in_the_thread_that_polls_its_queue():
    """The private parts of grpcio that grpc_events.py uses are there, and need no thread pool."""

    def echo(call):
        call.receive(lambda data: call.reply(data + call.headers["extra"].encode()))

    no_threads = ThreadPoolExecutor(1)
    no_threads.shutdown()
    server = grpc.server(no_threads)
    port = server.add_insecure_port("127.0.0.1:0")
    grpc_events.start(server, {"/test/Echo": echo})
    with grpc.insecure_channel(f"127.0.0.1:{port}") as connected:
        call = connected.unary_unary("/test/Echo")
        assert call(b"a", metadata=[("extra", "b")], timeout=60) == b"ab"
    assert server.stop(None).wait(60)
