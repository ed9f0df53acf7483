"""Dense features for the methods that cannot take sparse ones."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import dense

MOST_VALUES = 2**28
HINT = "The features are sparse; if the method needs dense input, set protocol.dense=true."


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_VALUES:
        raise ValueError(
            f"protocol.dense=true would make {rows:,} × {columns:,} values, beyond its limit of "
            f"{MOST_VALUES:,} (2 GiB); use fewer rows or features, or a method that takes sparse input"
        )


class Densifier(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """The step of a trained model that stands for `protocol.dense`."""

    def fit(self, X: Matrix, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: Matrix) -> Array:
        if sparse.issparse(X):
            check_size(*X.shape)
        return dense(check_sparse(X))


@contextmanager
def hinting_at_dense(is_sparse: bool) -> Iterator[None]:
    """Note the key on a failure outside the toolkit, whose own methods all take sparse input.

    The message is no guide: NumPy, given a sparse matrix, complains of sequences or of dimensions.
    """
    try:
        yield
    except (TypeError, ValueError, AttributeError, IndexError, NotImplementedError, AssertionError) as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        if is_sparse and not frame.f_globals.get("__name__", "").startswith("mltoolkit."):
            error.add_note(HINT)
        raise
