"""PageService's list of what editors have chosen."""

from seealso.errors import BadInput
from seealso.queries import check_page_size
from seealso_client.protocol import short_names
from seealso_client.v1 import pages_pb2 as pb
from seealso_client.v1.common_pb2 import Title
from seealso_server.queues import Turn
from seealso_server.services.endpoint import DEFAULT_LONG_K, answers
from seealso_server.site import Site

_NUMBERS = short_names(pb.ChoiceKind.DESCRIPTOR)
_KINDS = {0: ""} | {number: kind for kind, number in _NUMBERS.items()}
_CHOICES = """
SELECT kind, page_id, page.title, page.url, other_id, other.title, other.url
FROM (
    SELECT 0 AS age, kind, page_id, NULL AS other_id FROM marks
    UNION ALL SELECT rowid, kind, page_id, other_id FROM pair_marks
)
LEFT JOIN pages AS page ON page.id = page_id
LEFT JOIN pages AS other ON other.id = other_id
WHERE :kind IN ('', kind) AND :page IN ('', page_id, other_id)
ORDER BY age, page_id, kind
LIMIT :limit OFFSET :offset
"""


@answers("ListChoices", "write", lane="lists")
def list_choices(site: Site, request: pb.ListChoicesRequest, turn: Turn) -> pb.ListChoicesResponse:
    k = request.k or DEFAULT_LONG_K
    check_page_size(k, min(request.offset, 0))  # Any offset will do: every choice can be reached.
    if request.kind not in _KINDS:
        raise BadInput(f"kind has no value {request.kind}")
    wanted = {"kind": _KINDS[request.kind], "page": request.page_id}
    with site.index.store.read() as snapshot:
        rows = snapshot.db.execute(
            _CHOICES, {**wanted, "limit": k + 1, "offset": request.offset}
        ).fetchall()
    reply = pb.ListChoicesResponse(more=len(rows) > k)
    for kind, page_id, title, url, other_id, other_title, other_url in rows[:k]:
        reply.choices.add(
            kind=_NUMBERS[kind],
            page=Title(id=page_id, title=title, url=url),
            other=other_id and Title(id=other_id, title=other_title, url=other_url),
        )
    return reply
