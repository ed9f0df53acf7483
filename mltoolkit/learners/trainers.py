"""Fitting one label's model by the solver that suits X, with a safer one to fall back on."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mltoolkit.core.groups import fit_in_groups
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import Rows, dense
from mltoolkit.learners import dual, gram, libsvm, newton, newton_qr
from mltoolkit.learners.binary import Learner
from mltoolkit.learners.liblinear import Problem
from mltoolkit.learners.models import Foreign, Linear, Model, constant_model, seeded
from mltoolkit.learners.trees import Forest, is_forest

LARGEST_SYSTEM = 4096
_MOST_MADE_DENSE = 2**22
_TIGHTER = 1e-3, 1e-12
_WARM_UP_SWEEPS = 30


class Trainer:
    """Fits models of labels on one matrix. Threads may share it as long as none appends."""

    width = 1
    """The most labels that `fit_block` takes."""

    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner, self.features = learner, _Features(X, spare)

    def fit(self, y: Array, seed: int = 0) -> Model:
        return constant_model(y) or self._fit(np.ascontiguousarray(y), self.learner, seed)

    def fit_block(self, Y: Array, seeds: Array) -> list[Model]:
        """A model for each row of Y, which holds labels with both classes."""
        return [self._fit(y, self.learner, seed) for y, seed in zip(Y, seeds, strict=True)]

    def fit_path(self, y: Array, Cs: Sequence[float], seed: int = 0) -> list[Model]:
        """A model for each C, of a label with both classes. Rising values are the quickest."""
        return [self._fit(y, replace(self.learner, C=C), seed) for C in Cs]

    def _fit(self, y: Array, learner: Learner, seed: int) -> Model:
        raise NotImplementedError

    def append(self, column: Array) -> None:
        """Add a boolean feature."""
        self.features.append(column)


def trainer_for(learner: Learner, X: Matrix, spare: int = 0) -> Trainer:
    """Prepare X once for many labels. `spare` is the number of columns that may be appended."""
    return _route(learner, X, spare)(learner, X, spare)


def _route(learner: Learner, X: Matrix, spare: int) -> type[Trainer]:
    """The fastest way to the optimum. The thresholds are measured on the catalogue's data sets."""
    (n, d), per_row = X.shape, X.size / X.shape[0]
    if learner.estimator is not None:
        return ByEstimator
    if learner.kind == "libsvm":
        return ByLibsvm
    if learner.solver == "liblinear":
        return ByLiblinear
    if learner.solver == "newton":
        what = f"solver='newton' on {n} rows and {d} features"
        check_machine_memory(what, 16 * min(n, d) ** 2, "use solver='auto'")
        return ByNewton if d <= n else ByGram
    # The other solvers' time goes with the stored values, and that of the Gram route with the rows alone.
    few_rows = per_row >= 12 and n <= min(LARGEST_SYSTEM, 60 * per_row)
    if not sparse.issparse(X):
        if d <= n and d + spare <= LARGEST_SYSTEM:
            return ByNewton
        return ByGram if few_rows else ByLiblinear
    # Coordinate descent takes more sweeps the larger this is, and Newton's steps do not.
    stiffness = learner.C * np.einsum("i,i", X.data, X.data) / n
    if few_rows and n <= 25 * stiffness:
        return ByGram
    if d <= n and d + spare <= min(LARGEST_SYSTEM, (1200 * X.size) ** (1 / 3)):
        if stiffness > 20:
            return ByNewton
        if not spare and learner.C * np.quantile(Rows(X).norms, 0.99) > 100:  # only the long rows are stiff
            return ByDualThenNewton
    return ByDual if stiffness < 1000 else ByLiblinear


class _Features:
    """X and the columns appended to it. The gradient is measured with `means`, if any, taken off X."""

    def __init__(self, X: Matrix, spare: int) -> None:
        self.X, self.transposed, self.means = X, X.T, np.zeros(0)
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
        square = descent @ descent + pulls.sum() ** 2
        objective = model.weights @ model.weights / 2 + C * (residuals @ residuals)
        return bool(newton.near_optimum(square, objective, C, float(learner.tol)))


def _fit_by_qr(X: Array, y: Array, learner: Learner) -> Linear:
    weights, converged = newton_qr.solve(X, y, learner.C, learner.roots(y))
    if not converged:
        _warn_unconverged()
    return _linear(weights)


def _warn_unconverged() -> None:
    warnings.warn(
        "the SVM of a label keeps its last weights, which no solver could show to be the optimum; a lower C "
        "or features on one scale make the problem easier",
        ConvergenceWarning,
        stacklevel=2,
    )


