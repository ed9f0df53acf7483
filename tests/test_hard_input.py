"""Input that once gave a wrong result, or a crash, without a word."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning

import mltoolkit as ml
from mltoolkit import metrics
from mltoolkit.evaluation.preprocessing import Preprocessor
from mltoolkit.learners import binary, newton_qr, trainers
from tests import naive
from tests.problems import make

pytestmark = pytest.mark.filterwarnings("error")


def with_noise(kind="plain", n=300, d=10):
    X, Y = make(n, d)
    noise = np.random.default_rng(1).normal(size=n)
    if kind == "stray":
        noise[7] = 99999999
    return np.c_[X, 1.7e12 + 1e10 * noise if kind == "times" else noise], Y


@pytest.mark.parametrize("solver", ["auto", "liblinear"])
@pytest.mark.parametrize("method", [partial(ml.LSDM, betas=[0.1]), ml.LIFT])
def test_a_stray_cell_is_named_and_costs_no_accuracy_at_a_fixed_beta(method, solver):
    (X, Y), dirty = with_noise(), with_noise("stray")[0]
    with pytest.warns(UserWarning, match="column 10 holds the stray value 99999999"):
        model = method(solver=solver, random_state=0).fit(dirty[:200], Y[:200])
    assert metrics.macro_auc(Y[200:], model.decision_function(X[200:])) > 0.95


@pytest.mark.parametrize("solver", ["newton", "liblinear"])
@pytest.mark.parametrize("side", [True, False])
@pytest.mark.parametrize("size", [1e6, 1e8, 1e11])
def test_the_svm_reaches_the_optimum_beside_a_huge_row(solver, side, size):
    """In the limit that row only asks that its score has the right sign, which SLSQP can solve."""
    X, Y = make(80, 5)
    y = Y[:, 0] > 0
    limit = optimize.minimize(
        lambda w: naive.svm_objective(X, y, w[:-1], w[-1], 1.0),
        np.zeros(6),
        constraints={"type": "ineq", "fun": lambda w: (1 if side else -1) * w[:-1].sum()},
        tol=1e-10,
    )
    X, y = np.vstack([X, np.full(5, size)]), np.r_[y, side]
    model = trainers.trainer_for(binary.Learner(None, 1.0, 1e-4, solver), X).fit(y)
    assert naive.svm_objective(X, y, model.weights, model.intercept, 1.0) == pytest.approx(
        limit.fun, rel=1e-3
    )


def test_timestamps_do_not_hide_the_other_columns_from_the_gram_route():
    X, Y = with_noise("times", n=40, d=60)
    narrowed = X / np.r_[np.ones(60), 1e7]  # still so wide that its weight is all but free
    scores = [ml.BinaryRelevance().fit(each, Y).decision_function(each) for each in (X, narrowed)]
    np.testing.assert_allclose(*scores, atol=0.02)


def test_solvers_that_stop_short_say_so(monkeypatch):
    X, Y = with_noise()
    for selector in (ml.MSSL(max_iter=2), ml.GLOCAL(max_iter=2, lam3=100, random_state=0)):
        with pytest.warns(ConvergenceWarning, match="raise max_iter"):
            selector.fit(X, Y)
    X[0] = 1e12
    monkeypatch.setattr(newton_qr, "_MAX_STEPS", 1)
    with pytest.warns(ConvergenceWarning, match="SVM"):
        ml.BinaryRelevance().fit(X, Y)


@pytest.mark.parametrize(
    "method",
    [
        *(ml.LSDM, ml.LIFT, ml.MLkNN, ml.KernelRidgeClassifier, ml.LSDMPlus, ml.CAMEL, ml.LLSF),
        *(ml.LDFM, ml.MCLS, ml.GLOCAL, ml.MDFS),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_timestamps_are_named_with_the_remedy(method):
    X, Y = with_noise("times", n=80)
    method().fit(X / X.std(axis=0), Y)
    with pytest.warns(UserWarning, match=r"column 10 \('when'\) spreads .*dataset.scaling=auto"):
        method().fit(pd.DataFrame(X, columns=[*"abcdefghij", "when"]), Y)


@pytest.mark.parametrize(
    "model", [ml.LLSF(unit_rows=False), ml.MLSF(random_state=0), ml.RAkEL(random_state=0)], ids=repr
)
def test_methods_that_do_not_warn_of_timestamps_lose_nothing_to_them(model):
    def auc(X, Y):
        return metrics.macro_auc(Y[200:], model.fit(X[:200], Y[:200]).decision_function(X[200:]))

    assert auc(*with_noise("times")) == pytest.approx(auc(*with_noise()), abs=0.01)


def test_ldfm_plus_warns_only_when_wide_columns_set_its_ridge():
    X, Y = with_noise("times")
    assert ml.LDFMPlus().fit(X, Y).order_[0] == ml.LDFMPlus().fit(X[:, :10], Y).order_[0]
    with pytest.warns(UserWarning, match="column 1[012] spreads"):
        ml.LDFMPlus().fit(np.c_[X, X[::-1, -1], np.roll(X[:, -1], 1)], Y)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [{}, {"n": 30, "d": 50}])
def test_ldfm_keeps_every_direction_beside_timestamps(store, shape):
    """The oracle solves Eq. 4 by elimination, to which the columns' scales make no difference."""
    X, Y = with_noise("times", **shape)
    centred, Z, d = X - X.mean(axis=0), (2.0 * Y - 1) @ _jaccard(Y), X.shape[1]
    for _ in range(3):
        values, U = np.linalg.eigh(Z.T @ Z)
        rows = zip(values, 2 * U.T @ Z.T @ centred, strict=True)
        W = U @ [np.linalg.solve(centred.T @ centred + value * np.eye(d), row) for value, row in rows]
        Z = 2 * centred @ W.T @ np.linalg.inv(W @ W.T + np.eye(3))
    with pytest.warns(UserWarning, match="spreads"):
        model = ml.LDFM(max_iter=3).fit(store(X), Y)
    np.testing.assert_allclose(model.components_ * X.std(axis=0), W * X.std(axis=0), atol=1e-5)


