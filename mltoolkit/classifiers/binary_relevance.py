"""Binary relevance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from mltoolkit.classifiers.base import draw_seeds, smaller_classes
from mltoolkit.classifiers.grouped import GroupedClassifier
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import Frame, dense
from mltoolkit.kernels.threads import blocks, parallel_map
from mltoolkit.learners.binary import Learner
from mltoolkit.learners.models import CERTAIN, Constant, Foreign, Linear, Model, constant_model, scores_of
from mltoolkit.learners.trainers import trainer_for


class OnOriginalFeatures(GroupedClassifier):
    """What binary relevance shares with the chains."""

    estimator: Any
    C: float
    tol: float
    solver: str
    class_weight: Any
    learner: str
    _unpacks_forests = True

    def _prepare(self, X: Matrix, groups: Array | None) -> tuple[Learner, Matrix]:
        if self.learner == "libsvm":
            warn_of_scales(self, X)  # its steps grow with the ratio of the columns' variances
        # A user's estimator sees X as it is: it may need non-negative counts, say.
        self._frame = Frame.of(X) if self.estimator is None else None
        return Learner(
            self.estimator, self.C, self.tol, self.solver, self.class_weight, self.learner, groups
        ), self._shifted(X)

    def _check_weights_fit(self, X: Matrix, count: int, remedy: str = "drop rare features or labels") -> None:
        if self.estimator is None:
            what = f"{type(self).__name__} with {count} SVMs on {X.shape[1]} features"
            check_machine_memory(what, 8 * count * X.shape[1], remedy)

    def _shifted(self, X: Matrix) -> Matrix:
        return self._frame.shift(X) if self._frame else X


class BinaryRelevance(OnOriginalFeatures):
    """One binary classifier for each label, on the original features.

    With the label as y = ±1, the default classifier is the linear SVM that minimises::

        ½‖w‖² + C · Σ max(0, 1 − y(wᵀx + b))²

    Each label learns from the rows at which it is known. With one class among them, it gets the constant
    score ±10⁶.

    Parameters
    ----------
    estimator : estimator instance, default=None
        A scikit-learn binary classifier to use in place of the linear SVM.
    C : float, default=1.0
        The SVM's cost of errors.
    tol : float, default=1e-4
        The SVM's stopping tolerance, as LIBLINEAR defines it.
    solver : {"auto", "liblinear", "newton"}, default="auto"
        How the SVM is solved. "newton" takes Newton steps to LIBLINEAR's optimum. "auto" picks the fastest
        for the data, which on sparse rows may be coordinate descent.
    class_weight : "balanced" or dict, default=None
        Multiplies `C` for each label's negative (0) and positive (1) rows, as in ``{1: 5}``. "balanced"
        gives a label's two classes the same total weight. It is refused with an `estimator`.
    learner : {"liblinear", "libsvm"}, default="liblinear"
        Which SVM is fitted. "libsvm" is the LSDM paper's: the plain hinge loss, with Platt's probabilities.
        Its score is half the log-odds, and its tolerance ten times `tol`. It is much slower, and each
        thread takes up to 450 MB that no budget counts.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds of "libsvm", and an `estimator` that has no seed.
    n_jobs : int or None, default=-1
        The number of threads; -1 means all cores. It never changes the result.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        Each label's weights, so that the scores are ``X @ coef_.T + intercept_``. They are 0 for a label
        with one class. With an `estimator`, they are its own, and absent if it has none.
    intercept_ : ndarray of shape (n_labels,)
        Each label's intercept.
    classes_ : ndarray of shape (n_labels,)
        The label columns, ``arange(n_labels)``; ``[[0, 1]]`` if there is one label.
    n_labels_ : int
        The number of labels.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

    See Also
    --------
    ClassifierChain : Lets each classifier see the labels before it.

    References
    ----------
    Boutell, Luo, Shen and Brown (2004), "Learning multi-label scene classification".

    Examples
    --------
    >>> from mltoolkit import BinaryRelevance, datasets, metrics
    >>> data = datasets.load("digits")
    >>> model = BinaryRelevance().fit(data.X[:600], data.Y[:600])
    >>> scores = model.decision_function(data.X[600:])
    >>> print(f"{metrics.average_precision(data.Y[600:], scores):.2f}")
    0.89
    """

    takes_unknown_labels = _takes_sparse_labels = True

    def __init__(
        self,
        estimator: Any = None,
        *,
        C: float = 1.0,
        tol: float = 1e-4,
        solver: str = "auto",
        class_weight: Any = None,
        learner: str = "liblinear",
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.estimator = estimator
        self.C = C
        self.tol = tol
        self.solver = solver
        self.class_weight = class_weight
        self.learner = learner
        self.random_state = random_state
        self.n_jobs = n_jobs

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
