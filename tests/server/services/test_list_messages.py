import datetime

from msgspec import to_builtins

from seealso.queries import Reason, Related, RelatedList
from seealso_client.v1.related_pb2 import RelatedTitlesResponse
from seealso_server.services.list_messages import list_message


def test_every_field_of_a_list_reaches_its_message():
    fields = {"day": datetime.date(2024, 1, 2), "tags": ("a",), "none": (), "n": 0, "new": False}
    why = (Reason("shared_words", "shares words", ("a", "b"), 2),)
    full = Related("b", "B", 0.5, "/b", why, fields | {"size": ""}, "2024-01-02", "b.png", "A b.")
    found = RelatedList("a", "A", (full, Related("c", "C", 0.0)), "/a", "a note", True)
    expected = to_builtins(found)
    expected["related"][1]["fields"] = None
    assert list_message(found) == RelatedTitlesResponse(**expected)
