"""The one check before a command replaces content: would much be lost, or be made public?"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from seealso.errors import BadInput
from seealso.sources.options import Warn
from seealso.storage.reads.census import Census, Sizes

LARGE_SHARE = 1 / 3
UNQUESTIONED_LOSS = 10  # Pages, links or ratings.
UNQUESTIONED_UNHIDING = 2
_NAMED = 5
_PAGES_COUNTED_FIRST = 1_000


@dataclass(frozen=True, slots=True)
class Share:
    """A count out of a total, of things such as "pages" or "ratings"."""

    what: str
    count: int
    total: int
    large: bool

    def __str__(self) -> str:
        return f"{self.count:,} of {self.total:,} {self.what}"


def loss(what: str, count: int, total: int) -> Share:
    return Share(what, count, total, count > UNQUESTIONED_LOSS and count >= LARGE_SHARE * total)


@dataclass(frozen=True, slots=True)
class Impact:
    """What a command would take away, and the hidden pages that it would show."""

    lost: tuple[Share, ...] = ()
    unhidden: Share | None = None
    advice: str = ""  # Why hidden pages would appear, where that is known.
    returning: tuple[str, ...] = ()  # Of a restore: what was deleted since and comes back.
    erased_again: int = 0  # Of a restore: users who were erased since, and stay erased.

    def __str__(self) -> str:
        lost = ", ".join(str(share) for share in self.lost if share.count > 0)
        parts = [f"{lost} would go"] if lost else []
        if self.unhidden and self.unhidden.count:
            parts.append(f"{self.unhidden} would become public")
        if self.returning:
            parts.append(f"what was deleted would come back: {', '.join(self.returning)}")
        return "; ".join(parts) or "nothing would go, and no hidden page would become public"

    def missing_flags(self, allow_deletes: bool = False, allow_unhide: bool = False) -> list[str]:
        """The flags without which the command stops."""
        needed = {
            "--allow-deletes": not allow_deletes and any(share.large for share in self.lost),
            "--allow-unhide": not allow_unhide and self.unhidden and self.unhidden.large,
        }
        return [flag for flag, missing in needed.items() if missing]

    def check(self, allow_deletes: bool = False, allow_unhide: bool = False) -> None:
        """Raise BadInput that says what would change, and names the flags that go on."""
        if flags := self.missing_flags(allow_deletes, allow_unhide):
            advice = f"{self.advice} " if self.advice and "--allow-unhide" in flags else ""
            raise BadInput(
                f"stopped, and nothing was changed: {self}. {advice}"
                f"If that is what you want, run the command again with {' and '.join(flags)}"
            )


def some_of(ids: Sequence[str]) -> str:
    """The first few, for a message."""
    more = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
    return ", ".join(map(repr, ids[:_NAMED])) + more


def warn_of_hides(also_hidden: Sequence[str], warn: Warn) -> None:
    if also_hidden:
        warn(
            "hidden too, for having the text, a name or the id of a page that an editor hid: "
            f"{some_of(also_hidden)}; `seealso unhide` shows a page"
        )


def impact_on_source(
    before: Census, after: Census, rest: Callable[[bool], Sizes], doubt: str, exact: bool
) -> Impact:
    """`before` and `after` hold the pages that differ. `rest` gives the hidden pages, or the shown.

    An unchanged page only makes a share smaller. So unless the totals are to be `exact`, such
    pages are counted just until the share is small, and a sync's time does not grow with the site.
    """
    impact = impact_on_pages(before, after, doubt)
    for hidden, flag in ((False, "--allow-deletes"), (True, "--allow-unhide")):
        with closing(rest(hidden)) as sizes:
            unchanged = (one for one in sizes if one[0] not in before and one[0] not in after)
            while (exact or flag in impact.missing_flags()) and (
                more := dict(islice(unchanged, max(_PAGES_COUNTED_FIRST, 3 * len(before))))
            ):
                before, after = before | more, after | more
                impact = impact_on_pages(before, after, doubt)
    return impact


def impact_on_pages(before: Census, after: Census, doubt: str = "") -> Impact:
    """With a reason for `doubt`, a single hidden page that appears is too many.

    A page that only moves to another id is not lost. Nor is one that becomes hidden: stopping
    that would keep it public.
    """
    arrived = {size.title: size for page_id, size in after.items() if page_id not in before}
    fates = [(old, after.get(page_id) or arrived.get(old.title)) for page_id, old in before.items()]
    shown = [(old, new) for old, new in fates if not old.hidden and not (new and new.hidden)]
    # A few long pages may hold a large share of the text, and an edit to them is no accident.
    many = sum(not new or new[2:] != old[2:] for old, new in shown) > UNQUESTIONED_LOSS

    def shrinkage(what: str, measure: int) -> Share:
        total = sum(int(old[measure]) for old, _ in shown)
        count = max(0, total - sum(int(new[measure]) for _, new in shown if new))
        return Share(what, count, total, many and loss(what, count, total).large)

    gone = loss("pages", sum(new is None for _, new in shown), len(shown))
    hidden = [new for old, new in fates if old.hidden]
    count = sum(not new.hidden for new in hidden if new)
    large = count > UNQUESTIONED_UNHIDING and count >= LARGE_SHARE * len(hidden)
    return Impact(
        (gone, shrinkage("characters of text", 2), shrinkage("links", 3)),
        Share("hidden pages", count, len(hidden), large or bool(doubt and count)),
        doubt,
    )
