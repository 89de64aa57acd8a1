"""PageService's list of what editors have chosen."""

from typing import Any

from msgspec import to_builtins

from seealso.indexing import patterns_of
from seealso.overview import editors_choices
from seealso.queries import check_page_size
from seealso_client.protocol import short_names
from seealso_client.v1 import pages_pb2 as pb
from seealso_server.admission import Deadline
from seealso_server.process.served_index import ServedIndex
from seealso_server.services.endpoint import DEFAULT_LONG_K, answers, enum_name

_NUMBERS: dict[str, Any] = short_names(pb.ChoiceKind.DESCRIPTOR)


@answers("ListChoices", "write")
def list_choices(
    served: ServedIndex, request: pb.ListChoicesRequest, deadline: Deadline
) -> pb.ListChoicesResponse:
    k = request.k or DEFAULT_LONG_K
    check_page_size(k, min(request.offset, 0))  # Any offset will do: every choice can be reached.
    wanted = enum_name(request.DESCRIPTOR.fields_by_name["kind"], request.kind)
    found = editors_choices(served.index, wanted, request.page_id, k + 1, request.offset)
    choices = (
        pb.Choice(kind=_NUMBERS[kind], page=to_builtins(page), other=to_builtins(other), idle=idle)
        for kind, page, other, idle in found[:k]
    )
    patterns = (
        pb.PathPattern(kind=_NUMBERS[kind], path=path)
        for kind, path in patterns_of(served.index.folder)
        if wanted in ("", kind) and not request.page_id
    )
    return pb.ListChoicesResponse(choices=choices, more=len(found) > k, patterns=patterns)
