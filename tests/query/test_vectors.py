"""Vectors out of an index and into a query, and lists as a matrix or a frame."""

import json
import subprocess
from dataclasses import replace

import faiss
import numpy as np
import pytest

import seealso
from seealso import Settings
from seealso.changes import Hide
from seealso.errors import BadInput
from support.invented_sites import WORDS, ids, page, scores, topic_site, unrelated_pages
from support.tiny_encoder import write_tiny_encoder

PAGES = topic_site(pages=90, topics=6, links=1)


@pytest.fixture
def site(index_of):
    index = index_of([*PAGES, page("Secret plan", f"zebrafish {PAGES[0].entries[0].text}")])
    index.apply([Hide("Secret plan"), page("Newcomer", f"quokka {PAGES[1].entries[0].text}")])
    return index


@pytest.fixture
def shop(index_of):
    """The user's own embeddings, by which the sofa and the couch are alike."""
    rng = np.random.default_rng(0)
    sofa, couch = page("Sofa", "velvet seat"), page("Couch", "large fabric bench")
    pages = [replace(each, vector=tuple(rng.normal(size=8))) for each in unrelated_pages(30)]
    return index_of(
        [*pages, replace(sofa, vector=(5, 1, *[0] * 6)), replace(couch, vector=(5, 0, 1, *[0] * 5))]
    )


@pytest.mark.parametrize(("space", "model"), [("terms", "trm"), ("concepts", "con")])
def test_exact_vectors_give_the_scores_of_the_papers_models(site, space, model):
    page_ids, matrix, columns = site.vectors(space, exact=True)
    assert matrix.shape == (91, len(columns))
    matrix = matrix.toarray() if space == "terms" else matrix
    text = PAGES[3].entries[0].text
    embedded = site.embed([text], space, exact=True)
    for vector, found in (
        (matrix[page_ids.index("Newcomer")], site.related("Newcomer", model=model)),
        (
            embedded.toarray()[0] if space == "terms" else embedded[0],
            site.related(text=text, model=model),
        ),
    ):
        products = dict(zip(page_ids, matrix @ vector, strict=True))
        assert scores(found) == pytest.approx({key: products[key] for key in ids(found)}, abs=1e-4)


def test_columns_are_named_and_tell_nothing_of_hidden_pages(site):
    page_ids, matrix, terms = site.vectors("terms", exact=True)
    assert matrix[:, [terms.index("quokka")]].nonzero()[0].tolist() == [page_ids.index("Newcomer")]
    assert not {"zebrafish", "secret"} & set(terms)
    page_ids, matrix, concepts = site.vectors("concepts", exact=True)
    assert concepts[matrix[page_ids.index(PAGES[5].id)].argmax()] == PAGES[5].title
    assert "Secret plan" not in [*concepts, *page_ids, *site.vectors("terms").ids]


@pytest.mark.parametrize("space", ["terms", "concepts"])
def test_dense_vectors_have_length_one_and_keep_the_exact_cosines(index_of, space):
    topics = index_of(topic_site(pages=360))
    (page_ids, dense), exact = topics.vectors(space), topics.vectors(space, exact=True)
    assert page_ids == exact.ids == sorted(page_ids)
    assert np.linalg.norm(dense, axis=1) == pytest.approx(1, abs=1e-5)
    products = exact.matrix @ exact.matrix.T
    products = products.toarray() if space == "terms" else products
    assert np.corrcoef((dense @ dense.T).ravel(), products.ravel())[0, 1] > 0.9
    assert (topics.vectors(space, titles=page_ids[5:2:-1]).matrix == dense[5:2:-1]).all()


@pytest.mark.parametrize("space", ["terms", "concepts", "meaning"])
def test_an_embedded_text_finds_its_page(index_of, tmp_path, space):
    encoder = str(write_tiny_encoder(tmp_path / "encoder"))
    index = index_of(PAGES, settings=Settings(encoder=encoder))
    (vector,) = index.embed([f"{PAGES[9].title}. {PAGES[9].entries[0].text}"], space)
    assert ids(index.related(vector=vector, space=space, k=1)) == [PAGES[9].id]
    assert index.embed([], space).shape == (0, len(vector))


