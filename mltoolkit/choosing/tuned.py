"""Tuning as an estimator of its own."""

from collections.abc import Callable
from dataclasses import KW_ONLY, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_array, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mltoolkit.choosing.calibrated import Calibrated
from mltoolkit.classifiers.base import MultiLabelClassifier, draw_seeds
from mltoolkit.classifiers.mlknn import MLkNN
from mltoolkit.core.declaring import documented, estimator_class
from mltoolkit.core.groups import fit_in_groups, group_numbers
from mltoolkit.core.scores import Answer, label_scores, scores_and_sets
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.unknown import check_learns_from_known, has_unknown, refusing
from mltoolkit.core.validation import (
    coded_labels,
    in_rows_of,
    keep_label_names,
    labels_and_known,
    labels_as_fitted,
    unmasked,
)
from mltoolkit.diagnostics import Diagnostics, Part, diagnostics_of
from mltoolkit.evaluation.fits import Fit, Judge, is_selector, ranking, variant
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.tuning import TUNING_SECONDS, Grid, Search, summary
from mltoolkit.kernels.clock import working_seconds
from mltoolkit.learners.models import seeded
from mltoolkit.metrics._registry import MetricLike, get, stored_name


def _if_it_has(method: str) -> Callable[..., Any]:
    return available_if(lambda self: hasattr(getattr(self, "best_estimator_", self.estimator), method))


_if_classifier = available_if(lambda self: not is_selector(self.estimator))


