"""Handing the rows' groups to the estimators that split rows themselves."""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from mltoolkit._types import Array, Matrix


def fit_in_groups(estimator: Any, X: Matrix, Y: Array, groups: Array | None) -> Any:
    """Fit `estimator` in place and return it, which a user's own `fit` may not."""
    names = [] if groups is None else _group_arguments(estimator)
    estimator.fit(X, Y, **dict.fromkeys(names, groups))
    return estimator


def _group_arguments(estimator: Any) -> list[str]:
    if isinstance(estimator, Pipeline):
        return [f"{name}__{each}" for name, step in estimator.steps for each in _group_arguments(step)]
    return ["groups"] if has_fit_parameter(estimator, "groups") else []
