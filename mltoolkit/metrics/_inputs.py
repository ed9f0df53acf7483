"""Checks of the metrics' arguments."""

import numpy as np
from scipy import sparse

from mltoolkit._sparse import check_sparse
from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_labels


def labels_and_scores(Y: Matrix, scores: Matrix) -> tuple[Array, Array]:
    Y = check_labels(Y)
    scores = check_sparse(scores, "scores").toarray() if sparse.issparse(scores) else scores
    scores = np.ascontiguousarray(scores, np.float64)
    scores = _same_shape(Y, scores[:, None] if scores.ndim == 1 else scores, "scores")
    if not np.isfinite(scores).all():
        raise ValueError("scores must be finite, but they hold NaN or infinity")
    return Y, scores


def labels_and_predictions(Y: Matrix, predicted: Matrix) -> tuple[Array, Array]:
    Y = check_labels(Y)
    return Y, _same_shape(Y, check_labels(predicted, "predicted"), "predicted")


def _same_shape(Y: Array, other: Array, name: str) -> Array:
    if other.shape != Y.shape:
        raise ValueError(f"Y has shape {Y.shape} but {name} has shape {other.shape}; they must match")
    return other


def mean_of_defined(values: Array) -> float:
    """The mean of the entries that are not NaN; NaN if there is none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else float("nan")
