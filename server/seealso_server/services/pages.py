"""PageService's writes."""

import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from functools import partial
from typing import Any, Literal

import msgspec
from google.protobuf.json_format import MessageToDict
from google.protobuf.struct_pb2 import Struct
from msgspec import UNSET

from seealso import changes
from seealso.errors import BadInput
from seealso.pages import Entry, Link, Page
from seealso.serving import build_state
from seealso.sources.inputs import date_of, from_json, language_tag
from seealso_client.v1 import pages_pb2 as pb
from seealso_server.admission import Deadline
from seealso_server.process.held_snapshots import snapshots_held
from seealso_server.process.served_index import ServedIndex
from seealso_server.services.endpoint import answers, at_most, enum_name

_FEW_CHANGES = 2  # Workers load so few too quickly for a list to notice.
_VERDICTS: dict[int, Literal["accepted", "rejected"] | None] = {
    pb.VERDICT_ACCEPTED: "accepted",
    pb.VERDICT_REJECTED: "rejected",
    pb.VERDICT_UNDECIDED: None,
}
_MARKS: dict[int, Literal["good", "bad"] | None] = {
    pb.ANSWER_MARK_GOOD: "good",
    pb.ANSWER_MARK_BAD: "bad",
    pb.ANSWER_MARK_UNDECIDED: None,
}


@answers("LoadPages", "write")  # For each message of its stream.
@answers("AddPages", "write")
def add_pages(served: ServedIndex, request: pb.AddPagesRequest, deadline: Deadline) -> pb.Receipt:
    return _apply(served, _converted("pages", request.pages, _page), request.request_id)


@answers("ApplyChanges", "write")
def apply_changes(
    served: ServedIndex, request: pb.ApplyChangesRequest, deadline: Deadline
) -> pb.Receipt:
    return _apply(served, _converted("changes", request.changes, _change), request.request_id)


@answers("Rebuild", "write", queue="builds")
def rebuild(
    served: ServedIndex, request: pb.RebuildRequest, deadline: Deadline
) -> pb.RebuildResponse:
    build = served.builder.request(served.index.folder, "rebuild")
    deadline.wait_for(lambda seconds: wait([build], seconds).done)
    build.result()
    return pb.RebuildResponse(generation=build_state(served.index).generation)


def _apply(served: ServedIndex, batch: list[changes.Change], request_id: str) -> pb.Receipt:
    if len(batch) <= _FEW_CHANGES:
        receipt = served.index.apply(batch, request_id or None)
    else:
        request_id = request_id or uuid.uuid4().hex
        with snapshots_held(served.shared, served.name, request_id):
            receipt = served.index.apply(batch, request_id)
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
        # Otherwise a record that was meant to change only a category would empty the page.
        raise BadInput('text is missing; for a page without any, send ""')
    entries = tuple(
        Entry(
            e.text,
            e.id or None,
            e.date or None,
            tuple(map(Link, e.links)),
            markup=not e.plain,
            text_format=e.text_format or page.text_format or msgspec.UNSET,
        )
        for e in given
    )
    kind = partial(changes.PageWithDigest, digest=page.digest) if page.digest else Page
    return kind(
        page.title,
        entries,
        id=page.id,
        aliases=tuple(page.aliases),
        categories=(*page.categories, *page.tags),
        url=page.url or None,
        hidden=page.hidden if page.HasField("hidden") else None,
        disambiguation=page.disambiguation,
        scope=page.scope or language_tag(page.language),
        language=page.language,
        fields={name: value for name, value in _fields(page).items() if value is not None},
        vector=tuple(page.vector) or None,
        date=date_of(entries[0]) if page.HasField("text") else None,
        image=page.image or None,
        summary=page.summary or None,
    )


def _fields(message: pb.Page | pb.SetFields) -> dict[str, Any]:
    given = _json_fields(message) if message.fields_json else _struct_fields(message.fields)
    try:
        return {name: v if v is None else from_json(name, v) for name, v in given.items()}
    except ValueError as error:
        raise BadInput(f"fields: {error}") from None


def _json_fields(message: pb.Page | pb.SetFields) -> dict[str, Any]:
    if message.fields:
        raise BadInput("give fields or fields_json, not both")
    try:
        return msgspec.json.decode(message.fields_json, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"fields_json must be the text of a JSON object: {error}") from None


def _struct_fields(fields: Struct) -> dict[str, Any]:
    for name, value in fields.fields.items():
        if not all(each.WhichOneof("kind") for each in (value, *value.list_value.values)):
            raise BadInput(f"the field {name!r} came without its value; send fields_json instead")
    try:
        return MessageToDict(fields) if fields else {}
    except ValueError as error:
        raise BadInput(f"fields: {error}") from None


def _marked(mark: pb.PageMark, named: Callable[[str], changes.PageName]) -> changes.Pages:
    if mark.page and mark.path:
        raise BadInput("give a page or a path, not both")
    return changes.ByPath(mark.path) if mark.path else named(mark.page)


def _change(change: pb.Change) -> changes.Change:
    kind = change.WhichOneof("change")
    if kind is None:
        raise BadInput("the change is empty, or of a kind that this server does not know")
    what = getattr(change, kind)
    named: Callable[[str], changes.PageName] = changes.ById if change.by_id else str
    match kind:
        case "put_page":
            return _page(what)
        case "delete_page":
            return changes.DeletePage(named(what))
        case "delete_entry":
            return changes.DeleteEntry(what)
        case "rename":
            return changes.Rename(named(what.page), what.title)
        case "set_fields":
            return changes.SetFields(named(what.page), _fields(what))
        case "hide":
            return changes.Hide(_marked(what, named), not what.undo)
        case "never_recommend":
            return changes.NeverRecommend(_marked(what, named), not what.undo)
        case "pin":
            return changes.Pin(named(what.page), named(what.other), not what.undo)
        case "unless":
            chosen = enum_name(what.DESCRIPTOR.fields_by_name["kind"], what.kind)
            return changes.Unless(chosen, what.page.id, what.other.id)
        case "block":
            return changes.Block(named(what.page), named(what.other), not what.undo)
        case "mark_answer":
            if what.mark not in _MARKS:
                raise BadInput("mark must be good, bad or undecided")
            return changes.MarkAnswer(named(what.page), named(what.other), _MARKS[what.mark])
    if what.verdict not in _VERDICTS:
        raise BadInput("verdict must be accepted, rejected or undecided")
    verdict, sentence = _VERDICTS[what.verdict], what.sentence or UNSET
    return changes.JudgeLink(named(what.source), named(what.target), verdict, sentence)
