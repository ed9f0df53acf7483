"""One split of a data set, and what a step is."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sklearn.base import clone
from sklearn.utils import _safe_indexing

from mltoolkit.core.groups import fit_in_groups
from mltoolkit.core.labels import dense_labels, training_labels, true_labels
from mltoolkit.core.scores import Answer
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import check_learns_from_known, has_unknown
from mltoolkit.evaluation._text import Terms, inputs_of
from mltoolkit.evaluation.cache import StepCache
from mltoolkit.evaluation.copies import groups_of
from mltoolkit.evaluation.preprocessing import Preprocessor, count_missing
from mltoolkit.evaluation.splits import Split, Splitter, divide


class Step:
    """Turns a fold into another, and learns from its training rows alone."""

    keeps_features = True
    """False if the features that it gives are no longer the data's own."""

    def may_be_cached(self, fold: "Fold") -> bool:
        """Whether the result is worth keeping for other algorithms. It must then involve no chance."""
        return False

    def __call__(self, fold: "Fold") -> "Fold":
        raise NotImplementedError


@dataclass(frozen=True)
class Origin:
    """What a fold was made from."""

    dataset: Any
    split: Split
    encoding: "Encoding"

    @property
    def raw(self) -> dict[str, Array]:
        return getattr(self.dataset, "_raw", {})


@dataclass
class Fold:
    """The training and test rows of one split. An unknown label is NaN."""

    X_train: Matrix
    Y_train: Matrix
    """An array, unless the fold was made with `keep_sparse`."""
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
        """The rows of `split`, imputed and scaled, with the features of any text and pictures."""
        X, Y, (train, test) = check_sparse(dataset.X), check_sparse(true_labels(dataset), "Y"), split
        groups, encoding = groups_of(dataset), Encoding(scaling, encoders)
        raw = cls(
            X_train=X[train],
            Y_train=training_labels(dataset)[train],
            X_test=X[test],
            Y_test=Y[test],
            feature_names=list(dataset.feature_names),
            seed=seed,
            imputed=count_missing(X),
            image_shape=getattr(dataset, "image_shape", None),
            groups=None if groups is None else groups[train],
            origin=Origin(dataset, split, encoding),
            cache=cache,
        )
        Y_train = raw.Y_train if keep_sparse else dense_labels(raw.Y_train)
        return replace(raw.after(encoding), Y_train=Y_train, Y_test=dense_labels(raw.Y_test))

    def after(self, step: Step) -> "Fold":
        """The result of `step`, from the cache if another algorithm has had it."""
        if self.cache is None or not step.may_be_cached(self):
            return step(self)

        def changes() -> dict[str, Any]:
            return {name: new for name, new in vars(step(self)).items() if new is not getattr(self, name)}

        source = self.origin and (self.origin.split, self.origin.raw)
        inputs = step, replace(self, origin=None, cache=None), source
        return replace(self, **self.cache.get(inputs, changes))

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
        dataset, (train, test), how = self.origin.dataset, self.origin.split, self.origin.encoding
        fewer = self.of(dataset, (train[rows], test), how.scaling, self.seed, how.encoders, self.cache)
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


@dataclass
class Encoding(Step):
    """The first step of every fold: impute and scale the features, and join those of raw columns to them."""

    scaling: str
    encoders: Any

    def may_be_cached(self, fold: Fold) -> bool:
        return bool(fold.origin and fold.origin.raw)  # scaling alone is as quick as a look in the cache

    def __call__(self, fold: Fold) -> Fold:
        if not (fold.origin and fold.origin.raw):
            return fold.transformed(Preprocessor(self.scaling))
        train, test = (inputs_of(fold.origin.dataset, rows) for rows in fold.origin.split)
        terms, X_train = Terms.learned(train, self.encoders, Preprocessor(self.scaling))
        X_test, names = terms.transform(test), terms.names(fold.feature_names)
        return replace(fold, X_train=X_train, X_test=X_test, feature_names=names, image_shape=None)
