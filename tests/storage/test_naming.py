"""Which page a change means by a name."""

import pytest

from seealso.changes import ById, DeletePage, Hide, Pin, Rename
from seealso.errors import BadInput, UnknownTitle
from seealso.indexing import build_index
from support.store_sites import change, page, pages_in, run, visible_in


@pytest.fixture
def forum(tmp_path):
    pages = [
        page("1984", id="7", url="https://site.example/t/7/"),
        page("Animal Farm", id="8", aliases=("The Farm",), url="https://site.example/t/8/?v=2"),
        page("Mirror", id="9", url="https://mirror.example/t/7"),
    ]
    build_index(pages, tmp_path / "index", language="en")
    return tmp_path / "index"


def test_a_deletion_takes_no_name_that_may_be_another_pages_id(forum):
    assert change(forum, DeletePage(ById("1984"))).missing == ("1984",)
    for name in ("1984", "The Farm", "t/8?v=2"):
        with pytest.raises(BadInput, match=r"does not guess.*'[78]'"):
            change(forum, DeletePage(name))
    assert "no page is called '1984'" in run("remove", forum, "--id", "1984", fails=True)
    assert len(visible_in(forum)) == 3
    change(forum, DeletePage("animal farm"), DeletePage("https://mirror.example/t/7/"))
    assert visible_in(forum) == {"7"}


def test_where_ids_are_words_a_title_deletes_nothing(index):
    change(index, page("mink", id="animals/mink"))
    for name in ("mink", "den"):
        with pytest.raises(BadInput, match="does not guess"):
            change(index, DeletePage(name))


def test_by_id_never_means_a_title(forum):
    for wrong in (Hide(ById("1984")), Rename(ById("1984"), "1984"), Pin("8", ById("Mirror"))):
        with pytest.raises(UnknownTitle):
            change(forum, wrong)
    run("pin", forum, "--id", "8", "7")
    assert pages_in(forum)["8"].marks == (("pin", "7"),)


def test_changes_take_the_url_of_one_page_hidden_or_not(forum):
    change(forum, Hide("http://www.site.example/t/7?utm_source=mail"), Hide("/t/8/index.html?v=2"))
    assert visible_in(forum) == {"9"}
    change(forum, Hide("https://site.example/t/7/", on=False))
    assert visible_in(forum) == {"7", "9"}
    with pytest.raises(BadInput, match="names 2 pages"):
        change(forum, Hide("/t/7/"))
    for other in ("https://elsewhere.example/t/7/", "https://site.example/t/7/?page=2", "/t/8/"):
        with pytest.raises(UnknownTitle):
            change(forum, Hide(other))
