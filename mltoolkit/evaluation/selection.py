"""Protocols for feature selectors: rank on the training rows, and let a classifier judge the best."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, ParameterSampler

from mltoolkit._scores import label_scores
from mltoolkit._types import Array
from mltoolkit._validation import check_count
from mltoolkit.evaluation.protocol import Fold, Metrics, Outcome
from mltoolkit.evaluation.variations import (
    MEANINGS,
    check_variations,
    validation_part,
    with_missing,
    with_pca,
)

_TUNING_SIZES = (10, 20, 50, 100)
_EXAMPLE_ROWS, _EXAMPLE_WIDTH = 8, 64


@dataclass
class Selection:
    """Keep the selector's own choice of features, or its top `n_features`, and score with `classifier`.

    pca : the share of variance that PCA keeps first. The selector then ranks components.
    missing, meaning : the share of training labels to corrupt, and how; see `with_missing`.
    grid, budget : parameter values to tune the selector on, by the first of `metrics`, and how many of
        their combinations to sample (None: all).
    metrics : also reported for all features, as `all_features/<name>`.
    """

    classifier: Any
    n_features: int | None = None
    pca: float | None = None
    missing: float = 0.0
    meaning: str = MEANINGS[0]
    grid: dict[str, list[Any]] = field(default_factory=dict)
    budget: int | None = None
    metrics: list[str] = field(default_factory=list)

    prefers_own_split: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_variations(self.pca, self.missing, self.meaning)
        for name in ("n_features", "budget"):
            if getattr(self, name) is not None:
                check_count(f"protocol.{name}", getattr(self, name))
        if self.grid and not self.metrics:
            raise ValueError("protocol.metrics must name the metric to tune by")

    def accepts(self, estimator: Any) -> bool:
        return hasattr(estimator, "transform")

    def run(self, estimator: Any, fold: Fold, metrics: Metrics) -> Outcome:
        outcome, original = Outcome(), with_missing(fold, self.missing, self.meaning)
        fold = with_pca(original, self.pca)
        with outcome.timing("fit_seconds"):
            estimator = self._tuned(estimator, fold, metrics, outcome)
            selector = _fitted(estimator, fold)
        with outcome.timing("score_seconds"):
            outcome.scores = self._scores(selector, fold)
        outcome.details["ranked_features"] = [fold.feature_names[j] for j in _ranking(selector)]
        for step, value in enumerate(getattr(selector, "objective_", []), start=1):
            outcome.add_point("objective", step, value)
        if hasattr(selector, "reconstruction_errors"):
            _reconstruct(_fitted(estimator, original) if self.pca else selector, original, outcome)
        if metrics:
            scores = self._judge(original, np.arange(original.X_train.shape[1]))
            outcome.values |= {f"all_features/{name}": f(fold.Y_test, scores) for name, f in metrics.items()}
        self._explore(selector, fold, metrics, outcome)
        return outcome

    def _explore(self, selector: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        """What a subclass measures besides."""

    def _scores(self, selector: Any, fold: Fold) -> Array:
        if self.n_features is None:
            return self._judge(fold, selector.get_support(indices=True))
        return self._judge(fold, _ranking(selector)[: self.n_features])

    def _judge(self, fold: Fold, columns: Array) -> Array:
        columns = np.sort(columns)
        model = clone(self.classifier).fit(fold.X_train[:, columns], fold.Y_train)
        return label_scores(model, fold.X_test[:, columns])

    def _variants(self, estimator: Any, seed: int) -> Iterator[tuple[dict[str, Any], Any]]:
        settings = ParameterGrid(self.grid)
        if self.budget is not None and self.budget < len(settings):
            settings = ParameterSampler(self.grid, self.budget, random_state=seed)
        return ((setting, clone(estimator).set_params(**setting)) for setting in settings)

    def _tuned(self, estimator: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> Any:
        """The best variant on a validation part of the training rows, by its mean over a few sizes.

        One size would not do: where there are at most 100 features, every ranking keeps them all.
        """
        if not self.grid:
            return estimator
        part, metric = validation_part(fold), metrics[self.metrics[0]]
        sign = 1 if getattr(metric, "higher_is_better", True) else -1
        trials: list[dict[str, Any]] = []
        for setting, variant in self._variants(estimator, fold.seed):
            order = _ranking(_fitted(variant, part))
            sizes = sorted({min(size, len(order)) for size in _TUNING_SIZES})
            values = [metric(part.Y_test, self._judge(part, order[:size])) for size in sizes]
            trials.append({"setting": setting, "value": float(np.mean(values))})
        best: Any = max(trials, key=lambda trial: sign * trial["value"])["setting"]
        outcome.details |= {"trials": trials, "tuned": best}
        outcome.values |= {
            f"tuned/{name}": value for name, value in best.items() if isinstance(value, int | float)
        }
        return clone(estimator).set_params(**best)


@dataclass
class FeatureCurve(Selection):
    """`Selection`, and `metrics` with the top 1, 2, … `max_features` features, as `curve/<name>`.

    sizes : measure at only these numbers of features. One beyond the data's keeps all features.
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
        if self.sizes is None and hasattr(self.classifier, "prefix_scores"):
            train, test = (X[:, order[: self.max_features]] for X in (fold.X_train, fold.X_test))
            return enumerate(self.classifier.prefix_scores(train, fold.Y_train, test), start=1)
        sizes = self.sizes or range(1, min(self.max_features, len(order)) + 1)
        return ((size, self._judge(fold, order[:size])) for size in sorted(set(sizes)))

    def _explore(self, selector: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        for size, scores in self._curve(_ranking(selector), fold):
            for name, metric in metrics.items():
                outcome.add_point(f"curve/{name}", size, metric(fold.Y_test, scores))
                outcome.add_point(f"curve_all_features/{name}", size, outcome.values[f"all_features/{name}"])


@dataclass
class Sensitivity(Selection):
    """`Selection` at the selector's own setting, and the test `metrics` at every point of `grid`.

    Nothing is chosen by them. A grid's `max_iter` becomes the step of the curves `sensitivity/…`.
    """

    def _tuned(self, estimator: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> Any:
        return estimator

    def _explore(self, selector: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        points = outcome.details["sensitivity"] = []
        for setting, variant in self._variants(selector, fold.seed):
            scores = self._scores(_fitted(variant, fold), fold)
            values = {name: metric(fold.Y_test, scores) for name, metric in metrics.items()}
            points.append({"setting": setting, "values": values})
            where = " ".join(f"{key} {value}" for key, value in setting.items() if key != "max_iter")
            for name, value in values.items():
                outcome.add_point(
                    f"sensitivity/{name}/{where or 'default'}", setting.get("max_iter", 0), value
                )


def _fitted(estimator: Any, fold: Fold) -> Any:
    selector = clone(estimator, safe=False)
    selector.fit(fold.X_train, fold.Y_train)
    return selector


def _ranking(selector: Any) -> Array:
    """Feature indices, best first. An outside selector may have only scores, or only a choice."""
    if hasattr(selector, "order_"):
        return np.asarray(selector.order_)
    if hasattr(selector, "scores_"):
        return np.argsort(-np.asarray(selector.scores_, np.float64), kind="stable")
    if not hasattr(selector, "get_support"):
        raise ValueError(
            f"{type(selector).__name__} is no selector: it needs get_support, and order_ or scores_"
        )
    return selector.get_support(indices=True)


def _reconstruct(selector: Any, fold: Fold, outcome: Outcome) -> None:
    train = selector.reconstruction_errors(fold.X_train, fold.Y_train)
    outcome.values |= {f"reconstruction_{name}": error for name, error in train.items()}
    outcome.values["reconstruction_test"] = selector.reconstruction_errors(fold.X_test, fold.Y_test)[
        "logical"
    ]
    if fold.X_test.shape[1] == _EXAMPLE_WIDTH and isinstance(fold.X_test, np.ndarray):  # 8×8 images, perhaps
        rows = fold.X_test[:_EXAMPLE_ROWS]
        outcome.details["examples"] = {
            "original": rows.tolist(),
            "decoded": selector.decode(selector.encode(rows)).tolist(),
        }
