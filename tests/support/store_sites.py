"""Small sites, and plain views of what a store holds."""

import json
from random import Random

import numpy as np
from click.testing import CliRunner

from seealso.pages import Entry, Page
from seealso.storage.reads.whole_pages import stored_pages
from seealso.storage.store import Store
from seealso.storage.writes.batches import apply_changes
from seealso_cli.main import main


def page(title, text="", **fields):
    return Page(title, (Entry(text),), **fields)


def entry(title, entry_id, text="", **fields):
    return Page(title, (Entry(text, entry_id),), **fields)


def prose(seed, words=60):
    """A text that is like no other."""
    random = Random(seed)
    return " ".join("".join(random.choices("abcdefghiklmnoprstu", k=6)) for _ in range(words))


RIVER_SITE = (
    page("otter", "The otter swims in the river and sleeps in a [[holt]]. It eats [[trout]]."),
    page("holt", "A holt is the den of an otter, dug in a river bank.", aliases=("den",)),
    page("trout", "The trout is a river fish that the [[otter]] and the [[heron]] hunt."),
    page("beaver", "The beaver dams the river and builds a lodge near the [[otter]]."),
    page("kiln", "A kiln fires clay and melts the [[glaze]] on pottery."),
    page("glaze", "Glaze is a glassy coat on pottery, fired in a [[kiln]]."),
    page("tax form", "A tax form lists income and deductions for the revenue office."),
)


def write_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def row(title, text="some words", **fields):
    return {"title": title, "text": text, **fields}


def run(*arguments, fails=False):
    """A command's output, or its errors if it is to fail."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == (1 if fails else 0), result.output
    return result.stderr if fails else result.stdout


def change(folder, *changes, **options):
    with Store.open(folder) as store:
        return apply_changes(store, changes, **options)


def query(folder, statement, *parameters):
    with Store.open(folder) as store, store.read() as snapshot:
        return snapshot._db.execute(statement, parameters).fetchall()


def state(folder):
    with Store.open(folder) as store, store.read() as snapshot:
        return snapshot.state()


def pages_in(folder):
    with Store.open(folder) as store, store.read() as snapshot:
        return {stored.id: stored for stored in stored_pages(snapshot)}


def texts_in(folder):
    return {name: [one.text for one in stored.entries] for name, stored in pages_in(folder).items()}


def visible_in(folder):
    return {page_id for (page_id,) in query(folder, "SELECT id FROM visible_pages")}


def links_in(folder):
    """Each link as its page's id, its target as written, and the id that it leads to."""
    return sorted(
        query(
            folder,
            """SELECT source.id, target, coalesce(goal.id, '') FROM links
            JOIN pages source ON source.key = page LEFT JOIN pages goal ON goal.key = resolved""",
        )
    )


def terms_in(folder):
    """The terms of each page's entries, as text."""
    texts = dict(query(folder, "SELECT id, text FROM terms"))
    terms = {page_id: [] for (page_id,) in query(folder, "SELECT id FROM pages")}
    statement = "SELECT id, terms FROM entry_terms JOIN pages ON key = page ORDER BY entry"
    for page_id, blob in query(folder, statement):
        terms[page_id] += [texts[term] for term in np.frombuffer(blob, "<i4").tolist()]
    return terms
