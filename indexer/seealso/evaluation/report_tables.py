"""A report as headings, explanations and tables: the same for a terminal and for a web page."""

from typing import NamedTuple

from seealso.evaluation.report import (
    LIST_LENGTH,
    PAPER_LIST_LENGTH,
    TAIL_IN_LINKS,
    Estimate,
    Experiment,
    Health,
    HiddenLinks,
    InLinkBand,
    Report,
)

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
    found = [_hidden_links(report.hidden_links)] if report.hidden_links else []
    found += [
        _experiment(
            "all_pages",
            "Linked against random pairs: all pages",
            report.all_pages,
            "AUC is the chance that a linked pair scores above a random unlinked one. A model "
            "that sees the link or its words has it easy, so compare the models with links "
            "hidden. The blend learns from links, and is only scored that way. The last columns "
            "count recommendations a title.",
        ),
        _experiment(
            "targets",
            "Linked against random pairs: targets",
            report.targets,
            "The same, with both pages among the targets: the longest pages that few others "
            "link to.",
        ),
    ]
    return found + _health(report.health)


def band_label(band: InLinkBand) -> str:
    return f"{band.least:,}" if band.least == band.most else f"{band.least:,}-{band.most:,}"


def _shown(estimate: Estimate | None, digits: int = 3) -> str:
    if estimate is None:
        return _MISSING
    value = f"{estimate.value:.{digits}f}"
    if estimate.low == estimate.high:
        return value
    return f"{value} ({estimate.low:.{digits}f}-{estimate.high:.{digits}f})"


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
        f"A tenth of the linked pairs ({test.hidden_pairs:,}) was hidden, with the links' words. "
        f"Each model then listed {LIST_LENGTH} unlinked pages a page, the blend {weights}. "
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
