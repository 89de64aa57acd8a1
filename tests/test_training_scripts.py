"""The scripts that train the shipped weights, on tiny invented sites."""

import gzip
import json
import sys

import numpy as np
import pytest

from benchmarks.pooled_site import Site
from scripts import train_link_predictor
from scripts.relatedness import __main__ as relatedness
from scripts.relatedness import examples, small_sites, strays
from scripts.relatedness.invented_sites import invented_sites
from seealso import build_index, learned_arrays
from seealso.links.predictor.training import default_network
from seealso.models.blend import ranker
from seealso.models.blend.inputs import INPUTS
from seealso.models.network import logits
from support.invented_sites import WORDS, topic_site
from support.tiny_encoder import write_tiny_encoder

PAGES, TOPICS = 32, 8


def test_the_link_predictors_weights_put_hidden_links_first(tmp_path, monkeypatch):
    build_index(topic_site(pages=60, topics=6), index := tmp_path / "index", language="en")
    monkeypatch.setattr(sys, "argv", ["train", str(index), "--out", str(tmp_path / "a.npz")])
    train_link_predictor.main()
    network = list(learned_arrays.read(tmp_path / "a.npz").values())
    assert [layer.shape for layer in network] == [layer.shape for layer in default_network()]
    found = train_link_predictor.training.joined(train_link_predictor.examples_of(index))
    scores = logits(network, found.features)
    assert scores[found.labels].mean() > scores[~found.labels].mean() + 1


@pytest.fixture
def sites(tmp_path, monkeypatch):
    """One with editors' pairs and one with grades. The pages of a topic are related."""
    rows = [{"title": p.title, "text": p.entries[0].text} for p in topic_site(PAGES, TOPICS)]
    grades = {
        WORDS[a]: {WORDS[b]: 1 if (a - b) % TOPICS else 4 for b in range(PAGES) if a != b}
        for a in range(PAGES)
    }
    for name in ("manual", "graded"):
        (tmp_path / name).mkdir()
        lines = "\n".join(map(json.dumps, rows)).encode()
        (tmp_path / name / "pages.jsonl.gz").write_bytes(gzip.compress(lines))
    pairs = (f"{a},{b},1\n" for a in grades for b in grades[a] if grades[a][b] == 4)
    (tmp_path / "manual/pairs.csv").write_text("source,target,score\n" + "".join(pairs))
    asked = ({"title": row["text"][:60], "text": "", "same": [row["title"]]} for row in rows[:8])
    (tmp_path / "manual/asked.jsonl").write_text("\n".join(map(json.dumps, asked)))
    write_tiny_encoder(encoder := tmp_path / "encoder")
    for module in (relatedness, strays):
        monkeypatch.setattr(module, "default_encoder", lambda _: str(encoder))
    monkeypatch.setattr(examples, "read_labels", lambda site: grades if site == "graded" else {})
    monkeypatch.setattr(small_sites, "_FEWEST_PAGES", PAGES)
    monkeypatch.setattr(small_sites, "_SIZES", (8,))
    return [tmp_path / "manual", tmp_path / "graded"]


@pytest.mark.parametrize("encoder", ["none", "static", "full"])
def test_the_rankers_examples_are_of_every_kind(sites, tmp_path, encoder):
    off_topic = [" ".join(WORDS[-9:] + WORDS[100:101])] * 5
    found = [
        one
        for site in sites
        for one in relatedness.gather(Site(site), encoder, off_topic, tmp_path)
    ]
    kinds = {"editors", "pools", "drafts", "small pools", "small drafts", "questions", "strays"}
    assert {each.kind for each in found} == kinds
    for each in found:
        assert np.isfinite(each.inputs).all()
        text = each.inputs[..., INPUTS.index("text")]
        if each.kind == "strays":
            assert not each.gains.any()
        else:
            assert text[each.gains == 1].mean() > text[(each.gains < 1) & (each.pages >= 0)].mean()


def test_the_invented_sites_have_siblings_and_strangers():
    for pages, judged in invented_sites():
        assert {page.id for page in pages} == judged.gains.keys()
        assert {gain for own in judged.gains.values() for gain in own.values()} >= {0, 0.8}


def test_a_ranker_finds_the_topics_of_a_site_that_it_has_not_seen(sites, tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="install the extra `training`")
    monkeypatch.setattr("scripts.relatedness.fit._STEPS", 60)
    monkeypatch.setattr(ranker, "WEIGHTS", ranker.WEIGHTS)  # The script points it elsewhere.
    options = ["--work", tmp_path, "--out", tmp_path / "a.npz", "--leave-out", "manual"]
    monkeypatch.setattr(sys, "argv", ["train", *map(str, [*sites, *options])])
    try:
        relatedness.main()
    finally:
        ranker.shipped.cache_clear()
    assert learned_arrays.read(tmp_path / "a.npz")["inputs"].tolist() == INPUTS
    lists = list(map(json.loads, (tmp_path / "manual.none.jsonl").read_text().splitlines()))
    assert len(lists) == PAGES
    for listed in lists:
        assert (WORDS.index(listed["id"]) - WORDS.index(listed["related"][0]["id"])) % TOPICS == 0
