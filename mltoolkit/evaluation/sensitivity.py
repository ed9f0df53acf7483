"""The test metrics at every point of a grid. Nothing is chosen by them."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.outcome import Outcome
from mltoolkit.evaluation.protocol import Classification, Metrics, Protocol
from mltoolkit.evaluation.tuning import as_text, grid_points


class OverTheGrid(Protocol):
    """Makes a protocol measure along its `grid`, in place of tuning on it."""

    along: str

    @property
    def _tunes(self) -> bool:
        return False

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        super()._measure(model, fold, metrics, outcome)
        points = grid_points(self.grid, self.budget, fold.seed)
        along = self.along if all(isinstance(point.get(self.along), Integral) for point in points) else ""
        outcome.details["sensitivity"] = []
        measured = {
            place: {name: answer.measure(metric, fold.Y_test) for name, metric in metrics.items()}
            for place, answer in self._point_answers(model, points, fold)
        }
        for place, point in enumerate(points):
            values = measured[place]
            outcome.details["sensitivity"].append({"setting": as_text(point), "values": values})
            where = " ".join(f"{key} {value}" for key, value in point.items() if key != along)
            for name, value in values.items():
                outcome.add_point(f"sensitivity/{name}/{where or 'default'}", point.get(along, 0), value)


@dataclass
class ClassifierSensitivity(OverTheGrid, Classification):
    """`Classification` at the classifier's own setting, and the test `metrics` at every point of `grid`.

    Nothing is chosen by them.

    Parameters
    ----------
    record : list of str, optional
        As in `Classification`.
    along : str, default="max_iter"
        The key of the grid that is the step of the curves ``sensitivity/…``, if it has whole numbers.
    pca, missing, meaning, noise, train_share, dense, grid, budget, inner_split, metrics : optional
        As in `Classification`.

    Examples
    --------
    >>> from mltoolkit import MLkNN
    >>> from mltoolkit.evaluation import ClassifierSensitivity
    >>> ClassifierSensitivity(grid={"k": [5, 10]}, along="k", metrics=["coverage"]).accepts(MLkNN())
    True
    """

    along: str = "max_iter"
