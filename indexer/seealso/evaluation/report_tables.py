"""A report as headings, explanations and tables: the same for a terminal and for a web page."""

from typing import NamedTuple

from seealso.evaluation.report import (
    GRADED_LIST_LENGTH,
    LIST_LENGTH,
    PAPER_LIST_LENGTH,
    TAIL_IN_LINKS,
    ClickThrough,
    Estimate,
    Experiment,
    Health,
    HiddenLinks,
    InLinkBand,
    Relatedness,
    Report,
    SearchRecall,
    Task,
)
from seealso.evaluation.to_do_text import task_heading

_MISSING = "-"
_SEES = {"link": "the link itself", "words": "the link's words", "nothing": "nothing"}


class Section(NamedTuple):
    name: str
    heading: str
    explanation: str
    headers: tuple[str, ...]
    rows: list[tuple[str | int, ...]]


def summary(report: Report) -> str:
    return (
        f"Pages: {report.pages:,}. Links: {report.links:,}. Orphans: {report.orphans:,}. "
        f"Seed: {report.seed}. Brackets hold 95 % intervals; a full count has none."
    )


def sections(report: Report) -> list[Section]:
    found = [_findings(task) for task in report.to_do if task.findings]
    found += [_relatedness(report.relatedness)] if report.relatedness else []
    found += click_sections(report.clicks) if report.clicks else []
    found += [_hidden_links(report.hidden_links)] if report.hidden_links else []
    found += [
        _experiment(
            "all_pages",
            "Linked against random pairs: all pages",
            report.all_pages,
            "AUC is the chance that a linked pair scores above a random unlinked one. A model "
            "that sees the link or its words has it easy, so compare the models with links "
            "hidden. blend and links read the links, and are only scored that way. The last "
            "columns count recommendations a title.",
        ),
        _experiment(
            "targets",
            "Linked against random pairs: targets",
            report.targets,
            "The same, with both pages among the targets: the longest pages that few others "
            "link to.",
        ),
    ]
    found += [_search(report.search)] if report.search else []
    return found + _health(report.health)


def click_sections(clicks: ClickThrough) -> list[Section]:
    verdict = ""
    if pair := clicks.comparison:
        verdict = (
            f" Where visitors were split, {pair.first} has {pair.first_rate:.3f} and "
            f"{pair.second} has {pair.second_rate:.3f}. The second less the first is "
            f"{pair.difference:+.3f} ({pair.low:+.3f} to {pair.high:+.3f}), "
            + (f"so {pair.winner} is clicked more." if pair.winner else "which may be chance.")
        )
    return [
        Section(
            "clicks",
            "Click-through by model",
            f"The share of the lists shown in which a visitor clicked something.{verdict}",
            ("model", "lists", "clicked", "rate"),
            [
                (m.model, m.lists, m.clicked, _shown(Estimate(m.rate, m.low, m.high, m.lists)))
                for m in clicks.models
            ],
        ),
        Section(
            "positions",
            "Click-through by position",
            "Visitors look less at what stands further down, whatever it is.",
            ("model", "position", "shown", "clicked", "rate"),
            [
                (m.model, p.position, p.shown, p.clicked, f"{p.rate:.3f}")
                for m in clicks.models
                for p in m.positions
            ],
        ),
    ]


def band_label(band: InLinkBand) -> str:
    return f"{band.least:,}" if band.least == band.most else f"{band.least:,}-{band.most:,}"


def _shown(estimate: Estimate | None, digits: int = 3) -> str:
    if estimate is None:
        return _MISSING
    value = f"{estimate.value:.{digits}f}"
    if estimate.low == estimate.high:
        return value
    return f"{value} ({estimate.low:.{digits}f}-{estimate.high:.{digits}f})"


def _findings(task: Task) -> Section:
    headers = {
        "failing_sources": ("Source",),
        "dead_links": ("Target", "Links", "On"),
        "copies": ("Pages", "Titles"),
        "overexposed": ("Share of lists", "Title"),
    }.get(task.kind, ("Title",))
    rows = []
    for found in task.findings:
        cells = found.name, found.count, found.share and f"{found.share:.3f}"
        titles = "; ".join(page.title for page in found.pages)
        rows.append(tuple(cell for cell in (*cells, titles) if cell))
    return Section(task.kind, task_heading(task), "", headers, rows)


