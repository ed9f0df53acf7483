"""Calibrated probabilities and learned thresholds, for any multi-label classifier."""

import warnings
from typing import Any, Self

import numpy as np
from scipy import optimize, special
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold

from mltoolkit._groups import fit_in_groups, group_numbers
from mltoolkit._scores import label_scores
from mltoolkit._shapes import Shapes
from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_choice, check_count, given_labels
from mltoolkit.classifiers.base import MultiLabelClassifier, draw_seeds
from mltoolkit.classifiers.lsdm import LSDM
from mltoolkit.learners.models import CERTAIN, seeded

_THRESHOLDS = ("half", "f1", "cardinality")
_LARGEST_LOGIT = 30.0


class Calibrated(MultiLabelClassifier):
    """Probabilities and learned thresholds for any multi-label classifier.

    Each label gets Platt's sigmoid of the classifier's score s::

        p = 1 / (1 + exp(−(a · s + b)))

    Unlike Platt's, it is drawn towards the sigmoid that fits all labels together, so that a rare label
    cannot get a wild one. Sigmoids and thresholds are learned from the training rows' out-of-fold scores,
    and the classifier is then refitted on all rows. `decision_function` is the log-odds minus that of the
    label's threshold.

    Parameters
    ----------
    estimator : estimator instance, default=None
        The multi-label classifier. None means `LSDM`.
    threshold : {"half", "f1", "cardinality"}, default="half"
        "half" predicts a label above the probability ½, and "f1" above the one at which that label's F1 is
        best. "cardinality" uses one for all labels, at which as many are predicted as there are.
    at_least_one : bool, default=False
        Whether a row with no predicted label gets its top one, by raising all its scores alike.
    folds : int, default=5
        The number of folds of the inner cross-validation.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds, and an `estimator` that has no seed.

    Attributes
    ----------
    estimator_ : estimator instance
        The classifier, fitted on all rows.
    thresholds_ : ndarray of shape (n_labels,)
        The thresholds, as probabilities.
    classes_ : ndarray of shape (n_labels,)
        The label columns, ``arange(n_labels)``; ``[[0, 1]]`` if there is one label.
    n_labels_ : int
        The number of labels.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

    References
    ----------
    Platt (1999), "Probabilistic outputs for support vector machines and comparisons to regularized
    likelihood methods".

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

    def __init__(
        self,
        estimator: Any = None,
        *,
        threshold: str = "half",
        at_least_one: bool = False,
        folds: int = 5,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.at_least_one = at_least_one
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Matrix, y: Matrix = None, *, Y: Matrix = None, groups: Array | None = None) -> Self:
        """Learn the sigmoids and thresholds, and fit the classifier on all rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : {array-like, sparse matrix} of shape (n_samples, n_labels)
            Their labels, as 0/1, ±1 or booleans. A vector is one label.
        Y : {array-like, sparse matrix} of shape (n_samples, n_labels), default=None
            Another name for `y`. Give exactly one of the two.
        groups : array-like of shape (n_samples,), default=None
            Each row's group. The inner folds keep a group together.

        Returns
        -------
        self
            The fitted classifier.
        """
        return self._check_and_fit(X, given_labels(y, Y), groups=groups)

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None) -> None:
        check_choice("threshold", self.threshold, _THRESHOLDS)
        check_count("folds", self.folds, least=2)
        seed = int(draw_seeds(self.random_state, 1)[0])
        base, labels = seeded(LSDM() if self.estimator is None else self.estimator, seed), Y.astype(np.int64)
        scores = np.empty(Y.shape)
        unit = np.arange(len(Y)) if groups is None else group_numbers(groups, len(Y))
        if groups is not None and unit.max() + 1 < self.folds:
            raise ValueError(f"{unit.max() + 1} groups are too few for Calibrated's {self.folds} folds")
        for _, chosen in KFold(self.folds, shuffle=True, random_state=seed).split(np.unique(unit)):
            held_out = np.isin(unit, chosen)
            train = np.flatnonzero(~held_out)
            model = fit_in_groups(
                clone(base), X[train], labels[train], None if groups is None else unit[train]
            )
            scores[held_out] = label_scores(model, X[held_out])
        self._slopes, self._offsets = _sigmoids(scores, Y)
        self._cuts = _cuts(self.threshold, self._logits(scores), Y)
        self.thresholds_, self.estimator_ = special.expit(self._cuts), fit_in_groups(base, X, labels, groups)

    def _logits(self, scores: Array) -> Array:
        return self._slopes * scores + self._offsets

    def _score(self, X: Matrix) -> Array:
        scores = self._logits(label_scores(self.estimator_, X)) - self._cuts
        if self.at_least_one:
            top = scores.max(axis=1, keepdims=True)
            scores = np.where(top > 0, scores, scores - top + 1e-9)
        return scores

    def predict_proba(self, X: Matrix) -> Array:
        """Estimate the probability that each label is relevant.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows to score.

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


def _sigmoids(scores: Array, Y: Array) -> tuple[Array, Array]:
    learned = abs(scores) < CERTAIN  # a fold that lacked a class says nothing about the scale
    scale = (scores[learned].std() if learned.any() else 0) or 1.0
    pooled = _platt(scores[learned] / scale, Y[learned], np.array([1.0, 0.0]), 1e-2)
    fits = [
        _platt(s[rows] / scale, y[rows], pooled, 1.0)
        for s, y, rows in zip(scores.T, Y.T, learned.T, strict=True)
    ]
    slopes, offsets = np.array(fits).T
    return slopes / scale, offsets.copy()


def _platt(scores: Array, y: Array, prior: Array, strength: float) -> Array:
    """The slope and offset of a logistic regression, penalised towards `prior`. The slope stays positive."""

    def loss(parameters: Array) -> tuple[float, Array]:
        logits, gap = parameters[0] * scores + parameters[1], parameters - prior
        errors = special.expit(logits) - y
        value = np.logaddexp(0, logits).sum() - logits[y].sum() + strength * gap @ gap / 2
        return value, np.array([errors @ scores, errors.sum()]) + strength * gap

    result = optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(1e-3, None), (None, None)])
    if not result.success:
        message = "a sigmoid of Calibrated did not converge; look for extreme scores or features"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return result.x


def _cuts(rule: str, logits: Array, Y: Array) -> Array:
    logits = np.clip(logits, -_LARGEST_LOGIT, _LARGEST_LOGIT)
    if rule == "f1":
        return np.array([_best_f1_cut(column, y) for column, y in zip(logits.T, Y.T, strict=True)])
    if rule == "cardinality" and 0 < Y.sum() < Y.size:
        return np.full(Y.shape[1], np.sort(logits, axis=None)[::-1][Y.sum() - 1 : Y.sum() + 1].mean())
    return np.zeros(Y.shape[1])


def _best_f1_cut(logits: Array, y: Array) -> float:
    """Halfway between two held-out scores. A label with fewer than two of either class keeps ½."""
    order = np.argsort(-logits, kind="stable")
    ranked = np.r_[logits[order], logits.min() - 1]
    f1 = np.cumsum(y[order]) / (np.arange(1, len(y) + 1) + y.sum())
    best = np.where(ranked[:-1] > ranked[1:], f1, -1).argmax()
    return float(ranked[best : best + 2].mean()) if 1 < y.sum() < len(y) - 1 else 0.0