def _jaccard(Y):
    return np.array([[(a & b).sum() / (a | b).sum() for a in Y.T] for b in Y.T])


def broken(values):
    """Sparse forms of `values` with one fault each."""
    for store in (sparse.csr_array, sparse.csc_matrix, sparse.bsr_array):
        for part, place, value in [
            ("indices", 0, 10**8),
            ("indices", 0, -1),
            ("indptr", 1, 10**8),
            ("indptr", -1, 10**8),
            ("indptr", 0, -5),
        ]:
            matrix = store(values)
            getattr(matrix, part)[place] = value
            yield matrix
    for store, part in [(sparse.csr_array, "indptr"), (sparse.csr_array, "data"), (sparse.coo_array, "data")]:
        matrix = store(values)
        setattr(matrix, part, getattr(matrix, part)[:-1])
        yield matrix
    coo, lil = sparse.coo_array(values), sparse.lil_array(values)
    coo.row[0] = lil.rows[np.nonzero(values)[0][0]][0] = 10**8
    yield from (coo, lil)


def test_broken_sparse_matrices_are_refused_at_every_entry():
    X, Y = make(40)
    knn, ldfm = ml.MLkNN().fit(X, Y), ml.LDFM().fit(X, Y)
    for_x = [
        lambda bad: ml.LSDM().fit(bad, Y),
        lambda bad: ml.LDFM().fit(bad, Y),
        lambda bad: next(knn.prefix_scores(X, Y, bad)),
        *(knn.predict, ldfm.transform, ldfm.inverse_transform, ldfm.encode, Preprocessor().fit),
    ]
    for_y = [
        lambda bad: ml.LSDM().fit(X, bad),
        lambda bad: ml.GLOCAL().fit(X, bad, observed=np.ones_like(Y)),
        lambda bad: metrics.hamming_loss(Y, bad),
        lambda bad: metrics.macro_auc(Y, bad),
        lambda bad: metrics.macro_auc(bad, Y),
    ]
    for values, entries in ((X, for_x), (Y, for_y)):
        for bad in broken(values):
            for entry in entries:
                with pytest.raises(ValueError, match=f"not a valid {bad.format.upper()} matrix"):
                    entry(bad)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
def test_sound_sparse_matrices_pass(form):
    X, Y = make(40, density=0.3)
    scores = ml.VarianceSelector().fit(sparse.csr_array(X).asformat(form), Y).scores_
    np.testing.assert_allclose(scores, X.var(axis=0))


@pytest.mark.parametrize(
    "Y", [[[0, 2], [1], []], [[0, 2], [1, 2], [0, 3]], [{0}, {1}, {0, 1}], pd.Series([["a"], ["a", "b"], []])]
)
def test_lists_of_labels_get_the_remedy(Y):
    with pytest.raises(ValueError, match="MultiLabelBinarizer"):
        ml.BinaryRelevance().fit(np.eye(3), Y)
    with pytest.raises(ValueError, match="MultiLabelBinarizer"):
        metrics.hamming_loss(Y, np.eye(3))


def test_ldfm_stays_within_its_budget_with_many_labels():
    X, Y = make(40, q=3000)
    tracemalloc.start()
    try:
        ml.LDFM(memory_mb=10).fit(X, Y).reconstruction_errors(X, Y)
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", [ml.LDFM, ml.MSSL, ml.MCLS, ml.KernelRidgeClassifier, ml.LSDMPlus])
def test_labels_beyond_the_budget_are_refused(method):
    with pytest.raises(ValueError, match=r"3000 labels.*above memory_mb=10"):
        method(memory_mb=10).fit(np.eye(300, 5), np.eye(300, 3000, dtype=bool))


@pytest.mark.parametrize("method", [ml.LLSF, ml.RFS])
def test_very_wide_rows_stay_within_the_budget(method):
    X = sparse.random_array((100, 200_000), density=1e-4, format="csr", rng=0)
    tracemalloc.start()
    try:
        method(memory_mb=40, tol=0.1).fit(X, make(100, q=2)[1])
        assert tracemalloc.get_traced_memory()[1] < 40 * 2**20
    finally:
        tracemalloc.stop()
