"""Time every feature through every interface: the command, Python, gRPC, HTTP and the web page.

    python -m benchmarks.features SITE

Each figure is the median, in milliseconds, of a few uses on different pages after one that is not
timed. A web page's time runs from opening its address in a warm tab until its last data has come.
The web page needs `chromium` on the PATH. The site is copied first, and gets invented prices,
dates, ratings and events. On a large site, `links` takes minutes to learn, so what needs it is left
out unless the index has been asked for that model before.
"""

import http.client
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import grpc
from google.protobuf.json_format import ParseDict

from benchmarks.related.measures import within
from benchmarks.related.report import machine, markdown
from benchmarks.related.systems.seealso import COMMAND, seconds_to_run
from benchmarks.server.served_site import sample_pages, scratch_index, site_parser
from seealso import Entry, Index, Page
from seealso.changes import MarkAnswer, Pin, SetFields
from seealso.events import Event, Events
from seealso.generation.first_use import stored
from seealso.index import engine_of
from seealso.links.predictor.ranker import LinkRanker
from seealso.ratings import Rating, Ratings
from seealso_client.protocol import METHODS
from seealso_server import Server

USES = {"Command": 2, "Python": 15, "gRPC": 15, "HTTP": 15, "Web page": 2}
SECONDS_A_FIGURE = 1.0  # A slow feature is used fewer times.
SECONDS_FOR_ONE_USE = 10.0  # A command that is so slow is not run again.
SAMPLE = 1_000
FEATURES_OF_LINKS = ("`--model links`", "Links to a page", "Links for a draft")
VIEWS_OF_LINKS = ("compare", "orphans")
LAST_DATA = "Math.max(...performance.getEntriesByType('resource').map((r) => r.responseEnd))"


class Use(NamedTuple):
    """One use of a feature, as each interface that has it spells it."""

    command: list[object] | None = None
    python: Callable[[], object] | None = None
    method: str = ""
    request: dict[str, Any] | None = None
    view: str = ""


