"""LIBSVM's linear SVM with Platt's probabilities (Platt 1999; Chang and Lin 2011), as one linear model.

scikit-learn solves the SVMs. The folds and the sigmoid are ours, by LIBSVM's rules: its own draw from one
random stream for the whole process, so they do not repeat in threads.
"""

import numpy as np
from scipy import optimize, sparse, special

from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import Rows
from mltoolkit.learners.models import Linear

_FOLDS = 5
_MOST_GRAM_ROWS = 4096
_MOST_STEPS = 10**7
"""LIBSVM's own limit. scikit-learn lifts it, and then unscaled features may never converge."""


class Problem:
    """Rows to fit many labels on. Up to a few thousand, all fits share their inner products."""

    def __init__(self, X: Matrix, groups: Array | None = None) -> None:
        self.X = _for_libsvm(X)
        if groups is None or (groups == groups[0]).all():
            groups = np.arange(X.shape[0])
        self.groups = np.unique(groups, return_inverse=True)[1]
        self.gram = Rows(self.X).gram(1) if X.shape[0] <= _MOST_GRAM_ROWS else None

    def append(self, column: Array) -> None:
        if sparse.issparse(self.X):
            self.X = _for_libsvm(sparse.hstack([self.X, sparse.csr_array(column[:, None])], format="csr"))
        else:
            self.X = np.column_stack([self.X, column])
        if self.gram is not None:
            self.gram[column] += column

    def solve(self, y: Array, C: float, tol: float, costs: tuple[float, float], seed: int) -> Linear:
        """A model whose score is half the log-odds, so that its tanh is 2p − 1."""
        held_out, order = np.empty(len(y)), np.random.default_rng(seed).permutation(self.groups.max() + 1)
        for chosen in np.array_split(order, min(_FOLDS, len(order))):
            inside = np.isin(self.groups, chosen)
            fold, rest = np.flatnonzero(inside), np.flatnonzero(~inside)
            held_out[fold] = self._svm(rest, y, C, tol, costs).score(self.X[fold])
        slope, offset = sigmoid(held_out, y)
        svm = self._svm(np.arange(len(y)), y, C, tol, costs)
        return Linear(svm.weights * (slope / 2), (svm.intercept * slope + offset) / 2)

    def _svm(self, rows: Array, y: Array, C: float, tol: float, costs: tuple[float, float]) -> Linear:
        from sklearn.svm import SVC

        if (y[rows] == y[rows[0]]).all():
            return Linear(np.zeros(self.X.shape[1]), 1.0 if y[rows[0]] else -1.0)
        svm = SVC(C=C, tol=tol, class_weight=dict(enumerate(costs)), max_iter=_MOST_STEPS, random_state=0)
        if self.gram is None:
            svm.set_params(kernel="linear").fit(self.X[rows], y[rows].astype(int))
        else:
            gram = self.gram if len(rows) == len(y) else self.gram[np.ix_(rows, rows)]
            svm.set_params(kernel="precomputed").fit(gram, y[rows].astype(int))
        duals = svm.dual_coef_.toarray() if sparse.issparse(svm.dual_coef_) else svm.dual_coef_
        return Linear(self.X[rows[svm.support_]].T @ duals[0], float(svm.intercept_[0]))


def _for_libsvm(X: Matrix) -> Matrix:
    if not sparse.issparse(X):
        return np.ascontiguousarray(X, np.float64)
    indices = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return sparse.csr_array((X.data.astype(np.float64), *indices), X.shape)


def sigmoid(scores: Array, y: Array) -> tuple[float, float]:
    """The slope and the offset of the log-odds, fitted to Platt's smoothed targets."""
    positives, negatives = int(y.sum()), int((~y).sum())
    targets = np.where(y, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    inputs = np.column_stack([scores, np.ones(len(y))])

    def loss(parameters: Array) -> tuple[float, Array]:
        logits = inputs @ parameters
        return np.logaddexp(0, logits).sum() - targets @ logits, (special.expit(logits) - targets) @ inputs

    def hessian(parameters: Array) -> Array:
        p = special.expit(inputs @ parameters)
        return (inputs.T * (p * (1 - p))) @ inputs + 1e-12 * np.eye(2)

    start = [0.0, np.log((positives + 1) / (negatives + 1))]
    found = optimize.minimize(loss, start, jac=True, hess=hessian, method="dogleg", tol=1e-5).x
    return float(found[0]), float(found[1])
