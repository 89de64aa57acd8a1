"""The examples in the docs, run as they are printed."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import pytest
import yaml

from seealso_server import Server
from support.programs import require
from support.source_files import write

DOCS = Path(__file__).parents[2] / "docs"
POSTS = {
    "otter": ("Otter", "The otter hunts fish in the river and sleeps in a holt on the bank."),
    "holt-v1.2": ("Holt <b>& den", "A holt is the den of an otter, dug in the river bank."),
    "tax": ("Tax form", "Send your tax form to the office before April."),
    "secret": ("Secret", "An otter has a second holt by the river, on the far bank."),
}
# The configuration, the layout, where a post goes, and the built page of "otter" with its link.
SITES = {
    "Hugo": (
        {
            "hugo.toml": 'baseURL = "https://example.org/blog/"',
            "layouts/_default/single.html": '{{ partial "related.html" . }}',
        },
        "content/posts/{}/index.md",
        ("public/posts/otter/index.html", "https://example.org/blog/posts/holt-v1.2/"),
    ),
    "Jekyll": (
        {
            "_config.yml": "url: https://example.org\nbaseurl: /blog\npermalink: /:title/",
            "_layouts/post.html": "{% include related.html %}",
        },
        "_posts/2020-01-01-{}.md",
        ("_site/otter/index.html", "https://example.org/blog/holt-v1.2/"),
    ),
    "MkDocs": (
        {"mkdocs.yml": "site_name: Rivers\ndraft_docs: secret.md\nhooks: [related.py]"},
        "docs/{}.md",
        ("site/otter/index.html", "../holt-v1.2/"),
    ),
}


def section(page, heading):
    return (DOCS / page).read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_lines(seealso, script):
    for line in script.splitlines():
        if line.startswith("seealso "):
            seealso(*shlex.split(line)[1:])
        else:
            subprocess.run(line, shell=True, check=True)


@pytest.mark.parametrize("generator", SITES)
def test_a_generator_shows_the_lists(seealso, tmp_path, monkeypatch, generator):
    require(generator.lower())
    recipe = section("guides/static-sites.md", generator)
    files, post_path, (built, link) = SITES[generator]
    name, template = re.search(r"^`(\S+)`.*:\n\n```\S+\n((?s:.*?))```", recipe, re.M).groups()
    files = files | {name: template}
    for slug, (title, text) in POSTS.items():
        state = "draft: true\npublished: false\n" if slug == "secret" else ""
        files[post_path.format(slug)] = f'---\ntitle: "{title}"\nlayout: post\n{state}---\n{text}'
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")

    for _ in range(2):  # The second time, the folder also holds the index and the built site.
        run_lines(seealso, blocks(recipe, "sh")[0])
        listed = Path(built).read_text().partition("See also")[2].partition("</ul>")[0]
        assert re.findall(r'<a href="(.*?)">(.*?)</a>', listed) == [
            (link, "Holt &lt;b&gt;&amp; den")
        ]


def test_the_deployment_recipe(seealso, tmp_path, monkeypatch):
    require("hugo")
    (workflow,) = blocks(section("guides/static-sites.md", "Do it on every deployment"), "yaml")
    script = yaml.safe_load(workflow)["jobs"]["site"]["steps"][-1]["run"]
    build, _, update, _, first, _, inject = map(str.strip, script.splitlines())
    files = {
        "hugo.toml": 'baseURL = "https://example.org/blog/"',
        "layouts/_default/single.html": "<main><h1>{{ .Title }}</h1>{{ .Content }}</main>",
    }
    for slug, (title, text) in POSTS.items():
        state = f"draft: {slug == 'secret'}"
        files[f"content/{slug}.md"] = f'---\ntitle: "{title}"\n{state}\n---\n{text}'
    monkeypatch.chdir(write(tmp_path, files))

    for step in (first, update, "seealso index . --out .seealso --replace --allow-deletes"):
        run_lines(seealso, f"{build}\n{step}\n{inject}")
        links = re.findall(
            r'<a href="(.*?)">(.*?)</a>', Path("public/otter/index.html").read_text()
        )
        assert [(urljoin("/blog/otter/", href), title) for href, title in links] == [
            ("/blog/holt-v1.2/", "Holt &lt;b&gt;&amp; den")
        ]


def test_the_back_end_recipe(own_wiki):
    recipe, site = section("guides/static-sites.md", "A site's back end"), {}
    with Server(own_wiki, port=0, http_port=0, workers=1) as server:
        exec(blocks(recipe, "python")[0].replace("127.0.0.1:50051", server.address), site)
        site["on_save"](
            "p1", "Mink", "The mink hunts fish on the river bank like an [[Otter]].", "/m"
        )
        assert "Otter" in [page.id for page in site["see_also"]("p1")]
        site["on_delete"]("p1")
        assert site["see_also"]("p1") == []
        if shutil.which("curl"):
            curl = blocks(recipe, "sh")[0].replace("http://127.0.0.1:50052", server.url)
            direct = os.environ | {"no_proxy": "127.0.0.1"}
            assert b'"Holt"' in subprocess.check_output(curl, shell=True, env=direct)
        site["client"].close()


@pytest.mark.parametrize(
    ("command", "heading"),
    [
        ("related", "One page's list"),
        ("export", "Every page's list"),
        ("similarity", "Score pairs of pages"),
    ],
)
def test_the_examples_of_a_command_run(seealso, wiki, tmp_path, monkeypatch, command, heading):
    shutil.copytree(wiki, tmp_path / "seealso-demo/wiki")
    monkeypatch.chdir(tmp_path)
    [script] = blocks(section("guides/ask-for-lists.md", heading), "sh")
    assert f"seealso {command} " in script
    run_lines(seealso, script)
