"""Looking a metric up by its name, and making a scorer of it."""

import difflib
import inspect
import pkgutil
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from mltoolkit.core.scores import label_scores, predicted_labels
from mltoolkit.core.types import Matrix
from mltoolkit.core.validation import labels_as_fitted
from mltoolkit.metrics import _curves, _ranking, _sets, _top  # noqa: F401 (they declare the metrics)
from mltoolkit.metrics._declaring import DECLARED
from mltoolkit.metrics._metric import Metric

MetricLike: TypeAlias = str | Callable[..., float]
"""A name, a `Metric`, or a function of labels and scores."""

_METRICS = {name: Metric(**arguments) for name, arguments in DECLARED.items()}


def get(name: MetricLike) -> Metric:
    """Look up one of the toolkit's metrics, or take your own.

    Parameters
    ----------
    name : str, Metric or callable
        The name of a metric's function, such as "macro_f1". A k is part of the name, as in "precision_at_3".
        Your own metric is a `Metric`, a function ``(Y, scores)`` for which higher is better, or the dotted
        name of either, which is imported.

    Returns
    -------
    Metric
        The metric, with its title and direction.

    Examples
    --------
    >>> from mltoolkit import metrics
    >>> metric = metrics.get("ndcg_at_3")
    >>> metric.title, metric.higher_is_better
    ('nDCG at 3', True)
    """
    if not isinstance(name, str):
        return _as_metric(name, repr(name))
    if "." in name:
        try:
            found = pkgutil.resolve_name(name)
        except Exception as error:  # the user's module may raise anything
            raise ValueError(f"cannot import the metric {name}: {type(error).__name__}: {error}") from error
        return replace(_as_metric(found, name), name=name)
    stem, k = re.fullmatch(r"(.*?)([1-9]\d*)?", name, re.DOTALL).groups()  # type: ignore[union-attr]
    if k and (top := _METRICS.get(f"{stem}k")):
        return replace(top, function=partial(top.function, k=int(k)), title=f"{top.title} at {k}", name=name)
    if name not in _METRICS or name.endswith("_at_k"):
        known = [each.replace("_at_k", "_at_5") for each in _METRICS]
        nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
        raise ValueError(
            f"unknown metric {name!r}; did you mean {nearest!r}? Known: {', '.join(known)}. "
            "Name your own as module.function"
        )
    return _METRICS[name]


def _as_metric(given: Any, shown: str) -> Metric:
    if isinstance(given, Metric):
        return given
    for name, metric in _METRICS.items():  # a loss of ours keeps its direction
        if metric.function is given:
            return get(name.replace("_at_k", "_at_5"))
    if not callable(given) or isinstance(given, type):
        raise ValueError(f"the metric {shown} must be a metrics.Metric or a function (Y, scores)")
    try:
        with suppress(ValueError):  # a function written in C may have no signature
            inspect.signature(given).bind("Y", "scores")
    except TypeError as error:
        raise ValueError(f"the metric {shown} must take the arguments (Y, scores): {error}") from error
    return Metric(given, getattr(getattr(given, "func", given), "__name__", type(given).__name__), True)


def by_name(given: MetricLike | Iterable[MetricLike] | Mapping[str, MetricLike]) -> dict[str, Metric]:
    """Metrics under their names in the table of results, which for a dict are its keys."""
    if isinstance(given, Mapping):
        return {name: get(each) for name, each in given.items()}
    found: dict[str, Metric] = {}
    for each in [given] if isinstance(given, str) or callable(given) else given:
        metric = get(each)
        if repr(found.setdefault(metric.name, metric)) != repr(metric):  # equal partials compare unequal
            raise ValueError(f"two metrics are named {metric.name!r}; pass a dict of names and metrics")
    return found


def stored_name(given: MetricLike) -> str:
    """Text in place of a metric, for a file that holds no code. `get` gives the same metric, or refuses."""
    if isinstance(given, str):
        return given
    if (metric := get(given)) in _METRICS.values() or any(given is e.function for e in _METRICS.values()):
        return metric.name
    return f"{given.__module__}.{given.__qualname__}" if inspect.isfunction(given) else f"<{metric.name}>"


@dataclass(frozen=True)
class _Scorer:
    metric: Metric

    def __call__(self, estimator: Any, X: Matrix, Y: Matrix) -> float:
        answer = (label_scores if self.metric.takes_scores else predicted_labels)(estimator, X)
        value = self.metric(labels_as_fitted(estimator, X, Y), answer, answer)
        return value if self.metric.higher_is_better else -value


def scorer(name: MetricLike) -> Callable[[Any, Matrix, Matrix], float]:
    """Make a scikit-learn scorer of a metric.

    scikit-learn's own string "average_precision" is another metric: it ranks the rows within each label.

    Parameters
    ----------
    name : str, Metric or callable
        Whatever `get` takes.

    Returns
    -------
    callable
        ``scorer(estimator, X, Y)``. It negates losses, so that higher is always better.

    Examples
    --------
    >>> from sklearn.model_selection import KFold, cross_val_score
    >>> from mltoolkit import MLkNN, datasets, metrics
    >>> data = datasets.load("digits")
    >>> scorer = metrics.scorer("hamming_loss")
    >>> print(f"{cross_val_score(MLkNN(), data.X, data.Y, scoring=scorer, cv=KFold(3)).mean():.2f}")
    -0.11
    """
    return _Scorer(get(name))
