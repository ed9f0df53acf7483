"""The binary learner's settings, and the choice of the solver that suits X."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_choice, check_positive
from mltoolkit.learners import trainers
from mltoolkit.learners.trainers import LARGEST_SYSTEM, Trainer

SOLVERS = ("auto", "liblinear", "newton")
LEARNERS = ("liblinear", "libsvm")


@dataclass
class Learner:
    """The settings of the binary learner: `estimator` if there is one, else the SVM."""

    estimator: Any
    C: float
    tol: float
    solver: str
    class_weight: Any = None
    kind: str = "liblinear"
    groups: Array | None = None
    """The rows' groups, for a learner that holds rows out."""

    def __post_init__(self) -> None:
        check_positive("C", self.C)
        check_positive("tol", self.tol)
        check_choice("solver", self.solver, SOLVERS)
        check_choice("learner", self.kind, LEARNERS)
        if self.kind == "libsvm" and (self.estimator is not None or self.solver != "auto"):
            raise ValueError("learner='libsvm' is an SVM with its own solver; leave out estimator and solver")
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

    def on(self, X: Matrix, spare: int = 0) -> Trainer:
        """Prepare X once for many labels. `spare` is the number of columns that may be appended."""
        return self._route(X, spare)(self, X, spare)

    def _route(self, X: Matrix, spare: int) -> type[Trainer]:
        """The fastest way to the optimum. The thresholds are measured on the catalogue's data sets."""
        (n, d), per_row = X.shape, X.size / X.shape[0]
        if self.estimator is not None:
            return trainers.ByEstimator
        if self.kind == "libsvm":
            return trainers.ByLibsvm
        if self.solver == "liblinear":
            return trainers.ByLiblinear
        if self.solver == "newton":
            what = f"solver='newton' on {n} rows and {d} features"
            check_machine_memory(what, 16 * min(n, d) ** 2, "use solver='auto'")
            return trainers.ByNewton if d <= n else trainers.ByGram
        # The other solvers' time goes with the stored values, and that of the Gram route with the rows alone.
        few_rows = per_row >= 12 and n <= min(LARGEST_SYSTEM, 60 * per_row)
        if not sparse.issparse(X):
            if d <= n and d + spare <= LARGEST_SYSTEM:
                return trainers.ByNewton
            return trainers.ByGram if few_rows else trainers.ByLiblinear
        # Coordinate descent takes more sweeps the larger this is, and Newton's steps do not.
        stiffness = self.C * np.einsum("i,i", X.data, X.data) / n
        if few_rows and n <= 25 * stiffness:
            return trainers.ByGram
        if stiffness > 20 and d <= n and d + spare <= min(LARGEST_SYSTEM, (1200 * X.size) ** (1 / 3)):
            return trainers.ByNewton
        return trainers.ByDual if stiffness < 1000 else trainers.ByLiblinear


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
