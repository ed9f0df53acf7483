"""Binary relevance."""

from collections.abc import Iterator
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from mltoolkit.classifiers.base import draw_seeds, on_digits, smaller_classes
from mltoolkit.classifiers.svm_based import SvmBased
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import Frame, dense
from mltoolkit.kernels.threads import blocks, parallel_map
from mltoolkit.learners.binary import Learner
from mltoolkit.learners.models import CERTAIN, Constant, Foreign, Linear, Model, constant_model, scores_of
from mltoolkit.learners.trainers import trainer_for


class OnOriginalFeatures(SvmBased):
    """What binary relevance shares with the chains."""

    def _prepare(self, X: Matrix, groups: Array | None) -> tuple[Learner, Matrix]:
        if self.learner == "libsvm":
            warn_of_scales(self, X)  # its steps grow with the ratio of the columns' variances
        # A user's estimator sees X as it is: it may need non-negative counts, say.
        self._frame = Frame.of(X) if self.estimator is None else None
        return self._learner(groups), self._shifted(X)

    def _check_weights_fit(self, X: Matrix, count: int, remedy: str = "drop rare features or labels") -> None:
        if self.estimator is None:
            what = f"{type(self).__name__} with {count} SVMs on {X.shape[1]} features"
            check_machine_memory(what, 8 * count * X.shape[1], remedy)

    def _shifted(self, X: Matrix) -> Matrix:
        return self._frame.shift(X) if self._frame else X


@estimator_class(on_digits("BinaryRelevance()", 0.89))
class BinaryRelevance(OnOriginalFeatures):
    """One binary classifier for each label, on the original features.

    With the label as y = ±1, the default classifier is the linear SVM that minimises::

        ½‖w‖² + C · Σ max(0, 1 − y(wᵀx + b))²

    Each label learns from the rows at which it is known. With one class among them, it gets the constant
    score ±10⁶.

    Parameters
    ----------
    random_state : int, RandomState instance or None, default=None
        Seeds the folds of "libsvm", and an `estimator` that has no seed.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        Each label's weights, so that the scores are ``X @ coef_.T + intercept_``. They are 0 for a label
        with one class. With an `estimator`, they are its own, and absent if it has none.
    intercept_ : ndarray of shape (n_labels,)
        Each label's intercept.

    See Also
    --------
    ClassifierChain : Lets each classifier see the labels before it.

    References
    ----------
    Boutell, Luo, Shen and Brown (2004), "Learning multi-label scene classification".
    """

    estimator: Any = None
    _: KW_ONLY
    C: float = 1.0
    tol: float = 1e-4
    solver: str = "auto"
    class_weight: Any = None
    learner: str = "liblinear"
    random_state: Any = None
    n_jobs: int | None = -1

    takes_unknown_labels = _takes_sparse_labels = True

    def _fit(self, X: Matrix, Y: Matrix, groups: Array | None = None, known: Array | None = None) -> None:
        (n, q), sizes = Y.shape, smaller_classes(Y, known)
        self._check_weights_fit(X, q)
        learner, X = self._prepare(X, groups)
        seeds, Y = draw_seeds(self.random_state, q), Y.tocsc() if sparse.issparse(Y) else Y
        # Labels of like frequency share a block. The most balanced cost most and go first.
        order = np.argsort(-sizes, kind="stable")
        whole = ((sizes > 0) & (known is None or known.all(axis=0)))[order]
        together, shared = order[whole], trainer_for(learner, X) if whole.any() else None

        def fit_block(labels: Array) -> list[Model]:
            assert shared
            return shared.fit_block(np.ascontiguousarray(dense(Y[:, labels]).T), seeds[labels])

        def fit_alone(label: int) -> Model:
            rows = np.arange(n) if known is None else np.flatnonzero(known[:, label])
            y = dense(Y[:, [label]])[rows, 0]
            return constant_model(y) or trainer_for(learner.on(rows), X[rows]).fit(y, seeds[label])

        pieces = [together[block] for block in blocks(len(together), shared.width)] if shared else []
        models = [model for found in parallel_map(fit_block, pieces, self.n_jobs) for model in found]
        models += parallel_map(fit_alone, order[~whole], self.n_jobs)
        self._models = [models[place] for place in np.argsort(np.r_[together, order[~whole]])]

    @property
    def coef_(self) -> Array:
        return np.array([weights for weights, _ in self._planes()])

    @property
    def intercept_(self) -> Array:
        return np.array([intercept for _, intercept in self._planes()])

    def _planes(self) -> Iterator[tuple[Array, float]]:
        """Each label's weights and intercept, for X as the user gives it."""
        check_is_fitted(self, "classes_")
        for model in self._models:
            if isinstance(model, Constant):
                yield np.zeros(self.n_features_in_), CERTAIN if model.positive else -CERTAIN
            elif isinstance(model, Linear):
                yield (
                    model.weights,
                    model.intercept - (model.weights @ self._frame.origin if self._frame else 0),
                )
            elif isinstance(model, Foreign):
                yield dense(model.estimator.coef_).ravel(), np.ravel(model.estimator.intercept_)[0]
            else:
                raise AttributeError(f"{type(self.estimator).__name__} has no weights")

    def _score(self, X: Matrix) -> Array:
        return scores_of(self._models, self._shifted(X))

    def _declare(self, has: Shapes) -> None:
        has.lists(_models="q")
