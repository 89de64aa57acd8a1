"""A folder of notes and its index, changed at random in every way, and what must then hold.

Each note holds a word of its own, by which it is known wherever it moves. The model keeps what
belongs to a note under that word, and never under an id.
"""

import copy
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from click.testing import CliRunner

from seealso import Index, SeealsoError, indexing
from seealso.changes import Block, ById, DeleteEntry, JudgeLink, Pin, Rename, SetFields
from seealso.events import Event, Events, Impression
from seealso.ratings import Rating, Ratings
from seealso_cli.main import main
from support.store_sites import entry, page, pages_in, prose, visible_in

SHARED = ("The otter swims in the river by the willow.", "The kiln fires clay and melts the glaze.")


@dataclass
class Facts:
    """What a backup holds, by the notes' words."""

    hidden: set = field(default_factory=set)
    visits: set = field(default_factory=set)  # User and word.
    ratings: dict = field(default_factory=dict)  # By user and word.
    pins: set = field(default_factory=set)
    # Deleted on purpose, or gone when a backup was made: the index need not know these again.
    forgotten: set = field(default_factory=set)


class ChangingVault:
    def __init__(self, home, random):
        self.home, self.random = home, random
        self.notes, self.folder = home / "notes", home / "index"
        self.files, self.shelved, self.vacated = {}, [], []
        self.facts, self.saved, self.erased = Facts(), None, set()
        self.numbers = count()
        (self.notes / "old").mkdir(parents=True)
        for _ in range(9):
            self.create_file()
        indexing.build_index(self.notes, self.folder, language="en")
        self.index = Index(self.folder)
        for word in self.pages():
            self.visit(word)

    def pages(self):
        """The ids of the pages that hold each word."""
        found = {}
        for page_id, stored in pages_in(self.folder).items():
            for word in set(re.findall(r"zq\d+x", " ".join(one.text for one in stored.entries))):
                found.setdefault(word, []).append(page_id)
        return found

    def shown(self):
        visible = visible_in(self.folder)
        return {
            word: ids[0] for word, ids in self.pages().items() if len(ids) == 1 if ids[0] in visible
        }

    def text(self, word):
        links = " ".join(f"[[n{self.random.randrange(12)}]]" for _ in range(2))
        edit = prose(self.random.random(), 2)
        return f"{SHARED[int(word[2:-1]) % 2]} {word} {prose(word)} {edit} {links}"

    def new_name(self):
        return f"{self.random.choice(['', '', 'old/'])}n{next(self.numbers)}"

    def path(self, name):
        return self.notes / f"{name}.md"

    def some_file(self):
        return self.random.choice(sorted(self.files))

    def command(self, name, *arguments):
        words = [*name.split(), self.folder, *arguments]
        return not CliRunner().invoke(main, map(str, words), catch_exceptions=False).exit_code

    # Changes to the files, which the index sees with its next import.

    def create_file(self):
        self.put_file(f"zq{next(self.numbers)}x", self.new_name())

    def put_file(self, word, name):
        self.files[word] = name
        self.path(name).write_text(self.text(word))

    def edit_file(self):
        word = self.some_file()
        self.put_file(word, self.files[word])

    def move_file(self):
        word = self.some_file()
        old, self.files[word] = self.files[word], self.new_name()
        self.path(old).rename(self.path(self.files[word]))
        if self.random.random() < 0.5:
            self.put_file(word, self.files[word])

    def swap_files(self):
        known = sorted(self.pages().keys() & self.files.keys() - self.facts.forgotten)
        if len(known) > 1:
            one, other = self.random.sample(known, 2)
            names = self.files[other], self.files[one]
            for word, name in zip((one, other), names, strict=True):
                self.put_file(word, name)

    def shelve_file(self):
        if len(self.files) > 5:
            self.shelved.append(word := self.some_file())
            self.path(self.files.pop(word)).unlink()

    def bring_file_back(self):
        if self.shelved:
            self.put_file(self.shelved.pop(), self.new_name())

    def read_files(self, way):
        edits = (self.edit_file, self.move_file, self.move_file, self.shelve_file)
        edits += (self.bring_file_back, self.create_file)
        for edit in self.random.sample(edits, 3):
            edit()
        if way != "add" and self.random.random() < 0.3:
            self.swap_files()
        before = set(self.pages())
        if way == "replace":
            indexing.build_index(self.notes, self.folder, replace=True, allow_deletes=True)
        else:
            assert self.command(way, self.notes, *["--allow-deletes"] * (way == "sync"))
        for word in self.pages().keys() - before - {word for _, word in self.facts.visits}:
            self.visit(word)

    # Changes to the index.

    def hide(self):
        word, page_id = self.random.choice(sorted(self.shown().items()))
        assert self.command("hide", "--id", page_id)
        self.facts.hidden.add(word)

    def unhide(self):
        for word, ids in self.pages().items():
            if self.random.random() < 0.5 and not visible_in(self.folder).issuperset(ids):
                assert self.command("unhide", *ids)
                self.facts.hidden.discard(word)

    def remove(self):
        word, ids = self.random.choice(sorted(self.pages().items()))
        assert self.command("remove", *ids)
        self.facts.forgotten.add(word)
        if word in self.files and self.random.random() < 0.5:
            self.path(self.files.pop(word)).unlink()
        if word not in self.files and word not in self.shelved:
            self.vacated += ids

    def rename(self):
        """Also onto the id of a deleted page."""
        _, (page_id, *_) = self.random.choice(sorted(self.pages().items()))
        title = self.vacated.pop() if self.vacated else f"n{next(self.numbers)}"
        with suppress(SeealsoError):  # A restore may have brought the deleted page back.
            self.index.apply([Rename(ById(page_id), title)])

    def send(self):
        word = f"zq{next(self.numbers)}x"
        self.index.apply([page(f"n{next(self.numbers)}", self.text(word))])
        self.visit(word)

    def edit_live(self):
        word, page_id = self.random.choice(sorted(self.shown().items()))
        title = pages_in(self.folder)[page_id].title
        comment = str(self.random.randrange(3))
        changes = [
            page(title, self.text(word), id=page_id),
            entry(page_id, comment, "A comment on the river."),
            DeleteEntry(comment),
            SetFields(page_id, {"price": self.random.randrange(9)}),
        ]
        self.index.apply(self.random.sample(changes, 2))

    def choose(self):
        (word, one), (other_word, other), (_, third) = self.random.sample(
            sorted(self.shown().items()), 3
        )
        self.index.apply([Pin(one, other), Block(one, third), JudgeLink(other, third, "accepted")])
        self.facts.pins.add((word, other_word))

    def visit(self, word=None):
        shown = self.shown()
        word = word or self.random.choice(sorted(shown))
        if word in shown:
            users = [f"user{next(self.numbers)}" for _ in range(self.random.randint(3, 5))]
            events = Events(self.index)
            events.add([Event(user, shown[word]) for user in users])
            events.add_impressions([Impression(users[0], shown[word], sorted(shown.values())[:3])])
            self.facts.visits |= {(user, word) for user in users}

    def rate(self):
        shown, user = self.shown(), self.random.choice(sorted(self.facts.visits))[0]
        given = {word: self.random.randint(1, 5) for word in self.random.sample(sorted(shown), 3)}
        Ratings(self.index).add_ratings(
            [Rating(user, shown[w], value) for w, value in given.items()]
        )
        self.facts.ratings |= {(user, word): value for word, value in given.items()}

    def erase(self):
        user, _ = self.random.choice(sorted(self.facts.ratings or self.facts.visits))
        assert self.command("events erase", user)
        self.erased.add(user)
        self.forget_erased()

    def forget_erased(self):
        facts = self.facts
        facts.visits = {pair for pair in facts.visits if pair[0] not in self.erased}
        facts.ratings = {k: v for k, v in facts.ratings.items() if k[0] not in self.erased}

    def back_up(self):
        shutil.rmtree(self.home / "saved", ignore_errors=True)
        indexing.backup(self.folder, self.home / "saved")
        self.saved = copy.deepcopy(self.facts)
        self.saved.forgotten |= {word for _, word in self.facts.visits} - self.pages().keys()

    def restore(self):
        """It stops if it would show a hidden page, so what is hidden now stays hidden."""
        if self.saved:
            with suppress(SeealsoError):
                indexing.restore(self.home / "saved", self.folder, replace=True, allow_deletes=True)
                now, self.facts = self.facts, copy.deepcopy(self.saved)
                self.facts.hidden |= now.hidden
                self.forget_erased()

    def writes(self):
        imports = ("sync", "sync", "sync", "add", "replace")
        return [
            *(lambda way=way: self.read_files(way) for way in imports),
            *(self.hide, self.hide, self.unhide, self.remove, self.rename, self.send),
            *(self.edit_live, self.choose, self.visit, self.rate, self.erase),
            *(self.back_up, self.restore, self.index.rebuild),
        ]
