"""`seealso ratings`: predictions and personal lists."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seealso.errors import BadInput
from seealso.settings import RATING_MODELS
from seealso.sources.options import ReadOptions
from seealso_cli.commands.build import allow_deletes_option, dry_run_option, say_impact
from seealso_cli.commands.events import add_files, print_personal_list
from seealso_cli.options import (
    PATH,
    TEXT,
    database_options,
    index_argument,
    json_option,
    list_option,
    table_options,
)
from seealso_cli.output import (
    format_of,
    output_file,
    output_path,
    print_items,
    print_json,
    print_table,
    say,
    show_progress,
    tell,
    warn,
    write_csv,
)

if TYPE_CHECKING:
    from seealso.evaluation import Score
    from seealso.ratings import Influence, Mix, Ratings

_SCORE_HEADERS = ("training", "model", "RMSE", "MAE", "nDCG@10", "gain over item-knn", "p")


def _parsed_mix(text: str) -> "Mix":
    from seealso.ratings import Mix

    return Mix.parse(text)


items_option = partial(
    click.option, "--items", metavar="FILE", help="The catalogue: ids, titles, years, genres."
)
corrections_option = click.option(
    "--corrections",
    type=PATH,
    metavar="FILE",
    help="A table of item and page; no page means that it has none.",
)
kind_option = click.option(
    "--kind",
    type=TEXT,
    metavar="WORD",
    help="The word that marks the items' pages, such as film.  [default: detected]",
)
mix_option = click.option(
    "--mix",
    metavar="WEIGHTS",
    callback=lambda _context, _parameter, text: None if text is None else _parsed_mix(text),
    help="The similarities, such as text or text=2,categories=1,links=1.",
)
threshold_option = click.option(
    "--threshold",
    type=float,
    metavar="0..5",
    help="Fill only from neighbours more similar than this.  [default: 0]",
)
because_option = click.option(
    "--because",
    default=0,
    metavar="N",
    help="Name the user's N ratings that moved each answer most.",
)
out_option = click.option("--out", type=PATH, metavar="FILE.csv", help="[default: standard output]")
k_option, offset_option = list_option("k"), list_option("offset")


@contextmanager
def opened(folder: Path) -> Iterator["Ratings"]:
    from seealso import Index
    from seealso.ratings import Ratings

    with Index(folder) as index:
        yield Ratings(index)


@click.group()
def ratings() -> None:
    """Predict ratings and make personal lists, helped by the items' pages."""


@ratings.command()
@index_argument
@click.argument("file", metavar="[RATINGS]", required=False)
@items_option()
@database_options
@click.option(
    "--model", type=click.Choice(RATING_MODELS), help="[default: as last time; at first, blend]"
)
@click.option(
    "--replace", is_flag=True, help="Drop the stored ratings, and with --items the stored items."
)
@dry_run_option
@allow_deletes_option
@corrections_option
@kind_option
@mix_option
@threshold_option
@table_options
@json_option
def fit(folder: Path, file: Path | None, as_json: bool, dry_run: bool, **given: Any) -> None:
    """Add RATINGS to the stored ones, and fit a model on them all.

    Without --items, item ids are the ids or titles of pages. A table with no column of ratings,
    such as a log of purchases, is taken as events.
    """
    from seealso.ratings import lacks_ratings

    if file and not (dry_run or given["replace"]) and lacks_ratings(file, given["read"]):
        warn(
            f"{file} has no column of ratings, so its rows are taken as events, as by `seealso "
            "events add`; if it has one, give --column rating=NAME"
        )
        return add_files(folder, (file,), given["items"], given["read"], as_json)
    if dry_run:
        with opened(folder) as rated:
            names = ("items", "replace", "read")
            impact = rated.impact(file, warn=warn, **{name: given[name] for name in names})
        return say_impact(impact, given["allow_deletes"])
    with opened(folder) as rated, show_progress() as progress:
        status = rated.fit(file, progress=progress, warn=warn, **given)
    if as_json:
        return print_json(status)
    lowest, highest = status.scale or (0, 0)
    say(
        f"Fitted {status.model} on {status.ratings:,} ratings from {lowest:g} to {highest:g} by "
        f"{status.users:,} users. {status.items_with_page:,} of {status.items:,} items have a page."
    )


