import codecs
import errno
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from seealso import Index
from seealso.accepted_links import AcceptedLinks
from seealso.changes import JudgeLink
from seealso.indexing import build_index, sync
from seealso_cli.main import main

OTTER = """---
title: Otter
summary: It has a holt.
---
## The holt

Run `holt` or read [a book](https://books.example/holt).  \t
It swims in the {river}. A female raises cubs in a holt, and leaves the holt at dusk."""


def run(*arguments, code=0, answer=None):
    result = CliRunner().invoke(main, ["apply-links", *map(str, arguments)], input=answer)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture
def site(tmp_path):
    """`site(river link)` indexes three notes, and accepts a link from the otter to its holt."""

    def make(river="[[River|river]]", encode=str.encode, holt="dens/Holt"):
        notes = {
            "animals/Otter": OTTER.replace("{river}", river).replace("summary", "note"),
            holt: "# Holt\n\nThe den of an otter.\n",
            "places/River": "Water that flows.\n",
        }
        for name, text in notes.items():
            (path := tmp_path / "site" / f"{name}.md").parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(encode(text))
        build_index(tmp_path / "site", tmp_path / "index", language="en")
        with Index(tmp_path / "index") as index:
            index.apply([JudgeLink("Otter", "Holt", "accepted")])
        return tmp_path / "index", tmp_path / "site", tmp_path / "site/animals/Otter.md"

    return make


@pytest.mark.parametrize(
    ("river", "holt"),
    [
        ("[[River|river]]", "[[Holt|holt]]"),
        ("[[places/River]]", "[[dens/Holt|holt]]"),
        ("[river](../places/River.md)", "[holt](../dens/Holt.md)"),
        ("[river](/places/River)", "[holt](/dens/Holt)"),
        ('[river]({{< ref "places/River.md" >}})', '[holt]({{< ref "dens/Holt.md" >}})'),
        ("river", "[holt](../dens/Holt.md)"),
    ],
)
def test_the_link_takes_the_sites_style(site, river, holt):
    index, folder, otter = site(river)
    before = otter.read_text()
    run(index, folder, "--yes")
    assert otter.read_text() == before.replace("cubs in a holt", f"cubs in a {holt}")
    assert "has this link already" in run(index, folder, "--yes").stderr


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
)
def test_no_other_byte_changes(site, encode):
    index, folder, otter = site("[river](../places/River.md)", encode, holt="dens/Its home (old)")
    otter.chmod(0o640)
    run(index, folder, "--yes")
    text = OTTER.replace("{river}", "[river](../places/River.md)").replace("summary", "note")
    link = "cubs in a [holt](../dens/Its%20home%20%28old%29.md)"
    assert otter.read_bytes() == encode(text.replace("cubs in a holt", link))
    assert otter.stat().st_mode & 0o777 == 0o640


def test_it_shows_a_diff_and_writes_only_when_told_to(site):
    index, folder, otter = site()
    before = otter.read_bytes()
    for flags, answer in (((), None), ((), "n\n"), (("--dry-run", "--yes"), None)):
        result = run(index, folder, *flags, answer=answer)
        assert "+++ b/animals/Otter.md" in result.stdout and "[[Holt|holt]]" in result.stdout
        assert otter.read_bytes() == before
    run(index, folder, answer="y\n")
    assert b"[[Holt|holt]]" in otter.read_bytes()


def test_a_file_that_has_changed_is_skipped(site, monkeypatch):
    index, folder, otter = site()
    before = otter.read_text()
    otter.write_text(before + " It is shy.")
    assert "has changed since it was indexed" in run(index, folder, "--yes").stderr
    assert otter.read_text() == before + " It is shy."

    otter.write_text(before)
    monkeypatch.setattr("click.confirm", lambda *_, **__: otter.write_text("Saved meanwhile."))
    assert "changed while the diff was shown" in run(index, folder).stderr
    assert otter.read_text() == "Saved meanwhile."


def test_the_link_stays_with_the_sentence_that_was_accepted(site):
    index, folder, otter = site()
    accept = ["suggest-links", str(index), "--accept", "Otter", "Holt"]
    assert CliRunner().invoke(main, accept).exit_code == 0
    text = otter.read_text().replace("Run `holt`", "A holt is the den of an otter.\n\nRun `holt`")
    otter.write_text(text.replace("raises cubs", "sleeps"))
    sync(index, folder)
    assert "add it by hand" in run(index, folder, "--yes").stderr
    with Index(index) as opened:
        assert [(row["linked"], row["words"]) for row in AcceptedLinks(opened).rows()[0]] == [
            (False, "")
        ]
    otter.write_text(text)
    sync(index, folder)
    run(index, folder, "--yes")
    assert otter.read_text() == text.replace("cubs in a holt", "cubs in a [[Holt|holt]]")


def test_a_wiki_gets_its_edits_as_a_file(site, tmp_path):
    index, _, otter = site()
    assert "--export" in run(index, otter, code=1).stderr
    run(index, "--export", tmp_path / "edits.json")
    (edit,) = json.loads((tmp_path / "edits.json").read_text())
    assert (edit["source_title"], edit["markup"]) == ("Otter", "[[holt]]")
    assert edit["edited_sentence"].startswith("A female raises cubs in a [[holt]], and")


def test_an_unreadable_note_or_folder_is_reported_and_stops_nothing(site, monkeypatch):
    index, folder, otter = site()
    (locked := folder / "locked [1] *.md").write_text("Only its owner may read it.")
    (closed := folder / "places" / "closed").mkdir()

    def refusing(opener):  # Root can read a file of any mode.
        def opened(path, *arguments, **options):
            if str(path) in (str(locked), str(closed)):
                raise PermissionError(errno.EACCES, "Permission denied", path)
            return opener(path, *arguments, **options)

        return opened

    monkeypatch.setattr(Path, "open", refusing(Path.open))
    monkeypatch.setattr("builtins.open", refusing(open))
    monkeypatch.setattr("os.scandir", refusing(os.scandir))
    told = run(index, folder, "--yes").stderr
    assert all(f"{path}: left as it was: Permission denied" in told for path in (locked, closed))
    assert "[[Holt|holt]]" in otter.read_text()
