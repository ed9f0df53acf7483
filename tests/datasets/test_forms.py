"""JSON arrays, fastText's lines, codes as labels, escapes in workbooks, and blank lines."""

import json

import numpy as np
import pandas as pd
import pytest

from mltoolkit.datasets import load
from mltoolkit.datasets._unlabelled import new_rows

ROWS = [{"size": 1.5, "tags": ["oak", "wet"]}, {"size": 2.5, "tags": []}, {"size": 3.5, "tags": ["oak"]}]
Y = [[1, 1], [0, 0], [1, 0]]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        json.dumps({"version": 2, "data": ROWS}, indent=1),
        "\n".join(map(json.dumps, ROWS)),
        "\r".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        pd.DataFrame(ROWS).to_json(),
    ],
)
def test_json_is_read_in_any_layout(text, name, write):
    data = load(write(text, name))
    assert (data.X.tolist(), data.Y.tolist()) == ([[1.5], [2.5], [3.5]], Y)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(json.dumps(ROWS, indent=1)[:-3], "line 1[0-9]: is not JSON"), ("[[1, 2]]", "array of objects")],
)
def test_other_json_is_refused(text, cause, write):
    with pytest.raises(ValueError, match=cause):
        load(write(text, "a.json"))


@pytest.mark.parametrize("name", ["a.txt", "a.train"])
def test_fasttext_labels_stand_anywhere_in_a_line(name, write):
    path = write('__label__oak __label__wet\ttall, "old\nbare\n\nleaves __label__oak\n', name)
    data = load(path, test_path=write("__label__Wet rain\n", "test.txt"))
    assert (data.Y.tolist(), data.label_names) == ([*Y, [0, 1]], ["oak", "wet"])
    assert list(data.text["text"]) == ['tall, "old', "bare", "leaves", "rain"]


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [("10,99999999999", "10", ["y10", "y99999999999"]), ("1,3", "1", ["y1", "y2", "y3"])],
)
def test_libsvm_labels_are_codes_if_most_numbers_are_unused(first, second, names, write):
    data = load(write(f"{first} 1:2\n{second} 1:3\n", "a.svm"), test_path=write(f"{second} 1:4\n", "b.svm"))
    assert (data.label_names, data.Y[:, [0, -1]].tolist()) == (names, [[1, 1], [1, 0], [1, 0]])


def test_a_libsvm_test_file_that_counts_otherwise_is_refused(write):
    with pytest.raises(ValueError, match="counts its features from 0"):
        load(write("1 1:2 2:3\n2 1:1 2:1\n", "a.svm"), test_path=write("1 0:2 1:3\n", "b.svm"))


def test_a_return_in_a_workbook_is_a_line_end(tmp_path):
    frame = pd.DataFrame({"pos_x0041_": ["a_x000D_\nb", "c"], "tags": ["oak_x000D_\nwet", "oak_x000D_"]})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    data = load(tmp_path / "a.xlsx", text="pos_x0041_")
    assert (data.label_names, list(data.text["pos_x0041_"])) == (["oak", "wet"], ["a\nb", "c"])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("body\na\n\nb\n", ["a", "", "b"]),
        ("\nbody\n\na\n \n", ["", "a", ""]),
        ("body\r\r\na\r\r\nb\r\r\n", ["a", "b"]),
    ],
)
def test_a_blank_line_among_new_rows_of_one_column_is_a_row(text, rows, write):
    assert list(new_rows(write(text, "a.csv"), [], ["body"], {}, {}).inputs.raw["body"]) == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("tags\noak\n\noak\n\n\n", [1, 0, 1]),
        ("tags\noak\noak\n\n\n", [1, 1, 0]),
        ("tags\n\noak\n\noak\n\noak\n", [1, 1, 1]),
    ],
)
def test_a_blank_line_among_tags_is_a_row_if_the_features_have_one_for_it(text, rows, write):
    assert load(pd.DataFrame({"size": [1.5, 2.5, 3.5]}), labels=write(text, "Y.csv")).Y[:, 0].tolist() == rows


ARFF = (
    "@relation '{}'\n@attribute a {{0,1}}\n@attribute x real\n@attribute b {{0,1}}\n@data\n1,2,0{}\n0,3,1{}\n"
)


def test_arff_rows_of_different_weights_are_refused(write):
    with pytest.raises(ValueError, match=r"line 7: .*different weights"):
        load(write(ARFF.format("-C 1", "", ",{3}")))


@pytest.mark.parametrize(
    ("count", "name", "labels"),
    [
        (1, "Add-Nb-Clast", ["a"]),
        (-1, "Add-Nb-Clast", None),
        (1, "AddID-Cfirst", None),
        (-1, "Center", ["b"]),
    ],
)
def test_a_filter_that_moved_the_labels_makes_their_count_stale(count, name, labels, write):
    path = write(ARFF.format(f"r: -C {count}-weka.filters.unsupervised.attribute.{name}", "", ""))
    if labels:
        assert load(path).label_names == labels
    else:
        with pytest.raises(ValueError, match="count that can be trusted"):
            load(path)


def test_a_label_that_only_the_test_files_labels_have_counts(write, tmp_path):
    train, test = write("a\n1.5\n2.5\n", "a.csv"), write("a\n3.5\n", "b.csv")
    np.save(tmp_path / "a.npy", [[1, 0], [0, 1]])
    np.save(tmp_path / "b.npy", [[0, 0, 1]])
    assert load(train, test_path=test, labels=["a.npy", "b.npy"]).Y.tolist() == np.eye(3).tolist()


def test_plain_text_is_told_from_libsvm_in_its_given_encoding(write):
    path = write("ђак,y,z\n1.5,1,9\n2.5,0,1\n".encode("cp1251"), "a.txt")
    data = load(path, labels=-2, encoding="cp1251", unknown=9)
    assert (data.feature_names, np.isnan(data.Y).tolist()) == (["ђак"], [[False, True], [False, False]])


def test_a_file_of_only_empty_cells_has_no_rows(write):
    with pytest.raises(ValueError, match="has no rows"):
        load(write('""\n\n', "a.csv"), header=False, labels=1)
