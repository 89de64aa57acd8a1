"""Frames, dicts and tuples are read as the same table in a file is."""

import datetime
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pytest

from seealso.errors import BadInput
from seealso.sources.options import ReadOptions
from seealso.sources.tables.table import MemoryTable, read_table

ROLES = {"user": ("user id",), "item": (), "rating": (), "time": ()}
NOON = datetime.datetime(2024, 1, 31, 12, tzinfo=datetime.UTC)
NAMES = ["userId", "item", "rating", "time"]
ROWS = [(7, "otter", 4.5, NOON), (8, " holt ", 3.0, None)]
COLUMNS = dict(zip(NAMES, map(list, zip(*ROWS, strict=True)), strict=True))


def ratings_in(data, **options):
    table = MemoryTable(data, "the ratings")
    required = ("user", "item", "rating")
    (rows,) = read_table(table, ROLES, required, ReadOptions(**options), headerless=list(ROLES))
    times = np.nan_to_num(rows.times("time"))
    columns = rows.strings("user"), rows.strings("item"), rows.numbers("rating"), times
    return list(zip(*columns, strict=True))


@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        (row for row in ROWS),
        [NAMES, *ROWS],
        [dict(zip(NAMES, row, strict=True)) for row in ROWS],
        [namedtuple("Row", NAMES)(*row) for row in ROWS],
        np.array(ROWS, object),
        COLUMNS,
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).set_index(["userId", "item"]),
        pd.DataFrame(COLUMNS).astype({"userId": "float32", "item": "category"}),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pd.DataFrame(COLUMNS).itertuples(),
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_form_gives_the_same_rows(data):
    assert ratings_in(data) == [("7", "otter", 4.5, NOON.timestamp()), ("8", "holt", 3, 0)]


def test_a_tuple_s_columns_can_be_numbered():
    rows = [("otter", 7, 4.5, 5, "unused")]
    assert ratings_in(rows, columns={"user": "2", "item": "1"}) == [("7", "otter", 4.5, 5)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (7, "the ratings must be a path, a data frame, or a list of dicts or tuples, not int"),
        ([*ROWS, "otter"], "row 3: a row must be a dict or a tuple, not str"),
        ([(7, "otter")], "row 1: the field 'rating' is missing"),
        ([(7, "otter", 4, 5, 6)], r"row 1: it has 5 values, where \(user, item, rating, time\)"),
        ([(object(), "otter", 4)], "row 1: the user must be a plain value"),
        ({"user": [1], "item": []}, "the columns differ in length"),
        (pd.DataFrame(COLUMNS).drop(columns="item"), "the column 'item' is missing"),
        (pd.DataFrame(COLUMNS).assign(rating=[1, None]), "row 2: the rating is empty"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(BadInput, match=message):
        ratings_in(data)
