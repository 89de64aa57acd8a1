"""The examples of each page run in their order, as they are printed."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from seealso_cli.main import main
from support.doc_examples import ROOT, commands, examples, run_command
from support.doc_sites import make_sites
from support.programs import require
from support.running_server import serving
from support.small_site import ROBOTS, article, sitemap, small_site

PAGES = [
    "README.md",
    "docs/tutorial.md",
    *sorted(f"docs/guides/{page.name}" for page in (ROOT / "docs/guides").glob("*.md")),
    "docs/reference/python.md",
    "docs/reference/api.md",
]
# test_recipes.py and server/test_other_languages.py run the examples under these headings.
RUN_ELSEWHERE = ("Hugo", "Jekyll", "MkDocs", "Node, grpcurl and other languages")
# These need a registry, a container engine or a database's server, or never end. One server stands
# in for `serve`.
NOT_RUN = (
    "pip install ",
    "python3 -m venv ",
    "make ",
    "docker ",
    "seealso serve ",
    "seealso index postgresql:",
)
# Surprise needs a compiler to install, so only the benchmarks have it. Its example is compiled.
NOT_INSTALLED = "from surprise import"
NOT_CODE = ("text", "json", "csv", "diff", "html", "yaml", "ini", "nginx", "php")
ADDRESS = re.compile(r"http://127\.0\.0\.1:50052|127\.0\.0\.1:50051")
LIVE_SITE = re.compile(r"(?<=seealso index )https://\w+\.example")


@pytest.fixture(scope="module")
def sites(wiki, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    make_sites(folder, wiki)
    return folder


@pytest.fixture(scope="module")
def server(wiki, tmp_path_factory):
    folder = shutil.copytree(wiki, tmp_path_factory.mktemp("served") / "wiki.index")
    with serving(folder, auto_rebuild=False) as running:
        yield running


@pytest.fixture(scope="module")
def live_site():
    with small_site() as site:
        site.answers = {f"/{number}/": article(number) for number in range(12)}
        listed = sitemap(dict.fromkeys(site.url + path for path in site.answers))
        site.answers |= {"/sitemap.xml": listed, "/robots.txt": ROBOTS}
        yield site


@pytest.fixture
def run(seealso, sites, server, live_site, tmp_path, monkeypatch):
    """Runs examples among the sites' files, and gives the names that their Python defined."""
    require("curl", "openssl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def with_our_server(match):
        return server.url if match[0].startswith("http") else server.address

    def run_all(found):
        text = "".join(example.text for example in found)
        built = re.findall(r"seealso index .*--out (\S+)", text)
        for path in sites.iterdir():
            if path.name in text and path.name not in built:
                (shutil.copytree if path.is_dir() else shutil.copy)(path, path.name)
        names = {}
        for example in found:
            example = example._replace(text=ADDRESS.sub(with_our_server, example.text))
            example = example._replace(text=LIVE_SITE.sub(live_site.url, example.text))
            if example.file:
                Path(example.file).write_text(example.text, "utf-8")
            elif example.language == "python":
                code = compile(example.text, example.heading, "exec")
                if NOT_INSTALLED not in example.text:
                    exec(code, names)
            elif example.language not in NOT_CODE:
                assert example.language in ("sh", "console")
                for line, shown in commands(example):
                    check_command(seealso, line, shown)
        return names

    return run_all


def check_command(seealso, line, shown):
    if line.startswith(NOT_RUN):
        if arguments := re.search(r"(?:^|\s)seealso ([a-z].*)", line):
            name, *rest = shlex.split(arguments[1], comments=True)
            main.get_command(click.Context(main), name).make_context(name, rest)
        return
    printed = run_command(seealso, line.replace("curl ", "curl --fail-with-body --silent ", 1))
    if line.startswith("seealso related "):
        assert "Score" in printed, f"{line} lists nothing"
    if shown:
        assert wording(shown.splitlines()[0]) in wording(printed), line


def wording(output):
    """The words without figures and plurals, which differ from site to site."""
    return re.sub(r"[\d\W]+|s\b", "", output)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_a_page_run(run, page, capsys):
    found = [each for each in examples(page) if each.heading not in RUN_ELSEWHERE]
    assert found
    names = run(found)
    if page.endswith("api.md"):
        assert "Otter mug 12" in capsys.readouterr().out
    if page.endswith("static-sites.md"):
        names["on_save"]("p1", "Stoat", "It hunts fish by the river like an [[Otter]].", "/s")
        assert "Otter" in [other.id for other in names["see_also"]("p1")]
        names["on_delete"]("p1")
        assert names["see_also"]("p1") == []
        names["client"].close()
