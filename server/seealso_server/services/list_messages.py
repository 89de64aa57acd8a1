"""From the library's lists and fields to the API's messages."""

import datetime
from collections.abc import Mapping

from google.protobuf.struct_pb2 import Struct

from seealso.pages import FieldValue
from seealso.queries import RelatedList
from seealso_client.v1 import related_pb2 as pb


def list_message(found: RelatedList) -> pb.RelatedTitlesResponse:
    reply = pb.RelatedTitlesResponse(
        id=found.id, title=found.title, url=found.url, note=found.note, more=found.more
    )
    add = reply.related.add
    for page in found.related:
        message = add(id=page.id, title=page.title, url=page.url, score=page.score)
        if page.date or page.image or page.summary:
            message.date, message.image = page.date or "", page.image or ""
            message.summary = page.summary or ""
        if page.fields:
            write_fields(message.fields, page.fields)
        for why in page.reasons:
            message.reasons.add(kind=why.kind, text=why.text, items=why.items, count=why.count)
    return reply


def write_fields(message: Struct, fields: Mapping[str, FieldValue]) -> None:
    values = message.fields
    for name, value in fields.items():
        if isinstance(value, bool):
            values[name].bool_value = value
        elif isinstance(value, str | datetime.date):
            values[name].string_value = str(value)
        elif isinstance(value, tuple):
            message[name] = list(value)
        else:
            values[name].number_value = value
