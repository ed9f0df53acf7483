"""The rows' groups: checking them, and handing them to the estimators that split rows themselves."""

from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from mltoolkit.core.types import Array, Matrix


def group_numbers(groups: Any, n: int) -> Array:
    """Number the groups of `n` rows as they first appear, so that how they are spelled changes no split."""
    import pandas as pd

    if np.shape(groups) != (n,):
        raise ValueError(f"groups must hold one value for each of {n} rows, got the shape {np.shape(groups)}")
    numbers = pd.factorize(pd.Series(groups))[0]
    if (numbers < 0).any():
        raise ValueError(f"the group of row {numbers.argmin() + 1} is missing; give every row a group")
    return numbers


def fit_in_groups(estimator: Any, X: Matrix, Y: Array, groups: Array | None) -> Any:
    """Fit `estimator` in place and return it, which a user's own `fit` may not."""
    names = [] if groups is None else _group_arguments(estimator)
    estimator.fit(X, Y, **dict.fromkeys(names, groups))
    return estimator


def _group_arguments(estimator: Any) -> list[str]:
    if isinstance(estimator, Pipeline):
        return [f"{name}__{each}" for name, step in estimator.steps for each in _group_arguments(step)]
    searches = isinstance(estimator, GridSearchCV | RandomizedSearchCV)  # they take it among **params
    return ["groups"] if searches or has_fit_parameter(estimator, "groups") else []
