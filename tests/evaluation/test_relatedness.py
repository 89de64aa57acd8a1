import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from seealso import Entry, Index, build_index
from seealso.errors import BadInput
from seealso.evaluation import as_html, evaluate
from seealso.evaluation.relatedness import judge, run_relatedness
from seealso.evaluation.sampler import Sampler
from seealso.index import engine_of
from seealso.progress import silent
from support.invented_sites import ids, page, topic_site

PAGES = topic_site(pages=60, topics=6)
RELATED = {each.id: [PAGES[(n + 6) % 60].id, PAGES[n - 1].id] for n, each in enumerate(PAGES[:40])}


def measured(folder, pairs=None):
    with Index(folder) as index, engine_of(index).reading() as reader:
        return run_relatedness(reader, pairs, Sampler(), silent)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    out = tmp_path_factory.mktemp("plain") / "index"
    build_index([*PAGES, page("secret", hidden=True)], out, language="en")
    return out


@pytest.fixture
def pairs(tmp_path):
    rows = [f"{source},{target}\n" for source in RELATED for target in RELATED[source]]
    (tmp_path / "pairs.csv").write_text("".join(["source_title,target_title\n", *rows]))
    return tmp_path / "pairs.csv"


def test_ndcg_is_scikit_learn_s():
    rng = random.Random(0)
    for _ in range(20):
        known = {page: rng.randint(1, 4) for page in range(12)}
        gains = [(0, 0.15, 0.6, 1)[grade - 1] for grade in known.values()]
        (found,) = judge([99, *known], known, graded=True)["ndcg"]
        assert found == pytest.approx(ndcg_score([gains], [-np.arange(12)], k=5))


def test_an_unknown_page_is_a_miss_only_without_grades():
    assert judge("xa", {"a": 4, "b": 4}, graded=False)["recall"] == [0.5]
    assert judge("xa", {"a": 4}, graded=False)["ndcg"] == [pytest.approx(1 / np.log2(3))]
    assert judge("xab", {"a": 4, "b": 1}, graded=True) == {
        "ndcg": [1],
        "recall": [1],
        "unrelated": [False, True],
        "unlabelled": [True, False, False],
    }


def test_pairs_are_compared_with_the_lists_that_readers_get(plain, pairs):
    found = measured(plain, pairs)
    assert (found.source, found.graded, found.pages, found.pairs) == ("file", False, 40, 80)
    with Index(plain) as index:
        shares = [len({*ids(index.related(one))} & {*RELATED[one]}) / 2 for one in RELATED]
    assert found.models["blend"].recall.value == round(np.mean(shares), 4) > 0.2


def test_cutting_the_sections_is_like_never_having_written_them(plain, pairs, tmp_path):
    def with_section(each):
        links = "".join(f"\n* [[{target}]]" for target in RELATED.get(each.id, ()))
        return replace(
            each, entries=(Entry(each.entries[0].text + "\nSee also" * bool(links) + links),)
        )

    build_index(map(with_section, PAGES), tmp_path / "index", language="en")
    report = evaluate(tmp_path / "index")
    assert report.relatedness == replace(measured(plain, pairs), source="sections")
    assert "nDCG@10" in as_html(report)
    assert "Hidden links measure only the model links" in as_html(report)


def test_a_site_without_sections_says_how_to_measure(report):
    assert report.relatedness is None
    assert "--pairs" in report.notes[-1]


@pytest.mark.parametrize("header", ["page\tcandidate\tlabel\n", ""])
def test_grades(plain, tmp_path, header):
    a, b, c = (each.id for each in PAGES[:3])
    rows = f"{a}\t{b}\t4\n{a}\t{c}\t1\n{a}\tsecret\t3\n{a}\tnowhere\t3\n{b}\t{c}\t1\n"
    (tmp_path / "pairs.tsv").write_text(header + rows)
    found = measured(plain, tmp_path / "pairs.tsv")
    assert (found.graded, found.pages, found.pairs, found.unknown_pairs) == (True, 1, 2, 2)
    assert found.models["trm"].unlabelled.value >= 0.6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,score\na,b,1\na,c,7\n", r"line 3: a grade is .* not 7"),
        ("source,target\nkiln,clay\n", "no row names two related pages.*'kiln'"),
        ("source,target\n", "pairs.csv"),
    ],
)
def test_a_bad_file_is_refused(plain, tmp_path, text, message):
    (tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(BadInput, match=message):
        evaluate(plain, pairs=tmp_path / "pairs.csv")
