"""The checks that every bare matrix passes, and the table that it becomes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._file import MAX_COLUMNS
from mltoolkit.datasets._matrices import canonical
from mltoolkit.datasets._table import Column, Source, Table

_NO_MATRIX = "is empty or not a matrix of real numbers. Save it as a 2-D double."


def check_shape(source: Source, name: str, shape: tuple[int, ...], is_dense: bool = True) -> None:
    """Its sides are checked loosely, as it is not yet known which one is the rows."""
    if len(shape) != 2 or 0 in shape:
        raise source.error(f"{name!r} {_NO_MATRIX}")
    source.check_rows(int(max(shape)), f"rows or columns in {name!r}", known=MAX_COLUMNS)
    source.check_values(math.prod(shape) if is_dense else 0, f"values in {name!r}")


def as_matrix(source: Source, name: str, value: Any) -> DenseOrSparse:
    if value.dtype.kind not in "biuf":
        raise source.error(f"{name!r} {_NO_MATRIX}")
    check_shape(source, name, value.shape, is_dense=False)
    source.check_values(value.size, f"values in {name!r}")
    if sparse.issparse(value):
        value = value if value.format == "csr" else sparse.csc_array(value)
        value.check_format(full_check=True)  # converting indices that are out of range corrupts memory
        if (np.diff(value.indptr) < 0).any():  # not checked above if nnz is 0
            raise ValueError(f"{name!r} is damaged")
    if np.isinf(value.data if sparse.issparse(value) else value).any():
        raise source.error(f"{name!r} has infinite values. Replace them, with NaN if they are missing.")
    return canonical(value)


def check_size(source: Source, n: int, d: int, q: int) -> None:
    source.check_rows(n)
    source.check_columns(d + q, source.n_known)
    source.check_values(n * q * source.labelled, "label values")


def matrix_table(
    source: Source, X: DenseOrSparse, Y: DenseOrSparse | None = None, numbers: Sequence[Sequence[int]] = ()
) -> Table:
    """The columns are named by their `numbers` among the features and the labels, by default from 0."""
    (n, d), q = X.shape, 0 if Y is None else Y.shape[1]
    check_size(source, n, d, q)
    if source.labels is not None and source.like is None:
        raise source.error("keeps its labels apart from its features. Leave out `labels`.")
    of_features, of_labels = numbers or (range(d), range(q))
    labels, apart = [f"y{j}" for j in of_labels], None if Y is None else sparse.csc_array(Y)
    columns = [Column(f"x{j}") for j in of_features] + [Column(name) for name in labels]
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    return Table(source, columns, X, apart=apart, labels=labels, labels_fixed=True)
