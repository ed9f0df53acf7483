"""One split of a data set, as steps and protocols see it."""

from dataclasses import dataclass, replace
from typing import Any, Self

from sklearn.base import clone

from mltoolkit._sparse import check_sparse
from mltoolkit._types import Array, Matrix
from mltoolkit.evaluation.preprocessing import Preprocessor, count_missing
from mltoolkit.evaluation.splits import Split


@dataclass
class Fold:
    """The training and test rows of one split."""

    X_train: Matrix
    Y_train: Array
    X_test: Matrix
    Y_test: Array
    feature_names: list[str]
    seed: int
    imputed: int = 0
    """The number of missing feature values."""
    image_shape: tuple[int, int] | None = None

    @classmethod
    def of(cls, dataset: Any, split: Split, scaling: str, seed: int) -> Self:
        """The rows of `split`, imputed and scaled."""
        X, Y, (train, test) = check_sparse(dataset.X), check_sparse(dataset.Y, "Y"), split
        raw = cls(
            X_train=X[train],
            Y_train=Y[train],
            X_test=X[test],
            Y_test=Y[test],
            feature_names=list(dataset.feature_names),
            seed=seed,
            imputed=count_missing(X),
            image_shape=getattr(dataset, "image_shape", None),
        )
        return raw.transformed(Preprocessor(scaling))

    def transformed(self, transformer: Any) -> Self:
        """Fit `transformer` on the training rows, and apply it to both parts."""
        transformer.fit(self.X_train)
        return replace(
            self, X_train=transformer.transform(self.X_train), X_test=transformer.transform(self.X_test)
        )

    def inner(self, split: Split) -> Self:
        """A fold made of the training rows alone, which `split` divides."""
        X, Y, (train, test) = self.X_train, self.Y_train, split
        return replace(self, X_train=X[train], Y_train=Y[train], X_test=X[test], Y_test=Y[test])

    def fit(self, estimator: Any) -> Any:
        """A copy of `estimator`, fitted on the training rows."""
        model = clone(estimator, safe=False)
        model.fit(self.X_train, self.Y_train)  # a user's `fit` may return nothing
        return model
