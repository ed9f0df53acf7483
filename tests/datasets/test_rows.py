"""Rows that are no items: totals, a row for each tag, and labels that an identifier joins."""

import numpy as np
import pandas as pd
import pytest

from mltoolkit.datasets import load

BODY = "name,a,b,tags\nv,1.5,20,oak\nw,2.5,35,oak;wet\nx,4.5,10,wet\ny,3.5,55,\nz,8,15,oak\n"


@pytest.mark.parametrize(
    "foot", ["Total,20,135,", ",20,135,", "Summe,20,135,5", "Total,20,135,\nMean,4,27,\nMax,8,55,"]
)
def test_a_row_of_totals_is_left_out(write, foot):
    assert load(write(BODY + foot, "a.csv")).checksum == load(write(BODY, "b.csv")).checksum


@pytest.mark.parametrize("row", ["Max,3,12,", "Total Recall,7,12,oak", "u,20,12,", "u,20,135,oak"])
def test_a_row_that_only_resembles_one_stays(write, row):
    assert len(load(write(BODY + row, "a.csv")).Y) == 6


def test_totals_below_columns_of_labels(write):
    data = load(write(",a,p,q\n0,1.5,1,0\n1,2.5,1,1\n2,4,0,1\nTotal,8,2,2\n", "a.csv"), labels=-2)
    assert data.Y.tolist() == [[1, 0], [1, 1], [0, 1]]


LONG = pd.DataFrame({"doc_id": [7, 7, 3, 9, 9], "size": [1.5, 1.5, 2.5, 3.5, 3.5], "tags": [*"abbac"]})
X, Y = [[1.5], [2.5], [3.5]], [[1, 1, 0], [0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize("extra", [{}, {"id": range(5)}, {"tag_id": [1, 2, 2, 1, 3]}])
def test_the_rows_of_an_item_are_merged(extra):
    data = load(LONG.assign(**extra), test_path=LONG.assign(**extra))
    assert (data.X.tolist(), data.Y.tolist()) == (X * 2, Y * 2)


def test_a_dropped_column_may_change_with_the_tag_in_the_test_file_too():
    frame = LONG.assign(day=[4, 2, 8, 1, 6])
    assert load(frame, test_path=frame, drop="day").Y.tolist() == Y * 2


def test_rows_that_are_equal_by_chance_stay():
    values = np.random.default_rng(0).choice([*"uvw"], (60, 3))
    assert len(load(pd.DataFrame(values, columns=["a", "b", "tags"])).Y) == 60


@pytest.mark.parametrize("key", ["doc_id", "plot"])
@pytest.mark.parametrize(
    "labels",
    [
        "{},tag\n9,c\n7,a\n3,b\n9,a\n7,b\n5,d\n",
        "{},tags\n9,a;c\n7,a;b\n3,b\n",
        ",{},a,b,c\n0,9,1,0,1\n1,007,1,1,0\n2,3,0,1,0\n",
    ],
)
def test_an_identifier_joins_the_labels_in_any_order(write, key, labels):
    features = write(f"{key},size\n7,1.5\n3,2.5\n9,3.5\n", "X.csv")
    data = load(features, labels=write(labels.format(key), "Y.csv"))
    assert (data.X.tolist(), data.Y.tolist(), data.label_names) == (X, Y, [*"abc"])
