"""The same methods from scikit-learn, SciPy, NumPy and two peers. Each returns the test scores."""

import math
import tempfile
from collections.abc import Callable
from unittest import mock

import numpy as np
from joblib import Parallel, delayed, parallel_config
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.extmath import row_norms
from threadpoolctl import ThreadpoolController, threadpool_limits

from mltoolkit.core.types import Array, Matrix

BETAS = (0.01, 0.05, 0.1, 0.2)
REG = 1e-3
CERTAIN = 1e6


def _each(function: Callable[[int], Array], count: int, threads: int) -> list[Array]:
    """With one thread here the libraries use theirs; with more, they are held to one each."""
    if threads == 1:
        return [function(item) for item in range(count)]

    def alone(item: int) -> Array:
        with openmp.limit(limits=1):
            return function(item)

    openmp = ThreadpoolController().select(user_api="openmp")
    with threadpool_limits(1, "blas"):
        return Parallel(threads, backend="threading")(delayed(alone)(item) for item in range(count))


def textbook_features(X: Array, centres: Array) -> Array:
    weights = np.empty((len(X), len(centres)))
    for i, x in enumerate(X):
        differences = x - centres
        covariance = differences @ differences.T
        covariance.flat[:: len(centres) + 1] += REG * np.trace(covariance) or 1
        weights[i] = np.linalg.solve(covariance, np.ones(len(centres)))
    return np.hstack([cdist(X, centres), weights / weights.sum(axis=1, keepdims=True)])


def closed_form_features(X: Matrix, centres: Array) -> Array:
    products, mean = X @ centres.T, centres.mean(axis=0)
    squares = np.maximum(
        row_norms(X, squared=True)[:, None] + row_norms(centres, squared=True) - 2 * products, 0
    )
    centred = centres - mean
    if len(centres) > centres.shape[1]:
        vectors, roots, _ = linalg.svd(centred, full_matrices=False, check_finite=False)
        values = roots**2
    else:
        values, vectors = np.linalg.eigh(centred @ centred.T)
    along = (products - products.mean(axis=1, keepdims=True) - centred @ mean) @ vectors
    ridges = np.maximum(REG * squares.sum(axis=1, keepdims=True), 1e-300)
    return np.hstack([np.sqrt(squares), 1 / len(centres) + (along / (values + ridges)) @ vectors.T])


def lsdm(X: Matrix, Y: Array, X_test: Matrix, *, tuned: bool, threads: int) -> Array:
    features = closed_form_features if tuned else textbook_features

    def fit(label: int) -> Array:
        y = Y[:, label] > 0
        smaller = min(y.sum(), (~y).sum())
        if smaller == 0:
            return np.full(X_test.shape[0], CERTAIN if y[0] else -CERTAIN)
        sides, best = (X[y], X[~y]), (-1.0, np.empty(0), np.empty(0))
        for m in sorted({math.ceil(round(beta * smaller, 9)) for beta in BETAS}):
            runs = [KMeans(m, n_init=1, max_iter=100, random_state=label).fit(side) for side in sides]
            centres = np.vstack([run.cluster_centers_ for run in runs])
            mapped = features(X, centres)
            inside, outside = mapped[y], mapped[~y]
            between = np.sum((inside.mean(axis=0) - outside.mean(axis=0)) ** 2)
            J = between / (inside.var(axis=0).sum() + outside.var(axis=0).sum())
            best = (J, centres, mapped) if best[0] < J else best
        _, centres, mapped = best
        mean, svm = mapped.mean(axis=0), LinearSVC(dual=False) if tuned else SVC(kernel="linear")
        return svm.fit(mapped - mean, y).decision_function(features(X_test, centres) - mean)

    return np.column_stack(_each(fit, Y.shape[1], threads))


def mlknn(X: Matrix, Y: Array, X_test: Matrix, k: int = 10) -> Array:
    search, labels = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(X), Y.astype(np.uint8)
    own, test = (
        labels[search.kneighbors(asked, return_distance=False)].sum(axis=1, dtype=int)
        for asked in (None, X_test)
    )
    n, q = Y.shape
    cells = (Y * q + np.arange(q)) * (k + 1) + own
    counts = np.bincount(cells.ravel(), minlength=2 * q * (k + 1)).reshape(2, q, k + 1)
    sizes = counts.sum(axis=2, keepdims=True)
    absent, present = (1 + sizes) / (2 + n) * (1 + counts) / (k + 1 + sizes)
    return (present / (absent + present))[np.arange(q), test] - 0.5


