"""A data set's labels, which stay sparse until they reach someone who needs an array."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import has_unknown, needs_labels

FEWER_CELLS = "use fewer rows or labels, or a method that keeps the labels sparse, such as br or mlknn"


def true_labels(dataset: Any) -> Matrix:
    """`dataset.Y`, or its sparse form if nobody has asked for the array."""
    return dataset._stored_Y if hasattr(dataset, "_stored_Y") else dataset.Y


def training_labels(dataset: Any) -> Matrix:
    """The labels that a data set's rows have when they train."""
    weak = getattr(dataset, "weak_labels", None)
    return true_labels(dataset) if weak is None else weak


def dense_labels(Y: Matrix, whole: type = np.int64) -> Array:
    """Sparse labels in the form of `Dataset.Y`: of the type `whole`, or floats if a cell is unknown."""
    if not sparse.issparse(Y):
        return Y
    what = f"an array of {Y.shape[0]:,} rows × {Y.shape[1]:,} labels"
    Y = Y.astype(np.float64 if has_unknown(Y) else whole)
    check_machine_memory(what, Y.dtype.itemsize * math.prod(Y.shape), "use fewer rows or labels")
    return Y.toarray()


def takes_sparse_labels(estimator: Any) -> bool:
    """Whether its class sets `_takes_sparse_labels`. That is not inherited: a subclass is owed an array."""
    if type(estimator) is Pipeline:
        *first, last = (step for _, step in estimator.steps)
        return takes_sparse_labels(last) and not any(map(needs_labels, first))
    return vars(type(estimator)).get("_takes_sparse_labels", False)


def cell_bytes(estimator: Any) -> float:
    """What a fit on an array of labels takes for each cell: `_cell_bytes`, or the array and a few masks."""
    if isinstance(estimator, Pipeline):
        return max(cell_bytes(step) for _, step in estimator.steps)
    return getattr(estimator, "_cell_bytes", 12)


def labels_for(estimator: Any, Y: Matrix) -> Matrix:
    """Y in the form that `estimator` takes, unless its fit would not have room."""
    if takes_sparse_labels(estimator):
        return Y
    what = f"this method's fit on {Y.shape[0]:,} rows × {Y.shape[1]:,} labels"
    check_machine_memory(what, cell_bytes(estimator) * math.prod(Y.shape), FEWER_CELLS)
    return dense_labels(Y)