@ratings.command()
@index_argument
@click.argument("file", metavar="PAIRS", type=PATH)
@out_option
@because_option
@table_options
def predict(folder: Path, file: Path, out: Path | None, because: int, read: ReadOptions) -> None:
    """Predict the rating for each user and item in PAIRS, and say what it rests on."""
    format_of(out, ["csv"])
    with opened(folder) as rated, output_file(out, index=folder, inputs=[file]) as lines:
        found = rated.predict(file, because=because, read=read)
        headers = ["user", "item", "rating", "basis", *["because"] * bool(because)]
        rows = (
            (p.user, p.item, _rounded(p.rating), p.basis, _influences(p.because)) for p in found
        )
        write_csv(lines, headers, (row[: len(headers)] for row in rows))


@ratings.command()
@index_argument
@click.argument("user", type=TEXT, required=False)
@click.option(
    "--rate",
    type=TEXT,
    multiple=True,
    metavar="ITEM=RATING",
    help="A rating for this list alone. Repeatable.",
)
@k_option
@offset_option
@click.option(
    "--genre",
    "genres",
    type=TEXT,
    multiple=True,
    metavar="G",
    help="Only this genre or category, or any of several.",
)
@click.option(
    "--exclude", type=TEXT, multiple=True, metavar="ITEM", help="Leave this out. Repeatable."
)
@because_option
@json_option
def recommend(
    folder: Path, user: str | None, rate: tuple[str, ...], as_json: bool, **given: Any
) -> None:
    """List the best items for USER, for the ratings given with --rate, or for a newcomer."""
    sent = dict(map(_item_and_rating, rate))
    with opened(folder) as rated:
        if not rated.status().ratings and rated.has_events():
            given["categories"], given["recent"] = given.pop("genres"), list(sent)
            del given["because"]
            return print_personal_list(folder, user, as_json, **given)
        found = rated.recommend(user, ratings=sent, **given)
        if sent and (unknown := rated.unknown_items(sent)):
            raise BadInput(f"no item has the id, title or page {unknown[0]!r}")
        if user is not None and not sent and not rated.ratings_of(user):
            warn(f"user {user!r} has no ratings, so this is the list for a newcomer")
    if as_json:
        return print_json({"user": user, "items": found})
    headers = ["item", "title", "rating", "basis", *["because"] * bool(given["because"])]
    rows = [
        (r.item, r.title, r.rating, r.basis, _influences(r.because))[: len(headers)] for r in found
    ]
    print_items(headers, rows, "No item is left to recommend.")


@ratings.command()
@index_argument
@click.argument("item", type=TEXT)
@k_option
@offset_option
@mix_option
@json_option
def similar(folder: Path, item: str, k: int, offset: int, mix: "Mix | None", as_json: bool) -> None:
    """List the items most like ITEM, or like a page, by their pages and their ratings.

    With --mix, they are ranked by the similarities of text, categories and links (0 to 5).
    """
    with opened(folder) as rated:
        found = rated.similar_items(item, k=k, offset=offset, mix=mix)
    if as_json:
        return print_json({"item": item, "items": found})
    rows = [(s.item, s.title, s.score, int(s.text), int(s.categories), int(s.links)) for s in found]
    print_items(
        ["item", "title", "score", "text", "categories", "links"],
        rows,
        "No item is similar, or it has no page.",
    )