def uses(ratings: Ratings, events: Events, ids: list[str], text: str) -> dict[str, Use]:
    """Every feature, applied to the first of `ids` or to `text`."""
    index = events.index
    a, b, folder = ids[0], ids[1], index.folder
    new = Page(f"Added {time.monotonic_ns()}", (Entry(text),))
    source = folder.parent / "new.jsonl"
    source.write_text(json.dumps({"title": new.title, "text": text}))
    pairs = list(zip(ids[:100], reversed(ids), strict=False))
    vector = index.vectors("terms", titles=a).matrix[0].tolist()

    def view(name: str, **query: str) -> str:
        return f"{name}?{urlencode(query)}"

    def listing(flags: list[str], page: str = "", **options: Any) -> Use:
        enums = {"model": f"MODEL_{options['model'].upper()}"} if "model" in options else {}
        return Use(
            ["related", *flags, folder, "--", a],
            lambda: index.related(a, **options),
            "RelatedTitles",
            {"title": a, **options, **enums},
            page,
        )

    def change(command: list[object] | None, made: Any, **request: Any) -> Use:
        return Use(command, lambda: index.apply([made]), "ApplyChanges", {"changes": [request]})

    return {
        "A list": listing([]),
        "With reasons": listing(["--reasons"], view("page", title=a), reasons=True),
        "With a filter": listing(["--where=price<50"], where=["price<50"]),
        "Recent pages first": listing(["--prefer-recent=365"], prefer_recent=365),
        "With diversity": listing(["--diversity=0.5"], diversity=0.5),
        "100 answers": listing(["-k100"], k=100),
        "`--model links`": listing(["--model=links"], model="links"),
        "`--model trm`": listing(["--model=trm"], model="trm"),
        "`--model con`": listing(["--model=con"], view("compare", title=a), model="con"),
        "`--model together`": listing(["--model=together"], model="together"),
        "Two pages at once": Use(
            ["related", folder, "--", a, b],
            lambda: index.related(a, b),
            "RelatedTitles",
            {"titles": [a, b]},
        ),
        "Free text": Use(
            ["related", folder, f"--text={text}"],
            lambda: index.related(text=text),
            "RelatedTitles",
            {"text": text},
        ),
        "By a vector": Use(
            None,
            lambda: index.related(vector=vector, space="terms"),
            "RelatedTitles",
            {"vector": vector, "space": "terms"},
        ),
        "Every vector": Use(
            ["vectors", folder, "--space=terms", "--out", folder.parent / new.title],
            lambda: index.vectors("terms"),
        ),
        "100 lists": Use(
            None,
            lambda: [index.related(page) for page in ids[:100]],
            "BatchRelatedTitles",
            {"requests": [{"title": page} for page in ids[:100]]},
        ),
        "100 pairs": Use(
            None,
            lambda: index.similarity(pairs),
            "PairSimilarity",
            {"pairs": [{"a": one, "b": other} for one, other in pairs]},
        ),
        "Back-links": Use(None, lambda: index.back_links(a), "BackLinks", {"title": a}),
        "Title search": Use(
            None,
            lambda: index.search(a[:3]),
            "SearchTitles",
            {"prefix": a[:3]},
            view("search", q=a[:3]),
        ),
        "A page's facts": Use(None, lambda: index.page(a), "GetPage", {"title": a}),
        "Orphans": Use(None, index.orphans, "ListOrphans", {}, "orphans"),
        "Links to a page": Use(
            ["suggest-links", folder, "--", a],
            lambda: index.suggest_links_to(a),
            "SuggestLinks",
            {"target": a},
            view("orphans", title=a),
        ),
        "Links for a draft": Use(
            ["suggest-links", folder, f"--text={text}"],
            lambda: index.suggest_links_from(text=text),
            "SuggestLinks",
            {"text": text},
        ),
        "Status": Use(["status", folder], index.status, "GetStatus", {}, "?"),
        "Ids with digests": Use(method="ListPages", request={}),
        "Health": Use(view="health"),
        "The map": Use(view="map"),
        "Lists to review": Use(view="review"),
        "Similar items": Use(
            ["ratings", "similar", folder, "--", a],
            lambda: ratings.similar_items(a),
            "SimilarItems",
            {"item": a},
        ),
        "A personal list": Use(
            ["ratings", "recommend", folder, "user0"],
            lambda: ratings.recommend("user0"),
            "Recommend",
            {"user": "user0"},
            view("ratings", user="user0"),
        ),
        "Trending": Use(["trending", folder], events.trending, "Trending", {}, "visitors"),
        "A list from events": Use(
            None,
            lambda: events.recommend(recent=ids[:3]),
            "RecommendFromEvents",
            {"recent": ids[:3]},
        ),
        "Add an event": Use(
            None,
            lambda: events.add([Event("user0", a)]),
            "AddEvents",
            {"events": [{"user": "user0", "item": a}]},
        ),
        "Set a field": change(
            ["set-fields", folder, "--", a, "price=1"],
            SetFields(a, {"price": 1}),
            set_fields={"page": a, "fields": {"price": 1}},
        ),
        "Pin a page": change(["pin", folder, "--", a, b], Pin(a, b), pin={"page": a, "other": b}),
        "Mark an answer": change(
            ["mark", folder, "--", a, b, "good"],
            MarkAnswer(a, b, "good"),
            mark_answer={"page": a, "other": b, "mark": "ANSWER_MARK_GOOD"},
        ),
        "Add a page": change(
            ["add", folder, source], new, put_page={"title": new.title, "text": text}
        ),
    }


