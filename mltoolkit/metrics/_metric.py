"""A metric as an object: its function, its direction, what it learns and what it leaves out."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import coded_labels, labels_and_known
from mltoolkit.metrics._inputs import labels_and_predictions, labels_and_scores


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
    name : str, optional
        Its name in the table of results. The default is the function's, or for a lambda the title.
    takes_unknown_labels : bool, default=False
        Whether `function` leaves out the NaN cells of the true labels. If not, such labels are refused.
    keeps_predicted : bool, default=True
        Whether `skips` also sees the predicted labels as relevant, in a metric of label sets.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit import metrics
    >>> metric = metrics.get("one_error")
    >>> Y, scores = [[1, 0], [0, 1], [0, 0]], np.array([[2, -1], [1, -3], [-1, -2]])
    >>> metric(Y, scores), metric.left_out(Y)
    (0.5, 1)
    """

    function: Callable[..., float]
    title: str
    higher_is_better: bool
    takes_scores: bool = True
    skips: Callable[[Array], Array] | None = None
    name: str = field(default="", kw_only=True, compare=False)
    takes_unknown_labels: bool = field(default=False, kw_only=True)
    keeps_predicted: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        if not self.name:
            own = getattr(self.function, "__name__", "")
            object.__setattr__(self, "name", own if own.isidentifier() else self.title)
        if not callable(self.function) or not isinstance(self.higher_is_better, bool | np.bool_):
            raise ValueError(f"the Metric {self.name} needs a function, a title, and True or False")

    def __call__(self, Y: Matrix, scores: Array, predicted: Array | None = None) -> float:
        return self._number(self._value(Y, scores if self.takes_scores else _predictions(scores, predicted)))

    @property
    def _is_ours(self) -> bool:
        function = getattr(self.function, "func", self.function)
        return str(getattr(function, "__module__", "")).startswith("mltoolkit.")

    def _value(self, Y: Matrix, answer: Matrix) -> Any:
        if self.learns:
            raise ValueError(f"{self.name} needs the training labels: use metrics.get(name).fitted(Y_train)")
        if self._is_ours:
            return self.function(Y, answer)
        # A user's function gets the same types from every caller, and copies, which it may change.
        Y, answer, known = (labels_and_scores if self.takes_scores else labels_and_predictions)(Y, answer)
        self._check_known(known)
        answer = answer.astype(np.float64 if self.takes_scores else np.int64)
        return self.function(coded_labels(Y, known), answer)

    def _check_known(self, known: Array | None) -> None:
        if known is not None and not self.takes_unknown_labels:
            raise ValueError(
                f"the labels have unknown cells, which the metric {self.name} would get as NaN. If it leaves "
                "those out, declare it as a metrics.Metric with takes_unknown_labels=True"
            )

    @property
    def learns(self) -> bool:
        """Whether it needs `fitted` before it can be called."""
        return bool(self._unlearned())

    def _unlearned(self) -> dict[str, Callable[[Matrix], Array]]:
        """The arguments that the function declares it learns, and that are not yet bound to it."""
        declared = getattr(getattr(self.function, "func", self.function), "_learns", {})
        bound = getattr(self.function, "keywords", {})
        return {name: how for name, how in declared.items() if name not in bound}

    def fitted(self, Y_train: Matrix = None, *, weights: Array | None = None) -> "Metric":
        """Give the metric what it takes from the training rows. Only `psp_at_k` takes anything.

        Parameters
        ----------
        Y_train : {array-like, sparse matrix} of shape (n_samples, n_labels), default=None
            The labels of the training rows.
        weights : ndarray of shape (n_labels,), default=None
            Their `propensity_weights`, in place of the labels.

        Returns
        -------
        Metric
            A metric that can be called.
        """
        if not self.learns:
            return self
        if weights is not None:
            return replace(self, function=partial(self.function, weights=weights))
        learned = {name: how(Y_train) for name, how in self._unlearned().items()}
        return replace(self, function=partial(self.function, **learned))

    def _number(self, value: Any) -> float:
        value = value[()] if isinstance(value, np.ndarray) else value
        if not isinstance(value, Real):
            raise ValueError(f"the metric {self.name} must return one number, but returned {value!r:.80}")
        return float(value)

    def check(self, Y: Matrix) -> None:
        """Try a user's function on made-up scores, and raise `ValueError` if it would fail on the labels.

        Parameters
        ----------
        Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
            Labels like those that it will get. The first hundred rows are used.
        """
        value: Any = 0.0
        if not self._is_ours:
            self._check_known(labels_and_known(Y)[1])
            scores = np.random.default_rng(0).normal(size=np.shape(Y[:100]))
            # A sound function may fail on so few rows, as when a label has one class among them.
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                value = self._value(Y[:100], scores if self.takes_scores else scores > 0)
        self._number(value)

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
        if self.skips is None:
            return 0
        if self.takes_scores or not self.keeps_predicted or (scores is None and predicted is None):
            Y, known = labels_and_known(Y)
        else:
            Y, predicted, known = labels_and_predictions(Y, _predictions(scores, predicted))
            Y = Y | predicted
        skipped = self.skips(Y if known is None else np.ma.array(Y, mask=~known))
        return int(np.count_nonzero(np.ma.filled(skipped, True)))


def _predictions(scores: Matrix, predicted: Matrix) -> Matrix:
    return check_sparse(scores, "scores") > 0 if predicted is None else predicted
