"""A list as an encoded `RelatedTitlesResponse`.

Protobuf reads joined encodings as one message, whose fields may come in any order. So a page is
encoded once, up to the bytes of its score, and a reply is a join. Texts are written here, since
making a message costs three times as much.
"""

from collections.abc import Sequence
from functools import lru_cache
from struct import Struct

from msgspec import to_builtins

from seealso.queries import Reason
from seealso.query.listings import Listing
from seealso.storage.reads.facets import Card
from seealso_client.v1 import related_pb2 as pb

_DOUBLE = Struct("<d")
# The byte that each of these fields starts with.
_ANSWER, _ID, _TITLE, _URL, _SCORE = (
    sample.SerializeToString()[:1]
    for sample in (
        pb.RelatedTitlesResponse(related=[{}]),
        pb.Related(id="a"),
        pb.Related(title="a"),
        pb.Related(url="a"),
        pb.Related(score=1),
    )
)


def list_reply(found: Listing) -> bytes:
    own, pack = found.own, _DOUBLE.pack
    head = pb.RelatedTitlesResponse(
        id=own.id, title=own.title, url=own.url, note=found.note, more=found.more
    )
    pieces = [head.SerializeToString()]
    for card, score, reasons in found.answers():
        if not (card.encoded or reasons):
            card.encoded = _before_score(card)
        pieces += _before_score(card, reasons) if reasons else card.encoded, pack(score)
    return b"".join(pieces)


def _before_score(card: Card, reasons: Sequence[Reason] = ()) -> bytes:
    page_id, title = card.id.encode(), card.title.encode()
    pieces = [_ID, _varint(len(page_id)), page_id, _TITLE, _varint(len(title)), title]
    if card.url:
        pieces += _URL, _varint(len(url := card.url.encode())), url
    if reasons or card.fields or card.date or card.image or card.summary:
        rest = pb.Related(date=card.date, image=card.image, summary=card.summary)
        if card.fields:
            rest.fields.update(to_builtins(card.fields))
        for why in reasons:
            rest.reasons.add(kind=why.kind, text=why.text, items=why.items, count=why.count)
        pieces.append(rest.SerializeToString())
    body = b"".join(pieces) + _SCORE
    return _ANSWER + _varint(len(body) + _DOUBLE.size) + body


@lru_cache(4_096)
def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
