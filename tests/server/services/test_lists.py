"""RelatedService gives what the library gives."""

from dataclasses import asdict, is_dataclass

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from seealso.queries import MODELS
from seealso.ratings import Mix, Ratings
from seealso_client import errors, query
from seealso_client.protocol import METHODS, SERVICES
from seealso_client.v1 import related_pb2, related_pb2_grpc
from seealso_server.services import ENDPOINTS
from seealso_server.transport.json_messages import to_dict
from support.server_sites import titles


def plain(value):
    """A dataclass or a message as JSON would show it."""
    if is_dataclass(value):
        value = asdict(value)
    if hasattr(value, "DESCRIPTOR"):
        value = to_dict(value)
    if isinstance(value, dict):
        if "bytes" in value:  # Protobuf's JSON has a 64-bit integer as text.
            value["bytes"] = int(value["bytes"])
        return {name: plain(field) for name, field in value.items() if field not in ({}, "", None)}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return "" if value is None else value


@pytest.mark.parametrize(
    ("examples", "options"),
    [
        *((["River"], {"model": model}) for model in MODELS),
        (["otter"], {"reasons": True}),
        (["Otter", "Heron"], {"unlike": ["Eel"], "k": 4}),
        ([], {"text": "firing clay in a kiln"}),
        (["Otter"], {"k": 2, "offset": 1}),
        (["Otter"], {"exclude_linked": "out"}),
        (["Otter"], {"exclude_linked": "both", "exclude": ["Spraint", "no such page"]}),
        (["Estuary"], {"categories": ["Night sky"], "min_score": 0.0}),
        (["Tide"], {"exclude_categories": ["Rivers"]}),
        (["Otter"], {"max_in_links": 0}),
        (["Otter"], {"targets": True, "min_score": 0.0, "k": 50}),
        (["River"], {"diversity": 0.9, "keep_copies": True, "exact": True}),
    ],
)
def test_a_list_is_the_librarys(client, index, examples, options):
    expected = index.related(*examples, **options)
    assert expected.related
    assert plain(client.related(*examples, **options)) == plain(expected)


@pytest.mark.parametrize(
    ("method", "arguments", "options"),
    [
        ("back_links", ["River", 3, 1], {}),
        ("search", ["s"], {}),
        ("page", ["otter"], {}),
        ("orphans", [5, "B"], {}),
        ("similarity", [[("Otter", "Holt"), ("Otter", "Kiln")] * 25], {}),
        ("similarity", [[("Otter", "Holt")], "con"], {}),
        ("suggest_links_to", ["Holt"], {}),
        ("suggest_links_from", ["Spraint"], {}),
        ("suggest_links_from", [], {"text": "The otter sleeps in a holt by the river."}),
        ("status", [], {}),
    ],
)
def test_every_other_answer_is_the_librarys(client, index, method, arguments, options):
    expected = getattr(index, method)(*arguments, **options)
    assert expected
    assert plain(getattr(client, method)(*arguments, **options)) == plain(expected)


def test_similar_items_need_no_ratings(client, index):
    mixed = Ratings(index).similar_items("Otter", k=3)
    by_category = Ratings(index).similar_items("Otter", mix=Mix(0, 1, 0))
    assert mixed != by_category[:3]
    assert plain(client.similar_items("Otter", 3)) == plain(mixed)
    assert plain(client.similar_items("Otter", mix={"categories": 1})) == plain(by_category)


def test_a_batch_puts_each_error_in_its_place(client):
    otter, unknown, wrong, kiln = client.related_batch(
        ["Otter", "Oter", query("Otter", k=-1), query("Kiln", k=1)], k=3
    )
    assert otter == client.related("Otter", k=3)
    assert "Otter" in unknown.close_titles
    assert isinstance(wrong, errors.BadInput)
    assert titles(kiln) == titles(client.related("Kiln", k=1))


def test_an_unknown_title_offers_close_ones(client):
    with pytest.raises(errors.UnknownTitle, match=r"Oter.*Otter") as raised:
        client.related("Oter")
    assert raised.value.close_titles[0] == "Otter"


def test_a_very_long_title_still_gets_its_error(client):
    with pytest.raises((errors.UnknownTitle, errors.TooLarge)):
        client.related("ş" * 200_000)


@pytest.mark.parametrize(
    ("ask", "error", "words"),
    [
        (lambda c: c.related(), errors.BadInput, "title"),
        (lambda c: c.related("Otter", k=-1), errors.BadInput, "k must"),
        (lambda c: c.related("Otter", k=1001), errors.TooLarge, "1,000"),
        (lambda c: c.related("Otter", diversity=float("nan")), errors.BadInput, "diversity"),
        (lambda c: c.related(*["Otter"] * 200), errors.TooLarge, "100"),
        (lambda c: c.related(text="a " * 600_000), errors.TooLarge, "1,000,000"),
        (lambda c: c.related("Otter", exclude=["x"] * 10_001), errors.TooLarge, "exclude"),
        (lambda c: c.related_batch(["Otter"] * 1001), errors.TooLarge, "requests"),
        (lambda c: c.related_batch(["Otter"] * 101, k=1000), errors.TooLarge, "add up"),
        (lambda c: c.similarity([("a", "b")] * 10_001), errors.TooLarge, "pairs"),
        (lambda c: c.search("s", k=5000), errors.TooLarge, "1,000"),
        (lambda c: c.orphans(k=-2), errors.BadInput, "k must"),
        (lambda c: c.suggest_links_from(), errors.BadInput, "a source"),
        (lambda c: c.similar_items("Otter", mix={}), errors.BadInput, "weights"),
        (lambda c: c.predict([("u", "Otter")]), errors.NotReady, "ratings"),
    ],
)
def test_a_wrong_request_is_named(client, server, ask, error, words):
    with pytest.raises(error, match=words) as raised:
        ask(client)
    assert str(server.folder) not in str(raised.value)


def test_plain_stubs_get_plain_status_codes(server):
    with grpc.insecure_channel(server.address) as channel:
        stub = related_pb2_grpc.RelatedServiceStub(channel)
        reply = stub.RelatedTitles(related_pb2.RelatedTitlesRequest(title="Otter", k=2))
        assert len(reply.related) == 2
        for request, code in (
            (related_pb2.RelatedTitlesRequest(title="Oter").SerializeToString(), "NOT_FOUND"),
            (b"\x0a\x05Otter\x38\x63", "INVALID_ARGUMENT"),  # Model number 99.
            (b"\xff\xff", "INVALID_ARGUMENT"),
        ):
            with pytest.raises(grpc.RpcError) as raised:
                channel.unary_unary(METHODS["RelatedTitles"].path)(request)
            assert raised.value.code().name == code


def test_health_and_reflection(server):
    with grpc.insecure_channel(server.address) as channel:
        for service in ("", *SERVICES):
            request = health_pb2.HealthCheckRequest(service=service)
            reply = health_pb2_grpc.HealthStub(channel).Check(request)
            assert reply.status == reply.SERVING
        reflected = ProtoReflectionDescriptorDatabase(channel)
        assert set(SERVICES) <= set(reflected.get_services())
        assert reflected.FindFileContainingSymbol(SERVICES[0]).package == "seealso.v1"


def test_every_method_is_answered_and_only_reads_and_events_lack_the_write_scope():
    assert {*ENDPOINTS, "ListIndexes"} == METHODS.keys()
    assert all(
        each.method.read_only or each.scope in ("write", "events") for each in ENDPOINTS.values()
    )
