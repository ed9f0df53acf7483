"""Protocols for feature selectors: rank on the training rows, and let a classifier judge the best."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from mltoolkit.core.declaring import documented
from mltoolkit.core.validation import check_count
from mltoolkit.evaluation.fits import Judge
from mltoolkit.evaluation.measurements import Measurement, feature_curve, selected_features, sensitivity
from mltoolkit.evaluation.protocol import Protocol
from mltoolkit.evaluation.sensitivity import OVER_A_GRID
from mltoolkit.evaluation.tuning import Grid


@dataclass
class _Judged:
    """As the last base of a dataclass, it puts these arguments first."""

    classifier: Any
    n_features: int | None = None


@documented()
@dataclass
class Selection(Protocol, _Judged):
    """Rank the features on the training rows, and score the test rows with a classifier on the best.

    Parameters
    ----------
    classifier : estimator
        The judge. Where training labels are unknown, `MLkNN` is fitted on each label's known rows.
    n_features : int, optional
        How many features it gets. By default, the selector's own choice.
    pca : float, optional
        The share of the variance that PCA keeps first. The selector then ranks components.
    metrics : list of {str, Metric, callable}, optional
        They are also reported for all features, as ``all_features/<name>``. The first is the one to tune by.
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

    # Here these keys may also be given by position.
    pca: float | None = None
    missing: float = 0.0
    meaning: str = "hide_positives"
    grid: Grid = field(default_factory=dict)
    budget: int | None = None
    metrics: list[Any] = field(default_factory=list)

    prefers_own_split = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n_features is not None:
            check_count("protocol.n_features", self.n_features)

    def _fit(self) -> Judge:
        return Judge(self.classifier, self.n_features)

    def _measurements(self) -> list[Measurement]:
        return [*super()._measurements(), partial(selected_features, self._fit())]


@documented()
@dataclass
class FeatureCurve(Selection):
    """`Selection`, and its `metrics` with the top 1, 2, 3, … features, as the curves ``curve/<name>``.

    Parameters
    ----------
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

    def _fit(self) -> Judge:
        return replace(super()._fit(), most_measured=max(self.sizes or [self.max_features]))

    def _measurements(self) -> list[Measurement]:
        return [*super()._measurements(), partial(feature_curve, self._fit(), self.sizes)]


@documented(OVER_A_GRID)
@dataclass
class Sensitivity(Selection):
    """`Selection` at the selector's own setting, and the test `metrics` at every point of `grid`.

    Nothing is chosen by them.

    Examples
    --------
    >>> from mltoolkit import LDFM, MLkNN
    >>> from mltoolkit.evaluation import Sensitivity
    >>> Sensitivity(MLkNN(), grid={"lam": [0.2, 2.0]}, metrics=["coverage"]).accepts(LDFM())
    True
    """

    along: str = "max_iter"
    tunes = False

    def _measurements(self) -> list[Measurement]:
        return [*super()._measurements(), partial(sensitivity, self.grid, self.budget, self.along)]
