"""Labels with unknown cells, which travel as NaN, and the estimators that learn from them."""

import inspect
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from mltoolkit.core.types import Matrix


def has_unknown(Y: Matrix) -> bool:
    return Y.dtype.kind == "f" and bool(np.isnan(Y.data if sparse.issparse(Y) else Y).any())


def refusing(estimator: Any) -> Any:
    """The estimator, or the first part of it, that does not declare `takes_unknown_labels`; else None."""
    if isinstance(estimator, Pipeline):
        *first, last = (step for _, step in estimator.steps)
        parts = [*filter(needs_labels, first), last]
    elif isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        parts = [estimator.estimator]
    else:
        return None if getattr(estimator, "takes_unknown_labels", False) else estimator
    return next((part for part in map(refusing, parts) if part is not None), None)


def needs_labels(step: Any) -> bool:
    """By scikit-learn's convention, a step that learns from the features alone has ``y=None``."""
    if isinstance(step, Pipeline):
        return any(needs_labels(each) for _, each in step.steps)
    if not hasattr(step, "fit"):  # such as "passthrough"
        return False
    labels = list(inspect.signature(step.fit).parameters.values())[1:2]
    by_tag = hasattr(step, "__sklearn_tags__") and get_tags(step).target_tags.required
    return by_tag or any(each.default is each.empty for each in labels)


def check_learns_from_known(estimator: Any, remedy: str = "numpy.nan_to_num(Y)") -> None:
    """Refuse an estimator that cannot skip unknown cells. `remedy` reads them as 0 in Python."""
    if (part := refusing(estimator)) is not None:
        raise ValueError(
            f"{type(part).__name__} cannot learn from labels with unknown cells, as it does not declare "
            "takes_unknown_labels. Choose a method that can, such as BinaryRelevance or LSDMPlus, or read "
            f"those cells as 0: protocol.unknown_as=negative in a command, or {remedy} in Python"
        )
