"""Each kind of FAISS index against an exact search: as built, with filters, and after changes."""

import shutil
from dataclasses import replace

import faiss
import numpy as np
import pytest

from seealso import Index, Settings, build_index
from seealso.changes import DeletePage, Hide
from seealso.index import engine_of
from seealso.models.paper import Trm
from seealso.queries import SPACES
from seealso.search import faiss_index, vector_space
from seealso.signals.spaces import space_of
from seealso.signals.terms import Terms
from seealso.signals.word_pairs import WordPairs
from support.invented_sites import ids, topic_site

PAGES, TOPICS = 1_200, 40
KINDS = {"exact": (2_000, 2_000), "compressed": (1_000, 2_000), "clustered": (1_000, 1_000)}


@pytest.fixture(scope="module")
def pages():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(TOPICS, 48))[np.arange(PAGES) % TOPICS] + 1
    vectors += rng.normal(size=vectors.shape) / 2
    return [
        replace(page, vector=tuple(vectors[n].tolist()), fields={"shelf": n % 7})
        for n, page in enumerate(topic_site(pages=PAGES, topics=TOPICS, links=1))
    ]


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def sites(kind, pages, tmp_path_factory):
    folder = tmp_path_factory.mktemp(kind)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(faiss_index, "FEWEST_TO_COMPRESS", KINDS[kind][0])
        patch.setattr(faiss_index, "FEWEST_TO_CLUSTER", KINDS[kind][1])
        build_index(pages[:-40], folder / "built", language="en", settings=Settings(encoder="none"))
    copy = shutil.copytree(folder / "built", folder / "changed")
    with Index(folder / "built") as built, Index(copy, keep_fresh=False) as changed:
        swapped = [replace(pages[n + 1], id=pages[n].id, title=pages[n].title) for n in range(40)]
        gone = [(Hide, DeletePage)[n % 2](pages[n].id) for n in range(40, 80)]
        changed.apply([*pages[-40:], *swapped, *gone])
        yield {"built": built, "changed": changed}


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    """The usual effort would read all of so small a site."""
    monkeypatch.setattr(vector_space, "_FEWEST_PROPOSED", 0)
    monkeypatch.setattr(vector_space, "_SCANNED_A_PROPOSAL", 4)


def test_every_space_has_an_inner_product_index_of_that_kind(kind, sites):
    indices = sites["built"].status().indices
    assert [(each.space, each.kind, each.vectors) for each in indices] == [
        (space, kind, PAGES - 40) for space in SPACES
    ]
    with engine_of(sites["built"]).reading() as reader:
        for each in indices:
            index = faiss.deserialize_index(
                space_of(reader.generation, each.space).index.serialised
            )
            assert (index.metric_type, index.d) == (faiss.METRIC_INNER_PRODUCT, each.dimensions)


@pytest.mark.parametrize("where", [(), ("shelf<3",), ("shelf=0",)], ids=["all", "half", "few"])
@pytest.mark.parametrize("state", ["built", "changed"])
@pytest.mark.parametrize("space", SPACES)
def test_a_vector_finds_what_a_matrix_product_finds(kind, sites, space, state, where):
    index = sites[state]
    page_ids, matrix = index.vectors(space)
    passing = set(ids(index.related(text="", model="rnd", where=where, k=1000))) if where else None
    passes = np.array([passing is None or page in passing for page in page_ids])
    shares = []
    for vector in matrix[::40]:
        cosines = matrix @ vector * passes
        found = index.related(vector=vector, space=space, where=where).related
        true = cosines[[page_ids.index(page.id) for page in found]]
        assert [page.score for page in found] == pytest.approx(true, abs=1e-5)
        shares.append(np.count_nonzero(true >= np.sort(cosines)[-10] - 1e-6) / 10)
    assert np.mean(shares) >= (1 if kind == "exact" else 0.95)


@pytest.mark.parametrize("where", [(), ("shelf<3",)], ids=["all", "half"])
@pytest.mark.parametrize("state", ["built", "changed"])
@pytest.mark.parametrize("model", ["blend", "trm", "con"])
def test_a_list_is_nearly_the_exact_one(sites, pages, model, state, where):
    wanted = found = 0
    for page in [*pages[:40:10], *pages[80:-40:90]]:
        quick, exact = (
            sites[state].related(page.id, model=model, where=where, exact=exact).related
            for exact in (False, True)
        )
        wanted, found = wanted + len(exact), found + len(set(exact) & set(quick))
    assert found >= 0.95 * wanted > 0


@pytest.mark.parametrize("model", ["blend", "trm", "con"])
def test_models_find_pages_by_faiss_alone(sites, pages, model, monkeypatch):
    """With nothing to read in the postings, only FAISS can propose a text's topic."""
    monkeypatch.setattr(Trm, "POSTINGS_A_PAGE", 0)
    monkeypatch.setattr(Terms, "candidates", lambda *_: [])
    monkeypatch.setattr(WordPairs, "candidates", lambda *_: [])
    searches, nearest = [], faiss_index.FaissIndex.nearest
    monkeypatch.setattr(
        faiss_index.FaissIndex, "nearest", lambda *given: searches.append(1) or nearest(*given)
    )
    found = sites["built"].related(text=pages[7].entries[0].text, model=model, k=1)
    assert ids(found) == [pages[7].id]
    assert searches
