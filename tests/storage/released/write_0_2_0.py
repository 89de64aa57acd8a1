"""Writes 0.2.0.tar.xz: an index of invented pages, and what its release said that it holds.

It was run with the Python of commit 859ed6a, whose modules it imports. Do not run it again with a
later one: the point is that those very bytes keep opening.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from seealso import Entry, Index, Page
from seealso.changes import DeletePage, Hide, JudgeLink, Pin, Rename, SetFields
from seealso.events import Event, Events, Impression
from seealso.study import invitations, questionnaire

TOPICS = {
    "River": ("otter", "heron", "trout", "beaver", "willow", "weir", "newt"),
    "Pottery": ("kiln", "glaze", "clay", "slip", "wheel", "bisque", "raku"),
}
REPORTS = {
    "dump.jsonl": "dump index",
    "answers.csv": "study answers index",
    "ratings.json": "ratings recommend index user1 --json",
    "trending.json": "trending index --json",
    "events.json": "events status index --json",
    "clicks.json": "events clicks index --json",
}


def seealso(line):
    command = [Path(sys.executable).with_name("seealso"), *line.split()]
    return subprocess.run(command, cwd=home, check=True, stdout=subprocess.PIPE, text=True).stdout


rows = [
    {
        "title": name,
        "text": f"The {name} belongs to the {topic.lower()}, like the [[{names[at - 1]}]].",
        "categories": [topic],
        "url": f"https://wiki.example/{name}/",
        "fields": {"price": at + 0.5, "in_stock": at % 2 == 0, "tags": [topic, name]},
    }
    for topic, names in TOPICS.items()
    for at, name in enumerate(names)
]
rows += [
    {"title": "Çömlek", "id": "p7", "entry_id": "e1", "date": "2020-02-29", "text": "A clay pot."},
    {"title": "Layoffs", "text": "The otter keeper is dismissed.", "internal": True},
    {"title": "Plans", "text": "We mean to drain the river and sell the weir before the winter."},
]
names = [name for names in TOPICS.values() for name in names]
items = ["item,title,page", *(f"i-{name},The {name},{name}" for name in names), "i-mink,Mink,mink"]
ratings = ["user,item,rating"] + [
    f"user{user},i-{name},{5 - 3 * ((user + at // 7) % 2) - (user + at) % 2}"
    for user in range(8)
    for at, name in enumerate(names)
    if (user + at) % 4
]

with tempfile.TemporaryDirectory() as folder:
    home = Path(folder)
    lines = (json.dumps({"internal": False} | row) + "\n" for row in rows)
    (home / "site.jsonl").write_text("".join(lines))
    (home / "items.csv").write_text("\n".join(items))
    (home / "ratings.csv").write_text("\n".join(ratings))
    seealso("index site.jsonl --out index --column hidden=internal --encoder none --language en")
    seealso("ratings fit index ratings.csv --items items.csv")
    seealso("study create index --all-pages --targets 4 --subtests 2")
    with Index(home / "index") as index:
        (invitation,) = invitations.invite(index.store, ["Ada"])
        for score in (4, 1, None):
            question = questionnaire.sheet(index.store, invitation.token).question
            questionnaire.answer(index.store, invitation.token, question.pair, score)
        events = Events(index)
        events.expire(100_000)
        # Each page has a number of visitors of its own, by which a test knows its events.
        events.add(
            Event(f"visitor{visitor}", name if at % 3 else f"i-{name}")
            for at, name in enumerate(names)
            for visitor in range(3 + at)
        )
        events.add_impressions(
            Impression(f"visitor{n}", "otter", ["heron", "trout", "kiln"], ["trout"][: n % 2])
            for n in range(12)
        )
        index.apply(
            [
                Page("vole", (Entry("A vole digs by the river, like the [[otter]]."),)),
                SetFields("otter", {"sightings": 12}),
                Rename("trout", "salmon"),
                JudgeLink("heron", "weir", "accepted"),
                Pin("kiln", "bisque"),
                DeletePage("bisque"),
                Rename("willow", "osier"),
                Hide("osier"),
                Hide("Plans"),
                Hide("newt"),
                DeletePage("newt"),
            ],
            "request 1",
        )
    for choice in ("never-recommend wheel", "pin otter kiln", "pin otter clay", "block kiln glaze"):
        seealso(choice.replace(" ", " index ", 1))
    (home / "token.txt").write_text(invitation.token)
    for name, line in REPORTS.items():
        (home / name).write_text(seealso(line))
    # This release lost a row of `subjects` when a page took the id of a deleted one.
    shutil.copytree(home / "index", home / "renamed")
    seealso("remove renamed heron")
    seealso("rename renamed glaze heron")
    with tarfile.open(Path(__file__).with_name("0.2.0.tar.xz"), "w:xz") as archive:
        for path in sorted(home.iterdir()):
            archive.add(path, path.name)
