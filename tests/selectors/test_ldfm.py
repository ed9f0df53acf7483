import numpy as np
import pytest
from scipy import sparse

from mltoolkit import LDFM
from mltoolkit.datasets import load
from mltoolkit.evaluation.preprocessing import Preprocessor
from tests import naive
from tests.problems import make


@pytest.mark.parametrize("iterations", [1, 7])
@pytest.mark.parametrize("lam", [0.2, 2.0])
@pytest.mark.parametrize(
    "shape", [{}, {"n": 30, "d": 80}, {"d": 40, "density": 0.1}, {"n": 30, "d": 80, "density": 0.1}]
)
def test_equals_solve_sylvester(iterations, lam, shape):
    X, Y = make(**shape)
    model = LDFM(lam=lam, max_iter=iterations).fit(sparse.csr_array(X), Y)
    W, Z, objectives = naive.ldfm(X, Y, lam, iterations)
    np.testing.assert_allclose(model.components_, W, atol=1e-8)
    np.testing.assert_allclose(model.objective_, objectives, rtol=1e-8)
    centred = X - X.mean(axis=0)
    np.testing.assert_allclose(model.decode(model.encode(X)), centred @ W.T @ W + X.mean(axis=0), atol=1e-7)
    codes = {"logical": 2 * Y - 1, "predicted": Z, "mean": 0 * Z}
    expected = {name: np.mean((centred - code @ W) ** 2) for name, code in codes.items()}
    assert model.reconstruction_errors(X, Y) == pytest.approx(expected)


@pytest.mark.parametrize(("extra", "coding", "rank"), [(0, "signed", 3), (2, "binary", 3), (2, "signed", 4)])
def test_the_limit_is_the_svd_residual_at_the_rank_of_the_start(extra, coding, rank):
    X, Y = make()
    X = X * 0.7 ** np.arange(12)
    model = LDFM(max_iter=600, coding=coding).fit(X, np.c_[Y, np.zeros((len(Y), extra))])
    assert (np.diff(model.objective_) <= 1e-10).all()
    residual = np.sum(np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[rank:] ** 2)
    assert model.objective_[-1] == pytest.approx(residual, rel=1e-6)


def test_singular_systems_get_the_minimum_norm():
    X, Y = make(d=3, q=6)
    W = LDFM().fit(np.c_[X, X[:, 0], np.full(len(X), 7.0)], Y).components_
    np.testing.assert_allclose(W[:, 0], W[:, 3], atol=1e-10)
    np.testing.assert_allclose(W[:, 4], 0, atol=1e-10)
    assert abs(W[:, 0]).max() > 0.01


CHECK = {
    "emotions": (0.0810, 0.0087, 0.0243, 0.0871),
    "scene": (0.0401, 0.0180, 0.0347, 0.0405),
    "reference": (0.0405, 0.0008, 0.0012, 0.0407),
    "computers": (0.0467, 0.0009, 0.0013, 0.0469),
}


@pytest.mark.parametrize("name", CHECK)
def test_check_values(name, data_dir):
    train, test = (load(name, part=part, data_dir=data_dir) for part in ("train", "test"))
    scaler = Preprocessor("minmax" if name == "emotions" else "none").fit(train.X)
    model = LDFM().fit(scaler.transform(train.X), train.Y)
    errors = model.reconstruction_errors(scaler.transform(train.X), train.Y)
    values = [*errors.values(), model.reconstruction_errors(scaler.transform(test.X), test.Y)["logical"]]
    assert values == pytest.approx(CHECK[name], rel=0.05)


@pytest.mark.parametrize("name", ["reference", "computers"])
def test_row_order_does_not_change_the_ranking(name, data_dir):
    data = load(name, part="train", data_dir=data_dir)
    shuffled = np.random.default_rng(0).permutation(len(data.Y))
    first, second = (LDFM(max_iter=100).fit(data.X[rows], data.Y[rows]) for rows in (slice(None), shuffled))
    np.testing.assert_array_equal(first.order_[:300], second.order_[:300])
    np.testing.assert_allclose(first.scores_, second.scores_, atol=1e-7)
    assert (np.diff(first.objective_) <= 1e-9).all()


@pytest.mark.parametrize("seed", range(3))
def test_on_principal_components_the_limit_keeps_their_order(seed):
    """The first q scores tend to 1 and the others to 0, so rounding must not get to order them."""
    X, Y = make()
    X = X * 0.5 ** np.arange(12)
    U, lengths, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    rows = np.random.default_rng(seed).permutation(len(X))
    assert LDFM(max_iter=300).fit((U * lengths)[rows], Y[rows]).order_.tolist() == list(range(12))
