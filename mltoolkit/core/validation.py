"""Checks that turn what users pass into the one form that the kernels take."""

from collections import Counter
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import validate_data

from mltoolkit.core.labels import takes_sparse_labels
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import check_learns_from_known

_SMALL_BYTES = 2**24
_BINARISE = (
    "If each row lists its labels, make a column per label with "
    "sklearn.preprocessing.MultiLabelBinarizer().fit_transform(Y)"
)


def check_features(estimator: BaseEstimator, X: Matrix, *, reset: bool) -> Matrix:
    """Return X as finite float64, C-ordered or as canonical CSR. The caller's X is never changed."""
    if sparse.issparse(X):
        X = sparse.csr_array(check_sparse(X))
    X = unmasked(X)
    X = validate_data(estimator, X, reset=reset, accept_sparse="csr", dtype=np.float64, order="C")
    if sparse.issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def unmasked(X: Matrix) -> Matrix:
    """X with NaN in its masked cells. NumPy's conversions drop a mask, and lay bare what it hid."""
    if isinstance(X, list | tuple) and any(map(np.ma.isMaskedArray, X)):
        X = np.ma.array(X)
    if not np.ma.isMaskedArray(X):
        return X
    return np.where(X.mask, np.nan, X.data) if np.ma.is_masked(X) else X.data


def in_rows_of(first: Matrix, second: Matrix, names: tuple[str, str] = ("X", "Y")) -> Matrix:
    """`second` in the order of `first`, if both are pandas tables of the same rows."""
    if not (hasattr(first, "iloc") and hasattr(second, "iloc")):
        return second
    places = _places(first.index, second.index, "rows", names)
    return second if places is None else second.iloc[places]


def in_columns(ours: Any, second: Matrix, names: tuple[str, str]) -> Matrix:
    """`second` with its labels in the order of the names `ours`, if there are any and it is a DataFrame."""
    if ours is None or (theirs := getattr(second, "columns", None)) is None or not hasattr(second, "iloc"):
        return second
    if not (_counts(ours) or _counts(theirs)) and (apart := set(ours) ^ set(theirs)):
        raise ValueError(
            f"{' and '.join(names)} name different labels: only one has {min(apart, key=str)!r}. "
            "Give them the same columns, or pass .to_numpy() to pair the columns by position"
        )
    places = _places(ours, theirs, "columns", names)
    return second if places is None else second.iloc[:, places]


def _places(wanted: Any, found: Any, what: str, names: tuple[str, str]) -> Array | None:
    """Where each of the index `wanted` is in `found`. None unless one is the other in another order."""
    if np.array_equal(wanted, found) or Counter(wanted) != Counter(found):
        return None
    # A table made from an array is numbered from 0 whatever its order is, so its numbers may mean nothing.
    if not found.is_unique or _counts(wanted) or _counts(found):
        raise ValueError(
            f"{' and '.join(names)} have their {what} in different orders. Call .sort_index(axis={what!r}) "
            f"on both to pair the {what} by their index, or pass .to_numpy() to pair them by position"
        )
    return found.get_indexer(wanted)


def _counts(index: Any) -> bool:
    return list(index) == list(range(len(index)))


def check_labels(Y: Matrix, name: str = "Y") -> Array:
    """Return labels that are all known as an n×q boolean array."""
    Y, known = labels_and_known(Y, name)
    if known is not None:
        raise ValueError(
            f"{name} has {known.size - np.count_nonzero(known)} unknown cell(s), but here every label must "
            "be known; fill them or drop their rows"
        )
    return Y


def labels_and_known(Y: Matrix, name: str = "Y", *, keep_sparse: bool = False) -> tuple[Matrix, Array | None]:
    """Labels coded as 0/1, ±1 or booleans as an n×q boolean array, and the cells that are known.

    NaN, `pd.NA` and masked cells are unknown, and False in the first array. If there is none, the second
    is None, and with `keep_sparse` a sparse Y gives a canonical CSR array. A vector is one label.
    """
    if Y is None:
        raise ValueError(f"{name} is missing: this requires y to be passed, but the target y is None")
    if sparse.issparse(Y):
        Y = sparse.csr_array(check_sparse(Y, name), copy=True)
        Y.sum_duplicates()
        if Y.ndim == 2 and 0 not in Y.shape and np.isin(Y.data[Y.data == Y.data], (0, 1)).all():
            positive, unknown = Y == 1, Y != Y
            if keep_sparse and not unknown.nnz:
                return positive, None
            what = f"an array of {Y.shape[0]:,} rows × {Y.shape[1]:,} labels"
            check_machine_memory(what, 3 * Y.shape[0] * Y.shape[1], "use fewer rows or labels")
            return positive.toarray(), ~unknown.toarray() if unknown.nnz else None
    Y = label_array(unmasked(Y), name)
    if Y.ndim == 1:
        Y = Y[:, None]
    if Y.ndim != 2 or 0 in Y.shape:
        raise ValueError(f"{name} must have a row per sample and a column per label, got shape {Y.shape}")
    return (np.ascontiguousarray(Y), None) if Y.dtype == bool else _positives(Y, name)


def coded_labels(Y: Array, known: Array | None) -> Array:
    """The form that users and their estimators get: 0/1 as int64, or as float64 with NaN where unknown."""
    return Y.astype(np.int64) if known is None else np.where(known, Y, np.nan)


