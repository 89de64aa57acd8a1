"""Changes for `Client.apply`.

Pages are named by id, title, alias or URL, or with `by_id` by id alone. `on=False` undoes a mark.
"""

from collections.abc import Mapping
from typing import Any, Literal

from seealso_client.calls.arguments import field_values
from seealso_client.v1 import pages_pb2 as pb

_VERDICTS = {
    "accepted": pb.VERDICT_ACCEPTED,
    "rejected": pb.VERDICT_REJECTED,
    None: pb.VERDICT_UNDECIDED,
}
_MARKS = {"good": pb.ANSWER_MARK_GOOD, "bad": pb.ANSWER_MARK_BAD, None: pb.ANSWER_MARK_UNDECIDED}


def put_page(page: pb.Page) -> pb.Change:
    """Add or replace a page; entries with ids add or replace those entries alone."""
    return pb.Change(put_page=page)


def delete_page(page: str, *, by_id: bool = False) -> pb.Change:
    return pb.Change(delete_page=page, by_id=by_id)


def delete_entry(entry_id: str) -> pb.Change:
    return pb.Change(delete_entry=entry_id)


def set_fields(page: str, fields: Mapping[str, Any], *, by_id: bool = False) -> pb.Change:
    """Set these fields of a page and keep its others; None removes one."""
    return pb.Change(set_fields=pb.SetFields(page=page, fields=field_values(fields)), by_id=by_id)


def rename(page: str, title: str, *, by_id: bool = False) -> pb.Change:
    """The old title stays as an alias, so that old links resolve."""
    return pb.Change(rename=pb.Rename(page=page, title=title), by_id=by_id)


def hide(page: str = "", on: bool = True, *, by_id: bool = False, path: str = "") -> pb.Change:
    """Keep a page from readers, or all that match the `path` pattern. No import clears this."""
    return pb.Change(hide=pb.PageMark(page=page, path=path, undo=not on), by_id=by_id)


def never_recommend(
    page: str = "", on: bool = True, *, by_id: bool = False, path: str = ""
) -> pb.Change:
    """Keep a page out of every list, or all that match `path`; each still has a list of its own."""
    return pb.Change(never_recommend=pb.PageMark(page=page, path=path, undo=not on), by_id=by_id)


def pin(page: str, other: str, on: bool = True, *, by_id: bool = False) -> pb.Change:
    """Put `other` first in the list of `page`."""
    return pb.Change(pin=pb.PairMark(page=page, other=other, undo=not on), by_id=by_id)


def block(page: str, other: str, on: bool = True, *, by_id: bool = False) -> pb.Change:
    """Keep two pages out of each other's lists."""
    return pb.Change(block=pb.PairMark(page=page, other=other, undo=not on), by_id=by_id)


def mark_answer(
    page: str, other: str, mark: Literal["good", "bad"] | None, *, by_id: bool = False
) -> pb.Change:
    """Say how good an answer `other` is in the list of `page`; None takes the mark back."""
    given = _MARKS.get(mark, pb.ANSWER_MARK_UNSPECIFIED)
    return pb.Change(mark_answer=pb.MarkAnswer(page=page, other=other, mark=given), by_id=by_id)


def judge_link(
    source: str,
    target: str,
    verdict: Literal["accepted", "rejected"] | None,
    sentence: str = "",
    *,
    by_id: bool = False,
) -> pb.Change:
    """Answer the suggestion that `source` link to `target`; None takes the answer back."""
    answer = _VERDICTS.get(verdict, pb.VERDICT_UNSPECIFIED)
    judged = pb.JudgeLink(source=source, target=target, verdict=answer, sentence=sentence)
    return pb.Change(judge_link=judged, by_id=by_id)
