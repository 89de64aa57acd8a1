"""After any sequence of writes, nothing that a reader can ask shows a trace of a hidden page.

All that belongs to a page, from its title to its fields, holds the page's own made-up word, and no
other page's text does. So that word in any answer is a leak.
"""

import copy
import os
import shutil
from dataclasses import dataclass, field
from random import Random

import pytest
from click.testing import CliRunner

from seealso import Index
from seealso.queries import MODELS
from seealso_cli.main import main
from seealso_client import Client, Page, changes, errors
from seealso_client.protocol import METHODS
from support.running_server import serving
from support.server_sites import web
from support.store_sites import run, write_rows

IN_FILE = ("zorvak", "quibrel", "mantrox", "jelphin", "wogdat", "fyxmul")
BY_API = ("krandop", "vushtel", "blygnar")
WORDS = (*IN_FILE, *BY_API)
ORIGIN = "https://site.example"
SHARED = "The otter swims in the river and sleeps in a holt under the willow."


def record(word, random):
    return {
        "id": word,
        "title": f"Otter {word}",
        "text": f"{SHARED} It eats {word}fish. " * random.randint(1, 3),
        "aliases": [f"River {word}"],
        "categories": ["animals", f"{word} kind"],
        "url": f"/{word}/",
        "summary": f"All about {word}.",
        "image": f"/{word}.png",
        "fields": {"price": 5, "brand": word, f"{word}_code": 1},
    }


@dataclass
class Hidden:
    by_source: set = field(default_factory=set)
    by_editor: set = field(default_factory=set)


class Site:
    """Makes random writes, and keeps its own account of what must be hidden."""

    def __init__(self, home, random):
        self.home, self.random, self.folder = home, random, home / "index"
        self.internal = {IN_FILE[0]}  # What the file says now.
        self.hidden, self.saved = Hidden(set(self.internal)), None
        self.client = None
        options = ("--column", "hidden=internal", "--language", "en", "--encoder", "none")
        run("index", self._file(), "--out", self.folder, *options)

    def _file(self):
        rows = [
            record(word, self.random)
            | {"internal": word in self.internal, "links": self.random.sample(WORDS, 3)}
            for word in IN_FILE
        ]
        return write_rows(self.home / "site.jsonl", *rows)

    def _command(self, *arguments):
        """Whether it went through. It may name a page that is gone, or meet the guard."""
        return not CliRunner().invoke(main, map(str, arguments), catch_exceptions=False).exit_code

    def read_the_file(self, way):
        self.internal ^= {self.random.choice(IN_FILE)}
        arguments = (self.folder, self._file())
        if way == "index":
            arguments = (arguments[1], "--out", self.folder, "--replace")
        if self._command(way, *arguments):
            self.hidden.by_source = self.hidden.by_source.difference(IN_FILE) | self.internal

    def send(self):
        word, hidden = self.random.choice(BY_API), self.random.choice([True, False, None])
        given = record(word, self.random)
        self.client.add_pages([Page(**given | {"fields": None}, hidden=hidden)])
        self.client.apply([changes.set_fields(word, given["fields"])])
        if hidden is not None:
            (self.hidden.by_source.add if hidden else self.hidden.by_source.discard)(word)

    def edit(self, command):
        word, other = self.random.sample(WORDS, 2)
        more = {
            "rename": [f"Otter {word} {self.random.randrange(9)}"],
            "set-fields": [f"note={word}"],
            "pin": [other],
            "block": [other],
        }
        if self._command(command, self.folder, word, *more.get(command, ())):
            if command == "hide":
                self.hidden.by_editor.add(word)
            elif command == "unhide":
                self.hidden.by_editor.discard(word)
            elif command == "remove":
                self.hidden.by_source.discard(word)

    def judge(self):
        judged = changes.judge_link(*self.random.sample(WORDS, 2), "accepted")
        with pytest.raises(errors.ClientError):  # The second makes the batch all or nothing.
            self.client.apply([judged, changes.hide("nobody")])
        try:
            self.client.apply([judged])
        except errors.UnknownTitle:
            return

    def rate(self):
        ratings = ["user,item,rating"] + [
            f"user{user},{word},{self.random.randint(1, 5)}"
            for user in range(8)
            for word in self.random.sample(WORDS, 5)
        ]
        (self.home / "ratings.csv").write_text("\n".join(ratings))
        run("ratings", "fit", self.folder, self.home / "ratings.csv")

    def visit(self):
        events = ["session,item"] + [
            f"{visit},{word}"
            for visit in self.random.sample(range(10**6), 30)
            for word in self.random.sample(WORDS, 4)
        ]
        (self.home / "events.csv").write_text("\n".join(events))
        run("events", "add", self.folder, self.home / "events.csv")

    def back_up(self):
        shutil.rmtree(self.home / "saved", ignore_errors=True)
        run("backup", self.folder, "--out", self.home / "saved")
        self.saved = copy.deepcopy(self.hidden)

    def restore(self):
        before = self.secret()
        if self.saved and self._command(
            "restore", self.home / "saved", "--out", self.folder, "--replace"
        ):
            self.hidden = copy.deepcopy(self.saved)
            return before
        return None

    def secret(self):
        return self.hidden.by_source | self.hidden.by_editor

    def writes(self):
        edits = ("hide", "hide", "unhide", "remove", "rename", "set-fields", "pin", "pin", "block")
        return [
            *(lambda way=way: self.read_the_file(way) for way in ("sync", "sync", "add", "index")),
            *(lambda command=command: self.edit(command) for command in edits),
            lambda: self.edit("never-recommend"),
            lambda: self._command("rebuild", self.folder) and None,
            *(self.send, self.send, self.send, self.judge, self.rate, self.back_up, self.restore),
        ]