def label_array(Y: Matrix, name: str = "Y") -> Array:
    """Y as an array, whatever its values are."""
    if sparse.issparse(Y):
        return check_sparse(Y, name).toarray()
    try:
        return np.asarray(Y)
    except ValueError as error:
        raise ValueError(f"the rows of {name} differ in length. {_BINARISE}") from error


def _positives(Y: Array, name: str) -> tuple[Array, Array | None]:
    rule = f"{name} must be binary (0/1, ±1 or booleans)"
    if Y.dtype.kind not in "iuf":
        import pandas as pd

        Y = np.where(pd.isna(Y), np.nan, Y.astype(object))
        if not all(isinstance(value, Real | np.bool_) for value in Y.flat):
            nested = any(isinstance(value, Collection) and not isinstance(value, str) for value in Y.flat)
            found = "lists" if nested else "text"
            raise ValueError(f"{rule}, but it holds {found}. {_BINARISE}")
        Y = Y.astype(np.float64)
    positive = np.ascontiguousarray(Y == 1)
    others = Y.size - np.count_nonzero(positive)
    if (zeros := np.count_nonzero(Y == 0)) == others:
        return positive, None
    known = np.ascontiguousarray(Y == Y)
    unknown = Y.size - np.count_nonzero(known)
    if others - unknown not in (zeros, np.count_nonzero(Y == -1)):
        values = np.unique(Y[known])
        advice = f". {_BINARISE}" if values[-1] > 1 and (values == values.round()).all() else ""
        raise ValueError(f"{rule}, but it holds {', '.join(f'{v:g}' for v in values[:6])}{advice}")
    return positive, known if unknown else None


def keep_label_names(estimator: Any, Y: Matrix) -> None:
    """Set `label_names_in_` if Y is a pandas table that names its labels, and else remove it."""
    vars(estimator).pop("label_names_in_", None)
    if hasattr(Y, "iloc") and not _counts(names := (Y.to_frame() if Y.ndim == 1 else Y).columns):
        estimator.label_names_in_ = np.array([str(name) for name in names], object)


def labels_as_fitted(estimator: Any, X: Matrix, Y: Matrix) -> Matrix:
    """Test labels in the order of the rows of X, and of the labels that the estimator was fitted on."""
    while isinstance(estimator, Pipeline) or hasattr(estimator, "best_index_"):
        estimator = estimator[-1] if isinstance(estimator, Pipeline) else estimator.best_estimator_
    if hasattr(Y, "iloc") and Y.ndim == 2 and not _counts(Y.columns):
        names = getattr(estimator, "label_names_in_", None)
        Y = in_columns(names, Y.set_axis([str(name) for name in Y], axis=1), ("the training labels", "Y"))
    return in_rows_of(X, Y)


def check_training_data(estimator: Any, X: Matrix, Y: Matrix) -> tuple[Matrix, Matrix, Array | None]:
    """X, and what `labels_and_known` makes of Y."""
    keep_label_names(estimator, Y)
    X, Y = check_features(estimator, X, reset=True), in_rows_of(X, Y)
    Y, known = labels_and_known(Y, keep_sparse=takes_sparse_labels(estimator))
    if X.shape[0] != Y.shape[0]:
        raise ValueError(f"X has {X.shape[0]} rows but Y has {Y.shape[0]}; they must match")
    if known is not None:
        check_learns_from_known(estimator)
        if not known.any():
            raise ValueError("every cell of Y is unknown, so there is nothing to learn from")
    return X, Y, known


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")


def check_positive(name: str, value: Any, *, or_zero: bool = False) -> None:
    if not isinstance(value, Real) or not (0 < float(value) < np.inf or (or_zero and value == 0)):
        raise ValueError(f"{name} must be a finite number {'≥' if or_zero else '>'} 0, got {value!r}")


def check_ratio(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise ValueError(f"{name} must lie in (0, 1], got {value!r}")


def check_flag(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, got {value!r}")


def check_share(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must lie in [0, 1], got {value!r}")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}")


def label_classes(q: int) -> Array:
    """`classes_` for q labels: `arange(q)`, which scikit-learn's scorers need.

    They would read [0] as a binary problem whose only class is the negative one, and flip the scores. One
    row of two classes tells them that this is a label matrix with one column.
    """
    return np.arange(q) if q > 1 else np.array([[0, 1]])


def check_memory(what: str, size: float, memory_mb: float, remedy: str) -> None:
    """Refuse at once what would take `size` bytes beyond the budget."""
    check_positive("memory_mb", memory_mb)
    if size > memory_mb * 2**20:
        raise ValueError(
            f"{what} takes about {size / 2**20:,.0f} MB, above memory_mb={memory_mb:g}; "
            f"{remedy}, or raise memory_mb"
        )


def check_problem_memory(estimator: Any, X: Matrix, Y: Array, size: float) -> None:
    """Refuse a fit that takes `size` bytes, if that is beyond the estimator's budget."""
    what = f"{type(estimator).__name__} on {X.shape[0]} rows, {X.shape[1]} features and {Y.shape[1]} labels"
    check_memory(what, size, estimator.memory_mb, "drop rare features or labels first")


def check_label_memory(estimator: Any, Y: Array, bytes_each: float) -> None:
    """Refuse labels whose working copies exceed the budget. A tiny budget may still ask for approximation."""
    if bytes_each * Y.size > _SMALL_BYTES:
        what = f"{type(estimator).__name__} on {Y.shape[0]} rows × {Y.shape[1]} labels"
        check_memory(what, bytes_each * Y.size, estimator.memory_mb, "use fewer rows or labels")
