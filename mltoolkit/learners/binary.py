"""Fitting one label's model, by the solver that suits the shape of X."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_choice, check_positive
from mltoolkit.kernels.rows import Rows, dense
from mltoolkit.learners import careful, newton
from mltoolkit.learners.liblinear import Problem
from mltoolkit.learners.models import Foreign, Linear, Model, constant_model, seeded

SOLVERS = ("auto", "liblinear", "newton")
_LARGEST_SYSTEM = 4096
_MOST_MADE_DENSE = 2**22
_TIGHTER = 1e-3, 1e-12


@dataclass
class Learner:
    """The settings of the binary learner: `estimator` if there is one, else the SVM."""

    estimator: Any
    C: float
    tol: float
    solver: str
    class_weight: Any = None

    def __post_init__(self) -> None:
        check_positive("C", self.C)
        check_positive("tol", self.tol)
        check_choice("solver", self.solver, SOLVERS)
        if self.estimator is not None and not hasattr(self.estimator, "fit"):
            raise ValueError(f"estimator must be a scikit-learn classifier, got {self.estimator!r}")
        if self.class_weight is not None:
            if self.estimator is not None:
                raise ValueError("class_weight is the built-in SVM's; set it on your estimator instead")
            _check_class_weight(self.class_weight)

    def costs(self, y: Array) -> tuple[float, float]:
        """What multiplies C for the negative and for the positive rows of a label with both classes."""
        if self.class_weight == "balanced":
            positives = int(np.count_nonzero(y))
            return len(y) / (2 * (len(y) - positives)), len(y) / (2 * positives)
        given = {int(key): float(weight) for key, weight in (self.class_weight or {}).items()}
        return given.get(0, 1.0), given.get(1, 1.0)

    def roots(self, y: Array) -> Array:
        """The square root of each row's weight."""
        negative, positive = self.costs(y)
        return np.where(y, positive**0.5, negative**0.5)

    def on(self, X: Matrix, spare: int = 0) -> "Trainer":
        """Prepare X once for many labels. `spare` is the number of columns that may be appended."""
        if self.estimator is not None:
            return _ForeignTrainer(self, X)
        (n, d), forced = X.shape, self.solver == "newton"
        if self.solver == "liblinear":
            return _LiblinearTrainer(self, X, spare)
        if d <= n and (forced or (not sparse.issparse(X) and d + spare <= _LARGEST_SYSTEM)):
            return _NewtonTrainer(self, X, spare)
        # LIBLINEAR's time goes with the stored values, and that of the Gram route with the rows alone.
        per_row = X.size / n
        if forced or (per_row >= 12 and n <= min(_LARGEST_SYSTEM, 60 * per_row)):
            return _GramTrainer(self, X, spare)
        return _LiblinearTrainer(self, X, spare)


def _check_class_weight(given: Any) -> None:
    if isinstance(given, str) and given == "balanced":
        return
    # The keys of a config's mapping may be text.
    if not isinstance(given, Mapping) or not set(given) <= {0, 1, "0", "1"}:
        raise ValueError(
            f"class_weight must be None, 'balanced' or weights of 0 and 1 such as {{1: 5}}, got {given!r}"
        )
    for key, weight in given.items():
        check_positive(f"class_weight[{key}]", weight)


class Trainer:
    """Fits models of labels on one matrix. Threads may share it as long as none appends."""

    def fit(self, y: Array, seed: int = 0) -> Model:
        return constant_model(y) or self._fit(np.ascontiguousarray(y), seed)

    def _fit(self, y: Array, seed: int) -> Model:
        raise NotImplementedError

    def append(self, column: Array) -> None:
        """Add a boolean feature."""
        raise NotImplementedError


