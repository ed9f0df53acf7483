"""The metrics by name: direction, title, what each leaves out, and scorers."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mltoolkit.core.scores import label_scores
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_labels, labels_as_fitted
from mltoolkit.metrics._auc import macro_auc
from mltoolkit.metrics._inputs import labels_and_predictions
from mltoolkit.metrics._ranking import average_precision, coverage, one_error, ranking_loss
from mltoolkit.metrics._sets import example_f1, hamming_loss, macro_f1, micro_f1, subset_accuracy
from mltoolkit.metrics._top import ndcg_at_k, precision_at_k


def _empty_rows(Y: Array) -> Array:
    return Y.sum(axis=1) == 0


def _empty_labels(Y: Array) -> Array:
    return _empty_rows(Y.T)


def _uniform_rows(Y: Array) -> Array:
    return Y.any(axis=1) == Y.all(axis=1)


def _uniform_labels(Y: Array) -> Array:
    return _uniform_rows(Y.T)


@dataclass(frozen=True)
class Metric:
    """A metric with its title and direction, as `get` returns it.

    Call it as ``metric(Y, scores, predicted=None)``. A metric of label sets takes `predicted`, and without
    it predicts where the scores are positive.

    Parameters
    ----------
    function : callable
        The metric's function, of the true labels and of the scores or predictions.
    title : str
        Its name in tables and figures.
    higher_is_better : bool
        Its direction.
    takes_scores : bool, default=True
        Whether `function` takes scores, and not predictions.
    skips : callable, default=None
        Given boolean labels, it marks the rows or labels that the metric leaves out.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit import metrics
    >>> metric = metrics.get("one_error")
    >>> Y, scores = [[1, 0], [0, 1], [0, 0]], np.array([[2, -1], [1, -3], [-1, -2]])
    >>> metric(Y, scores), metric.left_out(Y)
    (0.5, 1)
    """

    function: Callable[[Matrix, Matrix], float]
    title: str
    higher_is_better: bool
    takes_scores: bool = True
    skips: Callable[[Array], Array] | None = None

    def __call__(self, Y: Matrix, scores: Array, predicted: Array | None = None) -> float:
        return self.function(Y, scores if self.takes_scores else _sets(scores, predicted))

    def left_out(self, Y: Matrix, scores: Array | None = None, predicted: Array | None = None) -> int:
        """Count the rows, or for a macro average the labels, that the metric leaves out.

        Parameters
        ----------
        Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
            The true labels, as 0/1, ±1 or booleans.
        scores : ndarray of shape (n_samples, n_labels), default=None
            The scores. The F1 metrics need them, as they keep whatever is predicted.
        predicted : ndarray of shape (n_samples, n_labels), default=None
            The predicted labels, if they are not those with a positive score.

        Returns
        -------
        int
            The count.
        """
        if not self.takes_scores and (scores is not None or predicted is not None):
            Y = np.logical_or(*labels_and_predictions(Y, _sets(scores, predicted)))
        Y = check_labels(Y)
        return int(np.count_nonzero(self.skips(Y))) if self.skips else 0


def _sets(scores: Matrix, predicted: Matrix) -> Matrix:
    return check_sparse(scores, "scores") > 0 if predicted is None else predicted


_METRICS = {
    "average_precision": Metric(average_precision, "Average precision", True, skips=_empty_rows),
    "macro_auc": Metric(macro_auc, "Macro-AUC", True, skips=_uniform_labels),
    "hamming_loss": Metric(hamming_loss, "Hamming loss", False, takes_scores=False),
    "coverage": Metric(coverage, "Coverage", False, skips=_empty_rows),
    "one_error": Metric(one_error, "One-error", False, skips=_empty_rows),
    "ranking_loss": Metric(ranking_loss, "Ranking loss", False, skips=_uniform_rows),
    "micro_f1": Metric(micro_f1, "Micro-F1", True, takes_scores=False),
    "macro_f1": Metric(macro_f1, "Macro-F1", True, takes_scores=False, skips=_empty_labels),
    "example_f1": Metric(example_f1, "Example-based F1", True, takes_scores=False, skips=_empty_rows),
    "subset_accuracy": Metric(subset_accuracy, "Subset accuracy", True, takes_scores=False),
}
_AT_K = {"precision": (precision_at_k, "Precision"), "ndcg": (ndcg_at_k, "nDCG")}


def get(name: str) -> Metric:
    """Look up a metric by its name.

    Parameters
    ----------
    name : str
        The name of a metric's function, such as "macro_f1". A k is part of the name, as in "precision_at_3".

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
    if at_k := re.fullmatch(r"(precision|ndcg)_at_([1-9]\d*)", str(name)):
        function, title = _AT_K[at_k[1]]
        return Metric(partial(function, k=int(at_k[2])), f"{title} at {at_k[2]}", True, skips=_empty_rows)
    if name not in _METRICS:
        known = [*_METRICS, "precision_at_5", "ndcg_at_5"]
        nearest = difflib.get_close_matches(str(name), known, n=1, cutoff=0)[0]
        raise ValueError(f"unknown metric {name!r}; did you mean {nearest!r}? Known: {', '.join(known)}")
    return _METRICS[name]


@dataclass(frozen=True)
class _Scorer:
    metric: Metric

    def __call__(self, estimator: Any, X: Matrix, Y: Matrix) -> float:
        if self.metric.takes_scores:
            answer = label_scores(estimator, X)
        else:
            answer = estimator.predict(X) if hasattr(estimator, "predict") else label_scores(estimator, X) > 0
        value = self.metric.function(labels_as_fitted(estimator, X, Y), answer)
        return value if self.metric.higher_is_better else -value


def scorer(name: str) -> Callable[[Any, Matrix, Matrix], float]:
    """Make a scikit-learn scorer of a metric.

    scikit-learn's own string "average_precision" is another metric: it ranks the rows within each label.

    Parameters
    ----------
    name : str
        The name of a metric's function, such as "macro_f1". A k is part of the name, as in "precision_at_3".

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
