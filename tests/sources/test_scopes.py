import pytest

from seealso.sources.scopes import Clues, scopes_of
from support.source_files import by_id, read, text, write


def scopes(paths):
    found = scopes_of({path: Clues("", "The otter and the holt") for path in paths})
    return [found[path][0] for path in paths]


@pytest.mark.parametrize(
    "expected",
    [{"docs/a.md": "", "versioned_docs/version-1.0/b.md": "1.0"},
     {"docs/a/index.html": "", "docs/29.7/a/index.html": "29.7", "blog/b.html": ""},
     {"a.md": "en", "b.md": "en", "tr/a.md": "tr", "it/printers.md": "en"},
     {"docs/en/setup.md": "en", "docs/pt-BR/instalar.md": "pt-br"},
     {"a.md": "en", "a.tr.md": "tr", "node.js.md": "en"},
     {"en/v1/a.md": "en/v1", "en/latest/a.md": "en/latest", "tr/v1/a.md": "tr"}],
)  # fmt: skip
def test_folders_of_translations_and_versions(expected):
    assert scopes(expected) == list(expected.values())


@pytest.mark.parametrize(
    "paths",
    [["hr/leave.md", "it/printers.md", "hr/index.md", "it/index.md"],
     ["news/1.0/index.html", "news/2.0/index.html", "news/index.html"],
     ["2020/01/review.md", "2021/01/review.md"], ["dev/setup.md", "setup.md"],
     ["en/latest/a.md", "en/latest/b.md"]],
)  # fmt: skip
def test_folders_that_only_look_so(paths):
    assert set(scopes(paths)) == {""}


def test_one_declared_language_is_not_trusted(tmp_path):
    tags = {"a": "lang=en", "b": "lang=en-US", "c": ""}
    files = {f"{name}.html": f"<html {tag}>{name} is in the river" for name, tag in tags.items()}
    assert {(page.scope, page.language) for page in read(write(tmp_path, files))} == {("", "")}


def test_a_built_site_in_two_languages(tmp_path):
    files = {f"{i}.html": f"<html lang=en><p>Own {i}<p>Join us" for i in range(9)}
    for i in range(4):  # The theme says "en" throughout, and names the original as canonical.
        head = (
            f'<link rel=alternate hreflang=tr href="t{i}.html"><link rel=canonical href="{i}.html">'
        )
        files[f"t{i}.html"] = f"<html lang=en>{head}<p>Kendi {i}<p>Bize katıl"
    pages = by_id(read(write(tmp_path, files)))
    assert [(pages[id_].scope, pages[id_].language) for id_ in ("0.html", "t0.html")] == [
        ("en", "en"),
        ("tr", "tr"),
    ]
    assert text(pages["t0.html"]) == "Kendi 0"
