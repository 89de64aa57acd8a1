"""A list as an encoded `RelatedTitlesResponse`.

Protobuf reads joined encodings as one message, whose fields may come in any order. So a page is
encoded once, up to the bytes of its score, and a reply is a join. Texts are written here, since
making a message costs three times as much.
"""

from collections.abc import Sequence
from functools import lru_cache
from struct import Struct

from google.protobuf.message import Message
from msgspec import to_builtins

from seealso.queries import Reason
from seealso.query.listings import KeyedList
from seealso.storage.reads.facets import Card
from seealso_client.v1 import related_pb2 as pb

_DOUBLE = Struct("<d")
_MORE = pb.RelatedTitlesResponse(more=True).SerializeToString()


def _tags(kind: type[Message], **samples: object) -> list[bytes]:
    """The byte that each of these fields starts with."""
    return [kind(**{name: value}).SerializeToString()[:1] for name, value in samples.items()]


_ANSWER, _NOTE, *_OWN = _tags(
    pb.RelatedTitlesResponse, related=[{}], note="a", id="a", title="a", url="a"
)
_SCORE, *_OTHER = _tags(pb.Related, score=1, id="a", title="a", url="a")


def list_reply(found: KeyedList, head: bytes, answers: list[bytes]) -> bytes:
    """From `as_head` of the page asked about, and `as_answer` of each in the list."""
    pieces = answers * 2
    pieces[::2], pieces[1::2] = answers, map(_DOUBLE.pack, found.scores)
    return b"".join([head, *pieces, _MORE * found.more, _text(_NOTE, found.note)])


def as_head(card: Card) -> bytes:
    """It starts with `head_start` of the id."""
    return _names(_OWN, card)


def head_start(page_id: str) -> bytes:
    return _text(_OWN[0], page_id)


def as_answer(card: Card, reasons: Sequence[Reason] = ()) -> bytes:
    body = _names(_OTHER, card)
    if reasons or card.fields or card.date or card.image or card.summary:
        rest = pb.Related(date=card.date, image=card.image, summary=card.summary)
        if card.fields:
            rest.fields.update(to_builtins(card.fields))
        for why in reasons:
            rest.reasons.add(kind=why.kind, text=why.text, items=why.items, count=why.count)
        body += rest.SerializeToString()
    return _ANSWER + _varint(len(body) + len(_SCORE) + _DOUBLE.size) + body + _SCORE


def _names(tags: list[bytes], card: Card) -> bytes:
    return _text(tags[0], card.id) + _text(tags[1], card.title) + _text(tags[2], card.url)


def _text(tag: bytes, text: str | None) -> bytes:
    return tag + _varint(len(encoded := text.encode())) + encoded if text else b""


@lru_cache(4_096)
def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
