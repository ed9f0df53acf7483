"""The one declaration of a metric: its title, what it leaves out, and the shared part of its docstring."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mltoolkit.core.declaring import documented
from mltoolkit.core.types import Array

Function = TypeVar("Function", bound=Callable[..., float])

DECLARED: dict[str, dict[str, Any]] = {}
"""By each function's name, the arguments of its `Metric`."""

_EXAMPLES = {
    "scores": "[[0.9, 0.5, 0.1], [0.8, 0.6, 0.2]]",
    "predicted": "[[1, 0, 1], [1, 1, 0]]",
    "k": "2",
    "weights": "[1, 2, 3]",
}
_SECTIONS = """
Parameters
----------
Y : {{array-like, sparse matrix}} of shape (n_samples, n_labels)
    The true labels, as 0/1, ±1 or booleans. NaN, `pd.NA` and masked cells are unknown, and do not count.
scores : array-like of shape (n_samples, n_labels)
    Finite scores, in which higher means more relevant.
predicted : {{array-like, sparse matrix}} of shape (n_samples, n_labels)
    The predicted labels, as 0/1, ±1 or booleans.
k : int, default=5
    How many of the top labels count. If there are fewer, all do.
weights : array-like of shape (n_labels,)
    The labels' weights, which `propensity_weights` takes from the training rows.

Returns
-------
float
    A value in [0, 1]; {direction} is better. It is NaN if nothing is left to count.

Examples
--------
>>> from mltoolkit import metrics
>>> Y = [[1, 0, 1], [0, 1, 0]]
>>> round(metrics.{name}(Y, {arguments}), 3)
{example}
"""


def declared(
    title: str, example: float, *, loss: bool = False, learns: dict[str, Any] | None = None, **more: Any
) -> Callable[[Function], Function]:
    """Make a function known by its name. `example` is its value for the arguments in `_EXAMPLES`.

    `learns` names the arguments that come from the training labels, each with the function that makes it.
    """

    def declare(function: Function) -> Function:
        names = list(inspect.signature(function).parameters)
        kind = {"higher_is_better": not loss, "takes_scores": "scores" in names, "takes_unknown_labels": True}
        DECLARED[function.__name__] = {"function": function, "title": title, **kind, **more}
        vars(function)["_learns"] = learns or {}  # on the function, so that a user's Metric of it learns too
        sections = _SECTIONS.format(
            direction="lower" if loss else "higher",
            name=function.__name__,
            arguments=", ".join(f"{name}={_EXAMPLES[name]}" for name in names[1:]),
            example=example,
        )
        return documented(sections)(function)

    return declare


def empty_rows(Y: Array) -> Array:
    return np.logical_not(Y.any(axis=1))


def empty_labels(Y: Array) -> Array:
    return empty_rows(Y.T)


def uniform_rows(Y: Array) -> Array:
    return Y.any(axis=1) == Y.all(axis=1)


def uniform_labels(Y: Array) -> Array:
    return uniform_rows(Y.T)
