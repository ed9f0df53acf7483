import numpy as np
import pytest
from scipy import sparse
from scipy.io import arff

from mltoolkit.datasets import CATALOGUE, load
from mltoolkit.datasets.catalogue import download

# n, n_train, d, q, cardinality, distinct label sets, sparse. One-hot coding widens birds and flags.
COUNTS = {
    "arts": (5000, None, 462, 26, 1.636, 462, False),
    "bibtex": (7395, 4880, 1836, 159, 2.402, 2856, True),
    "birds": (645, 322, 259 + 12, 19, 1.014, 133, False),
    "cal500": (502, None, 68, 174, 26.044, 502, False),
    "computers": (5000, 2000, 681, 33, 1.508, 253, False),
    "corel16k1": (13766, None, 500, 153, 2.859, 4803, False),
    "corel16k2": (13761, None, 500, 164, 2.882, 4868, False),
    "corel5k": (5000, 4500, 499, 374, 3.522, 3175, True),
    "delicious": (16105, None, 500, 983, 19.020, 15806, False),
    "delicious_xc": (16105, 12920, 500, 983, 19.020, 15806, True),
    "education": (5000, 2000, 550, 33, 1.461, 308, False),
    "emotions": (593, 391, 72, 6, 1.868, 27, False),
    "enron": (1702, 1123, 1001, 53, 3.378, 753, True),
    "flags": (194, 129, 15 + 6 + 4 + 10 + 8, 7, 3.392, 54, False),
    "genbase": (662, 463, 1185, 27, 1.252, 32, False),
    "image": (2000, 1501, 294, 5, 1.236, 20, False),
    "langlog": (1460, None, 1004, 75, 1.180, 304, True),
    "medical": (978, 333, 1449, 45, 1.245, 94, True),
    "ohsumed": (13929, None, 1002, 23, 1.663, 1147, True),
    "plant_pseaac": (978, None, 440, 12, 1.079, 32, False),
    "rcv1s1": (6000, None, 944, 101, 2.880, 1028, False),
    "rcv1s2": (6000, None, 944, 101, 2.634, 954, False),
    "reference": (5000, 2000, 793, 33, 1.169, 217, False),
    "scene": (2407, 1211, 294, 6, 1.074, 15, False),
    "slashdot": (3782, None, 1079, 22, 1.181, 156, True),
    "tmc2007": (28596, 21519, 981, 22, 2.158, 1341, True),
    "yeast": (2417, 1500, 103, 14, 4.237, 198, False),
    "yeast_cc": (6139, None, 6139, 50, 1.348, 313, False),
    "yeast_mf": (6139, None, 6139, 39, 1.005, 240, False),
}


@pytest.fixture(autouse=True)
def _never_download(monkeypatch):
    monkeypatch.setattr(download, "_download", lambda _, path: pytest.skip(f"no local copy of {path}"))


def test_every_set_is_counted_or_known_to_be_unchecked():
    assert set(CATALOGUE) - set(COUNTS) == {"digits", "eurlex_sm", "eurlex_dc", "mediamill"}


@pytest.mark.parametrize("name", COUNTS)
def test_true_counts_and_layout(name, data_dir, caplog):
    n, n_train, d, q, cardinality, distinct, is_sparse = COUNTS[name]
    data = load(name, data_dir=data_dir)
    assert (data.name, data.X.shape, data.Y.shape, data.n_train) == (name, (n, d), (n, q), n_train)
    assert (len(set(data.feature_names)), len(set(data.label_names))) == (d, q)
    assert data.Y.sum() / n == pytest.approx(cardinality, abs=6e-4)
    assert len({row.tobytes() for row in data.Y}) == distinct
    assert (data.X.dtype, data.Y.dtype, data.Y.min(), data.Y.max()) == (np.float64, np.int64, 0, 1)
    if is_sparse:
        assert isinstance(data.X, sparse.csr_array)
        assert data.X.indices.dtype == data.X.indptr.dtype == np.int32
        assert data.X.has_canonical_format
    else:
        assert data.X.flags.c_contiguous
    assert not caplog.records


def test_values_equal_scipys_reader(data_dir):
    rows, meta = arff.loadarff(data_dir / "yeast" / "yeast-test.arff")
    data = load("yeast", part="test", data_dir=data_dir)
    assert data.feature_names + data.label_names == meta.names()  # not the order of the XML
    expected = np.column_stack([rows[name].astype(float) for name in meta.names()])
    np.testing.assert_array_equal(np.hstack([data.X, data.Y]), expected)


def test_genbase_counts_yes_as_one(data_dir, caplog):
    path = data_dir / "genbase" / "genbase-test.arff"
    assert load(path).X.sum() == path.read_text().partition("@data")[2].count("YES")
    assert "left out 'protein'" in caplog.text


def test_files_by_path_equal_the_catalogue_set(data_dir):
    folder = data_dir / "flags"
    by_path = load(folder / "flags-train.arff", test_path=folder / "flags-test.arff")
    assert by_path.checksum == load("flags", data_dir=data_dir).checksum


@pytest.mark.parametrize("file", ["medical/medical-train.arff", "langlog/langlog.arff"])
def test_stale_label_count_is_refused_without_the_xml(file, data_dir, write):
    with pytest.raises(ValueError, match="label count that can be trusted"):
        load(write((data_dir / file).read_bytes()))


def test_meka_count_agrees_with_the_xml(data_dir, write):
    alone = write((data_dir / "slashdot" / "SLASHDOT-F.arff").read_bytes())
    assert load(alone).checksum == load("slashdot", data_dir=data_dir).checksum


def test_wide_file_stays_sparse(data_dir):
    if not (path := data_dir / "rcv1s1" / "rcv1subset1.arff.gz").exists():
        pytest.skip("the full RCV1 file is not part of the catalogue")
    data = load(path)
    assert sparse.issparse(data.X)
    assert data.X.shape == (6000, 47236)
    np.testing.assert_array_equal(data.Y, load("rcv1s1", data_dir=data_dir).Y)
