"""Pages and URLs are compared with what each generator really builds."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from seealso.errors import BadInput
from support.programs import require
from support.source_files import by_id, read, targets, text, visible, write

BASE = "https://a.example/x/"


def notes(front_matter):
    """Each note's text names its file, so that it can be found again in the built site."""
    return {
        name: f"---\n{fields}\n---\nMARK({name.encode().hex()})\n"
        for name, fields in front_matter.items()
    }


HUGO = notes({
    "content/_index.md": "title: Home", "content/posts/İzmir c++.md": "title: A\ndate: 2020-03-04",
    "content/posts/later.md": "title: B\ndate: 2999-01-01", "content/posts/d.md": "draft: true",
    "content/holt/index.md": "", "content/holt/resource.md": "", "content/holt/index.tr.md": "",
    "content/wip/_index.md": "cascade: {draft: true}", "content/wip/a.md": "",
    "content/docs/_index.md": "cascade: [{_target: {path: /docs/next*}, draft: true}]",
    "content/docs/README.md": "", "content/docs/next.md": "", "content/private/a.md": "",
    "content/parts/index.md": "headless: true", "content/old.md": "expiryDate: 2001-01-01",
}) | {
    "hugo.toml": f'baseURL = "{BASE}"\nbuildFuture = true\nignoreFiles = ["private/"]\n'
    'theme = "own"\n[permalinks]\nposts = "/:year/:monthname/:slug/"\n'
    "[languages.tr]\nweight = 1\n[languages.en]\nweight = 2\n[build]\nwriteStats = true",
    "content/links.md": '---\n---\n[a]({{< ref "holt" >}}) {{< note >}}%%b\n\nc%%{{< /note >}} '
    f"[d]({BASE}docs/readme/) MARK({b'content/links.md'.hex()})",
    "themes/own/layouts/shortcodes/note.html": "{{ .Inner }}",
    "layouts/_default/single.html": "{{ .Content }}",
    "layouts/_default/list.html": "{{ .Content }}",
}  # fmt: skip
JEKYLL = notes({
    "_posts/2020-01-06-late one.md": "date: 2020-01-06 23:30:00 +0000\ncategory: River life",
    "_posts/2020-01-02-old.html": "title: Old", "_posts/2999-01-01-later.md": "",
    "_posts/undated.md": "", "_posts/2020-01-03-no.md": "published: false", "_drafts/a.md": "",
    "_pages/guide.md": "permalink: /g/", "a/README.md": "", "a/_wip/b.md": "", "plans/c.md": "",
    "_birds/heron.md": "", "_secret/d.md": "", "notes/e.md": "",
}) | {
    "_config.yml": "url: https://a.example\nbaseurl: /x\ntimezone: Asia/Tokyo\ninclude: [_pages]\n"
    "exclude: [notes]\ncollections: {birds: {output: true}, secret: {}}\n"
    "defaults: [{scope: {path: plans}, values: {published: false}}]",
    "LICENSE.md": "Copied as it is.",
}  # fmt: skip
MKDOCS = notes({
    "text/index.md": "", "text/_parts/a b.md": "title: A", "text/wip/b.md": "",
    "text/guide/README.md": "", "text/c.tmp.md": "", "text/templates/d.md": "",
}) | {
    "base.yml": "draft_docs: wip/\nexclude_docs: '*.tmp.md'",
    "mkdocs.yml": f"INHERIT: base.yml\nsite_name: A\nsite_url: !ENV [NOT_SET, '{BASE}']\n"
    "docs_dir: text\nuse_directory_urls: false",
}  # fmt: skip
SITES = {
    "hugo": (HUGO, ["hugo", "-d"], "content/"),
    "jekyll": (JEKYLL, ["jekyll", "build", "-d"], ""),
    "mkdocs": (MKDOCS, [sys.executable, "-m", "mkdocs", "build", "-d"], "text/"),
}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def every_hugo():
    """CI has an old one and a current one on the PATH."""
    found = (shutil.which("hugo", path=folder) for folder in os.get_exec_path())
    return sorted({os.path.realpath(program) for program in found if program}) or ["hugo"]


