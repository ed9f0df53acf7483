"""One split of a data set, as steps and protocols see it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from sklearn.base import clone
from sklearn.utils import _safe_indexing

from mltoolkit.core.groups import fit_in_groups
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.evaluation._text import Terms, inputs_of
from mltoolkit.evaluation.copies import groups_of
from mltoolkit.evaluation.preprocessing import Preprocessor, count_missing
from mltoolkit.evaluation.splits import Split


@dataclass(frozen=True)
class Origin:
    """What a fold was made from."""

    dataset: Any
    split: Split
    scaling: str
    vectorizer: Any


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
    groups: Array | None = None
    """The group of each training row. Whatever divides those rows again keeps a group together."""
    origin: Origin | None = field(default=None, repr=False)

    @classmethod
    def of(cls, dataset: Any, split: Split, scaling: str, seed: int, vectorizer: Any = None) -> Self:
        """The rows of `split`, imputed and scaled, with the terms of any text."""
        X, Y, (train, test) = check_sparse(dataset.X), check_sparse(dataset.Y, "Y"), split
        groups = groups_of(dataset)
        raw = cls(
            X_train=X[train],
            Y_train=Y[train],
            X_test=X[test],
            Y_test=Y[test],
            feature_names=list(dataset.feature_names),
            seed=seed,
            imputed=count_missing(X),
            image_shape=getattr(dataset, "image_shape", None),
            groups=None if groups is None else groups[train],
            origin=Origin(dataset, split, scaling, vectorizer),
        )
        if not getattr(dataset, "text", None):
            return raw.transformed(Preprocessor(scaling))
        terms, X_train = Terms.learned(inputs_of(dataset, train), vectorizer, Preprocessor(scaling))
        X_test, names = terms.transform(inputs_of(dataset, test)), terms.names(raw.feature_names)
        return replace(raw, X_train=X_train, X_test=X_test, feature_names=names, image_shape=None)

    def transformed(self, transformer: Any) -> Self:
        """Fit `transformer` on the training rows, and apply it to both parts."""
        transformer.fit(self.X_train)
        return replace(
            self, X_train=transformer.transform(self.X_train), X_test=transformer.transform(self.X_test)
        )

    def inner(self, split: Split) -> Self:
        """A fold made of the training rows alone, which `split` divides."""
        train, test = split
        return replace(
            self,
            X_train=_safe_indexing(self.X_train, train),
            Y_train=self.Y_train[train],
            X_test=_safe_indexing(self.X_train, test),
            Y_test=self.Y_train[test],
            groups=None if self.groups is None else self.groups[train],
            origin=None,
        )

    def trained_on(self, rows: Array) -> Self:
        """The fold with only these of its training rows. Scaling and terms are learned from them alone."""
        if self.origin is None:
            return replace(self.inner((rows, rows)), X_test=self.X_test, Y_test=self.Y_test)
        origin, (train, test) = self.origin, self.origin.split
        fewer = self.of(origin.dataset, (train[rows], test), origin.scaling, self.seed, origin.vectorizer)
        return replace(fewer, Y_train=self.Y_train[rows], image_shape=self.image_shape)

    def fit(self, estimator: Any) -> Any:
        """A copy of `estimator`, fitted on the training rows."""
        return fit_in_groups(clone(estimator, safe=False), self.X_train, self.Y_train, self.groups)