@ratings.command()
@index_argument
@click.argument("file", metavar="[ITEMS]", type=PATH, required=False)
@items_option(type=PATH)
@corrections_option
@kind_option
@click.option(
    "--out",
    type=PATH,
    metavar="FILE.csv",
    help="Write every match; edited, it serves as corrections.",
)
@table_options
@json_option
def match(
    folder: Path,
    file: Path | None,
    items: Path | None,
    out: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Match items to pages, and list the doubtful and the unmatched.

    With ITEMS, nothing is stored. Without, the stored items are matched anew and corrected.
    """
    format_of(out, ["csv"])
    with opened(folder) as rated:
        found = rated.match(file or items, warn=warn, **given)
    if not found:
        raise BadInput("the index has no catalogue; give a file of items")
    headers = ["item", "title", "page", "status", "note", "others"]
    rows = [(m.item, m.title, m.page or "", m.status, m.note, " | ".join(m.others)) for m in found]
    if out:
        with output_file(out, index=folder, inputs=[file, items, given["corrections"]]) as lines:
            write_csv(lines, headers, rows)
    if as_json:
        print_json(found)
    elif not out and (unsure := [row for row in rows if row[4]]):
        print_table(headers, unsure)
    counts = Counter(m.status for m in found)
    tell(
        f"Of {len(found):,} items: "
        + ", ".join(f"{n:,} {status}" for status, n in counts.most_common())
    )


@ratings.command()
@index_argument
@out_option
@mix_option
@threshold_option
def fill(folder: Path, out: Path | None, mix: "Mix | None", threshold: float | None) -> None:
    """Write the ratings, and artificial ones made from each user's ratings of similar items."""
    format_of(out, ["csv"])
    with opened(folder) as rated, output_file(out, index=folder) as lines:
        rows = (
            (user, item, _rounded(rating) if artificial else rating, int(artificial))
            for user, item, rating, artificial in rated.fill(mix, threshold)
        )
        write_csv(lines, ["user", "item", "rating", "artificial"], rows)


@ratings.command()
@index_argument
@click.argument("file", metavar="[RATINGS]", required=False)
@items_option()
@database_options
@click.option(
    "--split",
    "splits",
    multiple=True,
    metavar="PERCENT|cold",
    help="Repeatable.  [default: 5, 10, 20, 40, 60, 80, cold]",
)
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    help="A model as named in the table. Repeatable.  [default: all]",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--plot", type=PATH, metavar="FILE.png", help="Draw the curves, as PNG, SVG or PDF.")
@table_options
@json_option
def evaluate(
    folder: Path,
    file: Path | None,
    plot: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Hide some of the stored ratings, or of RATINGS, and score every model on them.

    Nothing is stored.
    """
    from seealso.evaluation import draw_rating_curves, evaluate_ratings

    ending = format_of(plot, ["png", "svg", "pdf"])
    with ExitStack() as stack:
        staged = plot and stack.enter_context(
            output_path(
                plot,
                index=folder,
                inputs=[one for one in (file, given["items"]) if isinstance(one, Path)],
            )
        )
        with opened(folder) as rated, show_progress() as progress:
            chosen = {name: value for name, value in given.items() if value != ()}
            scores = evaluate_ratings(rated, file, progress=progress, warn=warn, **chosen)
        if staged:
            draw_rating_curves(scores, staged, ending)
    if as_json:
        return print_json(scores)
    print_table(_SCORE_HEADERS, map(_score_row, scores))


@ratings.command()
@index_argument
@click.argument("user", type=TEXT)
def erase(folder: Path, user: str) -> None:
    """Remove USER's ratings and events from every file of the index, and fit again."""
    with opened(folder) as rated, show_progress() as progress:
        events, gone = rated.has_events(), rated.erase_user(user)
        if gone and rated.refit_due():
            rated.fit(progress=progress)
    what = "ratings and events" if events else "ratings"
    say(f"Erased {gone:,} {what}." if gone else f"User {user!r} has no {what}.")


def _item_and_rating(text: str) -> tuple[str, float]:
    item, _, rating = text.rpartition("=")
    try:
        return item, float(rating.replace(",", "."))
    except ValueError:
        raise BadInput(f"write --rate as ITEM=RATING with a number, not {text!r}") from None


def _score_row(score: "Score") -> tuple[object, ...]:
    split = f"{score.split} %" if score.split.isdecimal() else "cold items"
    gain = None if score.gain is None else f"{100 * score.gain:+5.1f} %"
    p = score.p_value
    shown = None if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
    return split, score.model, score.rmse, score.mae, score.ndcg, gain, shown


def _rounded(rating: float) -> float:
    return float(f"{rating:.6g}")


def _influences(because: tuple["Influence", ...]) -> str:
    return "; ".join(f"{each.title}, rated {each.rating:g}: {each.effect:+.2f}" for each in because)
