"""The things to do and the lists' quality, in words for a terminal or a file."""

from seealso.evaluation.report import Quality, Report, Task, TaskKind

# What is counted, and where it is mended.
_TASKS: dict[TaskKind, tuple[str, str]] = {
    "failing_sources": ("Sources that fail to sync", "`seealso status` gives the cause."),
    "waiting_links": ("Accepted links waiting to be written", "Run `seealso apply-links`."),
    "orphans": ("Orphans, which nothing links to", "Run `seealso suggest-links`."),
    "dead_links": ("Dead links", "Correct them, or write the missing pages."),
    "copies": ("Groups of near copies", "Merge each group into one page."),
    "overexposed": ("Pages that stand in too many lists", "See `seealso never-recommend`."),
    "without_list": ("Pages with no list", "Write more on them, or see `seealso pin`."),
}
_AGAINST_WORDS = {"better": "better than", "alike": "about as good as", "worse": "worse than"}


def task_heading(task: Task) -> str:
    return _TASKS[task.kind][0]


def task_lines(report: Report) -> list[str]:
    return list(map(_task_line, report.to_do)) or ["Nothing needs your attention."]


def _task_line(task: Task) -> str:
    counted, remedy = _TASKS[task.kind]
    return f"{counted}: {'about ' * task.sampled}{task.count:,}. {remedy}"


def conclusion(report: Report) -> str:
    return f"{_quality_sentence(report.quality)} Learned on this site: {report.teaching.sentence}."


def _quality_sentence(quality: Quality) -> str:
    if not quality.against_words:
        return (
            f"By seealso's own scores, {quality.strong_lists:.0%} of the pages have a list that "
            "opens with a strong answer. Too few pages are known to be related to check that."
        )
    return (
        f"The lists are {_AGAINST_WORDS[quality.against_words]} matching words alone: they show "
        f"{quality.found:.0%} of the pages known to be related, against "
        f"{quality.found_by_words:.0%}."
    )