def test_the_users_vectors_come_back_as_they_were_given(shop):
    (vector,) = shop.vectors("meaning", titles="Sofa").matrix
    assert vector == pytest.approx(np.array([5, 1, *[0] * 6]) / 26**0.5, abs=0.01)
    with pytest.raises(BadInput, match="no encoder"):
        shop.embed(["settee"], "meaning")


def test_a_vector_beside_a_text_is_its_meaning(shop):
    assert ids(shop.related(text="velvet settee")) == ["Sofa"]
    found = shop.related(text="velvet settee", vector=[50, 5, 5, 0, 0, 0, 0, 0], reasons=True)
    assert ids(found)[:2] == ["Sofa", "Couch"]
    assert "similar_meaning" in [reason.kind for reason in found.related[1].reasons]


def test_a_vector_beside_a_page_counts_like_one_more(topics):
    (vector,) = topics.vectors("terms", titles=[WORDS[1]]).matrix
    options = {"model": "trm", "k": 1000, "space": "terms"}
    alone = [
        scores(topics.related(WORDS[0], **options)),
        scores(topics.related(vector=vector, **options)),
    ]
    for key, score in scores(
        topics.related(WORDS[0], vector=vector, **options | {"k": 20})
    ).items():
        assert score == pytest.approx(sum(each.get(key, 0) for each in alone) / 2, abs=1e-5)


@pytest.mark.parametrize(
    ("vector", "space", "message"),
    [
        ([1, 2], "meaning", "8 numbers in the space meaning, not 2"),
        (np.ones((2, 8)), "meaning", "not 2 by 8"),
        ([np.nan] * 8, "meaning", "NaN"),
        ([np.inf] * 8, "meaning", "infinity"),
        (["a"] * 8, "meaning", "list of numbers"),
        ([1] * 8, "words", "terms, concepts, meaning"),
    ],
)
def test_a_wrong_vector_is_refused(shop, vector, space, message):
    with pytest.raises(BadInput, match=message):
        shop.related(vector=vector, space=space)


def test_a_vectors_length_does_not_matter_unless_it_is_zero(shop):
    lists = [shop.related(vector=[size, *[0] * 7]) for size in (1e-200, 1, 1e200)]
    assert lists[0] == lists[1] == lists[2]
    assert shop.related(vector=[0] * 8).note == "the vector has nothing but zeros"


def test_a_site_without_meaning_says_so(site):
    with pytest.raises(BadInput, match="no meaning space"):
        site.vectors("meaning")


@pytest.mark.parametrize("model", ["blend", "trm"])
def test_the_matrix_and_the_frames_hold_every_list(site, model):
    page_ids, matrix = site.vectors("terms").ids, site.neighbours(4, model).tocoo()
    lists = list(site.export(k=4, model=model))
    cells = {(each.id, other.id): other.score for each in lists for other in each.related}
    in_matrix = zip(matrix.row, matrix.col, matrix.data.tolist(), strict=True)
    assert {(page_ids[a], page_ids[b]): x for a, b, x in in_matrix} == pytest.approx(cells)
    for library in ("polars", "pandas"):
        frame = seealso.to_frame(lists, library)
        assert (
            dict(zip(zip(frame["page_id"], frame["id"], strict=True), frame["score"], strict=True))
            == cells
        )
    assert seealso.to_frame(site.related(text="")).columns[:3] == ["page_id", "page_title", "rank"]


def test_the_command_writes_three_files_in_one_order(site, tmp_path):
    out = tmp_path / "new" / "vectors"
    command = ["seealso", "vectors", site.folder, "--space", "concepts", "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    page_ids, matrix = site.vectors("concepts")
    assert json.loads((out / "ids.json").read_text()) == page_ids
    assert (np.load(out / "vectors.npy") == matrix).all()
    index = faiss.read_index(str(out / "index.faiss"))
    assert index.metric_type == faiss.METRIC_INNER_PRODUCT
    assert (index.reconstruct_n() == matrix).all()


def test_a_title_of_a_shops_commonest_words_has_a_vector(index_of):
    titles = [f"heart holder {' '.join(WORDS[4 * n : 4 * n + 4])}" for n in range(60)]
    index = index_of([page(title, "") for title in [*titles, "heart holder"]])
    for space in ("terms", "concepts"):
        assert np.linalg.norm(index.vectors(space).matrix, axis=1) == pytest.approx(1, abs=1e-3)
