import io
import shutil
import tarfile
import zipfile

import pytest

from seealso.errors import BadInput, TooLarge
from seealso.pages import Link
from support.source_files import by_id, read, read_file, targets, text, visible, write

VAULT = {
    "Otter.md": "---\ntags: [mammal]\naliases:\n  - Lutra\n---\nAn **otter** #river %%mine%%\n"
    "## Home\n[[Holt|Its den]], [map](b/My%20Map.md), `[[Code]]` ![[Plan]] ![[a.png]] [[Later]]",
    "a/Holt.md": "[[Notes]] [[b/Notes#Top]] [up](../Otter.md) [out](../../x.md)",
    "a/Notes.md": '+++\ntitle = "Işık"\nslug = "light"\n+++\nA.',
    "b/Notes.md": "# Heading\nB.",
    "b/My Map.md": "| x |\n|---|\n| [[Notes\\|cell]] |",
    "Plan.md": "---\ndraft: true\n---\nsecret",
    ".trash/Old.md": "secret",
}


def test_a_vault(tmp_path):
    pages = by_id(read(write(tmp_path, VAULT)))
    otter = pages["Otter"]
    assert (otter.aliases, otter.categories) == (("Lutra",), ("mammal", "river"))
    assert text(otter) == "An otter #river Home Its den, map, [[Code]] Later"
    assert otter.entries[0].links[0] == Link("a/Holt", "Its den", "Home")
    assert targets(otter) == ["a/Holt", "b/My Map", "Plan", "Later"]
    assert targets(pages["a/Holt"]) == ["a/Notes", "b/Notes", "Otter"]
    assert targets(pages["b/My Map"]) == ["b/Notes"]
    assert (pages["a/Notes"].title, pages["a/Notes"].url) == ("Işık", "/a/light/")
    assert pages["b/Notes"].title == "Heading"
    assert "secret" not in repr(pages)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
@pytest.mark.parametrize("top", [".", "vault"])
def test_an_archive_equals_its_folder(tmp_path, kind, top):
    folder = write(tmp_path / "vault", VAULT)
    archive = shutil.make_archive(tmp_path / "a", kind, folder if top == "." else tmp_path, top)
    assert by_id(read(archive)) == by_id(read(folder))


@pytest.mark.parametrize(("kind", "keep"), [("zip", -30), ("gztar", -6), ("tar", 3072)])
def test_a_cut_archive(tmp_path, kind, keep):
    shutil.make_archive(tmp_path / "a", kind, write(tmp_path / "vault", VAULT))
    whole = next(tmp_path.glob("a.*")).read_bytes()
    with pytest.raises(BadInput, match=r"cut\.bin.*cut short"):
        read_file(tmp_path, "cut.bin", whole[:keep])


def test_nothing_outside_is_read(tmp_path):
    write(tmp_path, {"site/a.md": "a", "outside/b.md": "secret"})
    (tmp_path / "site/b.md").symlink_to(tmp_path / "outside/b.md")
    (tmp_path / "site/more").symlink_to(tmp_path / "outside")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(tmp_path / "site", "site")
        archive.add(tmp_path / "outside/b.md", "../b.md")
    for source in ("site", "a.tar"):
        warnings = []
        assert [page.id for page in read(tmp_path / source, warnings)] == ["a"]
        assert any("b.md" in warning for warning in warnings)


def test_a_huge_member_of_a_zip(tmp_path):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.md", "x" * 17 * 2**20)
    with pytest.raises(TooLarge, match=r"big\.md"):
        read_file(tmp_path, "a.zip", out.getvalue())


