import gzip

import polars as pl
import pytest

from seealso.errors import BadInput
from seealso.feedback.imports import tables
from seealso.ratings import Item
from seealso.sources.options import DEFAULTS, ReadOptions

ROWS = [("1", "007", 4.5), ("1", "7", 2.0), ("2", "007", 3.0)]
RATINGS = {
    "ratings.csv": "userId,movieId,rating,timestamp\n1,007,4.5,9\n1,7,2,9\n2,007,3,9\n",
    "u.data": "1\t007\t4.5\t881250949\n1\t7\t2\t881250949\n2\t007\t3\t881250949\n",
    "ratings.dat": "1::007::4.5::978300760\n1::7::2::978300760\n2::007::3::978300760\n",
    "excel.csv": "\ufeffOur ratings\r\n\r\nStars;User ID;Product ID\r\n"
    "4,5;1;007\r\n;;\r\n2;1;7\r\n3;2;007\r\n",
    "both.csv": "user,title,item_id,score\n1,A,007,4.5\n1,B,7,2\n2,A,007,3\n",
    "floats.csv": "user,item,rating\n1.0,007,4.5\n1.0,7,2\n2.0,007,3\n",
}


def rows(path, options=DEFAULTS):
    given = tables.read_ratings(path, options)
    triples = zip(given.users, given.items, given.values, strict=True)
    return [(given.user_ids[user], given.item_ids[item], value) for user, item, value in triples]


@pytest.mark.parametrize("name", RATINGS)
def test_ratings_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(RATINGS[name].encode())
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(RATINGS[name].encode()))
    assert rows(tmp_path / name) == rows(tmp_path / f"{name}.gz") == ROWS


def test_parquet_and_chosen_columns(tmp_path):
    frame = pl.DataFrame({"who": [1, 1, 2], "item": ["007", "7", "007"], "rating": [4.5, 2, 3]})
    frame.write_parquet(tmp_path / "r.parquet")
    assert rows(tmp_path / "r.parquet", ReadOptions(columns={"user": "who", "title": "x"})) == ROWS


FLAGS = "|0|0|0|0|0|1|0|0|0|0|0|0|0|0|1|0|0|0|0"
ITEMS = {
    "u.item": f"1|Café, Le (1995)|01-Jan-1995||imdb{FLAGS}\n2|unknown||||1{'|0' * 18}\n",
    "movies.dat": "1::Café, Le (1995)::Comedy|Romance\n2::unknown::\n",
    "movies.csv": 'movieId,title,genres\n1,"Café, Le (1995)",Comedy|Romance\n'
    "2,unknown,(no genres listed)\n",
    "shop.tsv": "ID\tName\tYear\tGenre\n1\tCafé, Le (1995)\t1995\tComedy, Romance\n2\tunknown\n",
}


@pytest.mark.parametrize("name", ITEMS)
def test_catalogues(tmp_path, name):
    (tmp_path / name).write_text(ITEMS[name], "utf-8" if name.endswith("sv") else "latin-1")
    year = None if name.startswith("movies") else 1995
    assert tables.read_items(tmp_path / name, DEFAULTS) == [
        Item("1", "Café, Le (1995)", year, ("Comedy", "Romance")),
        Item("2", "unknown"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "user,item,rating\na,Space 0,4\nb,Space 0,good\n",
            "line 3: the rating 'good' is not a number",
        ),
        ("user,item,rating\na,Space 0,NaN\n", "line 2: the rating 'NaN' is not a number"),
        ("user,item,rating\na,Space 0,\n", "line 2: the rating is empty"),
        ("user,item,rating\na,Space 0,1e300\n", "line 2: the rating is beyond"),
        ("user,item,rating\n,Space 0,4\n", "line 2: the user is empty"),
        ("user,item,score,stars\na,Space 0,4,5\n", "ambiguous"),
        ("userId,movieId,bookId,rating\na,1,2,5\n", "ambiguous"),
        ("a,b,c\n1,2,3\n", "'user' is missing"),
        ("user,item,rating\n", "no ratings"),
    ],
)
def test_a_bad_file_is_named_and_the_stored_ratings_stay(fitted, tmp_path, text, message):
    before = fitted.status(), fitted.recommend("u0")
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(BadInput, match=f"bad.csv.*{message}"):
        fitted.fit(tmp_path / "bad.csv", replace=True)
    assert (fitted.status(), fitted.recommend("u0")) == before


def test_movielens_saved_with_semicolons(real_data):
    folder = real_data / "films" / "ml-latest-small"
    given = tables.read_ratings(folder / "ratings.csv", DEFAULTS)
    items = tables.read_items(folder / "movies.csv", DEFAULTS)
    assert (len(given.values), given.values.min(), len(items)) == (100_836, 0.5, 9_742)
    assert set(given.item_ids) <= {item.id for item in items}
