"""Callers that know only the .proto files: the examples in Node and grpcurl."""

import json
import os
import subprocess
from pathlib import Path

import grpc
import pytest
from grpc_reflection.v1alpha import reflection_pb2

from seealso_client import Client, Page, errors
from seealso_client.v1 import pages_pb2
from support.programs import require
from support.running_server import serving
from support.server_sites import fresh_index

EXAMPLES = Path(__file__).parents[2] / "examples"
AS_IN_THE_EXAMPLE = "fields_json: JSON.stringify({ price: 5 })"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with serving(fresh_index(tmp_path_factory), auto_rebuild=False) as running:
        yield running


def run(*command, **options):
    env = os.environ | {"no_proxy": "127.0.0.1"}
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=120, **options)


@pytest.fixture
def node(own):
    """Runs the example, with other fields in place of its own."""
    require("node")
    folder = EXAMPLES / "node"
    if not (folder / "node_modules").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"run `npm install` in {folder}")
    source = (folder / "related.js").read_text()
    assert AS_IN_THE_EXAMPLE in source

    def with_fields(fields):
        changed = source.replace(AS_IN_THE_EXAMPLE, fields)
        return run("node", "--input-type=module", "-", own.address, input=changed, cwd=folder)

    return with_fields


def test_the_node_example(node, own):
    assert run("node", EXAMPLES / "node" / "related.js", own.address).stdout == "Otter guide 5\n"
    assert node("fields: { fields: { price: { numberValue: 6 } } }").stdout == "Otter guide 6\n"


@pytest.mark.parametrize(
    "fields",
    [
        "fields: { price: 5 }",
        "fields: { fields: { price: { number_value: 5 } } }",
        "fields_json: { price: 5 }",
    ],
)
def test_fields_that_node_would_lose_are_refused(node, fields):
    failed = node(fields)
    assert "INVALID_ARGUMENT" in failed.stderr and "fields_json" in failed.stderr


def test_fields_as_json_and_empty_ones_from_python(own):
    with Client(own.address) as client:
        client.add_pages([{"title": "Net", "text": "", "fields": {}}])
        client.set_fields("Net", {})
        client.add_pages([Page(title="Net", text="", fields_json='{"price": 3, "size": "L"}')])
        change = pages_pb2.SetFields(page="Net", fields_json='{"size": null}')
        client.apply([pages_pb2.Change(set_fields=change)])
        assert dict(client.page("Net").fields) == {"price": 3}
        for wrong in ({"fields_json": "[1]"}, {"fields_json": "{}", "fields": {"a": 1}}):
            with pytest.raises(errors.BadInput, match="fields_json"):
                client.add_pages([Page(title="Net", text="", **wrong)])


def test_the_grpcurl_example(own):
    require("grpcurl")
    printed = run(EXAMPLES / "grpcurl" / "related.sh", own.address, check=True).stdout
    (answer,) = json.loads(printed.split("}\n", 1)[1])["related"]
    assert (answer["title"], answer["fields"]) == ("Otter map", {"price": 12})
    described = run("grpcurl", "-plaintext", own.address, "describe", check=True).stdout
    assert "grpc.reflection.v1.ServerReflection is a service" in described


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection(own, version):
    request = reflection_pb2.ServerReflectionRequest(list_services="").SerializeToString()
    with grpc.insecure_channel(own.address) as channel:
        call = channel.stream_stream(
            f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
            response_deserializer=reflection_pb2.ServerReflectionResponse.FromString,
        )
        (reply,) = call(iter([request]), timeout=60)
    assert "seealso.v1.PageService" in [each.name for each in reply.list_services_response.service]