@pytest.fixture(params=every_hugo())
def hugo(request, monkeypatch):
    require("hugo")
    monkeypatch.setenv("PATH", str(Path(request.param).parent), prepend=os.pathsep)


@pytest.mark.parametrize("generator", ["jekyll", "mkdocs"])
def test_pages_and_urls_are_those_of_the_built_site(tmp_path, generator):
    assert_read_as_built(tmp_path, generator)


def test_pages_and_urls_are_those_that_hugo_builds(tmp_path, hugo):
    assert_read_as_built(tmp_path, "hugo")


def assert_read_as_built(tmp_path, generator):
    files, build, content = SITES[generator]
    require(build[0])
    before = snapshot(site := write(tmp_path / "site", files))
    pages = by_id(read(site))
    assert snapshot(site) == before
    assert by_id(read(shutil.make_archive(tmp_path / "a", "gztar", site))) == pages

    subprocess.run([*build, tmp_path / "built"], cwd=site, check=True, capture_output=True)
    built = {
        bytes.fromhex(mark).decode().removeprefix(content).rpartition(".")[0]: BASE
        + path.relative_to(tmp_path / "built").as_posix().removesuffix("index.html")
        for path in (tmp_path / "built").rglob("*.html")
        for mark in re.findall(r"MARK\((\w+)\)", path.read_text())
    }
    found = {
        id_: unquote(page.url).removesuffix("index.html")
        for id_, page in pages.items()
        if not page.hidden
    }
    assert found == built and len(built) >= 3
    assert not any(page.entries for page in pages.values() if page.hidden)


def test_hugos_languages_and_links(tmp_path, hugo):
    pages = by_id(read(write(tmp_path, HUGO)))
    assert (pages["holt/index.tr"].scope, pages["holt/index"].language) == ("tr", "en")
    assert targets(pages["links"]) == ["holt/index", "docs/README"]
    assert text(pages["links"]).startswith("a %%b c%% d")
    assert visible(read(tmp_path / "content/docs")) == {"_index", "README"}


def test_hugo_with_a_host_and_a_folder_for_each_language(tmp_path, hugo):
    languages = "".join(
        f'[{name}]\nbaseURL = "https://{name}.example/"\ncontentDir = "content/{name}"\n'
        for name in ("en", "tr")
    )
    files = notes({"content/en/a.md": "", "content/tr/b.md": ""}) | {
        "config/_default/config.toml": '[[module.imports]]\npath = "own"',
        "config/_default/languages.toml": languages,
        "themes/own/layouts/page/single.json": "{{ div 2 0 }}",
    }
    assert {(page.id, page.url, page.scope) for page in read(write(tmp_path, files))} == {
        ("en/a", "https://en.example/a/", "en"),
        ("tr/b", "https://tr.example/b/", "tr"),
    }


@pytest.mark.parametrize(
    ("settings", "folders", "ids"),
    [('contentDir = "text"', ["text"], {"a"}),
     ('[languages.en]\ncontentDir = "content/en"', ["content/en"], {"a"}),
     ('[languages.en]\ncontentDir = "text/en"\n[languages.es]\ncontentDir = "text/es"',
      ["text/en", "text/es"], {"en/a", "es/a"})],
)  # fmt: skip
def test_every_hugo_gives_the_same_ids(tmp_path, hugo, settings, folders, ids):
    files = notes({f"{folder}/a.md": "" for folder in folders})
    assert visible(read(write(tmp_path, files | {"hugo.toml": settings}))) == ids


def test_jekylls_titles(tmp_path):
    require("jekyll")
    post = by_id(read(write(tmp_path, JEKYLL)))["_posts/2020-01-06-late one"]
    assert (post.title, post.categories) == ("Late one", ("River life",))
    assert post.date == "2020-01-07T08:30:00+09:00"


