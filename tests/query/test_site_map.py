import numpy as np
import pytest

from seealso import Index
from seealso.changes import DeletePage
from seealso.index import engine_of
from seealso.indexing import build_index
from seealso.overview import map_of
from seealso.pages import Entry, Page
from seealso.query import site_map


def mapped(pages, folder):
    build_index(pages, folder, language="en")
    with Index(folder) as index, engine_of(index).reading() as reader:
        return site_map.site_map(reader)


@pytest.mark.parametrize("landmarks", [40, 500])
def test_pages_on_one_subject_lie_together(tmp_path, monkeypatch, landmarks):
    monkeypatch.setattr(site_map, "_LANDMARKS", landmarks)
    chance = np.random.default_rng(0)
    texts = [
        " ".join(f"{'abcd'[n % 4]}x{word}" for word in chance.integers(0, 30, 20))
        for n in range(120)
    ]
    pages, topics = mapped(
        [Page(f"p{n}", (Entry(text),)) for n, text in enumerate(texts)], tmp_path / "index"
    )
    places, subjects = (
        np.array([page[2:4] for page in pages]),
        np.array([int(page.id[1:]) % 4 for page in pages]),
    )
    nearest = np.argsort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1]
    assert np.mean(subjects[nearest] == subjects) > 0.95
    assert 0 <= places.min() < places.max() <= 1
    assert {page.topic for page in pages} == set(range(len(topics)))


@pytest.mark.parametrize("texts", [[""], ["same words"] * 5, ["one", "two", "three", "four", ""]])
def test_a_tiny_site_has_a_map(tmp_path, texts):
    pages, _ = mapped(
        [Page(f"{n}", (Entry(text),)) for n, text in enumerate(texts)], tmp_path / "index"
    )
    assert len(pages) == len(texts) and np.isfinite([page[2:4] for page in pages]).all()


@pytest.mark.parametrize("added", [1, 40])
def test_a_map_does_not_depend_on_when_it_was_first_drawn(tmp_path, added):
    pages = [Page(f"p{n}", (Entry(f"ax{n % 5} bx{n % 7} cx{n % 3}"),)) for n in range(70)]
    build_index(pages[:30], tmp_path / "index", language="en")
    with Index(tmp_path / "index", keep_fresh=False) as early, Index(early.folder) as late:
        map_of(early)
        early.apply([DeletePage("p3"), Page("brief", (Entry("ax1"),))])
        map_of(early)
        early.apply([DeletePage("brief"), *pages[30 : 30 + added]])
        assert map_of(early) == map_of(late)