@pytest.mark.parametrize(
    "field",
    ["draft: true", "Draft: Yes", "published: false", "publish: false", "private: true",
     "date: 2999-01-01", "publishDate: 2999-01-01T10:00:00+03:00", "expiryDate: 2001-01-01",
     "password: x", "robots: noindex, nofollow", "status: draft", "build: {render: never}",
     "title: [broken\ndraft: true"],
)  # fmt: skip
def test_notes_that_are_not_for_readers(tmp_path, field):
    shown = "---\ndraft: false\npassword:\npublished: 2020-01-01\n---\n![[b]]"
    pages = read(write(tmp_path, {"a.md": shown, "b.md": f"---\n{field}\n---\nsecret"}))
    assert visible(pages) == {"a"}
    assert "secret" not in repr(pages)


def test_broken_front_matter_is_reported(tmp_path):
    warnings = []
    (page,) = read(write(tmp_path, {"a.md": "---\ntitle: a: b\n---\nOtters swim."}), warnings)
    assert "Otters swim." in text(page) and not page.hidden
    assert "a.md: broken front matter" in warnings[0] and "line 2" in warnings[0]


def test_hugo(tmp_path):
    pages = by_id(read(write(tmp_path, {
        "hugo.toml": 'baseURL = "https://a.example/x/"\n[permalinks]\nposts = "/:year/:slug/"',
        "README.md": "r", "layouts/index.html": "l", "public/index.html": "p",
        "content/posts/a.md": '---\ntitle: An & Otter?\ndate: 2020-01-02\n---\n'
        '[b]({{< ref "holt" >}}) {{< figure src=x >}} [c](/old/)',
        "content/docs/holt/index.md": "[a](https://a.example/x/2020/an-otter/) [c](../c/)",
        "content/docs/c.md": "---\naliases: [/old/]\n---\nc",
        "content/wip/_index.md": "---\ncascade:\n  draft: true\n---\n",
        "content/wip/d.md": "d",
    })))  # fmt: skip
    assert visible(pages.values()) == {"posts/a", "docs/holt/index", "docs/c"}
    assert (text(pages["posts/a"]), pages["docs/c"].aliases) == ("b c", ())
    assert targets(pages["posts/a"]) == ["docs/holt/index", "docs/c"]
    assert targets(pages["docs/holt/index"]) == ["posts/a", "docs/c"]
    assert pages["docs/holt/index"].url == "https://a.example/x/docs/holt/"


def test_jekyll(tmp_path):
    pages = by_id(read(write(tmp_path, {
        "_config.yml": "exclude: [notes]",
        "_posts/2020-01-02-otter.md": "---\ncategories: river life\n---\n"
        "[h]({% post_url 2020-02-03-holt %}) [a]({{ site.baseurl }}/about.html)",
        "_posts/2020-02-03-holt.md": "h", "_posts/2999-01-01-later.md": "l", "about.md": "a",
        "_drafts/d.md": "d", "notes/n.md": "n", "_includes/i.md": "i",
    })))  # fmt: skip
    assert visible(pages.values()) == {"_posts/2020-01-02-otter", "_posts/2020-02-03-holt", "about"}
    otter = pages["_posts/2020-01-02-otter"]
    assert (otter.url, otter.categories) == ("/river/life/2020/01/02/otter.html", ("river", "life"))
    assert targets(otter) == ["_posts/2020-02-03-holt", "about"]


def test_mkdocs(tmp_path):
    pages = by_id(read(write(tmp_path, {
        "mkdocs.yml": "site_url: https://a.example\ndraft_docs: |\n  wip/\nx: !!python/name:a.b",
        "docs/index.md": "# Home {#top}\n\n!!! note\n\n    See [it](guide/a.md#x).",
        "docs/guide/a.md": "a", "docs/wip/b.md": "b",
    })))  # fmt: skip
    assert [page.url for page in pages.values()] == [
        "https://a.example/",
        "https://a.example/guide/a/",
    ]
    home = pages["index"]
    assert (home.title, text(home), targets(home)) == ("Home", "See it.", ["guide/a"])


def test_the_real_vault(real_data):
    pages = by_id(read(real_data / "formats/obsidian-vault.tar.gz"))
    assert len(visible(pages.values())) == 173
    assert len({(id_, t) for id_, p in pages.items() for t in targets(p) if t in pages}) >= 950
