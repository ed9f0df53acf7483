"""Scores from any multi-label estimator, in the toolkit's convention."""

from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit._types import Array, Matrix


def label_scores(estimator: Any, X: Matrix) -> Array:
    """n×q scores in which positive means relevant: decision values, else p − ½, else the label − ½."""
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(X)
    elif hasattr(estimator, "predict_proba"):
        scores = _probabilities(estimator, X) - 0.5
    else:
        scores = (_dense(estimator.predict(X)) > 0) - 0.5
    scores = _dense(scores).astype(np.float64, copy=False)
    return scores.reshape(len(scores), -1)


def _probabilities(estimator: Any, X: Matrix) -> Array:
    answer = estimator.predict_proba(X)
    if isinstance(answer, list):  # one table per label, with a column for each class seen in training
        tables = zip(answer, estimator.classes_, strict=True)
        return np.column_stack([table[:, np.asarray(seen) > 0].sum(axis=1) for table, seen in tables])
    if getattr(estimator, "n_outputs_", None) == 1 or getattr(estimator, "outputs_2d_", None) is False:
        return answer[:, estimator.classes_ > 0].sum(axis=1)  # one label, taken as a binary problem
    return _dense(answer)


def _dense(values: Matrix) -> Array:
    return np.asarray(values.toarray() if sparse.issparse(values) else values)
