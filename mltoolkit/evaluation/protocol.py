"""The course that every protocol takes on a split, and the plain protocol for classifiers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

from scipy import sparse

import mltoolkit.evaluation.steps as steps
from mltoolkit.core.scores import Answer, scores_and_sets
from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_count
from mltoolkit.diagnostics import Diagnostics
from mltoolkit.evaluation._dense import hinting_at_dense
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.judge import Judge
from mltoolkit.evaluation.outcome import Outcome, plain
from mltoolkit.evaluation.tuning import TUNING_SECONDS, Grid, Point, Search, point_answers, summary, variant

Metrics = Mapping[str, Callable[[Array, Array], float]]
"""Functions of labels and scores, by name."""

NOT_IN_KEY = {"in_key": False}
"""Marks a protocol's field that changes no score, so that changing it keeps the stored results."""


class Protocol:
    """Apply the steps, choose the parameters, fit, score and measure. A subclass overrides any of these."""

    prefers_own_split: ClassVar[bool] = False
    _needs: ClassVar[tuple[str, ...]] = ("predict", "decision_function")
    # Every protocol has these keys. Its subclasses give the defaults, each in the order that it was released.
    pca: float | None
    missing: float
    meaning: str
    noise: float
    train_share: float
    dense: bool
    grid: Grid
    budget: int | None
    inner_split: Any
    metrics: list[str]

    def __post_init__(self) -> None:
        steps.check_variations(self.pca, self.missing, self.meaning)
        steps.check_robustness(self.noise, self.train_share)
        if not isinstance(self.dense, bool):
            raise ValueError(f"protocol.dense must be true or false, got {self.dense!r}")
        if self.budget is not None:
            check_count("protocol.budget", self.budget)
        if self.grid and not self.metrics:
            raise ValueError("protocol.metrics must name the metric to tune by, as protocol=tuning does")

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
            The test `scores`, the `predicted` sets, and the other `values`, `curves` and `details`.
        """
        # Labels are corrupted first, so that a row keeps its faults as the training share grows.
        original = steps.with_noise(steps.with_missing(fold, self.missing, self.meaning), self.noise)
        original = steps.with_dense(steps.with_fewer_rows(original, self.train_share), self.dense)
        fold = steps.with_pca(original, self.pca)
        with hinting_at_dense(sparse.issparse(fold.X_train)):
            return self._evaluate(estimator, fold, original, metrics)

    def _evaluate(self, estimator: Any, fold: Fold, original: Fold, metrics: Metrics) -> Outcome:
        positives = fold.Y_train.sum(axis=0).tolist()
        outcome = Outcome(details={"training_rows": len(fold.Y_train), "training_positives": positives})
        if self._tunes:
            with outcome.timing(TUNING_SECONDS):
                estimator = self._tuned(estimator, fold, metrics, outcome)
        with outcome.timing("fit_seconds"):
            model = fold.fit(estimator)
        with outcome.timing("score_seconds"):
            outcome.scores, outcome.predicted = self._answer(model, fold)
        found = _diagnostics(model, fold)
        outcome.values["fit_seconds"] -= found.values.get(TUNING_SECONDS, 0.0)  # the estimator tuned itself
        outcome.add_fit(found)
        if fold is not original and (found.errors or found.examples):
            found = _diagnostics(original.fit(estimator), original)
        outcome.add_features(found, original.image_shape)
        self._measure_reference(original, metrics, outcome)
        self._measure(model, fold, metrics, outcome)
        return outcome

    @property
    def _judge(self) -> Judge | None:
        return None

    @property
    def _tunes(self) -> bool:
        return bool(self.grid)

    def _tuned(self, estimator: Any, fold: Fold, metrics: Metrics, outcome: Outcome) -> Any:
        search = Search(
            self.grid,
            self.budget,
            metrics.get(str(self.metrics[0])) or next(iter(metrics.values())),
            self.inner_split,
            self._judge,
        )
        trials = search.trials(estimator, fold)
        best = search.best(trials)["setting"]
        outcome.add_fit(summary(trials, best))
        return variant(estimator, best)

    def _point_answers(self, estimator: Any, points: list[Point], fold: Fold) -> Iterator[tuple[int, Answer]]:
        return point_answers(estimator, points, fold)

    def _answer(self, model: Any, fold: Fold) -> Answer:
        return scores_and_sets(model, fold.X_test)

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
    pca : float, optional
        The share of the variance that PCA keeps first.
    missing : float, default=0.0
        The share of the training labels to corrupt.
    meaning : {"hide_positives", "read_as_positive"}, default="hide_positives"
        Whether that share of the positive entries becomes 0, or that share of all entries becomes 1.
    noise : float, default=0.0
        The share of the entries of the training labels to flip.
    train_share : float, default=1.0
        The share of the training rows to keep, or of their groups if the data has any.
    dense : bool, default=False
        Whether sparse features are made dense, for a method that needs it. The limit is 2²⁸ values (2 GiB).
    grid : dict of str to list, optional
        Parameter values to choose from on the training rows, as `mltoolkit.Tuned` does.
    budget : int, optional
        How many points of the grid to sample. By default all are tried.
    inner_split : int, split or scikit-learn splitter, optional
        How tuning divides the training rows. The default is three folds.
    metrics : list of str, optional
        The first is the metric to tune by.

    Examples
    --------
    >>> from mltoolkit import MLkNN, compare
    >>> from mltoolkit.evaluation import Classification
    >>> table = compare({"ML-kNN": MLkNN()}, ["digits"], split=2, protocol=Classification())
    >>> sorted(set(table["split"]))
    [0, 1]
    """

    record: list[str] = field(default_factory=list, metadata=NOT_IN_KEY)
    _: KW_ONLY
    pca: float | None = None
    missing: float = 0.0
    meaning: str = steps.MEANINGS[0]
    noise: float = 0.0
    train_share: float = 1.0
    dense: bool = False
    grid: Grid = field(default_factory=dict)
    budget: int | None = None
    inner_split: Any = None
    metrics: list[str] = field(default_factory=list)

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
