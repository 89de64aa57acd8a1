"""suggest-links."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from seealso.changes import JudgeLink
from seealso.queries import MAX_K, LinkSuggestion, Title, check_page_size
from seealso_cli.index_access import ask, given_text
from seealso_cli.list_formats import page_record
from seealso_cli.options import PATH, TEXT, encoding_option, index_argument, json_option
from seealso_cli.output import (
    format_of,
    output_file,
    print_table,
    show_progress,
    tell,
    to_json,
    write_csv,
)

if TYPE_CHECKING:
    from seealso import Index

_CSV_HEADERS = (
    "source_id", "source_title", "source_url", "target_id", "target_title", "target_url",
    "score", "words", "sentence",
)  # fmt: skip
_SOURCES_FOR_A_PAGE, _TARGETS_FOR_A_PAGE = 5, 10
_OUTCOMES = {
    "accepted": "waits for `seealso apply-links`",
    "rejected": "will not be proposed again",
    None: "may be proposed again",
}


@click.command("suggest-links")
@index_argument
@click.argument("titles", metavar="[TITLE]...", nargs=-1, type=TEXT)
@click.option(
    "--from",
    "sources",
    type=TEXT,
    multiple=True,
    metavar="TITLE",
    help="Propose the links that this page lacks. Repeatable.",
)
@click.option("--text", type=TEXT, help="Propose the links that this draft lacks.")
@click.option("--text-file", type=PATH, metavar="FILE", help="The same from a file; - is stdin.")
@encoding_option
@click.option(
    "-k",
    type=int,
    metavar="N",
    help=f"Links for each page.  [default: {_SOURCES_FOR_A_PAGE} to it, "
    f"{_TARGETS_FOR_A_PAGE} from it]",
)
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N orphans, by id."
)
@click.option(
    "--accept", type=TEXT, nargs=2, metavar="FROM TO", help="Keep this link for `apply-links`."
)
@click.option(
    "--reject", type=TEXT, nargs=2, metavar="FROM TO", help="Never propose this link again."
)
@click.option("--unreject", type=TEXT, nargs=2, metavar="FROM TO", help="Take either back.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--out", type=PATH, metavar="FILE", help="Write FILE.csv or FILE.json.")
def suggest_links(
    folder: Path,
    titles: tuple[str, ...],
    sources: tuple[str, ...],
    text: str | None,
    text_file: Path | None,
    encoding: str | None,
    k: int | None,
    limit: int | None,
    accept: tuple[str, str] | None,
    reject: tuple[str, str] | None,
    unreject: tuple[str, str] | None,
    as_json: bool,
    as_csv: bool,
    out: Path | None,
) -> None:
    """Propose the pages that should link to each TITLE or, without one, to each orphan.

    An orphan is a page that nothing links to. Where the linking page already mentions the other,
    the report quotes the sentence.
    """
    draft = given_text(text, text_file, encoding)
    named = bool(titles or sources or draft is not None)
    if k is not None:
        check_page_size(k)
    if limit and named:
        raise click.UsageError("--limit counts orphans; use -k for a page's links")
    verdicts: Any = (accept, "accepted"), (reject, "rejected"), (unreject, None)
    if changes := [JudgeLink(pair[0], pair[1], verdict) for pair, verdict in verdicts if pair]:
        if named or out:
            raise click.UsageError("--accept, --reject and --unreject make no report")
        _judge(folder, changes)
        return
    shape = _shape(as_json, as_csv, out)

    def run(index: "Index") -> None:
        with output_file(out, index=folder, inputs=[text_file]) as file:
            if named:
                found = list(_for_pages(index, titles, sources, draft, k))
            else:
                found = _for_orphans(index, k or _SOURCES_FOR_A_PAGE, limit)
            _write(file, found, shape)

    ask(folder, run)


def _shape(as_json: bool, as_csv: bool, out: Path | None) -> str:
    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    if as_json or as_csv:
        return format_of(out, ["json" if as_json else "csv"])
    return format_of(out, ["csv", "json"]) if out else "table"


def _judge(folder: Path, changes: list[JudgeLink]) -> None:
    def judge(index: "Index") -> None:
        from seealso.accepted_links import AcceptedLinks

        index.apply(map(AcceptedLinks(index).with_sentence, changes))

    ask(folder, judge)
    for change in changes:
        tell(f"{change.source} -> {change.target} {_OUTCOMES[change.verdict]}.")


def _for_pages(
    index: "Index", titles: Sequence[str], sources: Sequence[str], draft: str | None, k: int | None
) -> Iterator[LinkSuggestion]:
    def first(
        most: int, what: str, suggest: Callable[..., list[LinkSuggestion]]
    ) -> list[LinkSuggestion]:
        found = suggest(k=min(most + 1, MAX_K))
        if len(found) > most:
            tell(f"There are more links {what} than the {most:,} shown; -k shows more.")
        return found[:most]

    to, out_of = k or _SOURCES_FOR_A_PAGE, k or _TARGETS_FOR_A_PAGE
    for title in titles:
        yield from first(to, f"to {title!r}", partial(index.suggest_links_to, title))
    for title in sources:
        yield from first(out_of, f"from {title!r}", partial(index.suggest_links_from, title))
    if draft is not None:
        yield from first(out_of, "from the draft", partial(index.suggest_links_from, text=draft))


def _for_orphans(index: "Index", k: int, limit: int | None) -> list[LinkSuggestion]:
    """Each orphan's suggestions together, the orphan with the strongest one first."""
    orphans = list(islice(_orphans(index), limit))
    groups, cut = [], 0
    with show_progress() as progress:
        for done, orphan in enumerate(orphans):
            progress("Finding links to orphans", done, len(orphans))
            if group := index.suggest_links_to(orphan.id, k=min(k + 1, MAX_K)):
                groups.append(group[:k])
                cut += len(group) > k
    tell(f"Orphans: {len(orphans):,}, of which with a link to propose: {len(groups):,}.")
    if cut:
        tell(f"Orphans with more links than are shown: {cut:,}; -k shows more.")
    groups.sort(key=lambda group: -max(link.score for link in group))
    return [link for group in groups for link in group]


def _orphans(index: "Index") -> Iterator[Title]:
    after = ""
    while some := index.orphans(k=MAX_K, after=after):
        yield from some
        after = some[-1].id


def _write(file: TextIO, links: list[LinkSuggestion], shape: str) -> None:
    if shape == "json":
        file.write(to_json([_record(link) for link in links]) + "\n")
    elif shape == "csv":
        write_csv(file, _CSV_HEADERS, map(_row, links))
    elif links:
        print_link_table(links)
    else:
        tell("No links to propose.")


def print_link_table(links: Sequence[LinkSuggestion]) -> None:
    rows = [
        (float(link.score), link.source.title or "(draft)", link.target.title, _quote(link))
        for link in links
    ]
    print_table(("Score", "From", "To", "Mention"), rows)


def _quote(link: LinkSuggestion) -> str:
    return " ".join(link.sentence.split())


def _record(link: LinkSuggestion) -> dict[str, Any]:
    return {
        "source": page_record(link.source),
        "target": page_record(link.target),
        "score": link.score,
        "words": link.words,
        "sentence": link.sentence,
    }


def _row(link: LinkSuggestion) -> tuple[object, ...]:
    source, target = link.source, link.target
    pages = (source.id, source.title, source.url, target.id, target.title, target.url)
    return *pages, link.score, link.words, link.sentence
