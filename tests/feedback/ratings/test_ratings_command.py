import csv
import json

import pytest
from click.testing import CliRunner

from seealso_cli.main import main
from support import film_site


def run(verb, ratings, *words, code=0):
    result = CliRunner().invoke(
        main, ["ratings", verb, str(ratings.store.folder), *map(str, words)]
    )
    assert result.exit_code == code, result.output
    return result


def written(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])
    return path


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def given(tmp_path):
    ratings = [(r.user, r.item, r.rating) for r in film_site.numbered_ratings()]
    items = [(item.id, item.title) for item in film_site.items()] + [("9", "=Lost")]
    return (
        written(tmp_path / "ratings.csv", "userId movieId rating", ratings),
        "--items",
        written(tmp_path / "movies.csv", "movieId title", items),
    )


def test_fit_predict_recommend_fill_and_erase(bare, given, tmp_path):
    assert "24 of 25 items have a page" in run("fit", bare, *given).stdout
    pairs = written(tmp_path / "pairs.csv", "user item", [("u0", 107), ("=1+1", 100)])
    run("predict", bare, pairs, "--out", tmp_path / "out.csv")
    first, second = read(tmp_path / "out.csv")
    assert list(first) == ["user", "item", "rating", "basis"]
    assert (float(first["rating"]) > 3.5, first["basis"], second["user"]) == (
        True,
        "content",
        "'=1+1",
    )
    assert ", rated 5: +" in run("predict", bare, pairs, "--because", 2).stdout

    rates = ("--rate", "Crime 0=5", "--rate", "Space 0=1")
    found = json.loads(run("recommend", bare, *rates, "-k", 2, "--json").stdout)
    assert [each["title"][:5] for each in found["items"]] == ["Crime", "Crime"]
    assert "newcomer" in run("recommend", bare, "nobody").stderr
    assert "'Crim'" in run("recommend", bare, "--rate", "Crim=5", code=1).stderr
    assert "ITEM=RATING" in run("recommend", bare, "--rate", "Crime 0", code=1).stderr
    assert "Space" in run("similar", bare, 100, "--mix", "text").stdout

    run("fill", bare, "--out", tmp_path / "filled.csv")
    marks = [row["artificial"] for row in read(tmp_path / "filled.csv")]
    assert (marks.count("0"), marks.count("1")) == (270, 30 * 24 - 270)
    assert "Erased 9" in run("erase", bare, "u0").stdout
    assert (bare.status().ratings, bare.refit_due()) == (261, False)


def test_forgetting_the_catalogue_is_pointed_out(bare, given):
    assert "is --items missing?" in run("fit", bare, given[0]).stderr
    assert "24 of 25" in run("fit", bare, *given[1:]).stdout


def test_the_matches_when_edited_are_corrections(bare, given, tmp_path):
    assert "=Lost" in run("match", bare, given[2]).stdout
    run("match", bare, given[2], "--out", tmp_path / "matches.csv")
    assert bare.status().items == 0
    text = (tmp_path / "matches.csv").read_text()
    (tmp_path / "matches.csv").write_text(text.replace("Lost,,", "Lost,Crime 7,"))
    assert "25 of 25" in run("fit", bare, *given, "--corrections", tmp_path / "matches.csv").stdout


def test_evaluate_scores_every_model_and_stores_nothing(bare, given, tmp_path):
    options = ("--split", 40, "--split", "cold", "--plot", tmp_path / "curves.png", "--json")
    scores = {
        (s["split"], s["model"]): s
        for s in json.loads(run("evaluate", bare, *given, *options).stdout)
    }
    assert len(scores) == 2 * 8
    blend, knn = scores["cold", "blend"], scores["cold", "item-knn"]
    assert blend["gain"] == pytest.approx(1 - blend["rmse"] / knn["rmse"])
    assert blend["gain"] > 0.2 and blend["p_value"] < 0.01 and blend["mae"] < blend["rmse"]
    assert scores["40", "blend"]["ndcg"] > scores["40", "popularity"]["ndcg"]
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert bare.status().ratings == 0


def test_evaluate_prints_a_table_for_the_stored_ratings(fitted):
    lines = run("evaluate", fitted, "--split", 80, "--model", "biases").stdout.splitlines()
    assert "nDCG@10" in lines[0] and lines[1].split()[:3] == ["80", "%", "biases"]
    assert "1 to 99" in run("evaluate", fitted, "--split", 100, code=1).stderr