class _Features:
    """X and the columns appended to it. The gradient is measured with `means`, if any, taken off X."""

    def __init__(self, X: Matrix, spare: int, means: Array) -> None:
        self.X, self.transposed, self.means = X, X.T, means
        self.room = np.empty((spare, X.shape[0]))
        self.appended = self.room[:0]

    def append(self, column: Array) -> None:
        self.appended = self.room[: len(self.appended) + 1]
        self.appended[-1] = column

    def joined(self) -> Matrix:
        return with_columns(self.X, self.appended.T)

    def transposed_times(self, vector: Array) -> Array:
        return np.concatenate([self.transposed @ vector, self.appended @ vector])

    def near_optimum(self, model: Linear, y: Array, learner: Learner) -> bool:
        d, signs, C = self.X.shape[1], np.where(y, 1.0, -1.0), float(learner.C)
        scores = self.X @ model.weights[:d] + model.weights[d:] @ self.appended + model.intercept
        roots = learner.roots(y)
        residuals = roots * signs * np.maximum(1 - signs * scores, 0)
        pulls = roots * residuals
        descent = self.transposed_times(pulls) - model.weights * (0.5 / C)
        descent[: len(self.means)] -= self.means * pulls.sum()
        length = np.hypot(np.linalg.norm(descent), pulls.sum())
        return newton.near_optimum(length, model.weights, residuals, C, float(learner.tol))


def _fit_carefully(X: Array, y: Array, learner: Learner) -> Linear:
    weights, converged = careful.solve(X, y, learner.C, learner.roots(y))
    if not converged:
        _warn_unconverged()
    return Linear(weights[:-1], float(weights[-1]))


def _warn_unconverged() -> None:
    warnings.warn(
        "the SVM of a label stopped where it could not be shown to be at its optimum; look for stray values, "
        "scale the features (dataset.scaling=standard in a run) or lower C",
        ConvergenceWarning,
        stacklevel=2,
    )


class _LiblinearTrainer(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner = learner
        # Centring changes only the intercept, and the solver's stopping rule needs it when X has an offset.
        self.means = np.zeros(0) if sparse.issparse(X) else X.mean(axis=0)
        self.problem = Problem(X if sparse.issparse(X) else X - self.means, spare)
        self.features = _Features(X, spare, self.means)

    def _fit(self, y: Array, seed: int) -> Model:
        for factor in (1, *_TIGHTER):
            weights = self.problem.solve(y, self.learner.C, self.learner.tol * factor, self.learner.costs(y))
            model = Linear(weights[:-1], float(weights[-1] - weights[: len(self.means)] @ self.means))
            if self.features.near_optimum(model, y, self.learner):
                return model
        n, d = len(y), len(model.weights)
        if d <= _LARGEST_SYSTEM and (len(self.means) or (n + d) * d <= _MOST_MADE_DENSE):
            return _fit_carefully(dense(self.features.joined()), y, self.learner)
        _warn_unconverged()
        return model

    def append(self, column: Array) -> None:
        self.features.append(column)
        self.problem.append(column)


class _NewtonTrainer(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner, self.width = learner, X.shape[1]
        self.columns = np.require(dense(X).T, requirements=["C", "W"])
        if spare:
            self.columns = np.vstack([self.columns, np.empty((spare, X.shape[0]))])

    def _fit(self, y: Array, seed: int) -> Model:
        columns = self.columns[: self.width]
        weights = newton.solve(columns, y, self.learner.C, self.learner.tol, self.learner.roots(y))
        if weights is None:
            return _fit_carefully(columns.T, y, self.learner)
        return Linear(weights[:-1], float(weights[-1]))

    def append(self, column: Array) -> None:
        self.columns[self.width] = column
        self.width += 1


class _GramTrainer(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner, self.features = learner, _Features(X, spare, np.zeros(0))
        self.gram = Rows(X).gram(1)
        self.gram += 1

    def _fit(self, y: Array, seed: int) -> Model:
        solution = newton.solve_gram(self.gram, y, self.learner.C, self.learner.roots(y))
        if solution is not None:
            model = Linear(self.features.transposed_times(solution[:-1]), float(solution[-1]))
            if self.features.near_optimum(model, y, self.learner):  # XXᵀ may have lost the narrow columns
                return model
        return _LiblinearTrainer(self.learner, self.features.joined(), 0).fit(y)

    def append(self, column: Array) -> None:
        self.features.append(column)
        self.gram[column] += self.features.appended[-1]


class _ForeignTrainer(Trainer):
    def __init__(self, learner: Learner, X: Matrix) -> None:
        self.learner, self.X = learner, X

    def _fit(self, y: Array, seed: int) -> Model:
        return Foreign(seeded(self.learner.estimator, seed).fit(self.X, y.astype(np.int64)))

    def append(self, column: Array) -> None:
        self.X = with_columns(self.X, column[:, None])


def with_columns(X: Matrix, columns: Array) -> Matrix:
    """X and then `columns`, stored as X is."""
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_array(columns)], format="csr")
    return np.hstack([X, columns])
