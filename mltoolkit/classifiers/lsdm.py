"""LSDM."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_choice, check_positive
from mltoolkit.classifiers.label_specific import Label, LabelModel, LabelSpecificClassifier
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.features.mapping import FEATURES
from mltoolkit.features.slda import SCATTERS, separability
from mltoolkit.kernels.threads import MEMORY_MB


class LSDM(LabelSpecificClassifier):
    """Label-specific discriminant mapping features (Guo, Chung, Li, Wang and Gee 2019).

    For each label and each ratio β, k-means finds m = ⌈β · min(n₊, n₋)⌉ centres in each class. A row's
    features are its distances to the 2m centres and the weights that best rebuild it from them. The β
    whose features separate the classes best (sLDA's J; the smallest β of a tie) is kept, and a linear SVM
    is fitted on its features.

    The paper used LIBSVM and gives no settings; this is LIBLINEAR's squared hinge with a free intercept.

    Parameters
    ----------
    betas : the ratios to choose from, each in (0, 1].
    features : "both", or "distances" or "weights" alone.
    scatter : J's denominator. "averaged" follows Eq. 10 and "summed" Eq. 11; "unsquared" takes each
        class's mean distance to its mean.
    reg : the ridge on the local covariance, as a share of its trace. The paper gives no value.
    estimator : a scikit-learn binary classifier to use in place of the SVM.
    C, tol : the SVM's cost, and LIBLINEAR's stopping tolerance.
    solver : "liblinear", "newton" (dense Newton steps to the same optimum), or "auto" for the faster.
    max_centres : a cap on m, which makes the cost linear in n. The paper has none.
    memory_mb : the budget for the Gram matrix, the labels fitted at once and the rows scored at once.
    random_state : seeds k-means. The result does not depend on `n_jobs`.
    n_jobs : the number of threads; -1 is all cores.

    Attributes
    ----------
    betas_ : (q,) the chosen β; NaN for a label with one class.
    separability_ : (q, len(betas)) J for every label and β.
    n_centres_ : (q,) 2m at the chosen β.
    """

    def __init__(
        self,
        betas: Sequence[float] = (0.01, 0.05, 0.1, 0.2),
        *,
        features: str = "both",
        scatter: str = "averaged",
        reg: float = 1e-3,
        estimator: Any = None,
        C: float = 1.0,
        tol: float = 1e-4,
        solver: str = "auto",
        max_centres: int | None = None,
        memory_mb: float = MEMORY_MB,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.betas = betas
        self.features = features
        self.scatter = scatter
        self.reg = reg
        self.estimator = estimator
        self.C = C
        self.tol = tol
        self.solver = solver
        self.max_centres = max_centres
        self.memory_mb = memory_mb
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, Y: Array) -> None:
        if np.ndim(self.betas) != 1 or len(self.betas) == 0:
            raise ValueError(f"betas must be a non-empty list of ratios in (0, 1], got {self.betas!r}")
        check_choice("features", self.features, FEATURES)
        check_choice("scatter", self.scatter, SCATTERS)
        check_positive("reg", self.reg)
        self._fit_labels(X, Y, tuple(self.betas))
        self.betas_ = np.array([label.beta for label in self._labels])
        self.separability_ = np.array([label.separability for label in self._labels])

    def _fit_label(self, label: Label) -> LabelModel:
        """The paper's Algorithm 1, for one label."""
        betas = list(self.betas)
        reg = float(self.reg)

        # A candidate's features are dropped once J is known, so that memory does not grow with the grid.
        @cache  # on a rare label, several β give the same m
        def candidate(m: int) -> tuple[Array, float]:
            clustering = label.cluster(m)  # Eq. 1, 2
            mapped = label.map_features(clustering, self.features, reg)  # Eq. 3 to 7
            return clustering.groups, separability(mapped, label.y, self.scatter)  # Eq. 8 to 11

        groups, J = zip(*[candidate(label.centres_per_class(beta)) for beta in betas], strict=True)
        best = _first_best(J, betas)
        model, space = label.fit_svm(groups[best], self.features, reg)  # Eq. 12
        return LabelModel(model, space, float(betas[best]), np.array(J))

    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """What a run records about this fit: each label's β, its J at every β and its number of centres."""
        check_is_fitted(self, "classes_")
        return Diagnostics(
            details={"betas": self.betas_, "separability": self.separability_, "n_centres": self.n_centres_},
            choices={"beta": self.betas_},
            captions={"beta": "The β that sLDA chose"},
        )


def _first_best(J: Sequence[float], betas: Sequence[float]) -> int:
    """The index of the largest J; of a tie, that of the smallest β."""
    return max(range(len(J)), key=lambda i: (J[i], -betas[i]))
