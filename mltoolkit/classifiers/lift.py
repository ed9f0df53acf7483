"""LIFT."""

from typing import Any

import numpy as np

from mltoolkit._types import Array, Matrix
from mltoolkit.classifiers.label_specific import Label, LabelModel, LabelSpecificClassifier
from mltoolkit.kernels.threads import MEMORY_MB


class LIFT(LabelSpecificClassifier):
    """Label-specific features (Zhang and Wu 2015): `LSDM` with one ratio `beta` and distances only.

    The other parameters are those of `LSDM`. After fitting, `n_centres_` holds 2m for each label.
    """

    def __init__(
        self,
        beta: float = 0.1,
        *,
        estimator: Any = None,
        C: float = 1.0,
        tol: float = 1e-4,
        solver: str = "auto",
        max_centres: int | None = None,
        memory_mb: float = MEMORY_MB,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.beta = beta
        self.estimator = estimator
        self.C = C
        self.tol = tol
        self.solver = solver
        self.max_centres = max_centres
        self.memory_mb = memory_mb
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, Y: Array) -> None:
        self._fit_labels(X, Y, (self.beta,))

    def _fit_label(self, label: Label) -> LabelModel:
        groups = label.cluster(label.centres_per_class(self.beta)).groups
        model, space = label.fit_svm(groups, "distances")
        return LabelModel(model, space, float(self.beta), separability=np.array([np.nan]))
