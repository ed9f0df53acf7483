import gzip

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from mltoolkit.datasets import _file, load

RNG = np.random.default_rng(0)
X = RNG.normal(size=(9, 4)) * RNG.integers(2, size=(9, 4))
Y = RNG.integers(2, size=(9, 3))


def save_v73(path, variables):
    """As MATLAB does: HDF5 after a 512-byte header, with arrays transposed and sparse ones as groups."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            if sparse.issparse(value):
                node, value = file.create_group(name), sparse.csc_array(value)
                node.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
                node.update(data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8"))
            else:
                node = file.create_dataset(name, data=value.T)
            node.attrs["MATLAB_class"] = np.bytes_("double")


@pytest.fixture(params=[savemat, save_v73], ids=["v5", "v7.3"])
def save(request, tmp_path):
    def _save(name="set.mat", **variables):
        request.param(tmp_path / name, variables)
        return tmp_path / name

    return _save


@pytest.mark.parametrize(
    "variables",
    [
        {"X": X, "Y": Y, "other": np.ones((2, 2))},
        {"data": X, "target": (2 * Y.T - 1).astype(np.int8)},
        {"features": X.T, "labels": Y.T.astype(bool)},
        {"X": X.T, "Y": sparse.csc_array(Y * 1.0)},
    ],
)
def test_names_codings_and_orientations(variables, save, caplog):
    data = load(save(**variables))
    assert_array_equal(data.X, X)
    assert_array_equal(data.Y, Y)
    assert (data.n_train, data.label_names) == (None, ["y0", "y1", "y2"])
    assert not caplog.records


@pytest.mark.parametrize(
    "names",
    ["X Y Xt Yt", "train_data train_target test_data test_target", "X_train Y_train X_test Y_test"],
)
def test_sparse_file_with_its_own_split(names, save):
    matrices = [sparse.csc_array(X[:6]), Y[:6], sparse.csc_array(X[6:]), Y[6:]]
    path = save(**dict(zip(names.split(), matrices, strict=True)))
    data = load(path)
    assert_array_equal(data.X.toarray(), X)
    assert_array_equal(data.Y, Y)
    assert (data.n_train, data.X.indices.dtype) == (6, np.int32)
    with pytest.raises(ValueError, match="Leave out `test_path`"):
        load(path, test_path=path)


def test_separate_test_file(save, write):
    train = write(gzip.compress(save(X=X[:7], Y=Y[:7]).read_bytes()), "train.mat.gz")
    data = load(train, test_path=save(test_data=X[7:], test_target=Y[7:].T))
    assert_array_equal(data.X, X)
    assert (data.name, data.n_train) == ("train", 7)
    with pytest.raises(ValueError, match="has 11 features and labels"):
        load(train, test_path=save(X=np.hstack([X, X]), Y=Y))


def test_square_labels_follow_the_custom_with_a_notice(save, caplog):
    square = np.triu(np.ones((9, 9)))
    assert_array_equal(load(save(data=X, target=square)).Y, square.T)
    assert_array_equal(load(save(X=X, Y=square)).Y, square)
    assert caplog.text.count("more than one way round") == 2


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"A": X, "B": Y}, "no features and labels among its matrices \\('A', 'B'\\)"),
        ({"X": X, "data": X, "Y": Y}, "several candidates"),
        ({"X": X, "Y": Y, "Xt": X}, "'Xt' without the matching"),
        ({"X": X, "Y": Y[:8]}, "X is 9×4, Y is 8×3"),
        ({"X": X[:, :3].T, "Y": Y.T}, "more than one way round"),
        ({"X": X, "Y": Y * 2}, "in row \\d, the label 'y0' is 2"),
        ({"X": X + np.inf, "Y": Y}, "infinite"),
        ({"X": X + 1j, "Y": Y}, "not a matrix of real numbers"),
        ({"X": np.ones((9, 2, 2)), "Y": Y}, "not a matrix"),
        ({"X": sparse.csc_array((2 * 10**8, 1)), "Y": Y}, "limit of 100,000,000"),
    ],
)
def test_bad_content(variables, message, save):
    with pytest.raises(ValueError, match=rf"set\.mat: .*{message}"):
        load(save(**variables))


def test_labels_cannot_be_chosen(save):
    with pytest.raises(ValueError, match="Leave out `labels`"):
        load(save(X=X, Y=Y), labels=-2)


def test_truncated_file(save, write):
    with pytest.raises(ValueError, match="not a readable MAT file"):
        load(write(save(X=X, Y=Y).read_bytes()[:-40], "cut.mat"))


def test_links_to_other_files_are_not_followed(tmp_path):
    save_v73(tmp_path / "other.mat", {"X": X})
    save_v73(tmp_path / "set.mat", {"Y": Y})
    with h5py.File(tmp_path / "set.mat", "a") as file:
        file["X"] = h5py.ExternalLink(tmp_path / "other.mat", "X")
    with pytest.raises(ValueError, match="not stored in the file itself"):
        load(tmp_path / "set.mat")


@pytest.mark.parametrize(("offset", "byte"), [(176, 148), (177, 29), (180, 132), (145, 8)])
def test_damaged_tag_is_refused_rather_than_crashing_scipy(offset, byte, tmp_path, write):
    savemat(tmp_path / "set.mat", {"X": sparse.csc_array(X), "Y": Y})
    content = bytearray((tmp_path / "set.mat").read_bytes())
    content[offset] = byte
    with pytest.raises(ValueError, match="not a readable MAT file"):
        load(write(content, "set.mat"))


def test_compressed_variables_count_towards_the_size_limit(tmp_path, monkeypatch):
    savemat(tmp_path / "set.mat", {"X": np.ones((9, 2000)), "Y": Y, "notes": {"a": "b"}}, do_compression=True)
    assert load(tmp_path / "set.mat").X.sum() == 18000
    monkeypatch.setattr(_file, "MAX_BYTES", 10**5)
    with pytest.raises(ValueError, match="limit of 100,000 bytes"):
        load(tmp_path / "set.mat")
