"""Calibrated probabilities and learned thresholds, for any multi-label classifier."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from mltoolkit.choosing.calibration import RULES, fit_sigmoids, fit_thresholds, per_label_probabilities
from mltoolkit.classifiers.base import MultiLabelClassifier, draw_seeds
from mltoolkit.classifiers.lsdm import LSDM
from mltoolkit.core.declaring import documented, estimator_class
from mltoolkit.core.groups import fit_in_groups
from mltoolkit.core.scores import Answer, label_scores
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import refusing
from mltoolkit.core.validation import check_choice, check_count, coded_labels
from mltoolkit.diagnostics import Part
from mltoolkit.evaluation.splits import KFold, units
from mltoolkit.learners.models import seeded


@estimator_class()
class Calibrated(MultiLabelClassifier):
    """Probabilities and learned thresholds for any multi-label classifier.

    Each label gets Platt's sigmoid of the classifier's score s::

        p = 1 / (1 + exp(−(a · s + b)))

    Unlike Platt's, it is drawn towards the sigmoid that fits all labels together, so that a rare label
    cannot get a wild one. If the labels' own sigmoids lower the average precision by over 0.005, all take
    the shared one, which keeps the classifier's ranking. Sigmoids and thresholds are learned from the
    training rows' out-of-fold scores, and the classifier is then refitted on all rows. Unknown cells
    play no part in them, and are taken if the classifier takes them.

    `predict` compares the probabilities with `thresholds_`. `decision_function` is the log-odds minus that
    of one cut that all labels share, so no threshold changes its ranking.

    Parameters
    ----------
    estimator : estimator instance, default=None
        The multi-label classifier. None means `LSDM`.
    threshold : {"half", "f1", "micro_f1", "cardinality"}, float or array of shape (n_labels,), default="half"
        "half" predicts a label above the probability ½, and "cardinality" above the one at which as many
        labels are predicted as there are. "f1" cuts at half of the best F1, which is the best cut for
        calibrated probabilities. A label with n positives takes ``(n · own + 10 · micro) / (n + 10) / 2``
        of its own best F1 and the best micro-F1, and one with fewer than five takes ``micro / 2``.
        With "micro_f1", all labels take that. A probability, or one for each label, is taken as it is.
    at_least_one : bool, default=False
        Whether a row with no predicted label gets its top one.
    folds : int, default=5
        The number of folds of the inner cross-validation, or of the groups if they are fewer.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds, and an `estimator` that has no seed.

    Attributes
    ----------
    estimator_ : estimator instance
        The classifier, fitted on all rows.
    thresholds_ : ndarray of shape (n_labels,)
        The thresholds, as probabilities. Change them, and `predict` follows.

    References
    ----------
    Platt (1999), "Probabilistic outputs for support vector machines and comparisons to regularized
    likelihood methods".

    Lipton, Elkan and Naryanaswamy (2014), "Optimal thresholding of classifiers to maximize F1 measure".

    Examples
    --------
    >>> from mltoolkit import BinaryRelevance, Calibrated, datasets
    >>> data = datasets.load("digits")
    >>> model = Calibrated(BinaryRelevance(), at_least_one=True, random_state=0)
    >>> model = model.fit(data.X[:600], data.Y[:600])
    >>> model.predict_proba(data.X[600:603]).shape
    (3, 10)
    >>> print(model.predict(data.X[600:]).any(axis=1).all())
    True
    """

    estimator: Any = None
    _: KW_ONLY
    threshold: Any = "half"
    at_least_one: bool = False
    folds: int = 5
    random_state: Any = None

    _cell_bytes = 48  # it holds the labels and the scores of its folds
    _raises_scores = False  # only a model that was migrated from format 1 does

    @documented(MultiLabelClassifier.fit)
    def fit(self, X: Matrix, y: Matrix, *, groups: Array | None = None) -> Self:
        """Learn the sigmoids and thresholds, and fit the classifier on all rows.

        Parameters
        ----------
        groups : array-like of shape (n_samples,), default=None
            Each row's group. The inner folds keep a group together.
        """
        return self._check_and_fit(X, y, groups=groups)

    @property
    def thresholds_(self) -> Array:
        check_is_fitted(self, "_cuts")
        return self.__dict__["thresholds_"]  # under this name, as model files hold it

    @thresholds_.setter
    def thresholds_(self, given: Any) -> None:
        self.__dict__["thresholds_"] = per_label_probabilities("thresholds_", given, len(self._cuts))

    @property
    def _base(self) -> Any:
        return LSDM() if self.estimator is None else self.estimator

    @property
    def takes_unknown_labels(self) -> bool:  # type: ignore[override]
        """Whether the classifier does."""
        return refusing(self._base) is None

    def _fit(
        self,
        X: Matrix,
        Y: Array,
        groups: Array | None = None,
        known: Array | None = None,
        held_out: Part | None = None,
    ) -> None:
        """`held_out` are scores with their labels that a search already has, and spare the inner folds."""
        if isinstance(self.threshold, str):
            check_choice("threshold", self.threshold, RULES)
        else:
            per_label_probabilities("threshold", self.threshold, Y.shape[1])
        check_count("folds", self.folds, least=2)
        seed = int(draw_seeds(self.random_state, 1)[0])
        base, labels = seeded(self._base, seed), coded_labels(Y, known)
        held_out = held_out or (self._out_of_fold(base, X, labels, groups, seed), labels)
        self._learn_sigmoids(*held_out)
        self._learn_thresholds(*held_out)
        self.estimator_ = fit_in_groups(base, X, labels, groups)

    def _out_of_fold(self, base: Any, X: Matrix, labels: Array, groups: Array | None, seed: int) -> Array:
        unit, count, _ = units(len(labels), groups)
        if count < 2:
            raise ValueError(
                f"Calibrated cannot hold out rows from 1 {'sample' if groups is None else 'group'}"
            )
        scores = np.empty(labels.shape)
        for train, test in KFold(min(self.folds, count))(labels, None, seed, unit):
            within = None if groups is None else unit[train]
            model = fit_in_groups(clone(base, safe=False), X[train], labels[train], within)
            scores[test] = label_scores(model, X[test])
        return scores

    def _learn_sigmoids(self, scores: Array, labels: Array) -> None:
        self._slopes, self._offsets = fit_sigmoids(scores, labels)
        self.__dict__.pop("_raises_scores", None)

    def _learn_thresholds(self, scores: Array, labels: Array) -> None:
        cut, thresholds = fit_thresholds(self.threshold, self._logits(scores), labels > 0, ~np.isnan(labels))
        self._cuts = np.full(labels.shape[1], cut)  # one for each label, as model files hold them
        self.thresholds_ = thresholds

    def _logits(self, scores: Array) -> Array:
        return self._slopes * scores + self._offsets

    def _score(self, X: Matrix) -> Array:
        scores = self._logits(label_scores(self.estimator_, X)) - self._cuts
        if self._raises_scores:
            top = scores.max(axis=1, keepdims=True)
            scores = np.where(top > 0, scores, scores - top + 1e-9)
        return scores

    def _scores_and_sets(self, X: Matrix) -> Answer:
        return self._with_sets(self.decision_function(X))

    def _answer(self, scores: Array) -> Answer:
        """What it says of rows that the classifier gave these scores."""
        return self._with_sets(self._logits(scores) - self._cuts)

    def _with_sets(self, scores: Array) -> Answer:
        thresholds = per_label_probabilities("thresholds_", self.thresholds_, len(self._cuts))
        predicted = special.expit(scores + self._cuts) > thresholds
        if self.at_least_one:
            predicted |= ~predicted.any(axis=1, keepdims=True) & (scores == scores.max(axis=1, keepdims=True))
        return Answer(scores, predicted)

    @documented(MultiLabelClassifier.predict)
    def predict(self, X: Matrix) -> Array:
        """Predict the labels whose probability is above their entry of `thresholds_`."""
        return self._scores_and_sets(X).predicted.astype(np.int64)

    @documented()
    def predict_proba(self, X: Matrix) -> Array:
        """Estimate the probability that each label is relevant.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            The probabilities. A row's need not sum to 1.
        """
        X = self._checked(X)
        return special.expit(self._logits(label_scores(self.estimator_, X)))

    def _declare(self, has: Shapes) -> None:
        has.floats(_slopes="q", _offsets="q", _cuts="q", thresholds_="q")
        has.part("estimator_")
