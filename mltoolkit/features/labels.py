"""What several methods derive from the labels alone."""

import numpy as np

from mltoolkit.core.types import Array


def cosines(Y: Array) -> Array:
    """The cosine between every two 0/1 columns; NaN for a column without positives."""
    columns = Y.astype(np.float64)
    products = columns.T @ columns
    with np.errstate(invalid="ignore"):
        return products / np.sqrt(np.outer(np.diag(products), np.diag(products)))


def label_sets(Y: Array) -> tuple[Array, Array]:
    """The distinct rows, and each row's place among them. They rise as binary numbers, lowest bit first."""
    _, first, places = np.unique(
        np.packbits(Y[:, ::-1], axis=1), axis=0, return_index=True, return_inverse=True
    )
    return Y[first], places.ravel()
