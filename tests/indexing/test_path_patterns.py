import pytest
from click.testing import CliRunner

from seealso import Entry, Index, Page, build_index, indexing
from seealso.changes import ByPath, Hide, NeverRecommend
from seealso.errors import BadInput
from seealso.overview import editors_choices, known_names
from seealso_cli.main import main


def page(name, url=None, word=None):
    words = " ".join(f"{word or name.replace('/', '')}{number}" for number in range(40))
    return Page(name, (Entry(f"river otter bank {words}"),), url=url)


SITE = [page(f"{language}/{name}") for language in ("en", "tr") for name in ("a", "b", "legal")]


@pytest.fixture
def index(index_of):
    return index_of(SITE)


def shown(index, *more):
    return known_names(index, [*(one.id for one in SITE), *more])


def listed(index):
    return {one.id for one in index.related("en/a", k=20, model="rnd").related}


def test_a_pattern_keeps_present_and_later_pages_out_of_lists(index):
    assert index.apply([NeverRecommend(ByPath("*/legal"))]).changed == 2
    index.apply([page("de/legal"), page("7", "https://x.example/fr/legal/"), page("de/a")])
    assert listed(index) == {"en/b", "tr/a", "tr/b", "de/a"}
    assert editors_choices(index, "", "", 10, 0) == []

    index.apply([NeverRecommend("tr/legal"), NeverRecommend(ByPath("*/legal"), False)])
    assert {"en/legal", "de/legal", "7"} <= listed(index)
    assert "tr/legal" not in listed(index)


def test_a_page_is_hidden_just_while_its_path_matches(index):
    index.apply([Hide(ByPath("drafts")), page("7", "/drafts/x")])
    assert "7" not in shown(index, "7")
    index.apply([page("7", "/posts/x")])
    assert "7" in shown(index, "7")

    indexing.sync(index.folder, [*SITE, page("drafts/weir", word="dam")])
    assert "drafts/weir" not in shown(index, "drafts/weir")
    assert indexing.sync(index.folder, [*SITE, page("posts/weir", word="dam")]).moved == 1
    assert "posts/weir" in shown(index, "posts/weir")


def test_a_pattern_outlives_a_replacement_and_a_backup(index, tmp_path):
    index.apply([Hide(ByPath("*/legal"))])
    build_index([*SITE, page("de/legal")], index.folder, replace=True)
    assert shown(index, "de/legal") == {"en/a", "en/b", "tr/a", "tr/b"}
    assert listed(index) == {"en/b", "tr/a", "tr/b"}

    indexing.backup(index.folder, tmp_path / "copy")
    with Index(tmp_path / "copy", keep_fresh=False) as copy:
        copy.apply([page("fr/legal")])
        assert shown(copy, "de/legal", "fr/legal") == shown(index)


def test_a_wrong_pattern_is_refused_and_not_kept(index):
    with pytest.raises(BadInput, match="pattern"):
        index.apply([Hide(ByPath("legal\\"))])
    assert indexing.patterns_of(index.folder) == []


def test_the_commands_take_patterns(index):
    def run(command, *arguments):
        return CliRunner().invoke(main, [command, str(index.folder), *arguments]).output

    assert "--path '*/legal'" in run("hide", "*/legal")
    assert "Hid 2 pages" in run("hide", "--path", "*/legal")
    assert "stays hidden, because it matches a path pattern" in run("unhide", "en/legal")
    assert "Hidden:           */legal" in run("status")
    assert "2 pages" in run("unhide", "--path", "*/legal")
    assert len(shown(index)) == len(SITE)
