"""The loaded data set."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

DenseOrSparse: TypeAlias = np.ndarray | sparse.csr_array


# Arrays have no single truth value, so data sets are compared by checksum, not with ==.
@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels of n rows.

    Attributes
    ----------
    X : (n, d) float64; a C-contiguous array, or a CSR array if the file is sparse. NaN is a missing value.
    Y : (n, q) int64 array of 0 and 1.
    feature_names, label_names : the names of the columns of X and Y.
    name : the catalogue name, or the stem of the file.
    n_train : how many leading rows are the files' own training part. None if there is no such split,
        or if this is only one part of it.
    scaling : how `compare` scales the features: "none", or what the catalogue advises for this set.
    image_shape : (height, width) if each row is an image. Only then are example rows stored with results.
    """

    X: DenseOrSparse = field(repr=False)
    Y: np.ndarray = field(repr=False)
    feature_names: list[str] = field(repr=False)
    label_names: list[str] = field(repr=False)
    name: str
    n_train: int | None = None
    _columns: list[Any] = field(default_factory=list, repr=False)  # the features before they were coded
    scaling: str = field(default="none", kw_only=True)
    image_shape: tuple[int, int] | None = field(default=None, kw_only=True)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the content: X, Y, the column names and n_train. It does not depend on the path."""
        X = self.X
        arrays = [X] if isinstance(X, np.ndarray) else [X.indptr, X.indices, X.data]
        layout = [len(arrays), X.shape, self.Y.shape, self.feature_names, self.label_names, self.n_train]
        digest = hashlib.sha256(json.dumps(layout).encode())
        for array in (*arrays, self.Y):
            digest.update(np.ascontiguousarray(array, dtype="<f8").data)
        return digest.hexdigest()
