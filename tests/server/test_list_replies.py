"""A reply that is joined from pieces is the message that protobuf would make."""

import datetime

import pytest
from msgspec import to_builtins

from seealso.queries import Reason
from seealso.query.listings import KeyedList, Listing
from seealso.storage.reads.facets import Card
from seealso_client.v1.related_pb2 import RelatedTitlesResponse
from seealso_server.list_replies import as_answer, as_head, list_reply


@pytest.mark.parametrize("length", [1, 58, 59, 64, 128, 20_000])
def test_with_and_without_reasons(length):
    text, fields = "ş" * length, {"day": datetime.date(2024, 1, 2), "tags": ("a",), "price": 2}
    cards = [
        Card("a", text, None, "", None, None, None, {}),
        Card(text, "b", text, "fr", "2024-01-02", "b.png", text, fields),
    ]
    why = [(Reason("shared_words", text, ("a", "b"), 2),), ()]
    for reasons in ((), why):
        found = Listing(cards[1], cards, [0.25, 0.0], not reasons, text, reasons)
        answers = [as_answer(card, why) for card, _, why in found.answers()]
        reply = list_reply(KeyedList(2, [1, 2], *found[2:]), as_head(found.own), answers)
        expected = to_builtins(found.related_list())
        for page in expected["related"]:
            page["fields"] = page["fields"] or None
        assert RelatedTitlesResponse.FromString(reply) == RelatedTitlesResponse(**expected)
