"""The binary learner's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_choice, check_positive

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

    def on(self, rows: Array) -> Self:
        """The learner for a part of the rows."""
        return self if self.groups is None else replace(self, groups=self.groups[rows])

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
