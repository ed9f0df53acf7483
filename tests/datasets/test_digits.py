import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import label_ranking_average_precision_score
from sklearn.model_selection import cross_val_predict

from mltoolkit.datasets import fetch, load


def test_digits_need_no_file_and_are_always_the_same():
    data = load("digits")
    assert fetch("digits") == []
    assert (data.X.shape, data.Y.shape, data.n_train) == ((877, 64), (877, 10), None)
    assert (data.X.min(), data.X.max()) == (0, 1)
    assert set(data.Y.sum(axis=1)) == {1, 2, 3}
    assert data.feature_names[3 * 8 + 4] == "pixel_3_4"
    assert data.checksum == load("digits").checksum


def test_digits_are_neither_trivial_nor_hopeless():
    data = load("digits")
    scores = cross_val_predict(KernelRidge(kernel="rbf", gamma=0.1, alpha=0.3), data.X, data.Y, cv=5)
    assert np.isclose(label_ranking_average_precision_score(data.Y, scores), 0.90, atol=0.03)
