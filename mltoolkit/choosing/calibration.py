"""Fitting the sigmoids and the cuts of `Calibrated` to held-out scores."""

import warnings
from typing import Any

import numpy as np
from scipy import optimize, special
from sklearn.exceptions import ConvergenceWarning

from mltoolkit.core.types import Array
from mltoolkit.learners.models import CERTAIN
from mltoolkit.metrics import average_precision

RULES = ("half", "f1", "micro_f1", "cardinality")
_LARGEST_LOGIT = 30.0
_RARE = 5
"""A label with fewer positives takes the shared cut."""
_SHARED_WEIGHT = 10
"""How many of a label's own positives the shared cut counts for."""
_RANKING_TOLERANCE = 0.005


def per_label_probabilities(name: str, given: Any, q: int) -> Array:
    """One for each label, from one for all or for each."""
    values = np.asarray(given)
    if (
        values.dtype.kind not in "iuf"
        or values.shape not in ((), (q,))
        or not (abs(values - 0.5) <= 0.5).all()
    ):
        raise ValueError(f"{name} must hold a probability for each of {q} labels, or one for all")
    return np.full(q, values, np.float64)


def fit_sigmoids(scores: Array, labels: Array) -> tuple[Array, Array]:
    Y, known = labels > 0, ~np.isnan(labels)
    learned = known & (abs(scores) < CERTAIN)  # a fold that lacked a class says nothing about the scale
    scale = (scores[learned].std() if learned.any() else 0) or 1.0
    pooled = _platt(scores[learned] / scale, Y[learned], np.array([1.0, 0.0]), 1e-2)
    fits = [
        _platt(s[rows] / scale, y[rows], pooled, 1.0)
        for s, y, rows in zip(scores.T, Y.T, learned.T, strict=True)
    ]
    slopes, offsets = np.array(fits).T
    if (
        average_precision(labels, slopes / scale * scores + offsets)
        < average_precision(labels, scores) - _RANKING_TOLERANCE
    ):
        slopes, offsets = np.tile(pooled, (len(fits), 1)).T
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
        message = "a sigmoid of Calibrated did not converge, so it takes the best parameters that were found"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return result.x


def fit_thresholds(rule: Any, logits: Array, Y: Array, known: Array) -> tuple[float, Array]:
    """The cut that the labels share, as log-odds, and each label's threshold, as a probability."""
    cut, positives = 0.0, Y.sum(axis=0)
    if not isinstance(rule, str):
        given = per_label_probabilities("threshold", rule, Y.shape[1])
        return np.clip(special.logit(np.median(given)), -_LARGEST_LOGIT, _LARGEST_LOGIT), given
    if rule == "micro_f1" and Y.any():
        cut = special.logit(_best_f1(logits[known], Y[known]) / 2)
    if rule == "f1" and Y.any():
        shared = _best_f1(logits[known], Y[known])
        own = np.array(
            [_best_f1(s[rows], y[rows]) for s, y, rows in zip(logits.T, Y.T, known.T, strict=True)]
        )
        weights = np.where(positives < _RARE, 0, positives / (positives + _SHARED_WEIGHT))
        return special.logit(shared / 2), (shared + weights * (own - shared)) / 2
    if rule == "cardinality" and 0 < Y.sum() < known.sum():
        around = np.sort(logits[known])[::-1][Y.sum() - 1 : Y.sum() + 1]
        cut = np.clip(around, -_LARGEST_LOGIT, _LARGEST_LOGIT).mean()
    return cut, np.full(Y.shape[1], special.expit(cut))


def _best_f1(scores: Array, y: Array) -> float:
    """The highest F1 over all cuts. None falls within a tie."""
    order = np.argsort(-scores)
    f1 = 2 * np.cumsum(y[order]) / (np.arange(1, len(y) + 1) + y.sum())
    return float(f1[np.diff(scores[order], append=-np.inf) < 0].max(initial=0))