def test_a_sites_own_code_is_never_run(tmp_path, hugo):
    require("jekyll")
    mark = tmp_path / "ran"
    sites = {
        "hugo": {"hugo.toml": "", "content/a.md": "---\n---\n{{< s >}}",
                 "layouts/shortcodes/s.html": "{{ div 2 0 }}",
                 "layouts/index.html": "{{ div 2 0 }}"},
        "jekyll": {"_config.yml": "plugins: [absent]\ntheme: absent", "_layouts/a.html": "",
                   "a.md": "---\n---\na", "_plugins/a.rb": f"File.write('{mark}', '')"},
        "mkdocs": {"docs/a.md": "a", "hook.py": f"open('{mark}', 'w')",
                   "mkdocs.yml": "hooks: [hook.py]\nplugins: [absent]\ntheme: absent\n"
                   f"x: !!python/object/apply:os.mkdir ['{mark}']"},
    }  # fmt: skip
    for name, files in sites.items():
        assert visible(read(write(tmp_path / name, files))) == {"a"}
    assert not mark.exists()


@pytest.mark.parametrize(
    ("files", "built", "step"),
    [({"hugo.toml": "", "content/a.md": "a"}, "public", "Install Hugo, or run `hugo`"),
     ({"_config.yml": "", "_posts/2020-01-01-a.md": "a"}, "_site", "Install Jekyll"),
     ({"mkdocs.yml": "plugins: [{exclude: {}}]", "docs/a.md": "a"}, "site", "Run `mkdocs build`"),
     ({"conf.py": "", "index.rst": "", "a.md": "a"}, "_build/html", "Run `make html`"),
     ({".eleventy.js": "", "package.json": "{}", "a.md": "a"}, "_site", "Run `npm run build`")],
)  # fmt: skip
def test_the_built_site_answers_where_the_generator_cannot(
    tmp_path, monkeypatch, files, built, step
):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match=step):
        read(write(tmp_path, files))
    assert len(read(tmp_path, format="notes")) == 1
    warnings = []
    pages = read(write(tmp_path, {f"{built}/b/index.html": "<p>b"}), warnings)
    assert [(page.id, page.url) for page in pages] == [("b/index.html", "/b/")]
    assert f"{built}/ as it was last built" in warnings[0]


def test_hugos_content_adapters_need_the_built_site(tmp_path, hugo):
    with pytest.raises(BadInput, match=r"content/_content\.gotmpl, which is never run"):
        read(write(tmp_path, {"hugo.toml": "", "content/_content.gotmpl": ""}))


def test_broken_settings_stop_the_reading(tmp_path):
    with pytest.raises(BadInput, match=r"MkDocs cannot read the site: .*line 1"):
        read(write(tmp_path, {"mkdocs.yml": "a: b: c", "docs/a.md": "a"}))


@pytest.mark.parametrize(
    "name",
    ["blog_posts/b.md", "_posts/2020-01-01-b.md", "_index.md", "_config.yml", "hugo.toml",
     "mkdocs.yml", "config.json", "conf.py", "content/b.md"],
)  # fmt: skip
def test_one_name_makes_no_site(tmp_path, name):
    pages = by_id(read(write(tmp_path, {"_inbox/a.md": "An #otter", name: "title: x"})))
    assert (pages["_inbox/a"].categories, pages["_inbox/a"].url) == (("otter",), None)


def test_docusaurus_before_it_is_built(tmp_path):
    holt = 'import {\n  Tabs,\n} from "@theme/Tabs";\n\n# Holt\n\n{/* ask */}\n\nA den.'
    files = {"docusaurus.config.js": "", "docs/01-holt.mdx": holt, "docs/_part.md": "x"}
    warnings = []
    (page,) = read(write(tmp_path, files | {"README.md": "x"}), warnings)
    assert (page.title, text(page), page.url) == ("Holt", "A den.", None)
    assert "npm run build" in warnings[0]
