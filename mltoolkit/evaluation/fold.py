"""One split of a data set, and what a step is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from mltoolkit.core.groups import fit_in_groups
from mltoolkit.core.labels import dense_labels, training_labels, true_labels
from mltoolkit.core.scores import Answer
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import check_learns_from_known, has_unknown
from mltoolkit.datasets._dataset import Inputs
from mltoolkit.evaluation._text import Terms, inputs_of
from mltoolkit.evaluation.cache import StepCache
from mltoolkit.evaluation.copies import groups_of
from mltoolkit.evaluation.preprocessing import Preprocessor, count_missing
from mltoolkit.evaluation.splits import Split, Splitter, divide

Step = Callable[..., "Fold"]
"""From a fold and the value of a key to another fold."""


class Origin(NamedTuple):
    """What a fold was made from."""

    dataset: Any
    split: Split
    scaling: str
    encoders: Any


@dataclass
class Fold:
    """The training and test rows of one split. An unknown label is NaN."""

    X_train: Matrix
    Y_train: Matrix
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
    cache: StepCache | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        dataset: Any,
        split: Split,
        scaling: str,
        seed: int,
        encoders: Any = None,
        cache: StepCache | None = None,
        keep_sparse: bool = False,
    ) -> "Fold":
        """The rows of `split`, imputed and scaled, with the features of any text and pictures.

        With `keep_sparse`, sparse labels stay so for training, and take a byte for each cell of a test row.
        """
        X, Y, (train, test) = check_sparse(dataset.X), check_sparse(true_labels(dataset), "Y"), split
        groups = groups_of(dataset)
        fold = cls(
            X_train=X[train],
            Y_train=training_labels(dataset)[train],
            X_test=X[test],
            Y_test=Y[test],
            feature_names=list(dataset.feature_names),
            seed=seed,
            imputed=count_missing(X),
            image_shape=getattr(dataset, "image_shape", None),
            groups=None if groups is None else groups[train],
            origin=Origin(dataset, split, scaling, encoders),
            cache=cache,
        )
        if getattr(dataset, "_raw", None):
            fold = _encoded(fold, inputs_of(dataset, train), inputs_of(dataset, test), scaling, encoders)
        else:  # scaling alone is as quick as a look in the cache
            fold = fold.transformed(Preprocessor(scaling))
        if keep_sparse:
            return replace(fold, Y_test=dense_labels(fold.Y_test, np.int8))
        return replace(fold, Y_train=dense_labels(fold.Y_train), Y_test=dense_labels(fold.Y_test))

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

    def parts(self, splitter: Splitter) -> Iterator[Self]:
        """An `inner` fold for each split that `splitter` makes."""
        return map(self.inner, divide(splitter, self.Y_train, None, self.seed, self.groups))

    def trained_on(self, rows: Array) -> "Fold":
        """The fold with only these of its training rows. Scaling and terms are learned from them alone."""
        if self.origin is None:
            return replace(self.inner((rows, rows)), X_test=self.X_test, Y_test=self.Y_test)
        dataset, (train, test), scaling, encoders = self.origin
        fewer = self.of(dataset, (train[rows], test), scaling, self.seed, encoders, self.cache)
        return replace(fewer, Y_train=self.Y_train[rows], image_shape=self.image_shape)

    def fit(self, estimator: Any) -> Any:
        """A copy of `estimator`, fitted on the training rows and given whatever else its `fit` asks for."""
        if has_unknown(self.Y_train):
            check_learns_from_known(estimator)
        return fit_in_groups(clone(estimator, safe=False), self.X_train, self.Y_train, self.groups)

    def measure(self, metric: Any, answer: Answer) -> float:
        """A metric of the test rows, with whatever it learns from the training labels."""
        fitted = metric.fitted(self.Y_train) if getattr(metric, "learns", False) else metric
        return answer.measure(fitted, self.Y_test)


def cached(step: Step) -> Step:
    """Keep a costly step's result for other algorithms. It must involve no chance, and not read `origin`."""

    def run(fold: Fold, *keys: Any) -> Fold:
        def changes() -> dict[str, Any]:
            fields = vars(step(fold, *keys))
            return {name: new for name, new in fields.items() if new is not getattr(fold, name)}

        if fold.cache is None:
            return step(fold, *keys)
        inputs = step.__name__, keys, replace(fold, origin=None, cache=None)
        return replace(fold, **fold.cache.get(inputs, changes))

    return run


@cached
def _encoded(fold: Fold, train: Inputs, test: Inputs, scaling: str, encoders: Any) -> Fold:
    """Impute and scale the features, and join those of the raw columns to them."""
    terms, X_train = Terms.learned(train, encoders, Preprocessor(scaling))
    X_test, names = terms.transform(test), terms.names(fold.feature_names)
    return replace(fold, X_train=X_train, X_test=X_test, feature_names=names, image_shape=None)
