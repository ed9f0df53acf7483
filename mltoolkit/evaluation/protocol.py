"""The protocol: a list of steps, a fit and a list of measurements. Its subclasses only fill these in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any, ClassVar

from scipy import sparse

from mltoolkit.core.declaring import documented
from mltoolkit.core.labels import cell_bytes, takes_sparse_labels, training_labels
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.unknown import check_learns_from_known, has_unknown
from mltoolkit.core.validation import check_choice, check_count, check_flag
from mltoolkit.evaluation import steps
from mltoolkit.evaluation._dense import hinting_at_dense
from mltoolkit.evaluation.fits import Fit, Measure, variant
from mltoolkit.evaluation.fold import Fold, Step
from mltoolkit.evaluation.measurements import Fitted, Measurement, attributes, diagnostics
from mltoolkit.evaluation.outcome import Outcome, label_counts
from mltoolkit.evaluation.splits import Split
from mltoolkit.evaluation.tuning import TUNING_SECONDS, Grid, Search, summary

NOT_IN_KEY = {"in_key": False}
"""Marks a protocol's field that changes no score, so that changing it keeps the stored results."""
_TEST_CELL_BYTES = 28  # the score, the label, and the copies that scoring and the metrics make


@dataclass(kw_only=True)
class Protocol:
    """The keys that every protocol has, and its course on a split.

    Parameters
    ----------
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
    metrics : list of {str, Metric, callable}, optional
        The first is the metric to tune by.
    unknown : float, default=0.0
        The share of the cells of the training labels to hide.
    unknown_as : {None, "negative"}, default=None
        "negative" reads the unknown cells of the training rows as 0, for a method that cannot skip them.
    candidates : int, optional
        Each training row is topped up to this many labels with false ones.
    single_positive : bool, default=False
        Whether each training row keeps only one of its labels.
    """

    pca: float | None = None
    missing: float = 0.0
    meaning: str = "hide_positives"
    noise: float = 0.0
    train_share: float = 1.0
    dense: bool = False
    grid: Grid = field(default_factory=dict)
    budget: int | None = None
    inner_split: Any = None
    metrics: list[Any] = field(default_factory=list)
    unknown: float = 0.0
    unknown_as: str | None = None
    candidates: int | None = None
    single_positive: bool = False

    prefers_own_split: ClassVar[bool] = False
    tunes: ClassVar[bool] = True
    """Whether the grid is there to choose from."""

    def __post_init__(self) -> None:
        check_choice("protocol.meaning", self.meaning, ("hide_positives", "read_as_positive"))
        for key in ("missing", "noise", "unknown"):
            _check_share(key, getattr(self, key), but=1)
        _check_share("train_share", self.train_share, but=0)
        check_flag("protocol.single_positive", self.single_positive)
        check_flag("protocol.dense", self.dense)
        if self.candidates is not None:
            check_count("protocol.candidates", self.candidates, least=0)
        if self.unknown_as not in (None, "negative"):
            raise ValueError(f"protocol.unknown_as must be null or negative, got {self.unknown_as!r}")
        if self.pca is not None and not (isinstance(self.pca, float) and 0 < self.pca < 1):
            raise ValueError(
                f"protocol.pca must be null or a share of the variance such as 0.95, got {self.pca!r}"
            )
        if self.budget is not None:
            check_count("protocol.budget", self.budget)
        if self.grid and not self.metrics:
            raise ValueError("protocol.metrics must name the metric to tune by, as protocol=tuning does")

    def _steps(self) -> dict[str, Step]:
        """By their keys, the steps whose key is not at its default."""
        # Labels are corrupted first, so that a row keeps its faults as the training share grows.
        every: dict[str, Step] = {
            "missing": partial(steps.missing_labels, meaning=self.meaning),
            "noise": steps.label_noise,
            "single_positive": steps.single_positive,
            "candidates": steps.candidates,
            "unknown": steps.unknown_cells,
            "unknown_as": steps.unknown_as_negative,
            "train_share": steps.fewer_rows,
            "dense": steps.dense_features,
            "pca": steps.principal_components,
        }
        return {key: step for key, step in every.items() if getattr(self, key) != getattr(Protocol, key)}

    def _fit(self) -> Fit:
        return Fit()

    def _measurements(self) -> list[Measurement]:
        return [diagnostics]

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
        return any(hasattr(estimator, method) for method in self._fit().needs)

    def run(self, estimator: Any, fold: Fold, metrics: Mapping[str, Measure]) -> Outcome:
        """Evaluate an estimator on one split.

        Parameters
        ----------
        estimator : estimator
            It is copied, and stays unfitted.
        fold : Fold
            The training and test rows.
        metrics : dict of str to callable
            The functions that the protocol's `metrics` name, in their order.

        Returns
        -------
        Outcome
            The test `scores`, the `predicted` sets, and the other `values`, `curves` and `details`.
        """
        original = fold
        for key, step in self._steps().items():
            fold = step(fold, getattr(self, key))
            original = original if key == "pca" else fold
        fit, estimator = self._fit().prepared(estimator, fold)
        outcome = Outcome(details=label_counts(fold.Y_train))
        with hinting_at_dense(sparse.issparse(fold.X_train)):
            if self.grid and self.tunes:
                metric = metrics.get(str(next(iter(self.metrics)))) or next(iter(metrics.values()))
                search = Search(self.grid, self.budget, metric, self.inner_split, fit)
                with outcome.timing(TUNING_SECONDS):
                    trials = search.trials(estimator, fold)
                best = search.best(trials)["setting"]
                outcome.add_fit(summary(trials, best))
                estimator = variant(estimator, best)
            with outcome.timing("fit_seconds"):
                model = fold.fit(estimator)
            with outcome.timing("score_seconds"):
                outcome.scores, outcome.predicted = fit.answer(model, fold)
            for measure in self._measurements():
                measure(Fitted(estimator, model, fit, fold, original, metrics), outcome)
        return outcome


