"""Checks of the metrics' arguments."""

import numpy as np
from scipy import sparse

from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_labels, in_columns, in_rows_of, labels_and_known, unmasked


def labels_and_scores(Y: Matrix, scores: Matrix) -> tuple[Array, Array, Array | None]:
    """Both, and the known cells of Y, or None if all are. An unknown label is False."""
    (Y, known), scores = labels_and_known(Y), unmasked(paired(Y, scores, "scores"))
    scores = check_sparse(scores, "scores").toarray() if sparse.issparse(scores) else scores
    scores = np.ascontiguousarray(scores, np.float64)
    scores = _same_shape(Y, scores[:, None] if scores.ndim == 1 else scores, "scores")
    if not np.isfinite(scores).all():
        raise ValueError("scores must be finite, but they hold NaN, infinity or masked cells")
    return Y, scores, known


def ranked_rows(Y: Array, scores: Array, known: Array | None) -> tuple[Array, Array, Array]:
    """Y, the scores with unknown cells ranked below all others, and each row's number of known cells."""
    if known is None:
        return Y, scores, np.full(len(Y), Y.shape[1])
    return Y, np.where(known, scores, -np.inf), known.sum(axis=1)


def labels_and_predictions(Y: Matrix, predicted: Matrix) -> tuple[Array, Array, Array | None]:
    (Y, known), predicted = labels_and_known(Y), paired(Y, predicted, "predicted")
    return Y, _same_shape(Y, check_labels(predicted, "predicted"), "predicted"), known


def paired(Y: Matrix, other: Matrix, name: str) -> Matrix:
    return in_columns(getattr(Y, "columns", None), in_rows_of(Y, other, ("Y", name)), ("Y", name))


def _same_shape(Y: Array, other: Array, name: str) -> Array:
    if other.shape != Y.shape:
        raise ValueError(f"Y has shape {Y.shape} but {name} has shape {other.shape}; they must match")
    return other


def mean_of_defined(values: Array) -> float:
    """The mean of the entries that are not NaN; NaN if there is none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else float("nan")
