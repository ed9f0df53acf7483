"""The metrics by name: direction, title, what each leaves out, and scorers."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mltoolkit._scores import label_scores
from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_labels
from mltoolkit.metrics._auc import macro_auc
from mltoolkit.metrics._ranking import average_precision, coverage, one_error, ranking_loss
from mltoolkit.metrics._sets import hamming_loss, micro_f1


def _empty_rows(Y: Array) -> Array:
    return Y.sum(axis=1) == 0


def _uniform_rows(Y: Array) -> Array:
    return Y.any(axis=1) == Y.all(axis=1)


def _uniform_labels(Y: Array) -> Array:
    return _uniform_rows(Y.T)


@dataclass(frozen=True)
class Metric:
    """A metric as a function of labels and scores; one of label sets predicts where scores are positive."""

    function: Callable[[Matrix, Matrix], float]
    title: str
    higher_is_better: bool
    takes_scores: bool = True
    skips: Callable[[Array], Array] | None = None

    def __call__(self, Y: Matrix, scores: Array) -> float:
        return self.function(Y, scores if self.takes_scores else scores > 0)

    def left_out(self, Y: Matrix) -> int:
        """How many rows (for a macro average, labels) of Y this metric leaves out."""
        return int(np.count_nonzero(self.skips(check_labels(Y)))) if self.skips else 0


_METRICS = {
    "average_precision": Metric(average_precision, "Average precision", True, skips=_empty_rows),
    "macro_auc": Metric(macro_auc, "Macro-AUC", True, skips=_uniform_labels),
    "hamming_loss": Metric(hamming_loss, "Hamming loss", False, takes_scores=False),
    "coverage": Metric(coverage, "Coverage", False, skips=_empty_rows),
    "one_error": Metric(one_error, "One-error", False, skips=_empty_rows),
    "ranking_loss": Metric(ranking_loss, "Ranking loss", False, skips=_uniform_rows),
    "micro_f1": Metric(micro_f1, "Micro-F1", True, takes_scores=False),
}


def get(name: str) -> Metric:
    """The metric of that name, with its `title`, `higher_is_better` and `left_out(Y)`."""
    if name not in _METRICS:
        nearest = difflib.get_close_matches(str(name), _METRICS, n=1, cutoff=0)[0]
        raise ValueError(f"unknown metric {name!r}; did you mean {nearest!r}? Known: {', '.join(_METRICS)}")
    return _METRICS[name]


@dataclass(frozen=True)
class _Scorer:
    metric: Metric

    def __call__(self, estimator: Any, X: Matrix, Y: Matrix) -> float:
        answer = label_scores(estimator, X) if self.metric.takes_scores else estimator.predict(X)
        value = self.metric.function(Y, answer)
        return value if self.metric.higher_is_better else -value


def scorer(name: str) -> Callable[[Any, Matrix, Matrix], float]:
    """A scikit-learn scorer; losses are negated, so that higher is always better.

    scikit-learn's own string "average_precision" is another metric: it ranks rows within each label.
    """
    return _Scorer(get(name))
