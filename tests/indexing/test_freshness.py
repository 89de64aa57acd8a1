"""Every way of writing has the index rebuilt once changes pile up."""

import pytest

from seealso import Index, build_index
from seealso.changes import MarkAnswer, Pin
from seealso.errors import DiskFull
from seealso.indexing import backup, freshness, rebuild_due, serving
from seealso.storage.reads.choices import answer_labels
from seealso.storage.store import Store
from support.store_sites import page, run, state

MANY = [page(f"newt {number}", f"A newt lives in pond {number}.") for number in range(20)]


def is_fresh(folder):
    return state(folder).head == state(folder).built_at


def test_a_site_that_starts_with_one_page_is_rebuilt_as_it_doubles(tmp_path):
    build_index([page("first", "A pond.")], tmp_path / "index", language="en")
    fresh_at = []
    with Index(tmp_path / "index") as index:
        for count, new in enumerate(MANY[:8], 2):
            index.apply([new])
            fresh_at += [count] * is_fresh(index.folder)
    assert fresh_at == [2, 4, 8]


def test_an_editing_command_rebuilds(index):
    run("hide", index, "kiln")
    assert not is_fresh(index)
    run("remove", index, "beaver", "trout", "tax form")
    assert is_fresh(index)


def test_editors_marks_bring_on_a_rebuild_and_are_kept(index, tmp_path):
    with Index(index) as opened:
        opened.apply(MANY)
        built = state(index).generation
        opened.apply([MarkAnswer("otter", new.id, "good") for new in MANY[:19]])
        assert state(index).generation == built
    run("mark", index, "otter", "kiln", "bad")
    assert state(index).generation != built
    run("mark", index, "otter", "newt 0", "none")
    run("mark", index, "otter", "newt 1", "bad")
    run("hide", index, "newt 2")
    backup(index, tmp_path / "saved")
    with Store.open(tmp_path / "saved") as store, store.read() as snapshot:
        assert not rebuild_due(store)
        labels = answer_labels(snapshot)
        assert [kind for _, _, kind in labels] == ["good"] * 16 + ["bad"] * 2
        assert labels[-1][:2] == (snapshot.find("otter"), snapshot.find("newt 1"))


def test_an_answer_marked_bad_leaves_that_list_unless_it_is_pinned(index):
    with Index(index) as opened:
        first = opened.related("otter").related[0].id
        opened.apply([MarkAnswer("otter", first, "bad")])
        assert first not in [each.id for each in opened.related("otter").related]
        assert "otter" in [each.id for each in opened.related(first).related]
        opened.apply([Pin("otter", first)])
        assert opened.related("otter").related[0].id == first


def test_a_write_does_not_wait_for_a_large_index_and_closing_does(index, monkeypatch):
    monkeypatch.setattr(freshness, "_QUICK_STORE_BYTES", 0)
    with Index(index) as opened:
        opened.apply(MANY)
        assert not is_fresh(index)
    assert is_fresh(index)


def test_a_server_or_the_caller_may_see_to_it_instead(index):
    with serving(index), Index(index) as served:
        served.apply(MANY)
    with Index(index, keep_fresh=False) as opened:
        opened.apply([page("one more")])
    assert state(index).built_at == 0


def test_a_failed_rebuild_is_told_once_and_loses_no_write(index, monkeypatch):
    def rebuild(*_, **__):
        raise DiskFull("no room")

    monkeypatch.setattr(freshness, "rebuild", rebuild)
    with Index(index) as opened, pytest.warns(RuntimeWarning, match="no room") as told:
        assert [opened.apply([new]).changed for new in MANY] == [1] * 20
    assert len(told) == 1
