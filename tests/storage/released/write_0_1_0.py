"""Writes 0.1.0.tar.xz: an index of invented pages, and what its release said that it holds.

It was run with the Python of commit e1534cb, whose modules it imports. Do not run it again with a
later one: the point is that those very bytes keep opening.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from seealso import Entry, Index, Page
from seealso.changes import DeletePage, JudgeLink, Rename
from seealso.study import invitations, rating

TOPICS = {
    "River": ("otter", "heron", "trout", "beaver", "willow", "weir"),
    "Pottery": ("kiln", "glaze", "clay", "slip", "wheel", "bisque"),
}


def seealso(*arguments):
    command = [Path(sys.executable).with_name("seealso"), *arguments]
    return subprocess.run(command, cwd=home, check=True, capture_output=True, text=True).stdout


rows = [
    {
        "title": name,
        "text": f"The {name} belongs to the {topic.lower()}, like the [[{names[at - 1]}]] and the "
        f"[[{names[at - 2].title()}#Uses|{names[at - 2]}s]]. See [[nowhere]].",
        "categories": [topic],
        "aliases": [f"{name} alias"],
        "url": f"https://wiki.example/{name}/",
    }
    for topic, names in TOPICS.items()
    for at, name in enumerate(names)
]
rows += [
    {"title": "Çömlek", "id": "p7", "entry_id": "e1", "date": "2020-02-29", "text": "A clay pot."},
    {"title": "Çömlek", "id": "p7", "entry_id": "e2", "text": "Fired twice.", "links": ["kiln"]},
    {"title": "Layoffs", "text": "The otter keeper is dismissed.", "internal": True},
]
ratings = ["user,item,rating"] + [
    f"user{user},{name},{5 - 3 * ((user + side) % 2) - (user + at) % 2}"
    for user in range(8)
    for side, names in enumerate(TOPICS.values())
    for at, name in enumerate(names)
    if (user + at) % 4
]

with tempfile.TemporaryDirectory() as folder:
    home = Path(folder)
    (home / "site.jsonl").write_text(
        "".join(json.dumps({"internal": False} | row) + "\n" for row in rows)
    )
    (home / "ratings.csv").write_text("\n".join(ratings))
    seealso("index", "site.jsonl", "--out", "index", "--column", "hidden=internal", "--terms", "77")
    seealso("ratings", "fit", "index", "ratings.csv")
    seealso("study", "create", "index", "--all-pages", "--targets", "4", "--subtests", "2")
    with Index(home / "index") as index:
        (invitation,) = invitations.invite(index.store, ["Ada"])
        for score in (4, 1, None):
            question = rating.sheet(index.store, invitation.token).question
            rating.answer(index.store, invitation.token, question.pair, score)
        mink = Page("mink", (Entry("A mink hunts by the river, like the [[otter]]."),))
        judged = JudgeLink("heron", "weir", "rejected")
        index.apply([mink, Rename("trout", "salmon"), DeletePage("bisque"), judged], "request 1")
    for choice in ("hide willow", "never-recommend wheel", "pin otter kiln", "block kiln glaze"):
        command, *titles = choice.split()
        seealso(command, "index", *titles)
    (home / "token.txt").write_text(invitation.token)
    (home / "dump.jsonl").write_text(seealso("dump", "index"))
    (home / "answers.csv").write_text(seealso("study", "answers", "index"))
    (home / "recommended.json").write_text(
        seealso("ratings", "recommend", "index", "user1", "--json")
    )
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz"), "w:xz") as archive:
        for path in sorted(home.iterdir()):
            archive.add(path, path.name)
