"""Memory follows the labels that are there, and not rows × labels."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline

from experiments.store.manifests import DataFacts
from mltoolkit import BinaryRelevance, Calibrated, MLkNN, Preprocessor, compare
from mltoolkit.core import memory
from mltoolkit.core.archives import write_arrays
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation import Classification, Files
from mltoolkit.evaluation.fold import Fold
from mltoolkit.models.named import NamedModel


def tagged(n, q, **more):
    rng = np.random.default_rng(0)
    Y = sparse.csr_array((np.ones(n), (np.arange(n), rng.integers(min(q, 20), size=n))), (n, q))
    return Dataset(rng.random((n, 2)), Y, ["a", "b"], [f"t{j}" for j in range(q)], "tags", **more)


@contextmanager
def within(limit):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit
    finally:
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.parametrize("kind", [MLkNN, BinaryRelevance])
def test_training_and_runs_take_less_than_a_byte_for_each_cell(kind):
    def work(data):
        NamedModel.trained(make_pipeline(Preprocessor(), kind(n_jobs=1)), data, slice(None))
        compare({"it": kind(n_jobs=1)}, data, split=Files(), metrics=["hamming_loss"])
        DataFacts.of(data, {})

    work(tagged(50, 3, n_train=40))  # the kernels are loaded
    data = tagged(4000, 5000, n_train=3990, groups=np.arange(4000) // 2)
    with within(4000 * 5000):
        work(data)


@pytest.mark.parametrize("kind", [MLkNN, BinaryRelevance])
def test_sparse_labels_give_the_scores_of_dense_ones_and_a_subclass_gets_an_array(kind):
    class Mine(kind):
        def _fit(self, X, Y, **more):
            assert isinstance(Y, np.ndarray)
            assert Y.dtype == bool
            super()._fit(X, Y, **more)

    data = tagged(80, 25)
    Y = data.label_rows()
    Y.data[::7] = 0  # a stored zero is no label
    expected = kind().fit(data.X, Y.toarray()).decision_function(data.X)
    for model in (kind(), Mine()):
        np.testing.assert_array_equal(model.fit(data.X, Y).decision_function(data.X), expected)


def test_the_test_rows_labels_take_a_byte_for_each_cell():
    fold = Fold.of(tagged(80, 25), (np.arange(60), np.arange(60, 80)), "none", 0, keep_sparse=True)
    assert fold.Y_test.nbytes == 20 * 25
    np.testing.assert_array_equal(fold.Y_test, tagged(80, 25).Y[60:])


def test_a_step_that_changes_the_labels_gets_an_array():
    sparse_Y, dense_Y = tagged(80, 5), tagged(80, 5)
    assert dense_Y.Y.dtype == np.int64
    given = {"split": 2, "protocol": Classification(noise=0.2), "metrics": ["ranking_loss"]}
    first, second = (compare({"it": MLkNN()}, data, **given) for data in (sparse_Y, dense_Y))
    assert first.query("metric == 'ranking_loss'").equals(second.query("metric == 'ranking_loss'"))


def test_what_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "machine_bytes", lambda: 2**30)
    data, few = tagged(20_000, 9999, groups=False), tagged(30, 9999)
    model = MLkNN().fit(few.X, few.label_rows())
    with within(2**26):
        with pytest.raises(ValueError, match=r"scores of 10,000 test rows × 9,999 labels takes about 2.6 GB"):
            compare({"it": MLkNN()}, data)
        with pytest.raises(ValueError, match=r"20,000 rows × 9,999 labels takes about 8.9 GB.*br or mlknn"):
            NamedModel.trained(make_pipeline(Preprocessor(), Calibrated(MLkNN())), data, slice(None))
        with pytest.raises(ValueError, match=r"scoring 20,000 rows × 9,999 labels takes about 3.0 GB"):
            model.decision_function(data.X)


def test_stored_labels_take_less_than_a_bit_for_each_cell(tmp_path):
    labels = tagged(500, 2000).Y > 0
    write_arrays(tmp_path / "a.npz", {"labels": labels})
    assert (tmp_path / "a.npz").stat().st_size < labels.size / 50
    with np.load(tmp_path / "a.npz") as archive:
        np.testing.assert_array_equal(archive["labels"], labels)
