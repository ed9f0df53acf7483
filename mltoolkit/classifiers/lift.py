"""LIFT."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from mltoolkit.classifiers.base import on_digits
from mltoolkit.classifiers.label_specific import Label, LabelModel, LabelSpecificClassifier
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.threads import MEMORY_MB


@estimator_class(on_digits("LIFT(random_state=0)", 0.89))
class LIFT(LabelSpecificClassifier):
    """Multi-label learning with label-specific features.

    For each label, k-means finds m = ⌈β · min(n₊, n₋)⌉ centres among the n₊ positive rows and as many among
    the n₋ negative ones. A linear SVM is fitted on the rows' distances to them::

        φ(x) = (‖x − c₁‖, …, ‖x − c₂ₘ‖)

    The paper used LIBSVM; the SVM here is LIBLINEAR's squared hinge with an unpenalised intercept. Each label
    learns from the rows at which it is known. With one class among them, it gets the constant score ±10⁶.

    Parameters
    ----------
    beta : float, default=0.1
        The ratio β, in (0, 1].

    See Also
    --------
    LSDM : Adds reconstruction weights, and chooses β for each label.

    References
    ----------
    Zhang and Wu (2015), "LIFT: Multi-Label Learning with Label-Specific Features".

    Examples
    --------
    >>> model.label_centres(0).shape
    (24, 64)
    """

    beta: float = 0.1
    _: KW_ONLY
    estimator: Any = None
    C: float = 1.0
    tol: float = 1e-4
    solver: str = "auto"
    class_weight: Any = None
    learner: str = "liblinear"
    max_centres: int | None = None
    memory_mb: float = MEMORY_MB
    random_state: Any = None
    n_jobs: int | None = -1

    _path_parameter = "C"

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None, known: Array | None = None) -> None:
        self._fit_labels(X, Y, (self.beta,), groups, known)

    def _fit_label(self, label: Label) -> LabelModel:
        (m,) = (clustering.m for clustering in label.cluster())
        space, mapped = label.fit_space(m, "distances")
        model = label.fit_svm(space, mapped)
        return LabelModel(model, space, float(self.beta), separability=np.array([np.nan]))