def requests_about(word, model):
    """A request for each reading call. A new call has to be added here."""
    listed = {"title": word, "reasons": True, "min_score": 0, "model": model, "scope": "any"}
    return {
        "RelatedTitles": [
            listed,
            {"text": SHARED, "reasons": True},
            listed | {"model": "together"},
            listed | {"where": ["x=1"]},
        ],
        "BatchRelatedTitles": [{"requests": [listed, {"title": "Otter"}]}],
        "SimilarItems": [{"item": word}],
        "PairSimilarity": [{"pairs": [{"a": word, "b": "River"}]}],
        "BackLinks": [{"title": word}],
        "SearchTitles": [{"prefix": prefix, "k": 50} for prefix in ("otter", "river")],
        "GetPage": [{"title": word}, {"title": "Otter"}, {"title": "Otter zorvax"}],
        "ListOrphans": [{}],
        "SuggestLinks": [{"target": word}, {"source": word}, {"text": SHARED}],
        "GetStatus": [{}],
        "ListIndexes": [{}],
        "GetRatingsStatus": [{}],
        "Recommend": [{"user": "user1", "because": 3}, {"ratings": {word: 5}, "because": 3}],
        "PredictRatings": [{"pairs": [{"user": "user2", "item": word}], "because": 3}],
        "Trending": [{}],
        "RecommendFromEvents": [{"recent": [word]}],
        "GetClickThrough": [{}],
        "GetEventsStatus": [{}],
        "ListRatings": [],  # A user's own ratings, in the words in which they were sent.
        "ListChoices": [],  # For editors, as are the next two.
        "ListPages": [],
        "ListSources": [],
    }


def everything_shown(site, http, word, model):
    """Pairs of where it was asked, and what was answered."""
    for name, bodies in requests_about(word, model).items():
        for body in bodies:
            reply = http.post(METHODS[name].path, json=body)
            assert reply.status_code in (200, 400, 404, 409, 412), (name, reply.text)
            yield name, reply.text
    yield "box", http.get("/box.json", params={"title": word}, headers={"origin": ORIGIN}).text
    for view in ("starting-points", "map"):
        yield view, http.get(f"/web/{view}").text
    with Index(site.folder) as index:
        yield "export", repr(list(index.export(model=model, reasons=True)))
    for command in ("related", "suggest-links", "export", "trending"):
        asked = {"related": ["Otter"], "export": ["--out", "-"]}.get(command, [])
        yield command, CliRunner().invoke(main, [command, str(site.folder), *asked]).output
    built = site.home / "built"
    for page in WORDS:
        (built / page).mkdir(parents=True, exist_ok=True)
        if not (file := built / page / "index.html").exists():  # Else an earlier box must go.
            file.write_text("<html><body><main><p>Text.</p></main></body></html>")
    run("inject", site.folder, built)
    yield "injected HTML", "".join(file.read_text() for file in built.rglob("*.html"))


def test_every_reading_call_is_asked():
    reading = {name for name, method in METHODS.items() if method.read_only}
    assert reading == set(requests_about("", ""))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEALSO_SEEDS", 1))))
def test_no_reader_sees_a_trace_of_a_hidden_page(tmp_path, seed):
    random = Random(seed)
    site = Site(tmp_path, random)
    with (
        serving(site.folder, embed_origins=(ORIGIN,)) as server,
        Client(server.address) as site.client,
        web(server, timeout=300) as http,
    ):
        seen = set()
        writes = site.writes()
        for write in [site.rate, site.visit, site.back_up, *random.sample(writes, len(writes))]:
            secret = (write() or set()) | site.secret()
            word = random.choice(sorted(set(WORDS) - secret))
            for place, answer in everything_shown(site, http, word, random.choice(MODELS)):
                found = {one for one in WORDS if one in answer.lower()}
                assert not found & secret, (place, answer)
                seen |= {place} if found - {word} else set()
    # The readers do show the pages that are not hidden.
    assert seen >= {
        "RelatedTitles",
        "SearchTitles",
        "Recommend",
        "Trending",
        "box",
        "export",
        "injected HTML",
    }
