"""What a store should hold after any changes, written plainly and with no regard for speed."""

import copy
import re
from dataclasses import dataclass, field

from seealso.changes import Block, DeleteEntry, DeletePage, Hide, NeverRecommend, Pin, Rename
from seealso.pages import Entry, Link, Page


class Refused(Exception):
    pass


@dataclass
class ModelPage:
    title: str
    aliases: set = field(default_factory=set)
    former_titles: set = field(default_factory=set)
    entries: list = field(default_factory=list)
    hidden: bool = False


@dataclass
class Model:
    """Changes name pages by id."""

    pages: dict = field(default_factory=dict)
    hides: set = field(default_factory=set)
    never: set = field(default_factory=set)
    pins: set = field(default_factory=set)
    blocks: set = field(default_factory=set)
    earlier_ids: dict = field(default_factory=dict)

    def after(self, changes):
        model = copy.deepcopy(self)
        for change in changes:
            model.apply(change)
        return model

    def apply(self, change):
        match change:
            case Page():
                self.put(change)
            case DeletePage(page_id):
                del self.pages[page_id]
            case DeleteEntry(entry_id):
                self.drop_entry(entry_id)
            case Rename(page_id, title):
                self.rename(page_id, title)
            case Hide(page_id, True):
                self.hides |= {page_id} | (self.earlier_ids.get(page_id, set()) - set(self.pages))
            case Hide(page_id, False):
                self.hides -= {page_id} | (self.earlier_ids.get(page_id, set()) - set(self.pages))
            case NeverRecommend(page_id, on):
                (self.never.add if on else self.never.discard)(page_id)
            case Pin(one, other) | Block(one, other) if one == other:
                raise Refused
            case Pin(one, other, on):
                (self.pins.add if on else self.pins.discard)((one, other))
            case Block(one, other, on):
                (self.blocks.add if on else self.blocks.discard)(frozenset((one, other)))

    def put(self, record):
        page = self.pages.setdefault(record.id, ModelPage(record.title))
        whole = not record.entries or any(entry.id is None for entry in record.entries)
        if whole:
            page.entries, page.aliases = [], set(page.former_titles)
        if whole or record.title != record.id:
            page.title = record.title
        page.aliases = (page.aliases | (set(record.aliases) - {record.title})) - {page.title}
        page.former_titles &= page.aliases
        if record.hidden is not None:
            page.hidden = record.hidden
        for entry in record.entries:
            if whole and record.hidden:
                entry = Entry("", entry.id)
            ids = [old.id for old in page.entries]
            if entry.id is not None and entry.id in ids:
                page.entries[ids.index(entry.id)] = entry
            else:
                self.drop_entry(entry.id)
                page.entries.append(entry)

    def drop_entry(self, entry_id):
        for page in self.pages.values():
            page.entries = [old for old in page.entries if old.id is None or old.id != entry_id]

    def rename(self, old_id, title):
        page = self.pages[old_id]
        if page.title == title:
            return
        new_id = title if old_id == page.title else old_id
        if new_id != old_id and new_id in self.pages:
            raise Refused
        page.aliases = (page.aliases | {page.title}) - {title}
        page.former_titles = (page.former_titles | {page.title}) - {title}
        page.title = title
        if new_id == old_id:
            return
        self.pages[new_id] = self.pages.pop(old_id)
        self.earlier_ids[new_id] = self.earlier_ids.pop(old_id, set()) | {old_id}
        if old_id in self.hides:
            self.hides.add(new_id)

        def moved(ids):
            return [new_id if page_id == old_id else page_id for page_id in ids]

        # The choices about a deleted page that had the new id do not pass to this one.
        self.never = set(moved(self.never - {new_id}))
        self.pins = {tuple(moved(pair)) for pair in self.pins if new_id not in pair}
        self.blocks = {frozenset(moved(pair)) for pair in self.blocks if new_id not in pair}

    def visible(self):
        return {name for name, page in self.pages.items() if not page.hidden} - self.hides

    def resolve(self, target):
        """The id that a link leads to, or the empty string."""
        visible = self.visible()
        bare = re.sub(r"#\w+$", "", target)
        for name in (target, bare):
            for spelling in (str, str.lower):
                fitting = [
                    (page_id not in visible, kind, page_id)
                    for page_id, page in self.pages.items()
                    for kind, names in enumerate(([page_id], [page.title], page.aliases))
                    if spelling(name) in map(spelling, names)
                ]
                if fitting:
                    return min(fitting)[2]
        return ""

    def links(self):
        return sorted(
            (page_id, target, self.resolve(target))
            for page_id, page in self.pages.items()
            for entry in page.entries
            for target in re.findall(r"\[\[(.*?)]]", entry.text) + [x.target for x in entry.links]
        )

    def edges(self):
        """The links that a reader sees, as pairs of ids."""
        visible = self.visible()
        return {(a, b) for a, _, b in self.links() if a != b and {a, b} <= visible}


NAMES = ["otter", "Otter", "OTTER", "holt", "Holt", "C", "C#", "kiln", "glaze", "trout", "a/b", "7"]
WORDS = ["river", "bank", "fish", "clay", "fire", "swims", "pottery", "income", "dens", "boats"]


def random_page(random):
    def target():
        return random.choice(NAMES) + random.choice(["", "", "", "#part"])

    def an_entry(entry_id):
        words = random.choices(WORDS, k=random.randint(0, 5))
        words += [f"[[{name}]]" for name in dict.fromkeys(target() for _ in range(2))]
        listed = (Link(target()),) if random.random() < 0.3 else ()
        return Entry(" ".join(words), entry_id, links=listed)

    ids = random.sample([None, None, None, "e1", "e2", "e3", "e4"], random.choice([0, 1, 1, 1, 2]))
    return Page(
        random.choice(NAMES),
        tuple(map(an_entry, ids)),
        id=random.choice(["", "", "", "p1", "p2", "kiln"]),
        aliases=tuple(random.sample(NAMES, random.choice([0, 0, 1, 2]))),
        hidden=random.choice([None, None, None, None, False, False, True]),
    )


def random_change(random, model):
    if len(model.pages) < 3 or random.random() < 0.45:
        return random_page(random)
    one, other = random.choices(sorted(model.pages), k=2)
    on = random.random() < 0.5
    return random.choice(
        [
            DeletePage(one),
            DeletePage(one),
            DeleteEntry(f"e{random.randint(1, 4)}"),
            Rename(one, random.choice(NAMES)),
            Rename(one, random.choice(NAMES)),
            Hide(one, on),
            Hide(one, False),
            NeverRecommend(one, on),
            Pin(one, other, on),
            Block(one, other, on),
        ]
    )


def random_batch(random, model):
    """Up to three changes, and the model after them; None for a batch that must be refused."""
    batch = []
    for _ in range(random.randint(1, 3)):
        change = random_change(random, model)
        if batch and isinstance(change, Page) and isinstance(batch[-1], Page):
            break  # Pages in a row are merged, which other tests cover.
        batch.append(change)
        try:
            model = model.after([change])
        except Refused:
            return batch, None
    return batch, model
