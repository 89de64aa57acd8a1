"""The recipes for static sites, run with the real generators."""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
import yaml

from support.doc_examples import examples, run_command
from support.programs import require
from support.source_files import write

GUIDE = "docs/guides/static-sites.md"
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


def run_lines(seealso, script):
    for line in script.splitlines():
        run_command(seealso, line)


@pytest.mark.parametrize("generator", SITES)
def test_a_generator_shows_the_lists(seealso, tmp_path, monkeypatch, generator):
    require(generator.lower())
    script, template = examples(GUIDE, generator)
    files, post_path, (built, link) = SITES[generator]
    files = files | {template.file: template.text}
    for slug, (title, text) in POSTS.items():
        state = "draft: true\npublished: false\n" if slug == "secret" else ""
        files[post_path.format(slug)] = f'---\ntitle: "{title}"\nlayout: post\n{state}---\n{text}'
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")

    for _ in range(2):  # The second time, the folder also holds the index and the built site.
        run_lines(seealso, script.text)
        listed = Path(built).read_text().partition("See also")[2].partition("</ul>")[0]
        assert re.findall(r'<a href="(.*?)">(.*?)</a>', listed) == [
            (link, "Holt &lt;b&gt;&amp; den")
        ]


def test_the_deployment_recipe(seealso, tmp_path, monkeypatch):
    require("hugo")
    (workflow,) = examples(GUIDE, "Do it on every deployment")
    script = yaml.safe_load(workflow.text)["jobs"]["site"]["steps"][-1]["run"]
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