def _relatedness(test: Relatedness) -> Section:
    k = GRADED_LIST_LENGTH if test.graded else LIST_LENGTH
    source = {
        "sections": 'the site\'s "See also" sections, which were cut from a copy of it first',
        "file": "the file of pairs",
    }[test.source]
    others = (
        "Pages without a grade are passed over, so the more there are, the less the figures say."
        if test.graded
        else "Any other page counts as a miss, so use the figures to compare the models."
    )
    unknown = f" Pairs left out, for a missing or hidden page: {test.unknown_pairs:,}."
    columns = 5 if test.graded else 3
    return Section(
        "relatedness",
        "Related pages found",
        f"Lists were compared with {source}. nDCG is 1 when the known related pages come first, "
        f"and recall is the share of them that is listed. {others} "
        f"Pages: {test.pages:,}. Pairs: {test.pairs:,}.{unknown * bool(test.unknown_pairs)}",
        ("Model", f"nDCG@{k}", f"Recall@{k}", "Unrelated", "Without a grade")[:columns],
        [
            (name, *map(_shown, (one.ndcg, one.recall, one.unrelated, one.unlabelled)))[:columns]
            for name, one in test.models.items()
        ],
    )


def _hidden_links(test: HiddenLinks) -> Section:
    rows: list[tuple[str | int, ...]] = []
    for name, model in test.models.items():
        bound = ">= " if model.sampled and model.orphans_reached else ""
        top = model.most_recommended[:1]
        rows.append(
            (
                name,
                _shown(model.recall),
                _shown(model.tail_recall),
                bound + _shown(model.orphans_reached, 2),
                _shown(model.empty_lists, 2),
                f"{top[0].title}: {_shown(top[0].share)}" if top else _MISSING,
            )
        )
    weights = "trained without them" if test.ranker == "site" else "with its shipped weights"
    return Section(
        "hidden_links",
        "Hidden links found again",
        "Hidden links measure only the model links, which suggests links. A link is not the same "
        "as a related page, so the other rows are baselines and do not say how good a list is. "
        f"A tenth of the linked pairs ({test.hidden_pairs:,}) was hidden, with the links' words. "
        f"Each model then listed {LIST_LENGTH} unlinked pages a page, links {weights}. "
        f"Tail recall counts partners with at most {TAIL_IN_LINKS} in-links. bck lists only "
        "linked pages, so it has nothing to show here.",
        ("Model", "Recall", "Tail recall", "Orphans reached", "Empty lists", "In most lists"),
        rows,
    )


def _experiment(name: str, heading: str, experiment: Experiment, explanation: str) -> Section:
    return Section(
        name,
        heading,
        f"{explanation} Pages: {experiment.pages:,}. Linked pairs: {experiment.linked_pairs:,}.",
        (
            "Model",
            "AUC",
            "Sees",
            "AUC, links hidden",
            f"Listed, of {LIST_LENGTH}",
            f"Listed, of {PAPER_LIST_LENGTH}",
        ),
        [
            (
                model,
                _shown(result.auc),
                _SEES[result.sees],
                _shown(result.auc_hidden),
                _shown(result.recommendations, 1),
                _shown(result.recommendations_of_3, 2),
            )
            for model, result in experiment.models.items()
        ],
    )


def _search(search: SearchRecall) -> Section:
    named = (
        *((f"The FAISS index of {name}", recall) for name, recall in search.spaces.items()),
        *((f"The lists of {name}", recall) for name, recall in search.models.items()),
    )
    return Section(
        "search",
        "Search against an exact search",
        f"The share of the top {LIST_LENGTH} that comparing all pages would give.",
        ("Search", "Recall"),
        [(name, _shown(recall)) for name, recall in named],
    )


def _health(health: Health) -> list[Section]:
    count = health.never_recommended_count
    if count is None:
        never = "Not measured, because the lists were sampled."
    else:
        never = f"Pages that stand in no default list: {count:,}."
        never += " The longest come first." * (count > 1)
    return [
        Section(
            "in_links",
            "In-links",
            "How many pages link to a page.",
            ("In-links", "Pages"),
            [(band_label(band), band.pages) for band in health.in_links],
        ),
        Section(
            "most_recommended",
            "Most recommended",
            f"In the default lists that readers get. Lists read: {health.lists:,}.",
            ("Title", "Share of lists"),
            [(page.title, _shown(page.share)) for page in health.most_recommended],
        ),
        Section(
            "never_recommended",
            "Never recommended",
            never,
            ("Title",),
            [(page.title,) for page in health.never_recommended],
        ),
    ]
