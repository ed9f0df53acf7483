"""Unknown cells and weak labels."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from experiments import describe
from mltoolkit.datasets import Dataset, load

U = np.nan
X = np.array([[1.5, 7], [2.5, 3], [4.25, 9], [0.5, 2]])
Y = np.array([[1, 0, U], [0, U, 1], [U, 1, 0], [1, 1, 0]])
KNOWN = np.nan_to_num(Y).astype(int)
CANDIDATES = KNOWN | np.eye(4, 3, 1, dtype=int)
ARFF = "@relation r\n@attribute x real\n@attribute a {0}\n@attribute b {0}\n@data\n{1}"


def sheet(rows, names="a,b"):
    return f"x,{names}\n" + "".join(f"{j * j + 0.5},{row}\n" for j, row in enumerate(rows.split()))


@pytest.mark.parametrize(
    "labels", [Y, np.ma.masked_invalid(Y), pd.DataFrame(Y).astype("Int64"), sparse.csr_array(Y)]
)
def test_every_form_of_unknown_cells_gives_one_data_set(labels):
    data, plain, zeros = (Dataset(X, each, [*"pq"], [*"abc"], "d") for each in (labels, Y, KNOWN))
    assert data.checksum == plain.checksum != zeros.checksum
    assert_array_equal(data.Y, Y, strict=True)


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ("1,0 0, ,1", {}, [[1, 0], [0, U], [U, 1]]),
        ("yes,no no,- -,yes", {}, [[1, 0], [0, U], [U, 1]]),
        ("1,-1 -1, ,1", {}, [[1, 0], [0, U], [U, 1]]),
        ("1, ,1 1,1", {}, [[1, 0], [0, 1], [1, 1]]),
        ("x, ,✓ X,?", {}, [[1, 0], [0, 1], [1, U]]),
        ("1,NA NA,1", {}, [[1, U], [U, 1]]),
        ("1, ,1", {"blank": "unknown"}, [[1, U], [U, 1]]),
        ("1,0 0, ?,1", {"blank": "negative"}, [[1, 0], [0, 0], [U, 1]]),
        ("1,0 -1.0,1", {"unknown": -1}, [[1, 0], [U, 1]]),
        ("1,0 -1,1", {"unknown": 0}, [[1, U], [0, 1]]),
        ("1,0 -1,1", {"unknown": []}, [[1, 0], [0, 1]]),
        ("1,0 -1, 0,1", {"unknown": -1, "blank": "negative"}, [[1, 0], [U, 0], [0, 1]]),
        ("1,0 N.D.,9", {"unknown": ["n.d.", 9]}, [[1, 0], [U, U]]),
    ],
)
def test_label_columns_of_a_sheet(write, rows, options, expected):
    expected = np.array(expected)
    assert_array_equal(load(write(sheet(rows), "a.csv"), labels=-2, **options).Y, expected, strict=True)
    features = write("x\n" + "".join(f"{j}.5\n" for j in range(len(expected))), "X.csv")
    apart = write("a,b\n" + rows.replace(" ", "\n"), "Y.csv")
    assert_array_equal(load(features, labels=apart, **options).Y, expected, strict=True)


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("1,1 0, ,1", {}, "line 3: .*only 'a' also hold zeros. Give `blank`"),
        ("1, 0,", {}, "'b' has no tick at all.*Give `blank`"),
        ("1,- ,1", {}, "written '', '-'. Give `blank`"),
        ("1,0 -1,1", {}, "line 3: .*mix 0 and -1.*`unknown`"),
        ("1,0 x,1", {}, "line 3: the label 'a' is 'x'"),
        ("1,0 0,1", {"blank": "no"}, "`blank` must be"),
        ("1,0 0,1", {"unknown": True}, "`unknown` must be"),
        ("1,0 0,1", {"weak_labels": "crowd"}, "no such variable or file"),
    ],
)
def test_what_has_two_readings_is_refused(write, rows, options, cause):
    with pytest.raises(ValueError, match=cause):
        load(write(sheet(rows), "a.csv"), labels=-2, **options)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["a;b", "", "?", "NA"], {}, [[1, 1], [0, 0], [U, U], [U, U]]),
        (["a;b", "", "[]"], {"blank": "unknown"}, [[1, 1], [U, U], [0, 0]]),
        (["a", "todo", "b"], {"unknown": "TODO"}, [[1, 0], [U, U], [0, 1]]),
        (["a:1;b:?", "a:0;b:1"], {}, [[1, U], [0, 1]]),
        (["a:1;b:-1", "a:0;b:1"], {"unknown": -1}, [[1, U], [0, 1]]),
        (["[1, null, 0]", "[1, 1, 0]", "?"], {}, [[1, U, 0], [1, 1, 0], [U, U, U]]),
        (["[1, -1, 0]", "[1, 1, 0]"], {"unknown": 0}, [[1, 0, U], [1, 1, U]]),
    ],
)
def test_cells_of_tags(cells, options, expected):
    assert_array_equal(load(pd.DataFrame({"x": X[: len(cells), 0], "tags": cells}), **options).Y, expected)


def test_a_gap_in_a_frame_is_unknown_unless_all_labels_are_ticks():
    frame = pd.DataFrame({"x": X[:3, 0], "a": pd.array([1, pd.NA, 1]), "b": [0, 1, 0]})
    assert_array_equal(load(frame, labels=-2).Y, [[1, 0], [U, 1], [1, 0]])
    assert_array_equal(load(frame.replace(0, U), labels=-2).Y, [[1, 0], [0, 1], [1, 0]])


def test_a_test_file_follows_the_training_file(write):
    test = write(sheet("1, ,1"), "test.csv")
    data = load(write(sheet("1,0 0, ,1"), "a.csv"), labels=-2, test_path=test, part="test")
    assert_array_equal(data.Y, [[1, U], [U, 1]])
    complete = write(sheet("1,0 0,1"), "b.csv")
    with pytest.raises(ValueError, match=r"test\.csv, line 2: .*`blank`"):
        load(complete, labels=-2, test_path=test)
    assert load(complete, labels=-2, test_path=test, blank="unknown", part="train").Y.dtype == np.int64
    tags = [write(sheet(rows, "tags"), name) for rows, name in (("a;b ? a", "c.csv"), ("c a;c", "d.csv"))]
    assert_array_equal(load(tags[0], test_path=tags[1]).Y[:, 2], [0, U, 0, 1, 1])


def test_a_file_of_labels_keeps_its_row_without_ticks(write):
    data = load(write("x\n1.5\n7\n2\n", "X.csv"), labels=write("a,b\n1,\n,\n,1\n", "Y.csv"))
    assert data.Y.tolist() == [[1, 0], [0, 0], [0, 1]]


def test_a_copy_of_a_label_with_gaps_is_no_feature(write):
    features = write(sheet("1 -1 0 ?", "a"), "X.csv")
    data = load(features, labels=write("a,b\nyes,0\n-1,1\nno,1\n,0\n", "Y.csv"), unknown=-1)
    assert (data.feature_names, data.label_names) == (["x"], ["a", "b"])


@pytest.mark.parametrize(
    ("kind", "rows", "options"),
    [
        ("{0,1}", "2,1,?\n3,0,1", {}),
        ("real", "{0 2,1 1,2 ?}\n{0 3,2 1}", {}),
        ("{-1,1}", "2,1,?\n3,-1,1", {}),
        ("{-1,0,1}", "2,1,-1\n3,0,1", {"unknown": -1}),
    ],
)
def test_arff(write, kind, rows, options):
    assert_array_equal(load(write(ARFF.format(kind, rows)), labels=-2, **options).Y, [[1, U], [0, 1]])


@pytest.fixture(params=["mat", "npz"])
def save(request, tmp_path):
    def _save(**variables):
        path = tmp_path / f"a.{request.param}"
        savemat(path, variables) if request.param == "mat" else np.savez(path, **variables)
        return path

    return _save


def test_matrices(save):
    assert_array_equal(load(save(X=X, Y=Y)).Y, Y)
    assert_array_equal(load(save(X=X, Y=np.nan_to_num(2 * Y - 1)), unknown=0).Y, Y)


def test_candidates_train_unless_the_user_says_otherwise(save):
    path = save(data=X, target=KNOWN.T, partial_labels=CANDIDATES.T, crowd=Y)
    data, truth, crowd = (load(path, weak_labels=choice) for choice in (None, False, "crowd"))
    assert_array_equal(data.Y, KNOWN)
    assert_array_equal(data.weak_labels, CANDIDATES, strict=True)
    assert_array_equal(crowd.weak_labels, Y)
    assert truth.weak_labels is None
    assert len({data.checksum, truth.checksum, crowd.checksum}) == 3
    with pytest.raises(ValueError, match=r"3 labels for each of 4 rows.*weak_labels=false"):
        load(save(X=X, Y=KNOWN, partial_labels=CANDIDATES[:2]))


def test_weak_labels_of_the_training_part(save):
    path = save(X=X, Y=KNOWN, Xt=X[:1], Yt=KNOWN[:1], partial_labels=CANDIDATES)
    assert_array_equal(load(path, part="train").weak_labels, CANDIDATES)
    assert_array_equal(load(path, part="test").weak_labels, KNOWN[:1])


def test_weak_labels_in_a_file_are_matched_by_name(write):
    path = write(sheet("1,0 0,1"), "a.csv")
    data = load(path, labels=-2, weak_labels=write("b,a\n?,1\n1,1\n", "crowd.csv"))
    assert_array_equal(data.weak_labels, [[1, U], [1, 1]])
    with pytest.raises(ValueError, match="only it or the true labels have 'b', 'c'"):
        load(path, labels=-2, weak_labels=write("c,a\n0,1\n1,1\n", "crowd.csv"))


def test_describe_counts_over_known_cells(write, capsys):
    describe.main([f"dataset={write(sheet('1,0 -1,1 1,-1 0,0'), 'a.csv')}", "labels=-2", "unknown=-1"])
    printed = " ".join(capsys.readouterr().out.split())
    for fact in ("known labels 75.0%", "cardinality 0.750", "density 0.500", "a 2 of 3 known b 1 of 3 known"):
        assert fact in printed


def test_many_tags_take_memory_for_the_tags_alone(write, capsys):
    path = write("x,tags\n" + "".join(f"{j % 89}.5,t{j};t{j // 2}\n" for j in range(2500)), "a.csv")
    describe.main(["dataset=digits"])  # so that its imports are not traced
    tracemalloc.start()
    data = load(path)
    describe.main([f"dataset={path}"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6  # a dense Y takes 50 MB
    assert data.checksum in capsys.readouterr().out
    assert data.label_shape == (2500, 2500)
    assert [data.label_names[j] for j in data.label_rows(np.array([7])).indices] == ["t3", "t7"]
    assert Dataset(data.X, data.Y, ["x"], data.label_names, "dense").checksum == data.checksum
