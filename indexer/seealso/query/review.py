"""The answers that an editor's mark would teach the most about: those nearest to a toss-up."""

from dataclasses import dataclass

from seealso.queries import ListOptions, PageInfo
from seealso.query.page_facts import page_info
from seealso.query.reader import Reader
from seealso.storage.reads.choices import answer_labels
from seealso.storage.reads.page_facts import keys_of

_LISTS_READ = 1_000  # A larger site is sampled.
_TOP = ListOptions(k=5)  # What readers see of a list.
_TOSS_UP = 0.5


@dataclass(frozen=True, slots=True)
class Answer:
    page: PageInfo
    other: PageInfo  # It stands in the list of `page`,
    place: int  # at this place, counted from 1.
    score: float


def least_certain(reader: Reader, k: int, offset: int) -> tuple[list[Answer], bool]:
    """The answers, and whether there are more. A pair comes once, until an editor has judged it."""
    snapshot = reader.snapshot
    keys = reader.table.keys[reader.table.sample(_LISTS_READ)].tolist()
    answers = sorted(
        (abs(other.score - _TOSS_UP), found.id, place, other.id, other.score)
        for found in (reader.related([key], _TOP) for key in keys)
        for place, other in enumerate(found.related, 1)
    )
    labelled = [label[:2] for label in answer_labels(snapshot)]
    titles = snapshot.titles({key for pair in labelled for key in pair})
    seen = {frozenset(titles[key].id for key in pair) for pair in labelled}
    unjudged = []
    for _, page, place, other, score in answers:
        if (pair := frozenset((page, other))) not in seen:
            seen.add(pair)
            unjudged.append((page, other, place, score))

    def info(page_id: str) -> PageInfo:
        return page_info(reader, *keys_of(snapshot, [page_id]))

    chosen = unjudged[offset : offset + k]
    found = [Answer(info(page), info(other), place, score) for page, other, place, score in chosen]
    return found, len(unjudged) > offset + k
