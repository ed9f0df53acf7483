"""LIBSVM, Extreme Classification and NPZ files."""

import bz2

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from mltoolkit.datasets import _file, load
from tests.problems import make


def problem(seed):
    X, Y = make(30, 8, 4, density=0.3, seed=seed)
    X[0], Y[0], X[1], Y[1], X[2], Y[3] = 1, 1, 0, 0, 0, 0
    return X, Y


@pytest.mark.parametrize("seed", range(8))
def test_libsvm_round_trip(tmp_path, seed, caplog):
    X, Y = problem(seed)
    with bz2.open(tmp_path / "a.svm.bz2", "wb") as file:
        dump_svmlight_file(X, Y, file, zero_based=bool(seed % 2), multilabel=True, comment="made by a test")
    data = load(tmp_path / "a.svm.bz2")
    assert "of only spaces as empty rows" in caplog.text
    np.testing.assert_allclose(data.X.toarray(), X, rtol=1e-15)
    np.testing.assert_array_equal(data.Y, Y)


@pytest.mark.parametrize("seed", range(4))
def test_extreme_classification_takes_its_shape_from_the_first_line(tmp_path, seed):
    X, Y = problem(seed)
    X[:, [0, -1]], Y[:, [0, -1]] = 0, 0
    with (tmp_path / "a.txt").open("wb") as file:
        file.write(b"30 8 4\n")
        dump_svmlight_file(X, Y, file, multilabel=True)
    data = load(tmp_path / "a.txt")
    np.testing.assert_allclose(data.X.toarray(), X, rtol=1e-15)
    np.testing.assert_array_equal(data.Y, Y)


def test_a_libsvm_test_file_is_matched_by_number(tmp_path):
    (tmp_path / "a.svm").write_text("0,2 0:1 3:2\n1 1:5\n")
    (tmp_path / "b.svm").write_text("1 1:7 9:1\n")
    data = load(tmp_path / "a.svm", test_path=tmp_path / "b.svm", part="test")
    assert (data.X.toarray().tolist(), data.Y.tolist()) == ([[0, 7, 0, 0]], [[0, 1, 0]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 1:1\n-1 1:1", "line 2.*not of the form"),
        ("1 1:0,5", "line 1.*not of the form"),
        ("1 1:1\n1 2:1 2:3", "line 2: the number 2 occurs twice"),
        ("1 1:1e999", "infinite"),
        ("1 99999999999:1", "limit"),
        ("1 99999999999 3\n1 1:1", "limit"),
        ("3 4 2\n1 1:1", "1 rows of the 3"),
        ("1 4 2\n1 4:1", "line 2: the number 4 is beyond"),
        ("1:1 2:1", "no labels"),
        ("", "0 rows"),
    ],
)
def test_bad_libsvm(tmp_path, content, message):
    (tmp_path / "a.svm").write_text(content)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "a.svm")


@pytest.mark.parametrize("seed", range(4))
def test_npz_round_trip(tmp_path, seed):
    X, Y = problem(seed)
    packed = sparse.csr_array(X)
    parts = {f"X_{part}": getattr(packed, part) for part in ("data", "indices", "indptr", "shape")}
    np.savez_compressed(
        tmp_path / "a.npz", **(parts if seed % 2 else {"X": X}), Y=2 * Y - 1, label_names=[*"wxyé"]
    )
    data = load(tmp_path / "a.npz")
    np.testing.assert_array_equal(data.X.toarray() if seed % 2 else data.X, X)
    assert (data.Y.tolist(), data.label_names) == (Y.tolist(), [*"wxyé"])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_npz_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.array([[Trap(tmp_path / "sprung")]]), Y=np.ones((1, 1)))
    with pytest.raises(ValueError, match="not of objects"):
        load(tmp_path / "a.npz")
    assert not (tmp_path / "sprung").exists()


def test_an_archive_that_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    np.savez_compressed(tmp_path / "a.npz", X=np.zeros((9000, 9)), Y=np.ones((9000, 1)))
    monkeypatch.setattr(_file, "MAX_BYTES", 100_000)
    with pytest.raises(ValueError, match="decompressed"):
        load(tmp_path / "a.npz")
