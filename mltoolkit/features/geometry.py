"""Column weights and row lengths: the space in which a kernel measures distances."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.centred import Centred
from mltoolkit.kernels.rows import Frame, Rows, is_mostly_zero

# With fewer columns, sparse data is more likely amounts or one-hot codes, in which a row's length matters.
_LEAST_WORDS = 200


def is_wide_and_sparse(X: Matrix) -> bool:
    return X.shape[1] >= _LEAST_WORDS and is_mostly_zero(X)


@dataclass
class Geometry:
    """Moves the origin and weights the columns. For `text` the origin stays, and rows get unit length."""

    text: bool
    weights: Array
    frame: Frame

    @classmethod
    def of(cls, X: Matrix, *, text: bool) -> Self:
        """Weights of 1, or for text √idf."""
        if not text:
            return cls(False, np.ones(X.shape[1]), Frame.of(X))
        rarity = 1 + np.log((1 + X.shape[0]) / (1 + (X != 0).sum(axis=0)))
        return cls(True, np.sqrt(rarity), Frame(np.zeros(X.shape[1]), is_mostly_zero(X)))

    @property
    def name(self) -> str:
        return "text" if self.text else "plain"

    def rows(self, X: Matrix) -> Rows:
        X = self.frame.shift(X)
        if sparse.issparse(X):
            X = sparse.csr_array((X.data * self.weights[X.indices], X.indices, X.indptr), X.shape)
        else:
            X = X * self.weights
        return Rows(normalize(X) if self.text else X)

    def standardised(self, rows: Rows) -> "Geometry":
        """With every column of `rows` at unit variance."""
        spreads = np.sqrt(Centred(rows.X).column_squares() / rows.n)
        return Geometry(self.text, self.weights / np.where(spreads > 0, spreads, np.inf), self.frame)

    def by_relevance(self, rows: Rows, Y: Array) -> "Geometry":
        """With every column weighted by its correlation with the labels, frequent ones counting more."""
        centred, spreads = Centred(rows.X), Y.std(axis=0)
        squares = centred.transposed_times(Y - Y.mean(axis=0)) ** 2 @ (
            1 / np.where(spreads > 0, spreads, np.inf)
        )
        relevance = np.sqrt(squares / np.maximum(centred.column_squares(), 1e-12))
        return Geometry(self.text, self.weights * relevance / (relevance.mean() or 1), self.frame)

    def _declare(self, has: Shapes) -> None:
        has.floats(weights="d")
