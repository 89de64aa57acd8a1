"""demo: the whole product, on three small made-up sites."""

import io
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from seealso.errors import BadInput
from seealso.queries import ExcludeLinked
from seealso_cli.options import PATH
from seealso_cli.output import print_table, say

if TYPE_CHECKING:
    from seealso_client import Client
    from seealso_client.v1.related_pb2 import Related

DATA = Path(__file__).parent.parent / "demo_data"
MARKER = ".seealso-demo"  # Says that the folder's contents are the demo's to replace.
NEW_VIEWER = {"Orbit of Ash": 5.0, "The Wedding Baker": 1.0}


@click.command()
@click.option(
    "--out",
    type=PATH,
    default="seealso-demo",
    show_default=True,
    metavar="FOLDER",
    help="Where to keep the demo's sources and indexes.",
)
def demo(out: Path) -> None:
    """Index a small wiki, a sözlük and a film catalogue, serve each, and show what they answer."""
    _claim(out)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # Show each step as it ends, also in a log.
    _show_wiki(out)
    _show_sozluk(out)
    _show_films(out)
    _show_next_steps(out)


def _claim(folder: Path) -> None:
    if folder.exists() and not (folder / MARKER).exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} holds files that are not the demo's; name another with --out")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    for source in DATA.iterdir():
        shutil.copyfile(source, folder / source.name)


def _show_wiki(folder: Path) -> None:
    _heading("An English wiki")
    say("The first run also compiles the search kernels, which can take a minute.")
    with _served(_index(folder, "wiki", "en")) as client:
        _show_list(client, "Otter")
        _show_list(client, "Kiln", exclude_linked="both")
        question = "my loaf will not rise"
        _caption(f'Related to the text "{question}":')
        found = client.related(text=question, k=3).related
        print_table(("Score", "Title"), [(page.score, page.title) for page in found])

        orphans = client.orphans()
        _caption(f"Nothing links to {len(orphans)} of the pages. Some links that they deserve:")
        links = [link for page in orphans for link in client.suggest_links_to(page.id, k=1)]
        best = sorted((link for link in links if link.sentence), key=lambda link: -link.score)[:4]
        rows = [(link.source.title, link.target.title, link.sentence) for link in best]
        print_table(("From", "To", "Mention"), rows)


def _show_sozluk(folder: Path) -> None:
    _heading("A Turkish sözlük")
    with _served(_index(folder, "sozluk", "tr")) as client:
        _show_list(client, "çay")
        _show_list(client, "ogrenci")


def _show_films(folder: Path) -> None:
    from seealso import Index
    from seealso.ratings import Ratings

    _heading("Films and their ratings")
    films = _index(folder, "films", "en")
    with Index(films) as index:
        fitted = Ratings(index).fit(folder / "ratings.csv", replace=True, allow_deletes=True)
    say(f"Fitted {fitted.ratings} ratings by {fitted.users} viewers.")
    with _served(films) as client:
        rated = " and ".join(f"{title} {stars:.0f}" for title, stars in NEW_VIEWER.items())
        _caption(f"For a new viewer who gives {rated}:")
        found = client.recommend(ratings=NEW_VIEWER, k=3)
        print_table(("Predicted", "Film"), [(f"{film.rating:.1f}", film.title) for film in found])
        _caption("For viewer1, on three films that nobody has rated:")
        unrated = ("Red Dust Landing", "Dancing on Tuesdays", "Fog over Mill Street")
        predictions = client.predict(("viewer1", film) for film in unrated)
        rows = [(f"{film.rating:.1f}", film.item, film.basis) for film in predictions]
        print_table(("Predicted", "Film", "Rests on"), rows)


def _show_next_steps(folder: Path) -> None:
    wiki, sozluk, films = (str(folder / name) for name in ("wiki", "sozluk", "films"))
    program = _program()
    _heading("What to try next")
    for arguments in (
        ["related", wiki, "Comet", "--reasons"],
        ["related", wiki, "Salmon", "Eel", "--unlike", "Otter", "--json"],
        ["related", sozluk, "--text", "vapurda martılara simit attık"],
        ["suggest-links", wiki, "-k", "1"],
        ["export", wiki, "--out", str(folder / "related.csv")],
        ["ratings", "recommend", films, "viewer1"],
        ["serve", wiki],
    ):
        say(f"  {shlex.join([*program, *arguments])}")
    _caption("For your own site, in JSON Lines, Markdown, HTML, a table or a wiki's export:")
    say(f"  {shlex.join(program)} index PATH --out my-site.index")


def _program() -> list[str]:
    """How to run this installation from the user's shell, whose PATH may lack it."""
    script = Path(sys.argv[0])
    if script.stem != "seealso":
        return [sys.executable, "-m", "seealso_cli"]
    on_path = shutil.which("seealso")
    return ["seealso" if on_path and script.exists() and script.samefile(on_path) else sys.argv[0]]


def _index(folder: Path, name: str, language: str) -> Path:
    from seealso.indexing import build_index

    source, index = folder / f"{name}.jsonl", folder / name
    summary = build_index([source], index, language=language, replace=True, allow_deletes=True)
    links = f" and {summary.links_resolved} links" if summary.links_resolved else ""
    say(f"Indexed {summary.pages} pages{links} from {source} in {summary.seconds:.1f} s.")
    return index


@contextmanager
def _served(index: Path) -> Iterator["Client"]:
    from seealso_client import Client
    from seealso_server import Server

    with (
        Server(index, port=0, http_port=0, workers=1, log_level="error") as server,
        Client(server.address, timeout=300) as client,  # A first call may wait for a compiler.
    ):
        say(f"Serving it on {server.address}, and asking over gRPC.")
        yield client


def _show_list(client: "Client", title: str, exclude_linked: ExcludeLinked = "none") -> None:
    found = client.related(title, k=5, reasons=True, exclude_linked=exclude_linked)
    asked = "" if found.title == title else f' (asked for as "{title}")'
    unlinked = "" if exclude_linked == "none" else ", but not linked with it"
    _caption(f"Related to {found.title}{asked}{unlinked}:")
    rows = [(page.score, page.title, _in_brief(page)) for page in found.related]
    print_table(("Score", "Title", "Why"), rows)


def _in_brief(page: "Related") -> str:
    """The first reason and the shared words, which fit on a line."""
    first, others = page.reasons[:1], page.reasons[1:]
    words = [reason for reason in others if reason.kind == "shared_words"]
    return "; ".join(reason.text for reason in (*first, *words))


def _heading(text: str) -> None:
    click.secho(f"\n{text}\n{'=' * len(text)}", bold=True)


def _caption(text: str) -> None:
    say()
    say(text)
