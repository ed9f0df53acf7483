"""Trying an estimator at the points of a parameter grid."""

from collections.abc import Callable, Iterator
from typing import Any, TypedDict

from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, ParameterSampler

Grid = dict[str, list[Any]]


class Trial(TypedDict):
    setting: dict[str, Any]
    value: float


def variants(
    estimator: Any, grid: Grid, budget: int | None, seed: int
) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each point of `grid`, or a seeded sample of `budget` points, with a copy of the estimator set to it."""
    points = ParameterGrid(grid)
    if budget is not None and budget < len(points):
        points = ParameterSampler(grid, budget, random_state=seed)
    return ((point, clone(estimator).set_params(**point)) for point in points)


def best_trial(trials: list[Trial], metric: Callable[..., float]) -> Trial:
    """The first of the best."""
    sign = 1 if getattr(metric, "higher_is_better", True) else -1
    return max(trials, key=lambda trial: sign * trial["value"])
