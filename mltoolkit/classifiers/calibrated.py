"""Calibrated probabilities and learned thresholds, for any multi-label classifier."""

from typing import Any

import numpy as np
from scipy import optimize, special
from sklearn.base import clone
from sklearn.model_selection import KFold

from mltoolkit._scores import label_scores
from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_choice, check_count
from mltoolkit.classifiers.base import MultiLabelClassifier, draw_seeds
from mltoolkit.classifiers.lsdm import LSDM
from mltoolkit.learners.models import CERTAIN, seeded

_THRESHOLDS = ("half", "f1", "cardinality")
_LARGEST_LOGIT = 30.0


class Calibrated(MultiLabelClassifier):
    """Adds `predict_proba` and a choice of thresholds to `estimator` (by default `LSDM`).

    Both are learned from the training rows' out-of-fold scores; the estimator is then refitted on all rows.
    Each label gets a sigmoid (Platt 1999), drawn towards the one that fits all labels together, so that a
    rare label cannot get a wild one. The score is the log-odds minus the label's threshold.

    Parameters
    ----------
    threshold : "half" predicts a label above probability ½; "f1" where that label's F1 is best;
        "cardinality" above one probability, at which as many labels are predicted as there are.
    at_least_one : give a row with no predicted label its top one, by raising all its scores alike.
    folds : of the inner cross-validation.

    Attributes
    ----------
    estimator_ : the fitted estimator.
    thresholds_ : (q,) as probabilities.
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

    def _fit(self, X: Matrix, Y: Array) -> None:
        check_choice("threshold", self.threshold, _THRESHOLDS)
        check_count("folds", self.folds, least=2)
        seed = int(draw_seeds(self.random_state, 1)[0])
        base, labels = seeded(LSDM() if self.estimator is None else self.estimator, seed), Y.astype(np.int64)
        scores = np.empty(Y.shape)
        for train, held_out in KFold(self.folds, shuffle=True, random_state=seed).split(Y):
            scores[held_out] = label_scores(clone(base).fit(X[train], labels[train]), X[held_out])
        self._slopes, self._offsets = _sigmoids(scores, Y)
        self._cuts = _cuts(self.threshold, self._logits(scores), Y)
        self.thresholds_, self.estimator_ = special.expit(self._cuts), base.fit(X, labels)

    def _logits(self, scores: Array) -> Array:
        return self._slopes * scores + self._offsets

    def _score(self, X: Matrix) -> Array:
        scores = self._logits(label_scores(self.estimator_, X)) - self._cuts
        if self.at_least_one:
            top = scores.max(axis=1, keepdims=True)
            scores = np.where(top > 0, scores, scores - top + 1e-9)
        return scores

    def predict_proba(self, X: Matrix) -> Array:
        """The n×q probabilities that each label is relevant."""
        X = self._checked(X)
        return special.expit(self._logits(label_scores(self.estimator_, X)))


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

    return optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(1e-3, None), (None, None)]).x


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
