"""Choosing an estimator's parameters from a grid, on the training rows alone."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from types import SimpleNamespace
from typing import Any, TypedDict

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from mltoolkit.core.validation import check_count
from mltoolkit.diagnostics import Diagnostics
from mltoolkit.evaluation.fits import Fit, Measure, Point, variant
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import splitter_for

Grid = dict[str, list[Any]]

TUNING_SECONDS = "tuning_seconds"


class Trial(TypedDict):
    setting: Point
    value: float


def check_grid(estimator: Any, grid: Grid) -> None:
    if not isinstance(grid, Mapping):
        raise ValueError(f"a grid maps parameters to lists of values, such as {{'C': [1, 10]}}, got {grid!r}")
    known = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for key, values in grid.items():
        if key not in known:
            kind = type(estimator).__name__
            raise ValueError(f"the grid names {key!r}, but {kind} has only {', '.join(known) or 'none'}")
        if not isinstance(values, list | tuple | range | np.ndarray) or not len(values):
            raise ValueError(f"the grid's {key} must be a list of values, such as [1,10], got {values!r}")


def grid_points(grid: Grid, budget: int | None, seed: int) -> list[Point]:
    """All points of `grid`, or a seeded sample of `budget` points."""
    grid = {key: each.tolist() if isinstance(each, np.ndarray) else each for key, each in grid.items()}
    points = ParameterGrid(grid)
    if budget is not None and budget < len(points):
        points = ParameterSampler(grid, budget, random_state=seed)
    return list(points)


@dataclass
class Search:
    grid: Grid
    budget: int | None
    metric: Measure
    split: Any
    """Of the training rows. None leaves it to the fit."""
    fit: Fit

    def trials(self, estimator: Any, fold: Fold) -> list[Trial]:
        """Each point's mean over those inner splits on which the metric is defined."""
        check_grid(estimator, self.grid)
        if self.budget is not None:
            check_count("budget", self.budget)
        points = grid_points(self.grid, self.budget, fold.seed)
        split = self.fit.inner_split(fold) if self.split is None else self.split
        rows = SimpleNamespace(X=fold.X_train, Y=fold.Y_train, n_train=None, groups=fold.groups)
        splitter = splitter_for(split, rows, prefers_own=False)
        if hasattr(estimator, "_can_fit"):  # such as more neighbours than an inner split has rows
            labels = [part.Y_train for part in fold.parts(splitter)]
            usable = [each for each in points if all(map(variant(estimator, each)._can_fit, labels))]
            points = usable or points
        values = [self.fit.merits(estimator, points, part, self.metric) for part in fold.parts(splitter)]
        means = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
        return [Trial(setting=point, value=float(mean)) for point, mean in zip(points, means, strict=True)]

    def best(self, trials: list[Trial]) -> Trial:
        """The first of the best."""
        defined = [trial for trial in trials if not np.isnan(trial["value"])]
        if not defined:
            message = "the metric is undefined on every inner split, so tuning takes the grid's first point"
            warnings.warn(message, stacklevel=2)
        sign = 1 if getattr(self.metric, "higher_is_better", True) else -1
        return max(defined, key=lambda trial: sign * trial["value"], default=trials[0])


def summary(trials: list[Trial], best: Point) -> Diagnostics:
    """What a run records of a search.

    A chosen number is ``tuned/<key>``. Other values each get ``tuned/<key>/<value>``, which is 1 if chosen.
    """
    values: dict[str, float] = {}
    for key, chosen in best.items():
        if isinstance(chosen, Real):
            values[f"tuned/{key}"] = float(chosen)
        tried = [trial["setting"][key] for trial in trials]
        if not all(isinstance(each, Real) for each in tried):
            values |= {f"tuned/{key}/{each}": float(str(each) == str(chosen)) for each in tried}
    shown = [{"setting": as_text(trial["setting"]), "value": trial["value"]} for trial in trials]
    return Diagnostics(values=values, details={"trials": shown, "tuned": as_text(best)})


def as_text(value: Any) -> Any:
    """A point, with text in place of whatever JSON cannot hold, such as an estimator."""
    if isinstance(value, dict):
        return {key: as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_text(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return value if value is None or isinstance(value, str | int | float) else str(value)