def ldfm_ranking(X: Array, Y: Array, iterations: int, lam: float = 1.0) -> Array:
    X, both = X - X.mean(axis=0), Y.T @ Y.astype(float)
    jaccard = both / np.maximum(np.add.outer(both.diagonal(), both.diagonal()) - both, 1)
    np.fill_diagonal(jaccard, 1)
    Z, right = (2 * Y - 1) @ jaccard, lam * X.T @ X
    for _ in range(iterations):
        W = linalg.solve_sylvester(Z.T @ Z, right, (1 + lam) * Z.T @ X)
        Z = (1 + lam) * np.linalg.solve(W @ W.T + lam * np.eye(len(W)), W @ X.T).T
    return np.argsort(-np.linalg.norm(W, axis=0), kind="stable")


class _Svm(ClassifierMixin, BaseEstimator):
    """LinearSVC, which refuses a label with one class, as a half sample often has."""

    def __init__(self, dual: bool = False) -> None:
        self.dual = dual

    def fit(self, X: Matrix, y: Array) -> "_Svm":
        # Always both classes: scikit-learn flips the scores of a classifier whose only class is 0.
        self.classes_, self.constant_ = np.arange(2), CERTAIN if y[0] else -CERTAIN
        self.svm_ = LinearSVC(dual=self.dual, random_state=0).fit(X, y) if y.min() < y.max() else None
        return self

    def decision_function(self, X: Matrix) -> Array:
        if self.svm_ is None:
            return np.full(X.shape[0], self.constant_)
        return self.svm_.decision_function(X)

    def predict(self, X: Matrix) -> Array:
        return (self.decision_function(X) > 0).astype(int)


def binary_relevance(X: Matrix, Y: Array, X_test: Matrix, *, dual: bool, threads: int, tol: float) -> Array:
    with parallel_config("threading"):
        model = OneVsRestClassifier(LinearSVC(dual=dual, tol=tol, random_state=0), n_jobs=threads).fit(X, Y)
    return np.where(Y.any(axis=0), model.decision_function(X_test), -CERTAIN)


def libmultilabel(X: Matrix, Y: Array, X_test: Matrix, *, dual: bool, threads: int, tol: float) -> Array:
    from libmultilabel.linear import train_1vsrest

    with mock.patch("psutil.cpu_count", return_value=threads):  # it has no option for its threads
        model = train_1vsrest(sparse.csr_matrix(Y), X, options=f"-s {2 - dual} -B 1 -e {tol}", verbose=False)
    return model.predict_values(X_test)


def napkinxc(X: Matrix, Y: Array, X_test: Matrix, *, dual: bool, threads: int, tol: float) -> Array:
    """It ranks only the five best labels of a row, which is what it is made for and spares it time."""
    from napkinxc.models import BR

    svm = {"liblinear_solver": "L2R_L2LOSS_SVC" + "_DUAL" * dual, "liblinear_c": 1, "liblinear_eps": tol}
    scores = np.zeros((X_test.shape[0], Y.shape[1]))
    with tempfile.TemporaryDirectory() as folder:
        model = BR(folder, loss="l2", load_as="dense", threads=threads, **svm)
        model.fit(X, sparse.csr_matrix(Y, dtype=np.float32))
        for row, best in zip(scores, model.predict(X_test, top_k=5), strict=True):
            row[best] = np.arange(len(best), 0, -1)
    return scores


def ensemble_of_chains(X: Matrix, Y: Array, X_test: Matrix, *, dual: bool, threads: int) -> Array:
    def fit(seed: int) -> Array:
        rows = np.sort(np.random.default_rng(seed).choice(len(Y), math.ceil(len(Y) / 2), replace=False))
        chain = ClassifierChain(_Svm(dual), order="random", random_state=seed).fit(X[rows], Y[rows])
        return np.tanh(chain.decision_function(X_test))

    return np.mean(_each(fit, 50, threads), axis=0)
