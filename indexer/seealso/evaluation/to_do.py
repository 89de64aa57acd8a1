"""What a site's owner should do next. The web page and `seealso evaluate` both start with it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from seealso.evaluation.report import FINDINGS_NAMED, Finding, Health, Task
from seealso.models.copies import Copies
from seealso.queries import ListOptions, Title
from seealso.query.page_facts import orphaned
from seealso.query.reader import Reader
from seealso.signals.links import Links
from seealso.storage.provenance import known_sources
from seealso.storage.reads.accepted_links import accepted_pairs
from seealso.storage.reads.dead_links import dead_links
from seealso.storage.reads.page_facts import keys_of

_PAGES_A_FINDING = 10


def things_to_do(reader: Reader, health: Health | None) -> tuple[Task, ...]:
    """The most useful first, without those that are done.

    Two tasks need `health`, since reading every list takes long. It may be an earlier one: what
    has been mended since is left out.
    """
    sources = (source.state(for_editors=False) for source in known_sources(reader.snapshot))
    failing = tuple(Finding((), source.name) for source in sources if source.failing)
    tasks = [
        Task("failing_sources", len(failing), failing),
        Task("waiting_links", len(accepted_pairs(reader.snapshot, made=False))),
        Task("orphans", int(np.count_nonzero(orphaned(reader)))),
        _dead_links(reader),
        _copies(reader),
    ]
    if health:
        tasks += [_overexposed(reader, health), _without_list(reader, health)]
    if not reader.generation[Links].in_links.any():  # Such a site, often a shop, may want none.
        tasks.sort(key=lambda task: task.kind == "orphans")
    return tuple(task for task in tasks if task.count)


def _dead_links(reader: Reader) -> Task:
    count, missed = dead_links(reader.snapshot, FINDINGS_NAMED)
    findings = (Finding(_named(reader, reader.numbers(m.pages)), m.target, m.links) for m in missed)
    return Task("dead_links", count, tuple(findings))


def _copies(reader: Reader) -> Task:
    """A changed page is left out until the next build, since it may be the merged one."""
    pages = np.flatnonzero(reader.table.recommendable & ~reader.table.changed)
    groups = reader.generation[Copies].originals[pages]
    shared = np.bincount(groups)[groups] > 1
    members = defaultdict(list)
    for group, page in zip(groups[shared].tolist(), pages[shared].tolist(), strict=True):
        members[group].append(page)
    largest = sorted(members.values(), key=len, reverse=True)[:FINDINGS_NAMED]
    findings = (Finding(_named(reader, group), count=len(group)) for group in largest)
    return Task("copies", len(members), tuple(findings))


def _overexposed(reader: Reader, health: Health) -> Task:
    shares = {page.id: page.share.value for page in health.overexposed}
    pages = _still_recommended(reader, shares).values()
    findings = [Finding((page,), share=shares[page.id]) for page in pages]
    findings.sort(key=lambda finding: -finding.share)
    return Task("overexposed", len(findings), tuple(findings[:FINDINGS_NAMED]))


def _without_list(reader: Reader, health: Health) -> Task:
    pages = _still_recommended(reader, (page.id for page in health.without_list))
    left = [page for key, page in pages.items() if not reader.related([key], ListOptions()).related]
    count = health.without_list_count - len(health.without_list) + len(left)
    findings = tuple(Finding((page,)) for page in left)
    return Task("without_list", count, findings, sampled=health.never_recommended_count is None)


def _still_recommended(reader: Reader, ids: Iterable[str]) -> dict[int, Title]:
    keys = keys_of(reader.snapshot, list(ids))
    return reader.snapshot.titles(k for k in keys if reader.table.recommendable[reader.number(k)])


def _named(reader: Reader, pages: Iterable[int]) -> tuple[Title, ...]:
    return tuple(reader.titles(list(pages)[:_PAGES_A_FINDING]))
