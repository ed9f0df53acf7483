"""Choosing labels and features, test files, parts and checksums: what all formats share."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mltoolkit.datasets import load


def arff(attributes, *rows, relation="r"):
    declared = [f"@attribute {attribute}" for attribute in attributes.split("; ")]
    return "\n".join([f"@relation '{relation}'", *declared, "@data", *rows])


MIXED = arff("a {0,1}; x real; b {true,false}; c real", "1,7,false,0", "0,8,true,1", relation="r: -C 1")
XML = '<labels xmlns="urn:labels"><label name="b"><label name="a"/></label></labels>'
TRAIN = arff("x real; k {p,q}; f {NO,YES}; y {0,1}", "1,p,NO,0", "2,q,YES,1", relation="r: -C -1")


@pytest.mark.parametrize(
    ("labels", "names", "Y"),
    [
        (None, ["a"], [[1], [0]]),
        (-2, ["b", "c"], [[0, 0], [1, 1]]),
        (np.int64(1), ["a"], [[1], [0]]),
        ("b", ["b"], [[0], [1]]),
        (("c", "a"), ["a", "c"], [[1, 0], [0, 1]]),
    ],
)
def test_labels_come_in_the_files_order(labels, names, Y, write):
    data = load(write(MIXED), labels=labels)
    assert (data.label_names, data.Y.tolist()) == (names, Y)


def test_nested_xml_outranks_the_count_and_the_caller_outranks_both(write):
    write(XML, "set.xml")
    path = write(MIXED, "set-train.arff")
    assert load(path).label_names == ["a", "b"]
    assert load(path).X.tolist() == [[7, 0], [8, 1]]
    assert load(path, labels=-1).label_names == ["c"]
    assert load(write(MIXED, "other.arff"), labels=str(path.with_name("set.xml"))).label_names == ["a", "b"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (0, "leaves no label"),
        (-4, "leaves no label or no feature"),
        (True, "must be column names"),
        ([], "must be column names"),
        ([0, 1], "must be column names"),
        (["a", "a"], "more than once"),
        (["A"], "no column 'A'.*Did you mean 'a'"),
        (["x"], "line 7: the label 'x' is 7"),
        ("absent.xml", "cannot be opened"),
    ],
)
def test_bad_labels(labels, message, write):
    with pytest.raises(ValueError, match=message):
        load(write(MIXED), labels=labels)


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE l [<!ENTITY e "a">]><labels><label name="&e;"/></labels>', "entities"),
        ("<label name='a'>" * 101 + "</label>" * 101, "limit of 100"),
        ("<labels><label name='a'></labels>", "not a readable XML.*line 1"),
        ("<?xml version='1.0' encoding='nope'?><labels/>", "not a readable XML"),
        ("<labels><label>a</label></labels>", "not a Mulan label file"),
        ("<labels><label name='z'/></labels>", "no column 'z'"),
    ],
    ids=range(6),
)
def test_bad_xml(xml, message, write):
    write(xml, "set.xml")
    with pytest.raises(ValueError, match=message):
        load(write(MIXED))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (arff("x real; y real", "1,1", "2,0", "3,-1", relation="r -C -1"), "line 7: the labels mix 0 and -1"),
        (arff("x real; y {1,2}", "1,1", relation="r -C -1"), "label 'y' takes '1', '2'"),
        (arff("x string; y {0,1}", "a,1", relation="r -C -1"), "no numeric or nominal feature"),
        (arff("x real; y {0,1}", "1,1"), "Give `labels`"),
        (arff("x real; y {0,1}", "1,1", relation="r-weka.filters.Discretize -C 1"), "Give `labels`"),
    ],
    ids=range(5),
)
def test_ambiguous_labels_are_refused(text, message, write):
    with pytest.raises(ValueError, match=message):
        load(write(text))


def test_identifiers_and_text_are_left_out_with_a_notice(write, caplog):
    codes = ",".join(f"P{i}" for i in range(25))
    columns = f"row_id real; code {{{codes}}}; note string; day date yyyy-MM; valid real; id real; y real"
    rows = [f"{i},P{i},'a, b',2020-01,{i},{i % 2},{(-1) ** i}" for i in range(25)]
    data = load(write(arff(columns, *rows)), labels=-1)
    assert data.feature_names == ["valid", "id"]  # a column called id whose values repeat is a word count
    assert data.Y[:3, 0].tolist() == [1, 0, 1]
    assert {(record.name, record.levelname) for record in caplog.records} == {
        ("mltoolkit.datasets", "WARNING")
    }
    assert "left out 'row_id', 'code': an identifier" in caplog.text
    assert "left out 'note', 'day': text or dates" in caplog.text


def test_test_file_is_matched_by_name_and_meaning(write, caplog):
    test = arff("y {1,0}; extra real; f {1,0}; k {r,q,p}; x real", "{0 0,3 p,4 3}", "1,9,0,q,4")
    paths = {"name_or_path": write(TRAIN), "test_path": write(test, "other.arff")}
    data = load(**paths)
    assert data.X.tolist() == [[1, 1, 0, 0], [2, 0, 1, 1], [3, 1, 0, 1], [4, 0, 1, 0]]
    assert (data.Y.ravel().tolist(), data.n_train) == ([0, 1, 0, 1], 2)
    assert "left out 'extra'" in caplog.text
    assert load(**paths, part="train").checksum == load(paths["name_or_path"]).checksum
    assert_array_equal(load(**paths, part="test").X, data.X[2:])


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (arff("x real; k {p,q}; y {0,1}", "1,p,0"), "no column 'f'"),
        (arff("x real; k {p,r}; f {0,1}; y {0,1}", "1,r,0,0"), "line 7: 'k' is 'r'"),
        (arff("x real; k real; f {0,1}; y {0,1}", "1,1,0,0"), "'k' has another type"),
        (arff("x {5,6}; k {p,q}; f {0,1}; y {0,1}", "5,p,0,0"), "'x' has another type"),
        (arff("x real; k {p,q}; f real; y {0,1}", "1,p,2,0"), "'f' has another type"),
    ],
    ids=range(5),
)
def test_test_file_that_does_not_match(test, message, write):
    with pytest.raises(ValueError, match=rf"other\.arff.*{message}"):
        load(write(TRAIN), test_path=write(test, "other.arff"))


def test_checksum_follows_the_content_only(write):
    data = load(write(TRAIN))
    assert data.checksum == load(write("% note\n" + TRAIN, "copy.arff")).checksum
    changes = [{"X": data.X + 1}, {"Y": 1 - data.Y}, {"label_names": ["z"]}, {"n_train": 1}, {}]
    changes.append({"feature_names": data.feature_names[::-1]})
    assert len({replace(data, **change).checksum for change in changes}) == len(changes)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("emotoins", {}, "Did you mean 'emotions'"),
        ("Scene", {}, "Did you mean 'scene'"),
        ("absent.arff", {}, "does not exist"),
        (__file__, {}, "no known format"),
        ("digits", {"part": "train"}, "no train/test split"),
        ("digits", {"part": "valid"}, "`part` must be"),
        ("digits", {"labels": 3}, "brings its own labels"),
    ],
    ids=range(7),
)
def test_bad_request(name, options, message):
    with pytest.raises(ValueError, match=message):
        load(name, **options)