def interfaces(
    server: Server, stack: ExitStack, links: bool
) -> dict[str, Callable[[Use], float | None]]:
    """For each interface, what makes a use and gives its seconds, or None if it has no such use."""
    channel = stack.enter_context(grpc.insecure_channel(server.address))
    web = http.client.HTTPConnection(server.url.removeprefix("http://"))

    def by_grpc(use: Use) -> float:
        method = METHODS[use.method]
        call = channel.unary_unary(method.path, response_deserializer=method.reply.FromString)
        request = ParseDict(use.request, method.request())
        return timed(lambda: call(request.SerializeToString()))

    def by_http(use: Use) -> None:
        body, headers = json.dumps(use.request), {"content-type": "application/json"}
        web.request("POST", METHODS[use.method].path, body, headers)
        if "kind" in (reply := json.load(web.getresponse())):
            raise RuntimeError(reply)

    def by_http_anew(use: Use) -> float:
        web.close()  # The server closes a connection that has been idle for some seconds.
        web.connect()
        return timed(lambda: by_http(use))

    def by_browser(use: Use) -> float | None:
        if not (tab and use.view) or (use.view.startswith(VIEWS_OF_LINKS) and not links):
            return None
        tab.goto(f"{server.url}/{use.view}", wait_until="networkidle")
        return tab.evaluate(LAST_DATA) / 1000

    tab = _open_tab(stack)
    return {
        "Command": lambda use: (
            use.command and seconds_to_run(*COMMAND, *use.command, stderr=subprocess.DEVNULL)
        ),
        "Python": lambda use: use.python and timed(use.python),
        "gRPC": lambda use: use.method and by_grpc(use),
        "HTTP": lambda use: use.method and by_http_anew(use),
        "Web page": by_browser,
    }


def _open_tab(stack: ExitStack) -> Any:
    if not (chromium := shutil.which("chromium")):
        return None
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    playwright = stack.enter_context(sync_playwright())
    return playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def rows(folder: Path, only: str, uses_of: dict[str, int]) -> Iterator[list[object]]:
    pages = sample_pages(folder, SAMPLE)
    ids, texts = [page for page, _ in pages], [text[:300] for _, text in pages if text]
    with ExitStack() as stack:
        index = stack.enter_context(Index(folder))
        index.apply([Page("A dated page", (Entry(texts[0]),), date="2024-01-01")])
        index.apply([SetFields(page, {"price": n % 100}) for n, page in enumerate(ids)])
        ratings = Ratings(index)
        ratings.add_ratings(
            Rating(f"user{n % 53}", ids[n * n % len(ids)], 1 + n % 5) for n in range(2 * SAMPLE)
        )
        ratings.fit()
        events = Events(index)
        events.add(Event(f"user{n % 499}", ids[n * n % len(ids)]) for n in range(5 * SAMPLE))
        events.fit()
        with engine_of(index).reading() as reader:
            site = reader.generation
            links = not site.facts.large or stored(site.folder, LinkRanker) is not None
        index.warm_up()  # As the server does.
        options = {"port": 0, "workers": 1, "auto_rebuild": False, "log_level": "error"}
        ways = interfaces(stack.enter_context(Server(folder, **options)), stack, links)

        def use(feature: str, interface: str) -> float | None:
            ids.append(ids.pop(0))
            texts.append(texts.pop(0))
            return ways[interface](uses(ratings, events, ids, texts[0])[feature])

        def figure(feature: str, interface: str) -> float | None:
            if not (first := use(feature, interface)):
                return None
            if interface == "Command" and first > SECONDS_FOR_ONE_USE:
                return 1000 * first
            turns = within(SECONDS_A_FIGURE, range(uses_of[interface]))
            median = 1000 * statistics.median(use(feature, interface) for _ in turns)
            print(f"{feature}, {interface}: {1000 * first:.2f}, then {median:.2f}", file=sys.stderr)
            return median

        for feature in uses(ratings, events, ids, texts[0]):
            if only in feature and (links or feature not in FEATURES_OF_LINKS):
                yield [feature, *(figure(feature, interface) for interface in uses_of)]


def main() -> None:
    parser = site_parser(__doc__)
    parser.add_argument("--only", default="", help="only the features with this in their name")
    parser.add_argument("--interfaces", nargs="+", choices=USES, default=USES)
    arguments = parser.parse_args()
    uses_of = {name: USES[name] for name in arguments.interfaces}
    with scratch_index(arguments.site) as folder:
        print(f"{arguments.site.name}, in milliseconds. {machine()}.\n")
        print(markdown(["Feature", *uses_of], rows(folder, arguments.only, uses_of)))


if __name__ == "__main__":
    main()
