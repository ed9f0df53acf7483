"""One label's model: a linear SVM, a user's classifier, or a constant."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_choice, check_positive
from mltoolkit.kernels.rows import dense
from mltoolkit.learners import newton
from mltoolkit.learners.liblinear import Problem

SOLVERS = ("auto", "liblinear", "newton")
CERTAIN = 1e6
"""The size of the score of a label that had one class in training. Learned scores stay below it."""

_NEWTON_WIDTH = 4000


@dataclass
class Constant:
    positive: bool

    def score(self, X: Matrix) -> Array:
        return np.full(X.shape[0], CERTAIN if self.positive else -CERTAIN)


@dataclass
class Linear:
    weights: Array
    intercept: float

    def score(self, X: Matrix) -> Array:
        return _bounded(X @ self.weights + self.intercept)


@dataclass
class Foreign:
    """A fitted scikit-learn classifier."""

    estimator: Any

    def score(self, X: Matrix) -> Array:
        if hasattr(self.estimator, "decision_function"):
            return _bounded(np.ravel(self.estimator.decision_function(X)))
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)[:, 1] - 0.5
        return self.estimator.predict(X) - 0.5


Model = Constant | Linear | Foreign


def _bounded(scores: Array) -> Array:
    return np.minimum(np.maximum(scores, 1 - CERTAIN), CERTAIN - 1)


def constant_model(y: Array) -> Constant | None:
    """The model of a label with one class, which no learner may be given; None for any other label."""
    return Constant(bool(y[0])) if np.count_nonzero(y) in (0, len(y)) else None


@dataclass
class Learner:
    """The settings of the binary learner: `estimator` if there is one, else the SVM."""

    estimator: Any
    C: float
    tol: float
    solver: str

    def __post_init__(self) -> None:
        check_positive("C", self.C)
        check_positive("tol", self.tol)
        check_choice("solver", self.solver, SOLVERS)
        if self.estimator is not None and not hasattr(self.estimator, "fit"):
            raise ValueError(f"estimator must be a scikit-learn classifier, got {self.estimator!r}")

    def on(self, X: Matrix, spare: int = 0) -> "Trainer":
        """Prepare X once for many labels. `spare` is the number of columns that may be appended."""
        if self.estimator is not None:
            return _ForeignTrainer(self, X)
        narrow = not sparse.issparse(X) and X.shape[1] + spare <= min(_NEWTON_WIDTH, 2 * X.shape[0])
        if self.solver == "newton" or (self.solver == "auto" and narrow):
            return _NewtonTrainer(self, X, spare)
        return _LiblinearTrainer(self, X, spare)


class Trainer:
    """Fits models of labels on one matrix. Threads may share it as long as none appends."""

    def fit(self, y: Array, seed: int = 0) -> Model:
        return constant_model(y) or self._fit(np.ascontiguousarray(y), seed)

    def _fit(self, y: Array, seed: int) -> Model:
        raise NotImplementedError

    def append(self, column: Array) -> None:
        """Add a boolean feature."""
        raise NotImplementedError


class _LiblinearTrainer(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner = learner
        # Centring changes only the intercept, and the solver's stopping rule needs it when X has an offset.
        self.means = np.zeros(0) if sparse.issparse(X) else X.mean(axis=0)
        self.problem = Problem(X if sparse.issparse(X) else X - self.means, spare)

    def _fit(self, y: Array, seed: int) -> Model:
        weights = self.problem.solve(y, self.learner.C, self.learner.tol)
        return Linear(weights[:-1], float(weights[-1] - weights[: len(self.means)] @ self.means))

    def append(self, column: Array) -> None:
        self.problem.append(column)


class _NewtonTrainer(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner, self.width = learner, X.shape[1]
        self.columns = np.require(dense(X).T, requirements="CW")
        if spare:
            self.columns = np.vstack([self.columns, np.empty((spare, X.shape[0]))])

    def _fit(self, y: Array, seed: int) -> Model:
        columns = self.columns[: self.width]
        weights = newton.solve(columns, y, self.learner.C, self.learner.tol)
        if weights is None:
            return _LiblinearTrainer(self.learner, columns.T, 0).fit(y)
        return Linear(weights[:-1], float(weights[-1]))

    def append(self, column: Array) -> None:
        self.columns[self.width] = column
        self.width += 1


class _ForeignTrainer(Trainer):
    def __init__(self, learner: Learner, X: Matrix) -> None:
        self.learner, self.X = learner, X

    def _fit(self, y: Array, seed: int) -> Model:
        estimator = clone(self.learner.estimator)
        unseeded = [k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None]
        estimator.set_params(**dict.fromkeys(unseeded, int(seed)))
        return Foreign(estimator.fit(self.X, y.astype(np.int64)))

    def append(self, column: Array) -> None:
        self.X = with_columns(self.X, column[:, None])


def with_columns(X: Matrix, columns: Array) -> Matrix:
    """X and then `columns`, stored as X is."""
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_array(columns)], format="csr")
    return np.hstack([X, columns])
