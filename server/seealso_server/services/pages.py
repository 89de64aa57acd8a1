"""PageService's writes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from itertools import count
from typing import Any, Literal

from seealso import changes
from seealso.errors import BadInput, SeealsoError
from seealso.pages import Entry, Link, Page
from seealso_client.v1 import pages_pb2 as pb
from seealso_server.failures import Failure
from seealso_server.queues import Turn
from seealso_server.services.endpoint import answers, at_most
from seealso_server.site import Site

_VERDICTS: dict[int, Literal["accepted", "rejected"] | None] = {
    pb.VERDICT_ACCEPTED: "accepted",
    pb.VERDICT_REJECTED: "rejected",
    pb.VERDICT_UNDECIDED: None,
}


@answers("AddPages", "write")
def add_pages(site: Site, request: pb.AddPagesRequest, turn: Turn) -> pb.Receipt:
    return _apply(site, _converted("pages", request.pages, _page), request.request_id)


@answers("ApplyChanges", "write")
def apply_changes(site: Site, request: pb.ApplyChangesRequest, turn: Turn) -> pb.Receipt:
    return _apply(site, _converted("changes", request.changes, _change), request.request_id)


@answers("LoadPages", "write")
def load_pages(site: Site, requests: Iterator[pb.AddPagesRequest], turn: Turn) -> pb.Receipt:
    total = pb.Receipt()
    for number in count(1):
        with turn.aside():
            request = next(requests, None)
        if request is None:
            break
        try:
            receipt = add_pages(site, request, turn)
        except SeealsoError as error:
            raise Failure(error, f"batch {number} (those before it are stored): ") from None
        total.changed += receipt.changed
    return total


@answers("Rebuild", "write")
def rebuild(site: Site, request: pb.RebuildRequest, turn: Turn) -> pb.RebuildResponse:
    build = site.builder.request("rebuild")
    with turn.aside():
        turn.wait_for(lambda seconds: wait([build], seconds).done)
    build.result()
    with site.index.store.read() as snapshot:
        return pb.RebuildResponse(generation=snapshot.state().generation)


def _apply(site: Site, batch: list[changes.Change], request_id: str) -> pb.Receipt:
    receipt = site.index.apply(batch, request_id or None)
    return pb.Receipt(changed=receipt.changed, missing=receipt.missing, repeated=receipt.repeated)


def _converted(
    field: str, messages: Sequence[Any], convert: Callable[[Any], changes.Change]
) -> list[changes.Change]:
    at_most(changes.MAX_CHANGES, field, messages)
    converted = []
    for position, message in enumerate(messages):
        try:
            converted.append(convert(message))
        except BadInput as error:
            raise type(error)(f"{field}[{position}]: {error}") from None
    return converted


def _page(page: pb.Page) -> Page:
    if not page.title.strip():
        raise BadInput("title is missing")
    given = list(page.entries)
    if page.HasField("text"):
        given.insert(
            0, pb.Entry(text=page.text, id=page.entry_id, date=page.date, links=page.links)
        )
    elif not given or page.entry_id or page.date or page.links:
        # Or a record that was meant to change a category alone would empty the page.
        raise BadInput('text is missing; for a page without any, send ""')
    entries = tuple(
        Entry(e.text, e.id or None, e.date or None, tuple(map(Link, e.links)), markup=not e.plain)
        for e in given
    )
    return Page(
        page.title,
        entries,
        id=page.id,
        aliases=tuple(page.aliases),
        categories=tuple(page.categories),
        url=page.url or None,
        hidden=page.hidden if page.HasField("hidden") else None,
        disambiguation=page.disambiguation,
    )


def _change(change: pb.Change) -> changes.Change:
    kind = change.WhichOneof("change")
    if kind is None:
        raise BadInput("the change is empty, or of a kind that this server does not know")
    what = getattr(change, kind)
    match kind:
        case "put_page":
            return _page(what)
        case "delete_page":
            return changes.DeletePage(what)
        case "delete_entry":
            return changes.DeleteEntry(what)
        case "rename":
            return changes.Rename(what.page, what.title)
        case "hide":
            return changes.Hide(what.page, not what.undo)
        case "never_recommend":
            return changes.NeverRecommend(what.page, not what.undo)
        case "pin":
            return changes.Pin(what.page, what.other, not what.undo)
        case "block":
            return changes.Block(what.page, what.other, not what.undo)
    if what.verdict not in _VERDICTS:
        raise BadInput("verdict must be accepted, rejected or undecided")
    return changes.JudgeLink(what.source, what.target, _VERDICTS[what.verdict])