def _check_share(key: str, share: float, but: int) -> None:
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= share <= 1 or share == but:
        raise ValueError(f"protocol.{key} must be a share in {'[0, 1)' if but else '(0, 1]'}, got {share!r}")


def keeps_labels_sparse(protocol: Any, estimator: Any) -> bool:
    """Whether the training labels go straight to an estimator that takes them sparse."""
    is_plain = type(protocol) is Classification and not protocol._steps() and not protocol.grid
    return is_plain and takes_sparse_labels(estimator)


def check_suits(protocol: Any, estimator: Any, dataset: Any, splits: list[Split]) -> None:
    """Refuse, before any work, what could not be done with the labels of these training rows."""
    if not isinstance(protocol, Protocol):
        return
    Y = training_labels(dataset)
    trained, tested = (max((len(split[side]) for split in splits), default=0) for side in (0, 1))
    each = 0 if keeps_labels_sparse(protocol, estimator) else cell_bytes(estimator)
    check_machine_memory(
        f"a split of {dataset.name} with the scores of {tested:,} test rows × {Y.shape[1]:,} labels",
        (_TEST_CELL_BYTES * tested + each * trained) * Y.shape[1],
        "use fewer rows or labels, or a split with a smaller test part",
    )
    if (protocol.candidates or 0) > Y.shape[1]:
        raise ValueError(
            f"protocol.candidates={protocol.candidates}, but {dataset.name} has only {Y.shape[1]} labels"
        )
    in_data = has_unknown(Y) and any(has_unknown(Y[train]) for train, _ in splits)
    if (protocol.unknown or in_data) and not protocol.unknown_as:
        for learner in protocol._fit().learners(estimator):
            check_learns_from_known(learner, f'protocol={type(protocol).__name__}(unknown_as="negative")')


@documented()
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

    def _measurements(self) -> list[Measurement]:
        return [*super()._measurements(), partial(attributes, self.record)]
