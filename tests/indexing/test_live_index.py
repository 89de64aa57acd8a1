"""What a reader sees of changes, with no rebuild in between and after one."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from seealso import Index
from seealso.changes import Block, DeletePage, Hide, NeverRecommend, Pin, Rename
from seealso.errors import BadInput, UnknownTitle
from seealso.indexing import backup, build_index, rebuild, restore
from seealso.queries import MODELS
from support.store_model import Model, random_batch
from support.store_sites import RIVER_SITE, change, page, pages_in


@pytest.fixture
def reader(index):
    with Index(index, keep_fresh=False) as opened:
        opened.related("otter")
        yield opened


def ids(answer):
    return [related.id for related in answer.related]


def everything_shown(reader):
    """All that the index tells a reader, as one text."""
    shown = [reader.orphans(), reader.search("", 100), reader.related(text="otter holt den river")]
    for model in MODELS:
        shown += reader.export(model=model, reasons=True)
    for title in reader.search("", 100):
        shown += [reader.back_links(title.id), reader.suggest_links_to(title.id)]
        shown += [reader.suggest_links_from(title.id)]
    return repr(shown)


def test_new_pages_meet_through_a_word_that_is_new_too(reader):
    reader.apply([page("first", "zymurgy apples"), page("second", "zymurgy bicycles")])
    assert ids(reader.related("first")) == ["second"]
    assert ids(reader.related("second")) == ["first"]


def test_a_dangling_link_becomes_a_back_link(reader, index):
    change(index, page("Heron", "A grey bird."))
    assert ids(reader.back_links("heron")) == ["trout"]


def test_a_deleted_page_leaves_no_trace_and_comes_back_as_a_new_one(reader, index):
    assert "beaver" in ids(reader.related("otter"))
    reader.apply([DeletePage("beaver")])
    assert "beaver" not in everything_shown(reader)
    reader.apply([page("beaver", "A brand of clay for pottery, fired in a kiln.")])
    with Index(index, keep_fresh=False) as restarted:
        for one in (reader, restarted):
            assert "beaver" in ids(one.related("kiln"))
            assert "beaver" not in ids(one.related("otter")) + ids(one.related(text="dams lodge"))


def test_a_renamed_page_is_one_page(reader):
    reader.apply([Rename("otter", "lutra")])
    assert reader.related("otter").id == "lutra"
    assert not {"otter", "lutra"} & set(ids(reader.related("lutra")))
    assert [name for name in ids(reader.related("holt")) if name in ("otter", "lutra")] == ["lutra"]
    assert set(ids(reader.back_links("lutra"))) == {"trout", "beaver"}


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_hidden_page_leaves_no_trace_and_comes_back_whole(reader, rebuilt):
    before = reader.page("beaver"), set(ids(reader.related("beaver")))
    reader.apply([Hide("beaver")])
    if rebuilt:
        reader.rebuild()
    assert "beaver" not in everything_shown(reader)
    for name in ("beaver", "beavers"):
        with pytest.raises(UnknownTitle) as caught:
            reader.related(name)
        assert "beaver" not in caught.value.close_titles
    reader.apply([Hide("beaver", on=False)])
    assert (reader.page("beaver"), set(ids(reader.related("beaver")))) == before
    assert "beaver" in ids(reader.back_links("otter"))


def test_editors_choices_hold_through_a_rebuild_and_a_replacement(reader, index):
    reader.apply([NeverRecommend("trout"), Pin("otter", "tax form"), Block("glaze", "kiln")])
    for step in (
        lambda: None,
        reader.rebuild,
        lambda: build_index(RIVER_SITE, index, replace=True),
    ):
        step()
        lists = {answer.id: ids(answer) for answer in reader.export()}
        assert "otter" in lists["trout"]
        assert not any("trout" in listed for listed in lists.values())
        assert lists["otter"][0] == "tax form"
        assert ("kiln" in lists["glaze"], "glaze" in lists["kiln"]) == (False, False)


def test_a_reader_follows_a_restore(reader, index, tmp_path):
    before = reader.related("otter")
    backup(index, tmp_path / "saved")
    reader.apply([DeletePage("holt"), page("mink", "swims in the river like an [[otter]]")])
    assert reader.related("otter") != before
    restore(tmp_path / "saved", index, replace=True)
    assert reader.related("otter") == before


def test_no_query_fails_and_no_write_is_lost_while_builds_take_over(reader, index):
    def build():
        for _ in range(2):
            rebuild(index)
            build_index(RIVER_SITE, index, replace=True)

    written = set()
    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(build)
        while not building.done():
            name = f"note {len(written)}"
            reader.apply([page(name, "on the [[heron]]"), page("heron", name)])
            written.add(name)
            assert (reader.page("heron").in_links, reader.page("heron").excerpt) == (
                len(written) + 1,
                name,
            )
            time.sleep(0.02)
        building.result()
    assert set(pages_in(index)) == {old.id for old in RIVER_SITE} | written | {"heron"}


def test_an_index_can_be_emptied_and_filled_again(reader):
    reader.apply([DeletePage(old.id) for old in RIVER_SITE])
    reader.rebuild()
    assert (list(reader.export()), ids(reader.related(text="otter"))) == ([], [])
    reader.apply(RIVER_SITE)
    assert "holt" in ids(reader.related("otter"))


def assert_shows(reader, model):
    visible, edges = model.visible(), model.edges()
    status = reader.status()
    assert (status.pages, status.links) == (len(visible), len(edges))
    orphans = visible - model.never - {goal for _, goal in edges}
    assert {title.id for title in reader.orphans()} == orphans
    lists = {answer.id: ids(answer) for answer in reader.export(k=50)}
    assert set(lists) == visible
    for page_id, listed in lists.items():
        barred = model.never | {x for pair in model.blocks if page_id in pair for x in pair}
        assert len(set(listed)) == len(listed)
        assert set(listed) <= visible - barred - {page_id}
        pins = {other for one, other in model.pins if one == page_id} & (visible - barred)
        assert set(listed[: len(pins)]) == pins
        linking = {source for source, goal in edges if goal == page_id}
        assert linking - barred <= set(ids(reader.back_links(page_id, k=50))) <= linking
        info = reader.page(page_id)
        assert (info.title, info.in_links) == (model.pages[page_id].title, len(linking))
        assert info.out_links == sum(source == page_id for source, _ in edges)


@pytest.mark.parametrize("seed", range(3))
def test_random_changes_rebuilds_and_reopenings(index, seed):
    random, model = Random(seed), Model().after(RIVER_SITE)
    reader = Index(index, keep_fresh=False)
    try:
        for _ in range(40):
            batch, expected = random_batch(random, model)
            if expected is None:
                with pytest.raises(BadInput):
                    reader.apply(batch)
            else:
                reader.apply(batch) if random.random() < 0.5 else change(index, *batch)
                model = expected
            chance = random.random()
            if chance < 0.08:
                rebuild(index)
            elif chance < 0.11:
                build_index(pages_in(index).values(), index, replace=True)
            elif chance < 0.2:
                reader.close()
                reader = Index(index, keep_fresh=False)
            if random.random() < 0.7:  # Otherwise the reader falls behind.
                assert_shows(reader, model)
        assert_shows(reader, model)
    finally:
        reader.close()
