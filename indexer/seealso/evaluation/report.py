"""The shape of an evaluation. `dataclasses.asdict` gives its JSON."""

from dataclasses import dataclass, field
from typing import Literal

from seealso.queries import Teaching, Title

LIST_LENGTH = 10
GRADED_LIST_LENGTH = 5  # How far down a list is judged by graded pairs.
PAPER_LIST_LENGTH = 3  # What the paper's readers were shown of each model.
TAIL_IN_LINKS = 5  # A page with at most this many belongs to the long tail.
FINDINGS_NAMED = 100

TaskKind = Literal[
    "failing_sources", "waiting_links", "orphans", "dead_links", "copies", "overexposed",
    "without_list",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure with its 95 % interval. A full count has `low == high`."""

    value: float
    low: float
    high: float
    n: int  # The pages, lists or pairs that it rests on.


@dataclass(frozen=True, slots=True)
class ModelOnRelatedness:
    """The top LIST_LENGTH of one model's lists, or the top GRADED_LIST_LENGTH with grades."""

    ndcg: Estimate | None  # 1 if the known pages come first, the best of them at the top.
    recall: Estimate | None  # Of the related pages (grades 3 and 4) that would fit.
    unrelated: Estimate | None  # With grades: the share of grade 1 among the graded pages shown.
    unlabelled: Estimate | None  # With grades: the share of the pages shown that have none.


@dataclass(frozen=True, slots=True)
class Relatedness:
    source: Literal["sections", "file"]  # The site's "See also" sections, or a file of pairs.
    graded: bool
    pages: int  # That have a known related page.
    pairs: int
    unknown_pairs: int  # Left out, because they name a page that is missing or hidden.
    models: dict[str, ModelOnRelatedness]


@dataclass(frozen=True, slots=True)
class ModelOnPairs:
    """One model in the paper's experiment 1. An AUC is None without pairs of both kinds."""

    auc: Estimate | None
    roc: tuple[tuple[float, float], ...]  # Of `auc`: (false, true) positive rates.
    sees: Literal["link", "words", "nothing"]  # What it sees, for `auc`, of the pair's own link.
    auc_hidden: Estimate | None  # On hidden links only. For `blend` and `links` this is `auc` too.
    recommendations: Estimate | None  # The mean length of a list of at most LIST_LENGTH.
    recommendations_of_3: Estimate | None  # The same for at most PAPER_LIST_LENGTH.


@dataclass(frozen=True, slots=True)
class Experiment:
    """Linked against as many random unlinked pairs, both among these pages."""

    pages: int
    linked_pairs: int
    models: dict[str, ModelOnPairs]


@dataclass(frozen=True, slots=True)
class Recommended:
    id: str
    title: str
    url: str | None
    share: Estimate  # Of the lists that show it.


@dataclass(frozen=True, slots=True)
class ModelOnHiddenLinks:
    """One model's lists of unlinked pages, on the site without the hidden links."""

    recall: Estimate | None  # Hidden partners found, averaged over the pages that have any.
    tail_recall: Estimate | None  # Of the partners in the long tail.
    orphans_reached: Estimate | None  # Orphans that some list shows. If `sampled`, a lower bound.
    empty_lists: Estimate | None
    most_recommended: tuple[Recommended, ...]
    sampled: bool


@dataclass(frozen=True, slots=True)
class HiddenLinks:
    hidden_pairs: int
    ranker: Literal["site", "default"]  # Whose weights `links` had without those links.
    models: dict[str, ModelOnHiddenLinks]


@dataclass(frozen=True, slots=True)
class InLinkBand:
    """How many pages have from `least` to `most` in-links."""

    least: int
    most: int
    pages: int


@dataclass(frozen=True, slots=True)
class Health:
    """The site as readers see it now, with default lists and editors' choices."""

    in_links: tuple[InLinkBand, ...]
    lists: int  # How many were made: fewer than the pages if they were sampled.
    most_recommended: tuple[Recommended, ...]
    never_recommended_count: int | None  # None if sampled, since a sample cannot tell.
    never_recommended: tuple[Title, ...]  # The longest of those pages.
    overexposed: tuple[Recommended, ...] = ()  # The pages that stand in too many lists.
    without_list_count: int = 0  # An estimate if sampled.
    without_list: tuple[Title, ...] = ()  # The first of those pages.
    strong_lists: float = 0.0  # The share of the lists that open with a score of 0.5 or more.


@dataclass(frozen=True, slots=True)
class Finding:
    """One case of a task: a dead link's target, a group of copies, a page or a source."""

    pages: tuple[Title, ...]  # That have the link, or are the copies; ten at most.
    name: str = ""  # The link's target, or the source.
    count: int = 0  # Of the links, or of the copies.
    share: float = 0.0  # Of the lists that show the page.


@dataclass(frozen=True, slots=True)
class Task:
    kind: TaskKind
    count: int
    findings: tuple[Finding, ...] = ()  # The worst; none for orphans and waiting links.
    sampled: bool = False  # The count is an estimate.


@dataclass(frozen=True, slots=True)
class Quality:
    """How good the default lists are, in whole per cent."""

    strong_lists: float  # As in `Health`. The rest needs pages that are known to be related.
    found: float | None = None  # The recall of `blend`,
    found_by_words: float | None = None  # and that of `trm`.
    against_words: Literal["better", "alike", "worse"] | None = None  # Alike within the interval.


@dataclass(frozen=True, slots=True)
class PositionClicks:
    position: int  # From 1.
    shown: int
    clicked: int
    rate: float


@dataclass(frozen=True, slots=True)
class ModelClicks:
    """A list counts once for each visitor. `low` and `high` bound the rate with 95 % confidence."""

    model: str
    lists: int
    clicked: int  # The lists in which something was clicked.
    rate: float
    low: float
    high: float
    positions: tuple[PositionClicks, ...] = ()


@dataclass(frozen=True, slots=True)
class ClickRateDifference:
    """The second model's rate less the first's, with its 95 % interval."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    first_rate: float  # Among the lists whose model chance chose.
    second_rate: float
    winner: str  # Empty while the difference may be chance.


@dataclass(frozen=True, slots=True)
class ClickThrough:
    models: tuple[ModelClicks, ...]  # The most shown first.
    comparison: ClickRateDifference | None = None


@dataclass(frozen=True, slots=True)
class SearchRecall:
    """The share of an exact search's top LIST_LENGTH that the usual search returns."""

    spaces: dict[str, Estimate | None]  # By a page's own vector, in each space's FAISS index.
    models: dict[str, Estimate | None]  # In the lists of the models that take their candidates.


@dataclass(frozen=True, slots=True)
class Report:
    language: str
    pages: int
    links: int
    orphans: int
    generation: str
    pending_changes: int
    seed: int
    all_pages: Experiment
    targets: Experiment
    hidden_links: HiddenLinks | None  # None on a site without links.
    health: Health
    notes: tuple[str, ...]  # In English: what was sampled or could not be measured.
    relatedness: Relatedness | None = None  # None without sections or a file of pairs.
    clicks: ClickThrough | None = None  # None until lists that were shown are reported.
    search: SearchRecall | None = None
    to_do: tuple[Task, ...] = ()  # The most useful first.
    quality: Quality = Quality(0.0)
    teaching: Teaching = field(default_factory=Teaching)
