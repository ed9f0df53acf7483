"""The course that every protocol takes on a split, and the plain protocol for classifiers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from sklearn.base import clone

from mltoolkit._scores import label_scores
from mltoolkit._types import Array
from mltoolkit.diagnostics import Diagnostics
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.outcome import Outcome, plain

Metrics = Mapping[str, Callable[[Array, Array], float]]
"""Functions of labels and scores, by name."""

NOT_IN_KEY = {"in_key": False}
"""Marks a protocol's field that changes no score, so that changing it keeps the stored results."""


class Protocol:
    """Apply the steps, choose the parameters, fit, score and measure. A subclass overrides any of these."""

    prefers_own_split: ClassVar[bool] = False
    _needs: ClassVar[tuple[str, ...]] = ("predict", "decision_function")
    metrics: Sequence[str] = ()
    """The names of the metrics that `run` needs."""

    def accepts(self, estimator: Any) -> bool:
        """Whether this protocol can evaluate an estimator.

        Parameters
        ----------
        estimator : estimator
            A classifier or a selector.

        Returns
        -------
        bool
            True if `run` takes it.
        """
        return any(hasattr(estimator, method) for method in self._needs)

    def run(self, estimator: Any, fold: Fold, metrics: Metrics) -> Outcome:
        """Evaluate an estimator on one split.

        Parameters
        ----------
        estimator : estimator
            It is copied, and stays unfitted.
        fold : Fold
            The training and test rows.
        metrics : dict of str to callable
            The functions that the protocol's `metrics` name.

        Returns
        -------
        Outcome
            The test `scores`, and the other `values`, `curves` and `details`.
        """
        original = self._change_labels(fold)
        fold = self._change_features(original)
        positives = fold.Y_train.sum(axis=0).tolist()
        outcome = Outcome(details={"training_rows": len(fold.Y_train), "training_positives": positives})
        with outcome.timing("fit_seconds"):
            if chosen := self._choose(estimator, fold, metrics, outcome):
                estimator = clone(estimator).set_params(**chosen)
            model = fold.fit(estimator)
        with outcome.timing("score_seconds"):
            outcome.scores = self._scores(model, fold)
        found = _diagnostics(model, fold)
        outcome.add_fit(found)
        if fold is not original and (found.errors or found.examples):
            found = _diagnostics(original.fit(estimator), original)
        outcome.add_features(found, original.image_shape)
        self._measure_reference(original, metrics, outcome)
        self._measure(model, fold, metrics, outcome)
        return outcome

    def _change_labels(self, fold: Fold) -> Fold:
        return fold

    def _change_features(self, fold: Fold) -> Fold:
        return fold

    def _choose(self, estimator: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> dict[str, Any]:
        """The parameters to set before the fit."""
        return {}

    def _scores(self, model: Any, fold: Fold) -> Array:
        return label_scores(model, fold.X_test)

    def _measure_reference(self, original: Fold, metrics: Metrics, outcome: Outcome) -> None:
        """Add what does not depend on the estimator, from the fold with its own features."""

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        """Add whatever else the protocol measures."""


def _diagnostics(model: Any, fold: Fold) -> Diagnostics:
    hook = getattr(model, "diagnostics", None)
    if not callable(hook):
        return Diagnostics()
    found = hook((fold.X_train, fold.Y_train), (fold.X_test, fold.Y_test))
    if not isinstance(found, Diagnostics):
        raise TypeError(f"{type(model).__name__}.diagnostics must return a mltoolkit.Diagnostics")
    return found


@dataclass
class Classification(Protocol):
    """Fit a classifier on the training rows and score the test rows.

    Parameters
    ----------
    record : list of str, optional
        Fitted attributes to store besides the estimator's own diagnostics, where it has them.

    Examples
    --------
    >>> from mltoolkit import MLkNN, compare
    >>> from mltoolkit.evaluation import Classification
    >>> table = compare({"ML-kNN": MLkNN()}, ["digits"], split=2, protocol=Classification())
    >>> sorted(set(table["split"]))
    [0, 1]
    """

    record: list[str] = field(default_factory=list, metadata=NOT_IN_KEY)

    def _measure(self, model: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> None:
        present = [name for name in self.record if hasattr(model, name)]
        outcome.details |= {name.rstrip("_"): plain(getattr(model, name)) for name in present}
        outcome.unrecorded = [
            name
            for name in dir(model)
            if not name.startswith("__")
            and name not in self.record
            and name.rstrip("_") not in outcome.details
        ]
