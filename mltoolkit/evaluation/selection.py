"""Protocols for feature selectors: rank on the training rows, and let a classifier judge the best."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from mltoolkit._types import Array
from mltoolkit._validation import check_count
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.judge import Judge, ranking
from mltoolkit.evaluation.outcome import Outcome
from mltoolkit.evaluation.protocol import Metrics, Protocol
from mltoolkit.evaluation.steps import MEANINGS, check_variations, validation_part, with_missing, with_pca
from mltoolkit.evaluation.tuning import Grid, Trial, best_trial, variants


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

    prefers_own_split: ClassVar[bool] = True
    _needs: ClassVar[tuple[str, ...]] = ("transform",)

    def __post_init__(self) -> None:
        check_variations(self.pca, self.missing, self.meaning)
        for name in ("n_features", "budget"):
            if getattr(self, name) is not None:
                check_count(f"protocol.{name}", getattr(self, name))
        if self.grid and not self.metrics:
            raise ValueError("protocol.metrics must name the metric to tune by")

    @property
    def _judge(self) -> Judge:
        return Judge(self.classifier)

    def _change_labels(self, fold: Fold) -> Fold:
        return with_missing(fold, self.missing, self.meaning)

    def _change_features(self, fold: Fold) -> Fold:
        return with_pca(fold, self.pca)

    def _choose(self, estimator: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> dict[str, Any]:
        if not self.grid:
            return {}
        part, metric = validation_part(fold), metrics[self.metrics[0]]
        trials = [
            Trial(setting=point, value=self._judge.merit(part, ranking(part.fit(variant)), metric))
            for point, variant in variants(estimator, self.grid, self.budget, fold.seed)
        ]
        best = best_trial(trials, metric)["setting"]
        outcome.details |= {"trials": trials, "tuned": best}
        outcome.values |= {
            f"tuned/{key}": value for key, value in best.items() if isinstance(value, int | float)
        }
        return best

    def _scores(self, model: Any, fold: Fold) -> Array:
        if self.n_features is None:
            return self._judge.scores(fold, model.get_support(indices=True))
        return self._judge.scores(fold, ranking(model)[: self.n_features])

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
            return enumerate(self._judge.prefixes(fold, order[: self.max_features]), start=1)
        return ((size, self._judge.scores(fold, order[:size])) for size in sorted(set(self.sizes)))

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        super()._measure(model, fold, metrics, outcome)
        for size, scores in self._curve(ranking(model), fold):
            for name, metric in metrics.items():
                outcome.add_point(f"curve/{name}", size, metric(fold.Y_test, scores))
                outcome.add_point(f"curve_all_features/{name}", size, outcome.values[f"all_features/{name}"])


@dataclass
class Sensitivity(Selection):
    """`Selection` at the selector's own setting, and the test `metrics` at every point of `grid`.

    Nothing is chosen by them.

    Parameters
    ----------
    classifier : estimator
        The judge.
    n_features, pca, missing, meaning, grid, budget, metrics : optional
        As in `Selection`.
    along : str, default="max_iter"
        The key of the grid, with whole numbers as values, that is the step of the curves ``sensitivity/…``.

    Examples
    --------
    >>> from mltoolkit import LDFM, MLkNN
    >>> from mltoolkit.evaluation import Sensitivity
    >>> Sensitivity(MLkNN(), grid={"lam": [0.2, 2.0]}, metrics=["coverage"]).accepts(LDFM())
    True
    """

    along: str = "max_iter"

    def _choose(self, estimator: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> dict[str, Any]:
        return {}

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        super()._measure(model, fold, metrics, outcome)
        outcome.details["sensitivity"] = []
        for point, variant in variants(model, self.grid, self.budget, fold.seed):
            scores = self._scores(fold.fit(variant), fold)
            values = {name: metric(fold.Y_test, scores) for name, metric in metrics.items()}
            outcome.details["sensitivity"].append({"setting": point, "values": values})
            where = " ".join(f"{key} {value}" for key, value in point.items() if key != self.along)
            for name, value in values.items():
                outcome.add_point(f"sensitivity/{name}/{where or 'default'}", point.get(self.along, 0), value)
