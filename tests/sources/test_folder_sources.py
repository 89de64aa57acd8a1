import io
import shutil
import tarfile
import zipfile

import pytest

from seealso.errors import BadInput, TooLarge
from seealso.pages import Link
from seealso.sources.reading import read_pages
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
    assert text(otter) == "An otter #river Home Its den, map, `[[Code]]` Later"
    assert otter.entries[0].links[0] == Link("a/Holt", "Its den", "Home")
    assert targets(otter) == ["a/Holt", "b/My Map", "Plan", "Later"]
    assert targets(pages["a/Holt"]) == ["a/Notes", "b/Notes", "Otter"]
    assert targets(pages["b/My Map"]) == ["b/Notes"]
    assert (pages["a/Notes"].title, pages["a/Notes"].url) == ("Işık", None)
    assert by_id(read(tmp_path, base_url="/x"))["a/Notes"].url == "/x/a/light/"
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


@pytest.mark.parametrize(
    "start", ['{ "title": "a", "draft": true }\n', "--- # a\ndraft: true\n---\n",
              '{"a": 1,, "draft": true}\n', "+++\n[params]\nprivate = true\n+++\n"],
)  # fmt: skip
def test_a_draft_in_any_kind_of_front_matter(tmp_path, start):
    (page,) = read(write(tmp_path, {"a.md": f"{start}secret"}))
    assert page.hidden and "secret" not in repr(page)


def test_a_folder_whose_index_passes_on_a_draft(tmp_path):
    files = {"wip/_index.md": "---\ncascade:\n  draft: true\n---\n", "wip/a.md": "a", "b.md": "b"}
    assert visible(read(write(tmp_path, files))) == {"b"}


def test_the_files_that_obsidian_excludes(tmp_path):
    settings = r'{"userIgnoreFilters": ["Diary/", "/\\.private\\.md$/"]}'
    files = dict.fromkeys(["Diary/a.md", "b.private.md", "My Diary/c.md"], "x")
    folder = write(tmp_path / "vault", files | {".obsidian/app.json": settings})
    for source in (folder, shutil.make_archive(tmp_path / "a", "zip", tmp_path, "vault")):
        assert [page.id for page in read(source)] == ["My Diary/c"]


def test_percent_signs_are_a_comment_only_where_they_look_like_one(tmp_path):
    files = {"a.md": "Use %%time or\n\n%%bash.", "b.md": "Seen %%not\n\nseen%% again"}
    assert list(map(text, read(write(tmp_path, files)))) == ["Use %%time or %%bash.", "Seen again"]


def test_chosen_paths(tmp_path):
    write(tmp_path, {"blog/a.md": "a", "blog/old/b.md": b"\0\1\2", "c.md": "c"})
    assert [page.id for page in read(tmp_path, include=["blog"], exclude_paths=["old/"])] == [
        "blog/a"
    ]
    with pytest.raises(BadInput, match="--include and --exclude-path leave none"):
        read(tmp_path, include=["news/**"])


def test_a_list_of_links_is_no_article_but_a_note_with_such_a_list_is(tmp_path):
    links = "".join(f"- [[Note {i}]]\n" for i in range(6))
    files = {"All.md": links, "Short.md": f"Otters.\n## See also\n{links}", "contact.md": "Write."}
    pages = by_id(read(write(tmp_path, files)))
    assert {id_ for id_ in pages if pages[id_].disambiguation} == {"All", "contact"}
    assert len(targets(pages["All"])) == len(targets(pages["Short"])) == 6


def test_code_is_marked_and_headings_stand_alone(tmp_path):
    note = "Run `sync` or [`add`](b.md).\n## The `x` flag\n```\nctl Sync\n`a`\n```"
    (page,) = read(write(tmp_path, {"12/index.md": note}))
    assert page.entries[0].text == "Run `sync` or add.\n\nThe x flag\n\n`ctl Sync 'a'`"
    assert page.aliases == ()


def test_what_front_matter_publishes(tmp_path):
    note = """---
date: 2020-01-02
description: An <em>otter</em>
cover: {image: /a.png}
price: 9.50
in-stock: no
sizes: [S, M]
cost: 3
---
x"""
    names, warnings = ("price", "in_stock", "sizes", "colour"), []
    write(tmp_path, {"a.md": note})
    (page,) = read(tmp_path, warnings, fields=names, base_url="https://a.example/x")
    assert page.fields == {"price": 9.5, "in_stock": False, "sizes": ("S", "M")}
    assert (page.date, page.summary) == ("2020-01-02", "An otter")
    assert page.image == "https://a.example/x/a.png"
    assert "no page has a value for --field colour" in warnings[0]


@pytest.mark.parametrize(
    "note",
    ["Free <!--members-only--> PAID", "Free {{< members >}}PAID{{< /members >}}",
     "Free {% paywall %}PAID{% endpaywall %}", "---\nmembers_only: true\nsummary: Free\n---\nPAID"],
)  # fmt: skip
def test_notes_behind_a_paywall(tmp_path, note):
    assert text(read(write(tmp_path, {"a.md": note}))[0]) == "Free"


def test_one_file_is_read_as_it_is_with_its_folder(tmp_path):
    whole = by_id(read(write(tmp_path, VAULT)))
    assert list(read_pages(tmp_path, only=[tmp_path / "a/Holt.md"])) == [whole["a/Holt"]]
    assert len(list(read_pages(tmp_path, only=[tmp_path / "b"]))) == 2


def test_the_real_vault(real_data):
    pages = by_id(read(real_data / "formats/obsidian-vault.tar.gz"))
    assert len(visible(pages.values())) == 173
    assert len({(id_, t) for id_, p in pages.items() for t in targets(p) if t in pages}) >= 950
