"""The measurements of a protocol. Each adds to the outcome of a finished fit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from mltoolkit.core.scores import Answer
from mltoolkit.diagnostics import diagnostics_of
from mltoolkit.evaluation.fits import Fit, Judge, Measure, ranking
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.outcome import Outcome, plain
from mltoolkit.evaluation.tuning import TUNING_SECONDS, Grid, as_text, grid_points


@dataclass
class Fitted:
    """An estimator, and the `model` that it became on `fold`."""

    estimator: Any
    model: Any
    fit: Fit
    fold: Fold
    original: Fold
    """The fold with the data's own features, before any PCA."""
    metrics: Mapping[str, Measure]

    def values(self, answer: Answer) -> dict[str, float]:
        return {name: self.fold.measure(metric, answer) for name, metric in self.metrics.items()}


Measurement = Callable[[Fitted, Outcome], None]


def diagnostics(fitted: Fitted, outcome: Outcome) -> None:
    """What the estimator declares. Whatever is in the units of the features takes a fit without PCA."""
    fold, original = fitted.fold, fitted.original
    found = diagnostics_of(fitted.model, (fold.X_train, fold.Y_train), (fold.X_test, fold.Y_test))
    outcome.values["fit_seconds"] -= found.values.get(TUNING_SECONDS, 0.0)  # the estimator tuned itself
    outcome.add_fit(found)
    if fold is not original and (found.errors or found.examples):
        parts = (original.X_train, original.Y_train), (original.X_test, original.Y_test)
        found = diagnostics_of(original.fit(fitted.estimator), *parts)
    outcome.add_features(found, original.image_shape)


def attributes(names: list[str], fitted: Fitted, outcome: Outcome) -> None:
    """These attributes of the model, where it has them."""
    model = fitted.model
    outcome.details |= {
        each.rstrip("_"): plain(getattr(model, each)) for each in names if hasattr(model, each)
    }
    others = (each for each in dir(model) if not each.startswith("__") and each not in names)
    outcome.unrecorded = [each for each in others if each.rstrip("_") not in outcome.details]


def selected_features(judge: Judge, fitted: Fitted, outcome: Outcome) -> None:
    """The selector's ranking, and as a reference the metrics with all features."""
    if fitted.metrics:
        answer = judge.on(fitted.original, np.arange(fitted.original.X_train.shape[1]))
        outcome.values |= {f"all_features/{name}": value for name, value in fitted.values(answer).items()}
    outcome.details["ranked_features"] = [fitted.fold.feature_names[j] for j in ranking(fitted.model)]


def feature_curve(judge: Judge, sizes: list[int] | None, fitted: Fitted, outcome: Outcome) -> None:
    """The metrics with these numbers of the best features, or with every number up to the judge's most."""
    fold, order = fitted.fold, ranking(fitted.model)[: judge.most_measured]
    chosen = ((size, judge.on(fold, order[:size])) for size in sorted(set(sizes or ())))
    for size, answer in chosen if sizes else enumerate(judge.prefixes(fold, order), start=1):
        for name, value in fitted.values(answer).items():
            outcome.add_point(f"curve/{name}", size, value)
            outcome.add_point(f"curve_all_features/{name}", size, outcome.values[f"all_features/{name}"])


def sensitivity(grid: Grid, budget: int | None, along: str, fitted: Fitted, outcome: Outcome) -> None:
    """The test metrics at every point of a grid. Nothing is chosen by them."""
    points = grid_points(grid, budget, fitted.fold.seed)
    along = along if all(isinstance(point.get(along), Integral) for point in points) else ""
    answers = fitted.fit.answers(fitted.model, points, fitted.fold)
    measured = {place: fitted.values(answer) for place, answer in answers}
    outcome.details["sensitivity"] = []
    for place, point in enumerate(points):
        outcome.details["sensitivity"].append({"setting": as_text(point), "values": measured[place]})
        where = " ".join(f"{key} {value}" for key, value in point.items() if key != along)
        for name, value in measured[place].items():
            outcome.add_point(f"sensitivity/{name}/{where or 'default'}", point.get(along, 0), value)
