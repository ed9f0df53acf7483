"""What an estimator wants recorded about its fit."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mltoolkit.core.types import Array, Matrix

Part: TypeAlias = tuple[Matrix, Array]
"""X and Y of the training rows, or of the test rows."""


@dataclass
class Diagnostics:
    """What a fitted estimator's optional method ``diagnostics(train, test)`` returns.

    A protocol calls that method after each split, with ``(X, Y)`` of the training rows and of the test rows.
    What it returns is stored with the result, and reaches the table, the report and MLflow.

    Parameters
    ----------
    values : dict of str to float
        Numbers about the fit. Each becomes a row of the table and a metric in MLflow.
    curves : dict of str to array-like
        Values after iteration 1, 2, and so on. Each becomes a figure and a chart in MLflow.
    details : dict of str to array-like
        Anything else that JSON can hold. It is stored, and not drawn.
    choices : dict of str to array-like of shape (n_labels,)
        The value that each label chose for a parameter, or NaN where it chose none. MLflow gets each
        value's share as ``<name>_share/<value>``, and the report draws it against the label's frequency.
    errors : dict of str to float
        Like `values`, but in the units of the features. Where a protocol applies PCA, they come from a
        second fit without it. Names that share their first word make one table of the report.
    examples : dict of str to array-like of shape (n_rows, n_features)
        A few rows to show, by caption. They too come from a fit without PCA, and are stored only if the
        data set says that its rows are images.
    captions : dict of str to str
        The report's caption for a curve, a choice, ``"examples"``, or the first word of some `errors`.

    Examples
    --------
    >>> from mltoolkit import LDFM, datasets
    >>> data = datasets.load("digits")
    >>> train, test = (data.X[:600], data.Y[:600]), (data.X[600:], data.Y[600:])
    >>> found = LDFM(max_iter=5).fit(*train).diagnostics(train, test)
    >>> len(found.curves["objective"])
    5
    """

    values: dict[str, float] = field(default_factory=dict)
    curves: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    examples: dict[str, Any] = field(default_factory=dict)
    captions: dict[str, str] = field(default_factory=dict)


def diagnostics_of(model: Any, train: Part, test: Part) -> Diagnostics:
    hook = getattr(model, "diagnostics", None)
    if not callable(hook):
        return Diagnostics()
    found = hook(train, test)
    if not isinstance(found, Diagnostics):
        raise TypeError(f"{type(model).__name__}.diagnostics must return a mltoolkit.Diagnostics")
    return found
