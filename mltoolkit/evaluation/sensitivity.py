"""The test metrics at every point of a grid. Nothing is chosen by them."""

from dataclasses import dataclass
from functools import partial

from mltoolkit.core.declaring import documented
from mltoolkit.evaluation.measurements import Measurement, sensitivity
from mltoolkit.evaluation.protocol import Classification

OVER_A_GRID = """
Parameters
----------
grid : dict of str to list, optional
    The parameter values at which to measure.
along : str, default="max_iter"
    The key of the grid that is the step of the curves ``sensitivity/…``, if it has whole numbers.
"""


@documented(OVER_A_GRID)
@dataclass
class ClassifierSensitivity(Classification):
    """`Classification` at the classifier's own setting, and the test `metrics` at every point of `grid`.

    Nothing is chosen by them.

    Examples
    --------
    >>> from mltoolkit import MLkNN
    >>> from mltoolkit.evaluation import ClassifierSensitivity
    >>> ClassifierSensitivity(grid={"k": [5, 10]}, along="k", metrics=["coverage"]).accepts(MLkNN())
    True
    """

    along: str = "max_iter"
    tunes = False

    def _measurements(self) -> list[Measurement]:
        return [*super()._measurements(), partial(sensitivity, self.grid, self.budget, self.along)]
