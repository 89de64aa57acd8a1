"""Asking with a vector gives over gRPC and HTTP what it gives in the library."""

import pytest

from seealso_client import errors
from seealso_client.protocol import METHODS
from support.server_sites import titles, web

RELATED = METHODS["RelatedTitles"].path


@pytest.mark.parametrize("space", ["terms", "concepts"])
@pytest.mark.parametrize("more", [{}, {"text": "bread"}, {"max_in_links": 1, "exclude": ["Holt"]}])
def test_alone_beside_a_text_and_with_filters(server, client, index, space, more):
    lists = []
    for vector in index.embed(["an otter in the river", "firing clay in a kiln"], space):
        wanted = titles(index.related(vector=vector, space=space, **more))
        assert titles(client.related(vector=vector, space=space, **more)) == wanted
        with web(server) as http:
            reply = http.post(RELATED, json={"vector": vector.tolist(), "space": space, **more})
        assert [page["title"] for page in reply.json()["related"]] == wanted
        lists.append(wanted)
    assert all(lists) and lists[0] != lists[1]


def test_a_wrong_vector_is_named(client):
    size = {each.space: each.dimensions for each in client.status().indices}["terms"]
    for request, words in [
        ({"vector": [1.0] * (size + 1), "space": "terms"}, str(size)),
        ({"vector": [float("nan")] * size, "space": "terms"}, "NaN"),
        ({"vector": [1.0] * size, "space": "words"}, "terms"),
        ({"vector": [1.0] * size}, "meaning"),
        ({"vector": [1.0] * 9_000}, "at most 8,192"),
        ({"vector": [[1.0] * size], "space": "terms"}, "one row"),
        ({"vector": [], "text": "otter"}, "one row"),
        ({"space": "terms", "text": "otter"}, "vector is missing"),
    ]:
        with pytest.raises(errors.BadInput, match=words):
            client.related(**request)


def test_the_status_has_each_faiss_index(client, index):
    served = [(each.space, each.kind, each.bytes) for each in client.status().indices]
    assert served == [(each.space, each.kind, each.bytes) for each in index.status().indices]
    assert {"terms", "concepts"} <= {space for space, _, _ in served}
