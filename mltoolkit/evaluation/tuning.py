"""Choosing an estimator's parameters from a grid, on the training rows alone."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from types import SimpleNamespace
from typing import Any, TypedDict

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, ParameterSampler

from mltoolkit.core.scores import Answer, predicts_positives, scores_and_sets
from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_count
from mltoolkit.diagnostics import Diagnostics
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.judge import Judge, ranking
from mltoolkit.evaluation.splits import KFold, splitter_for
from mltoolkit.evaluation.steps import QUARTER, inner_parts

Grid = dict[str, list[Any]]
Point = dict[str, Any]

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
    grid = {
        key: values.tolist() if isinstance(values, np.ndarray) else values for key, values in grid.items()
    }
    points = ParameterGrid(grid)
    if budget is not None and budget < len(points):
        points = ParameterSampler(grid, budget, random_state=seed)
    return list(points)


def variant(estimator: Any, point: Point) -> Any:
    return clone(estimator).set_params(**clone(point, safe=False))


def point_answers(estimator: Any, points: list[Point], fold: Fold) -> Iterator[tuple[int, Answer]]:
    """Each point's place in `points` and a classifier's answer for the test rows there, in any order.

    A class may name a parameter `_along` which its fits share work, and give `_scores_along` for several of
    its values. The name is not inherited, as a subclass may fit in another way.
    """
    key, lines = vars(type(estimator)).get("_along", ""), defaultdict(list)
    for place, point in enumerate(points):
        if key in point and predicts_positives(estimator):
            lines[tuple((name, id(value)) for name, value in point.items() if name != key)].append(place)
        else:
            yield place, scores_and_sets(fold.fit(variant(estimator, point)), fold.X_test)
    for places in lines.values():
        values, first = [points[place][key] for place in places], variant(estimator, points[places[0]])
        scores = first._scores_along(values, fold.X_train, fold.Y_train, fold.X_test)
        yield from zip(places, map(Answer.of, scores), strict=True)


@dataclass
class Search:
    grid: Grid
    budget: int | None
    metric: Callable[[Array, Array], float]
    split: Any = None
    """Of the training rows. By default three folds; for a selector, whose judge is costly, one quarter."""
    judge: Judge | None = None
    """Given for a selector."""

    def trials(self, estimator: Any, fold: Fold) -> list[Trial]:
        """Each point's mean over those inner splits on which the metric is defined."""
        check_grid(estimator, self.grid)
        if self.budget is not None:
            check_count("budget", self.budget)
        points = grid_points(self.grid, self.budget, fold.seed)
        folds = 2 if fold.groups is not None and len(np.unique(fold.groups)) < 3 else 3
        split = (QUARTER if self.judge else KFold(folds)) if self.split is None else self.split
        rows = SimpleNamespace(Y=fold.Y_train, n_train=None, groups=fold.groups)
        splitter = splitter_for(split, rows, prefers_own=False)
        if hasattr(estimator, "_can_fit"):  # such as more neighbours than an inner split has rows
            labels = [part.Y_train for part in inner_parts(fold, splitter)]
            points = [
                each for each in points if all(map(variant(estimator, each)._can_fit, labels))
            ] or points
        values = [self._values(estimator, points, part) for part in inner_parts(fold, splitter)]
        means = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
        return [Trial(setting=point, value=float(mean)) for point, mean in zip(points, means, strict=True)]

    def _values(self, estimator: Any, points: list[Point], part: Fold) -> list[float]:
        if self.judge is None:
            answers = point_answers(estimator, points, part)
            found = {place: answer.measure(self.metric, part.Y_test) for place, answer in answers}
            return [found[place] for place in range(len(points))]
        rankings = (ranking(part.fit(variant(estimator, point))) for point in points)
        return [self.judge.merit(part, order, self.metric) for order in rankings]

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
