import json
import shutil

import pytest
from click.testing import CliRunner

from seealso.indexing import build_index
from seealso_cli.commands.demo import DATA
from seealso_cli.main import main

AWKWARD_TITLES = ["ışık", "C++", "a/b c", "007", "7", "=SUM(A1)", "-oid", 'a,"b"', "[red]x\x1b[2J"]


@pytest.fixture(scope="session")
def seealso():
    """Run the command in this process, and require the exit code."""

    def run(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(main, map(str, arguments), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture(scope="session")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "wiki"
    build_index([DATA / "wiki.jsonl"], folder, language="en")
    return folder


@pytest.fixture
def own_wiki(wiki, tmp_path):
    return shutil.copytree(wiki, tmp_path / "wiki")


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """An index of pages whose titles tempt parsers, terminals and spreadsheets; and the titles."""
    folder = tmp_path_factory.mktemp("awkward")
    words = [
        "lamp",
        "wick",
        "flame",
        "soot",
        "glass",
        "brass",
        "chain",
        "shade",
        "smoke",
        "candle",
        "taper",
    ]
    rows = [
        {"title": title, "text": " ".join(words[number : number + 3])}
        for number, title in enumerate(AWKWARD_TITLES)
    ]
    rows.append({"title": "!!!", "text": ""})
    (folder / "pages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    build_index([folder / "pages.jsonl"], folder / "index", language="en")
    return folder / "index", AWKWARD_TITLES