@estimator_class()
class Tuned(MetaEstimatorMixin, BaseEstimator):
    """A classifier or a selector whose parameters are chosen by cross-validation on its training rows.

    `fit` tries every point of the grid on the same inner splits, takes the first of the best, and fits that
    on all rows. The result then classifies or selects as the wrapped estimator does. With the same seed, it
    is the model that ``protocol=tuning`` evaluates.

    Parameters
    ----------
    estimator : estimator instance
        Any multi-label classifier, selector or Pipeline.
    grid : dict of str to list
        The values to try. A nested parameter is named as in scikit-learn, such as ``"estimator__C"``.
    metric : str, Metric or callable, default="average_precision"
        Whatever `mltoolkit.metrics.get` takes. A loss is minimised. A saved model keeps only its name.
    budget : int, optional
        How many points of the grid to sample. By default all are tried.
    split : int, split or scikit-learn splitter, optional
        How to divide the training rows. By default a classifier gets three shuffled folds, and a selector
        holds out a quarter of the rows, once.
    classifier : estimator instance, optional
        For a selector, the judge. The value of a point is then the mean over its top 10, 20, 50 and 100
        features. The default is `MLkNN`.
    random_state : int, RandomState instance or None, default=None
        Seeds the inner splits, the sample of the grid, and an `estimator` that has no seed.

    Attributes
    ----------
    best_params_ : dict
        The chosen point.
    best_score_ : float
        Its mean metric on the inner splits. It is optimistic, as it was picked for being the best.
    best_estimator_ : estimator instance
        The estimator at that point, fitted on all rows.
    trials_ : dict of str to list
        A table for ``pandas.DataFrame``: a row per point, with a column per parameter and the ``"value"``.
    tuning_seconds_ : float
        The time of the search, without the last fit.
    classes_ : ndarray of shape (n_labels,)
        That of a classifier.
    scores_, order_ : ndarray of shape (n_features_in_,)
        Those of a selector.

    Examples
    --------
    >>> from mltoolkit import MLkNN, Tuned, datasets
    >>> data = datasets.load("digits")
    >>> model = Tuned(MLkNN(), {"k": [10, 300]}, random_state=0).fit(data.X[:600], data.Y[:600])
    >>> model.best_params_
    {'k': 10}
    >>> model.predict(data.X[600:]).shape
    (277, 10)
    """

    estimator: Any
    grid: Grid
    _: KW_ONLY
    metric: MetricLike = "average_precision"
    budget: int | None = None
    split: Any = None
    classifier: Any = None
    random_state: Any = None

    _seed_for_none: ClassVar[int | None] = None
    _cell_bytes = 48  # it holds the labels and the scores of its folds

    @documented(MultiLabelClassifier.fit)
    def fit(self, X: Matrix, y: Matrix, *, groups: Array | None = None) -> Self:
        """Search the grid, and fit the best point on all rows.

        Parameters
        ----------
        groups : array-like of shape (n_samples,), default=None
            Each row's group. The inner splits keep a group on one side.

        Returns
        -------
        self
            The fitted estimator.
        """
        labels = coded_labels(*labels_and_known(in_rows_of(X, y)))
        self.__dict__.pop("best_estimator_", None)
        keep_label_names(self, y)
        (X,) = indexable(unmasked(X))
        if (count := np.shape(X)[0]) != len(labels):
            raise ValueError(f"X has {count} rows but Y has {len(labels)}")
        if count < 2:
            raise ValueError("tuning cannot divide 1 sample")
        given = self._seed_for_none if self.random_state is None else self.random_state
        seed = int(given if isinstance(given, Integral) else draw_seeds(given, 1)[0])
        get(self.metric).check(labels)
        self._fit(X, labels, None if groups is None else group_numbers(groups, count), seed)
        return self

    def _fit(self, X: Matrix, labels: Array, groups: Array | None, seed: int) -> None:
        estimator, search = seeded(self.estimator, seed), self._search(seed)
        for learner in search.fit.learners(estimator) if has_unknown(labels) else ():
            check_learns_from_known(learner)
        rows = check_array(X, "csr", ensure_all_finite=False) if is_selector(estimator) else X  # by column
        start = working_seconds()
        self._trials = search.trials(estimator, Fold(rows, labels, None, labels[:0], [], seed, groups=groups))
        self.tuning_seconds_ = working_seconds() - start
        best = search.best(self._trials)
        self.best_params_, self.best_score_ = best["setting"], best["value"]
        self.best_estimator_ = fit_in_groups(variant(estimator, self.best_params_), X, labels, groups)

    def _search(self, seed: int) -> Search:
        if not self.grid:
            raise ValueError('the grid is empty; give values to try, such as {"C": [0.1, 1, 10]}')
        search = Search(self.grid, self.budget, get(self.metric), self.split, Fit())
        if is_selector(self.estimator):
            search.fit = Judge(seeded(MLkNN() if self.classifier is None else self.classifier, seed))
        elif self.classifier is not None:
            raise ValueError(f"classifier judges a selector, which {type(self.estimator).__name__} is not")
        return search

    @property
    def takes_unknown_labels(self) -> bool:
        """Whether the estimator does, and any judge."""
        return all(refusing(each) is None for each in self._search(0).fit.learners(self.estimator))

    @property
    def _best(self) -> Any:
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_

    @property
    def trials_(self) -> dict[str, list[Any]]:
        columns = {key: [trial["setting"][key] for trial in self._trials] for key in self.best_params_}
        return columns | {"value": [trial["value"] for trial in self._trials]}

    classes_ = property(lambda self: self._best.classes_)
    scores_ = property(lambda self: self._best.scores_)
    order_ = property(lambda self: ranking(self._best) if is_selector(self._best) else self._best.order_)
    n_features_in_ = property(lambda self: self._best.n_features_in_)
    feature_names_in_ = property(lambda self: self._best.feature_names_in_)

    @property
    def thresholds_(self) -> Array:
        """Those of a `Calibrated`. Change them, and `predict` follows."""
        return self._best.thresholds_

    @thresholds_.setter
    def thresholds_(self, thresholds: Array) -> None:
        if not hasattr(self, "thresholds_"):
            raise AttributeError(f"{type(self._best).__name__} has no thresholds; wrap it in Calibrated")
        self._best.thresholds_ = thresholds

    @_if_classifier
    @documented(MultiLabelClassifier.decision_function)
    def decision_function(self, X: Matrix) -> Array:
        return label_scores(self._best, unmasked(X))

    @_if_classifier
    @documented(MultiLabelClassifier.predict)
    def predict(self, X: Matrix) -> Array:
        return self._scores_and_sets(X).predicted.astype(np.int64)

    def _scores_and_sets(self, X: Matrix) -> Answer:
        return scores_and_sets(self._best, unmasked(X))

    @_if_it_has("predict_proba")
    @documented(Calibrated.predict_proba)
    def predict_proba(self, X: Matrix) -> Array:
        return self._best.predict_proba(unmasked(X))

    @_if_it_has("score")
    @documented(MultiLabelClassifier.score)
    def score(self, X: Matrix, y: Matrix, sample_weight: Array | None = None) -> float:
        return self._best.score(unmasked(X), labels_as_fitted(self, X, y), sample_weight=sample_weight)

    @_if_it_has("get_support")
    @documented(SelectorMixin.get_support)
    def get_support(self, indices: bool = False) -> Array:
        return self._best.get_support(indices=indices)

    @_if_it_has("transform")
    @documented(SelectorMixin.transform)
    def transform(self, X: Matrix) -> Matrix:
        return self._best.transform(unmasked(X))

    @_if_it_has("transform")
    @documented(SelectorMixin.transform, fit)
    def fit_transform(self, X: Matrix, y: Matrix, *, groups: Array | None = None) -> Matrix:
        """Call `fit`, and then `transform`."""
        return self.fit(X, y, groups=groups).transform(X)

    @_if_it_has("get_feature_names_out")
    @documented(SelectorMixin.get_feature_names_out)
    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return self._best.get_feature_names_out(input_features)

    @documented()
    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """Say what a run should record about this fit.

        Returns
        -------
        Diagnostics
            Those of the best estimator, with the trials, the chosen values and the time of the search.
        """
        found, search = diagnostics_of(self._best, train, test), summary(self._trials, self.best_params_)
        seconds = self.tuning_seconds_ + found.values.get(TUNING_SECONDS, 0.0)
        values = found.values | search.values | {TUNING_SECONDS: seconds}
        return replace(found, values=values, details=found.details | search.details)

    def _saved_attributes(self) -> dict[str, Any]:
        return vars(self) | {"metric": stored_name(self.metric)}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_estimator_")

    def __sklearn_tags__(self) -> Any:
        return get_tags(self.estimator)
