"""Protocols for feature selectors: rank on the training rows, and let a classifier judge the best."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from mltoolkit.core.scores import Answer
from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_count
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.judge import Judge, ranking
from mltoolkit.evaluation.outcome import Outcome
from mltoolkit.evaluation.protocol import Metrics, Protocol
from mltoolkit.evaluation.sensitivity import OverTheGrid
from mltoolkit.evaluation.steps import MEANINGS
from mltoolkit.evaluation.tuning import Grid, Point, variant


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

    @property
    def _most_judged(self) -> int:
        return self.n_features or 0

    def _evaluate(self, estimator: Any, fold: Fold, original: Fold, metrics: Metrics) -> Outcome:
        width = fold.X_train.shape[1]
        needed = min(self._most_judged, width)
        if getattr(estimator, "_chosen_in_turn", needed) >= needed:
            return super()._evaluate(estimator, fold, original, metrics)
        # A greedy selector must choose every feature that is judged, and not stop at its own number.
        fixed = replace(self, n_features=self.n_features or estimator.n_features or width)
        return Protocol._evaluate(fixed, variant(estimator, {"n_features": needed}), fold, original, metrics)

    def _point_answers(self, estimator: Any, points: list[Point], fold: Fold) -> Iterator[tuple[int, Answer]]:
        return enumerate(self._answer(fold.fit(variant(estimator, point)), fold) for point in points)

    def _answer(self, model: Any, fold: Fold) -> Answer:
        if self.n_features is None:
            return self._judge.answer(fold, model.get_support(indices=True))
        return self._judge.answer(fold, ranking(model)[: self.n_features])

    def _measure_reference(self, original: Fold, metrics: Metrics, outcome: Outcome) -> None:
        if metrics:
            answer = self._judge.answer(original, np.arange(original.X_train.shape[1]))
            for name, metric in metrics.items():
                outcome.values[f"all_features/{name}"] = answer.measure(metric, original.Y_test)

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

    @property
    def _most_judged(self) -> int:
        return max(super()._most_judged, *(self.sizes or [self.max_features]))

    def _curve(self, order: Array, fold: Fold) -> Iterator[tuple[int, Answer]]:
        if self.sizes is None:
            return enumerate(self._judge.prefixes(fold, order), start=1)
        return ((size, self._judge.answer(fold, order[:size])) for size in sorted(set(self.sizes)))

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        super()._measure(model, fold, metrics, outcome)
        for size, answer in self._curve(ranking(model)[: max(self.sizes or [self.max_features])], fold):
            for name, metric in metrics.items():
                outcome.add_point(f"curve/{name}", size, answer.measure(metric, fold.Y_test))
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
