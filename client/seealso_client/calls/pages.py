"""The calls of PageService."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from seealso_client.calls.arguments import enum_number, field_values
from seealso_client.changes import set_fields
from seealso_client.errors import BadInput
from seealso_client.remote import Call, remote
from seealso_client.v1 import pages_pb2 as pb

ChoiceKind = Literal[
    "hide", "never_recommend", "pin", "block", "accepted", "rejected", "good", "bad"
]
PageLike = pb.Page | Mapping[str, Any]  # A mapping has the fields of a JSON Lines row.

LONG_TIMEOUT = 3600.0  # For bulk loads and rebuilds.
_LOAD_BATCH_BYTES = 4 << 20


class PageCalls:
    @remote
    def add_pages(
        self, pages: Iterable[PageLike], request_id: str = "", *, timeout: float | None = None
    ) -> Call[pb.Receipt]:
        """Add or replace pages, all or none. To retry a call, give it a `request_id` of yours."""
        request = pb.AddPagesRequest(pages=map(_page, pages), request_id=request_id or _new_id())
        return Call("AddPages", request, timeout)

    @remote
    def apply(
        self,
        changes: Iterable[pb.Change | pb.Page],
        request_id: str = "",
        *,
        timeout: float | None = None,
    ) -> Call[pb.Receipt]:
        """Apply pages and what `seealso_client.changes` makes, in order, all or none."""
        request = pb.ApplyChangesRequest(
            changes=[
                pb.Change(put_page=change) if isinstance(change, pb.Page) else change
                for change in changes
            ],
            request_id=request_id or _new_id(),
        )
        return Call("ApplyChanges", request, timeout)

    @remote
    def set_fields(
        self, page: str, fields: Mapping[str, Any], *, timeout: float | None = None
    ) -> Call[pb.Receipt]:
        """Set some fields of a page, such as its stock, and keep its others. None removes one."""
        request = pb.ApplyChangesRequest(changes=[set_fields(page, fields)], request_id=_new_id())
        return Call("ApplyChanges", request, timeout)

    @remote
    def load_pages(
        self, pages: Iterable[PageLike], batch: int = 500, *, timeout: float = LONG_TIMEOUT
    ) -> Call[pb.Receipt]:
        """Stream any number of pages, `batch` at a time. After an error, earlier batches stay."""
        return Call("LoadPages", _batches(pages, batch), timeout)

    @remote
    def rebuild(self, *, timeout: float = LONG_TIMEOUT) -> Call[str]:
        """Build a new generation, and return its name once it serves."""
        return Call("Rebuild", pb.RebuildRequest(), timeout, lambda reply: reply.generation)

    @remote
    def choices(
        self,
        kind: ChoiceKind | None = None,
        *,
        page_id: str = "",
        k: int = 100,
        offset: int = 0,
        timeout: float | None = None,
    ) -> Call[pb.ListChoicesResponse]:
        """What editors have hidden, pinned, blocked and judged."""
        number = enum_number(pb.ChoiceKind.DESCRIPTOR, "kind", kind) if kind else None
        request = pb.ListChoicesRequest(kind=number, page_id=page_id, k=k, offset=offset)
        return Call("ListChoices", request, timeout)

    @remote
    def list_pages(
        self, after: str = "", *, k: int = 1000, timeout: float | None = None
    ) -> Call[pb.ListPagesResponse]:
        """The ids that follow `after`, each with a digest that changes when its page does."""
        return Call("ListPages", pb.ListPagesRequest(after=after, k=k), timeout)

    @remote
    def sources(self, *, timeout: float | None = None) -> Call[pb.ListSourcesResponse]:
        """What the index has read, with each source's last success and last error."""
        return Call("ListSources", pb.ListSourcesRequest(), timeout)


def _page(given: PageLike) -> pb.Page:
    if isinstance(given, pb.Page):
        return given
    row = dict(given)
    if row.get("fields"):
        row["fields"] = field_values(row["fields"])
    return pb.Page(**row)


def _batches(pages: Iterable[PageLike], batch: int) -> Iterator[pb.AddPagesRequest]:
    """Keep a page's records in one batch, where they merge; a later batch would replace them."""
    held: list[pb.Page] = []
    size = 0
    sent: set[str] = set()
    for number, given in enumerate(pages, 1):
        try:
            page = _page(given)
        except ValueError as error:
            raise BadInput(f"page {number}: {error}") from error
        full = len(held) >= batch or size >= _LOAD_BATCH_BYTES
        if full and held and (page.entry_id or _page_id(page) != _page_id(held[-1])):
            yield pb.AddPagesRequest(pages=held, request_id=_new_id())
            sent.update(map(_page_id, held))
            held, size = [], 0
        if _page_id(page) in sent and _replaces(page):
            raise BadInput(
                f"page {number} would replace {_page_id(page)!r} of an earlier batch: "
                "keep a page's records together, or give its entries ids"
            )
        held.append(page)
        size += page.ByteSize()
    if held:
        yield pb.AddPagesRequest(pages=held, request_id=_new_id())


def _replaces(page: pb.Page) -> bool:
    return (page.HasField("text") and not page.entry_id) or not all(e.id for e in page.entries)


def _page_id(page: pb.Page) -> str:
    return page.id or page.title


def _new_id() -> str:
    return uuid.uuid4().hex
