"""Protocols for feature selectors: rank on the training rows, and let a classifier judge the best."""

import warnings
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np

from mltoolkit._types import Array
from mltoolkit._validation import check_count
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.judge import Judge, ranking
from mltoolkit.evaluation.outcome import Outcome
from mltoolkit.evaluation.protocol import Metrics, Protocol
from mltoolkit.evaluation.sensitivity import OverTheGrid
from mltoolkit.evaluation.steps import MEANINGS
from mltoolkit.evaluation.tuning import Grid, Point, variant


def _top(selector: Any, count: int) -> Array:
    order = ranking(selector)[:count]
    if len(order) > (steps := getattr(selector, "_chosen_in_turn", count)):
        warnings.warn(
            f"{type(selector).__name__} chose only {steps} features in turn, and {len(order)} are judged; "
            f"give it n_features={len(order)} (algorithm.n_features in a run)",
            stacklevel=2,
        )
    return order


@dataclass
class Selection(Protocol):
    """Rank the features on the training rows, and score the test rows with a classifier on the best.

    Parameters
    ----------
    classifier : estimator
        The judge.
    n_features : int, optional
        How many features it gets. By default, the selector's own choice.
    pca : float, optional
        The share of variance that PCA keeps first. The selector then ranks components.
    missing : float, default=0.0
        The share of the training labels to corrupt.
    meaning : {"hide_positives", "read_as_positive"}, default="hide_positives"
        Whether that share of the positive entries becomes 0, or that share of all entries becomes 1.
    grid : dict of str to list, optional
        Parameter values to tune the selector on, by the first of `metrics`.
    budget : int, optional
        How many points of the grid to sample. By default all are tried.
    metrics : list of str, optional
        Metrics that are also reported for all features, as ``all_features/<name>``.
    noise, train_share, dense : optional
        As in `Classification`.
    inner_split : int, split or scikit-learn splitter, optional
        How tuning divides the training rows. By default it holds out a quarter of them, once.

    Examples
    --------
    >>> from mltoolkit import LDFM, BinaryRelevance, compare
    >>> from mltoolkit.evaluation import Selection
    >>> protocol = Selection(BinaryRelevance(), n_features=20, metrics=["coverage"])
    >>> table = compare({"LDFM": LDFM()}, ["digits"], split=2, protocol=protocol)
    >>> "all_features/coverage" in set(table["metric"])
    True
    """

    classifier: Any
    n_features: int | None = None
    pca: float | None = None
    missing: float = 0.0
    meaning: str = MEANINGS[0]
    grid: Grid = field(default_factory=dict)
    budget: int | None = None
    metrics: list[str] = field(default_factory=list)
    _: KW_ONLY
    noise: float = 0.0
    train_share: float = 1.0
    dense: bool = False
    inner_split: Any = None

    prefers_own_split: ClassVar[bool] = True
    _needs: ClassVar[tuple[str, ...]] = ("transform",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n_features is not None:
            check_count("protocol.n_features", self.n_features)

    @property
    def _judge(self) -> Judge:
        return Judge(self.classifier)

    def _point_scores(self, estimator: Any, points: list[Point], fold: Fold) -> Iterator[tuple[int, Array]]:
        return enumerate(self._scores(fold.fit(variant(estimator, point)), fold) for point in points)

    def _scores(self, model: Any, fold: Fold) -> Array:
        if self.n_features is None:
            return self._judge.scores(fold, model.get_support(indices=True))
        return self._judge.scores(fold, _top(model, self.n_features))

    def _measure_reference(self, original: Fold, metrics: Metrics, outcome: Outcome) -> None:
        if metrics:
            scores = self._judge.scores(original, np.arange(original.X_train.shape[1]))
            for name, metric in metrics.items():
                outcome.values[f"all_features/{name}"] = metric(original.Y_test, scores)

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        outcome.details["ranked_features"] = [fold.feature_names[j] for j in ranking(model)]


@dataclass
class FeatureCurve(Selection):
    """`Selection`, and its `metrics` with the top 1, 2, 3, … features, as the curves ``curve/<name>``.

    Parameters
    ----------
    classifier : estimator
        The judge.
    n_features, pca, missing, meaning, grid, budget, metrics : optional
        As in `Selection`.
    max_features : int, default=100
        Where the curves end.
    sizes : list of int, optional
        Measure at only these numbers of features. One beyond the data's keeps all features.
    noise, train_share, dense, inner_split : optional
        As in `Selection`.

    Examples
    --------
    >>> from mltoolkit import LDFM, MLkNN, compare
    >>> from mltoolkit.evaluation import FeatureCurve
    >>> protocol = FeatureCurve(MLkNN(), sizes=[5, 10], metrics=["coverage"])
    >>> table = compare({"LDFM": LDFM()}, ["digits"], split=2, protocol=protocol)
    >>> "curve_mean/coverage" in set(table["metric"])
    True
    """

    max_features: int = 100
    sizes: list[int] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("protocol.max_features", self.max_features)
        if self.sizes is not None and not (isinstance(self.sizes, list | tuple) and self.sizes):
            raise ValueError(f"protocol.sizes must be a list such as [10,20,50], got {self.sizes!r}")
        for size in self.sizes or []:
            check_count("protocol.sizes", size)

    def _curve(self, order: Array, fold: Fold) -> Iterator[tuple[int, Array]]:
        if self.sizes is None:
            return enumerate(self._judge.prefixes(fold, order), start=1)
        return ((size, self._judge.scores(fold, order[:size])) for size in sorted(set(self.sizes)))

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        super()._measure(model, fold, metrics, outcome)
        for size, scores in self._curve(_top(model, max(self.sizes or [self.max_features])), fold):
            for name, metric in metrics.items():
                outcome.add_point(f"curve/{name}", size, metric(fold.Y_test, scores))
                outcome.add_point(f"curve_all_features/{name}", size, outcome.values[f"all_features/{name}"])


@dataclass
class Sensitivity(OverTheGrid, Selection):
    """`Selection` at the selector's own setting, and the test `metrics` at every point of `grid`.

    Nothing is chosen by them.

    Parameters
    ----------
    classifier : estimator
        The judge.
    n_features, pca, missing, meaning, grid, budget, metrics : optional
        As in `Selection`.
    along : str, default="max_iter"
        The key of the grid that is the step of the curves ``sensitivity/…``, if it has whole numbers.
    noise, train_share, dense, inner_split : optional
        As in `Selection`.

    Examples
    --------
    >>> from mltoolkit import LDFM, MLkNN
    >>> from mltoolkit.evaluation import Sensitivity
    >>> Sensitivity(MLkNN(), grid={"lam": [0.2, 2.0]}, metrics=["coverage"]).accepts(LDFM())
    True
    """

    along: str = "max_iter"
