"""LSDM."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mltoolkit.classifiers.base import on_digits
from mltoolkit.classifiers.label_specific import Label, LabelModel, LabelSpecificClassifier
from mltoolkit.core.declaring import documented, estimator_class
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_choice, check_positive
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.features.mapping import FEATURES
from mltoolkit.features.slda import SCATTERS, separability
from mltoolkit.kernels.threads import MEMORY_MB


@estimator_class(on_digits("LSDM(random_state=0)", 0.86))
class LSDM(LabelSpecificClassifier):
    """Label-specific discriminant mapping features.

    For each label and each ratio β, k-means finds m = ⌈β · min(n₊, n₋)⌉ centres among the n₊ positive rows
    and as many among the n₋ negative ones (Eq. 1, 2). A row's features are its distances to the 2m centres
    (Eq. 3) and the weights, summing to 1, that best rebuild it from them (Eq. 4 to 6). The β is kept whose
    features have the largest separability (Eq. 8 to 11)::

        J = ‖mean₊ − mean₋‖² / (scatter₊ + scatter₋)

    A tie goes to the smallest β. A linear SVM is then fitted on those features (Eq. 12).

    The paper used LIBSVM and gives no settings; the SVM here is LIBLINEAR's squared hinge with an
    unpenalised intercept. k-means runs once from k-means++ seeds, for at most 100 steps. Each label learns
    from the rows at which it is known. With one class among them, it gets the constant score ±10⁶.

    Parameters
    ----------
    betas : sequence of float, default=(0.01, 0.05, 0.1, 0.2)
        The ratios to choose from, each in (0, 1].
    features : {"both", "distances", "weights"}, default="both"
        Whether to use both kinds of feature, as the paper does, or one alone.
    scatter : {"averaged", "summed", "unsquared"}, default="averaged"
        A class's scatter in J: the mean of its squared distances to its mean (Eq. 10), their sum (Eq. 11),
        or the mean distance, which is not in the paper.
    reg : float, default=1e-3
        The ridge on the local covariance behind the weights, as a share of its trace. The paper gives none.

    Attributes
    ----------
    betas_ : ndarray of shape (n_labels,)
        The chosen β; NaN for a label with one class in training.
    separability_ : ndarray of shape (n_labels, n_betas)
        J for every label and β.

    See Also
    --------
    LIFT : The same with one β and the distances only.
    LSDMPlus : Label-specific features built on scores.

    References
    ----------
    Guo, Chung, Li, Wang and Gee (2019), "Leveraging Label Specific Discriminant Mapping Features for
    Multi-Label Learning".

    Examples
    --------
    >>> model.separability_.shape
    (10, 4)
    """

    betas: Sequence[float] = (0.01, 0.05, 0.1, 0.2)
    _: KW_ONLY
    features: str = "both"
    scatter: str = "averaged"
    reg: float = 1e-3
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
        if np.ndim(self.betas) != 1 or len(self.betas) == 0:
            raise ValueError(f"betas must be a non-empty list of ratios in (0, 1], got {self.betas!r}")
        check_choice("features", self.features, FEATURES)
        check_choice("scatter", self.scatter, SCATTERS)
        check_positive("reg", self.reg)
        self._fit_labels(X, Y, tuple(self.betas), groups, known)
        self.betas_ = np.array([label.beta for label in self._labels])
        self.separability_ = np.array([label.separability for label in self._labels])

    def _fit_label(self, label: Label) -> LabelModel:
        """The paper's Algorithm 1, for one label."""
        mapping = self.features, float(self.reg)
        candidates = label.cluster()  # Eq. 1, 2
        J = {  # Eq. 3 to 11
            each.m: separability(label.map_features(each, *mapping), label.y, self.scatter)
            for each in candidates
        }
        # A tie goes to the smallest β.
        beta, m = max(sorted(zip(self.betas, label.sizes, strict=True)), key=lambda pair: J[pair[1]])
        space, mapped = label.fit_space(m, *mapping)
        model = label.fit_svm(space, mapped)  # Eq. 12
        return LabelModel(model, space, float(beta), np.array([J[m] for m in label.sizes]))

    @documented()
    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """Say what a run should record about this fit.

        Returns
        -------
        Diagnostics
            Each label's β, its J at every β and its number of centres.
        """
        check_is_fitted(self, "classes_")
        return Diagnostics(
            details={"betas": self.betas_, "separability": self.separability_, "n_centres": self.n_centres_},
            choices={"beta": self.betas_} if self.separability_.shape[1] > 1 else {},
            captions={"beta": "The β that sLDA chose"},
        )

    def _declare(self, has: Shapes) -> None:
        has.floats(betas_="q", separability_="q betas")