class ByLiblinear(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        super().__init__(learner, X, spare)
        # Centring changes only the intercept, and the solver's stopping rule needs it when X has an offset.
        if not sparse.issparse(X):
            self.features.means = X.mean(axis=0)
        self.problem = Problem(X if sparse.issparse(X) else X - self.features.means, spare)

    def _fit(self, y: Array, learner: Learner, seed: int) -> Model:
        means = self.features.means
        for factor in (1, *_TIGHTER):
            weights = self.problem.solve(y, learner.C, learner.tol * factor, learner.costs(y))
            model = Linear(weights[:-1], float(weights[-1] - weights[: len(means)] @ means))
            if self.features.near_optimum(model, y, learner):
                return model
        n, d = len(y), len(model.weights)
        if d <= LARGEST_SYSTEM and (len(means) or (n + d) * d <= _MOST_MADE_DENSE):
            return _fit_by_qr(dense(self.features.joined()), y, learner)
        _warn_unconverged()
        return model

    def append(self, column: Array) -> None:
        super().append(column)
        self.problem.append(column)


class ByNewton(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        super().__init__(learner, X, spare)
        self.design = newton.Design(X, spare)

    def _fit(self, y: Array, learner: Learner, seed: int) -> Model:
        return self.fit_path(y, [learner.C])[0]

    def fit_path(self, y: Array, Cs: Sequence[float], seed: int = 0) -> list[Model]:
        found = self.design.solve(y, Cs, self.learner.tol, self.learner.costs(y))
        return [self._rescue(y, C) if w is None else _linear(w) for C, w in zip(Cs, found, strict=True)]

    def _rescue(self, y: Array, C: float) -> Model:
        X, learner = self.features.joined(), replace(self.learner, C=C)
        if sparse.issparse(X) and learner.solver != "newton":
            return ByLiblinear(learner, X, 0).fit(y)
        return _fit_by_qr(dense(X), y, learner)

    def append(self, column: Array) -> None:
        super().append(column)
        self.design.append(column)


class ByDualThenNewton(ByNewton):
    """A few sweeps over a block of labels find most of their margins, and so spare most of Newton's steps."""

    width = dual.WIDTH

    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        super().__init__(learner, X, spare)
        self.problem = dual.Problem(X)

    def fit_block(self, Y: Array, seeds: Array) -> list[Model]:
        learner, models = self.learner, []
        for y, start in zip(Y, self.problem.solve(Y, learner, _WARM_UP_SWEEPS)[0], strict=True):
            (weights,) = self.design.solve(y, [learner.C], learner.tol, learner.costs(y), start)
            models.append(self.fit(y) if weights is None else _linear(weights))
        return models


class ByGram(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        super().__init__(learner, X, spare)
        self.gram = Rows(X).gram(1)
        self.gram += 1

    def _fit(self, y: Array, learner: Learner, seed: int) -> Model:
        solution = gram.solve(self.gram, y, learner.C, learner.roots(y))
        if solution is not None:
            model = Linear(self.features.transposed_times(solution[:-1]), float(solution[-1]))
            if self.features.near_optimum(model, y, learner):  # XXᵀ may have lost the narrow columns
                return model
        return ByLiblinear(learner, self.features.joined(), 0).fit(y)

    def append(self, column: Array) -> None:
        super().append(column)
        self.gram[column] += self.features.appended[-1]


class ByDual(Trainer):
    width = dual.WIDTH

    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        super().__init__(learner, X, 0)
        self.problem = dual.Problem(X)

    def _fit(self, y: Array, learner: Learner, seed: int) -> Model:
        (weights,), (solved,) = self.problem.solve(y[None], learner)
        return _linear(weights) if solved else ByLiblinear(learner, self.problem.X, 0).fit(y)

    def fit_block(self, Y: Array, seeds: Array) -> list[Model]:
        found = zip(Y, *self.problem.solve(Y, self.learner), strict=True)
        return [
            _linear(weights) if solved else ByLiblinear(self.learner, self.problem.X, 0).fit(y)
            for y, weights, solved in found
        ]

    def append(self, column: Array) -> None:
        self.problem = dual.Problem(with_columns(self.problem.X, column[:, None]))


class ByLibsvm(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner, self.problem = learner, libsvm.Problem(X, learner.groups)

    def _fit(self, y: Array, learner: Learner, seed: int) -> Model:
        # So that LIBLINEAR's default tolerance gives LIBSVM's.
        return self.problem.solve(y, learner.C, 10 * learner.tol, learner.costs(y), seed)

    def append(self, column: Array) -> None:
        self.problem.append(column)


class ByEstimator(Trainer):
    def __init__(self, learner: Learner, X: Matrix, spare: int) -> None:
        self.learner, self.X = learner, X

    def _fit(self, y: Array, learner: Learner, seed: int) -> Model:
        fitted = fit_in_groups(seeded(learner.estimator, seed), self.X, y.astype(np.int64), learner.groups)
        return Forest.of(fitted) if is_forest(fitted) else Foreign(fitted)

    def append(self, column: Array) -> None:
        self.X = with_columns(self.X, column[:, None])


def _linear(weights: Array) -> Linear:
    return Linear(weights[:-1], float(weights[-1]))


def with_columns(X: Matrix, columns: Array) -> Matrix:
    """X and then `columns`, stored as X is."""
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_array(columns)], format="csr")
    return np.hstack([X, columns])
