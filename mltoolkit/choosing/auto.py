"""A classifier that chooses, calibrates and judges itself."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from mltoolkit.choosing.calibrated import Calibrated
from mltoolkit.choosing.nested import HeldOut, choose, count_fits, estimate
from mltoolkit.choosing.tuned import Tuned
from mltoolkit.classifiers.binary_relevance import BinaryRelevance
from mltoolkit.classifiers.lsdm_plus import LSDMPlus
from mltoolkit.core.declaring import documented
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_training_data
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import KFold, units
from mltoolkit.evaluation.tuning import Trial
from mltoolkit.features.geometry import is_wide_and_sparse
from mltoolkit.kernels.clock import working_seconds
from mltoolkit.kernels.threads import serial_blas
from mltoolkit.metrics._registry import MetricLike, get

_ESTIMATED = ("micro_f1", "macro_f1", "average_precision", "macro_auc", "hamming_loss", "ranking_loss")
_KERNEL_ROWS, _KERNEL_CELLS = 13_000, 20_000_000
"""Beyond these, `LSDMPlus` approximates its kernels, which does not suit text, or refuses the labels."""


class AutoClassifier(Tuned):
    """A classifier that is chosen and calibrated for the data, with an estimate of how good it is.

    The candidates are `LSDMPlus`, unless the data is text of over 13,000 rows or has over 20 million label
    cells, and `BinaryRelevance` at two or three values of C. Each is `Calibrated` on its held-out scores,
    with the rule of thresholds that suits `metric`. The first candidate is kept unless another beats it by
    more than a standard error, and the winner is fitted on all rows. If over 95% of the rows have a label,
    every new row gets one, unless that harms the metric.

    The rows are dealt into five to ten folds. Up to 5,000 rows all folds are held out in turn, up to
    100,000 three of them, and beyond that two. For `estimate_`, the whole choice is made again without each
    of these folds, and measured on it. With m such folds, a candidate takes m(m + 1)/2 fits.

    Parameters
    ----------
    metric : str, Metric or callable, default="micro_f1"
        What to choose by: whatever `mltoolkit.metrics.get` takes. With a ranking metric, the thresholds
        serve micro-F1.
    budget : int, optional
        The most fits to make, at least 4. Fewer folds are then held out, and at last fewer candidates tried.
    verbose : bool, default=True
        Whether a search that takes over two seconds shows its progress.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds and the candidates. None means 0, so the same data always gives the same model.
    n_jobs : int or None, default=-1
        The number of threads; -1 means all cores. It never changes the result.

    Attributes
    ----------
    best_estimator_ : Calibrated
        The model. Its ``estimator_`` is the chosen classifier.
    trials_ : dict of str to list
        A table for ``pandas.DataFrame``, with each ``"classifier"`` and its held-out ``"value"``.
    best_params_, best_score_ : dict and float
        The chosen row of that table. Its value is optimistic, as those rows chose it.
    estimate_ : dict of str to float
        What to expect on new rows, by metric. It is a little pessimistic, as its models lack a fold.
    chance_ : dict of str to float
        The best that is reached on each metric by knowing only how frequent each label is.
    thresholds_ : ndarray of shape (n_labels,)
        The thresholds, as probabilities. Change them, and `predict` follows.
    tuning_seconds_ : float
        The time of the search, without the last fit.
    classes_, n_features_in_, feature_names_in_, label_names_in_ : ndarray or int
        As in `Calibrated`.

    Examples
    --------
    >>> from mltoolkit import AutoClassifier, datasets
    >>> data = datasets.load("digits")
    >>> model = AutoClassifier(budget=10).fit(data.X[:300], data.Y[:300])
    >>> model.best_params_
    {'classifier': 'LSDMPlus'}
    >>> model.estimate_["micro_f1"] > 0.6 > model.chance_["micro_f1"]
    True
    """

    estimator = Calibrated()
    takes_unknown_labels = True
    _seed_for_none = 0
    _cell_bytes = 96

    def __init__(
        self,
        metric: MetricLike = "micro_f1",
        *,
        budget: int | None = None,
        verbose: bool = True,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.metric = metric
        self.budget = budget
        self.verbose = verbose
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, labels: Array, groups: Array | None, seed: int) -> None:
        start, rows = working_seconds(), check_training_data(BinaryRelevance(), X, labels)[0]
        candidates = _candidates(rows, labels, random_state=seed, n_jobs=self.n_jobs)
        folds = _folds(labels, groups, seed)
        if self.budget is not None:
            check_count("budget", self.budget, least=4)
            candidates = dict(list(candidates.items())[: (self.budget - 1) // count_fits(2)])
            folds = [each for m, each in enumerate(folds, 1) if len(candidates) * count_fits(m) < self.budget]
        data = Fold(rows, labels, None, labels[:0], [], seed, groups=groups)
        total, quiet = len(candidates) * count_fits(len(folds)) + 1, not self.verbose
        with tqdm(total=total, unit="fit", delay=2, mininterval=1, leave=False, disable=quiet) as bar:
            tried = {name: HeldOut.of(each, data, folds, bar.update) for name, each in candidates.items()}
            with serial_blas():
                name, model = self._judge(tried, labels)
            self.tuning_seconds_ = working_seconds() - start
            model.set_params(estimator=candidates[name], random_state=seed)
            model._check_and_fit(X, labels, groups=groups, held_out=tried[name].joined())
        self.best_estimator_ = model

    def _judge(self, tried: dict[str, HeldOut], labels: Array) -> tuple[str, Calibrated]:
        """Record the trials and estimates, and give the winner's name and calibration."""
        metrics = [get(each).fitted(labels) for each in (self.metric, *_ESTIMATED)]
        name, model, values = choose(tried, metrics[0])
        self._trials = [Trial(setting={"classifier": each}, value=values[each]) for each in tried]
        self.best_params_, self.best_score_ = {"classifier": name}, values[name]
        self.estimate_ = estimate(tried, metrics)
        guesses = {"": tried[name].by_chance(labels)}
        self.chance_ = {each.name: choose(guesses, each)[2][""] for each in metrics}
        return name, model

    @documented()
    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """Say what a run should record about this fit.

        Returns
        -------
        Diagnostics
            Those of `Tuned`, and each estimate as ``estimate/<metric>``.
        """
        found = super().diagnostics(train, test)
        return replace(found, values=found.values | {f"estimate/{k}": v for k, v in self.estimate_.items()})


def _candidates(X: Matrix, labels: Array, **shared: Any) -> dict[str, Any]:
    """By name, the likeliest first. C is in the unit of the rows' variance, which is about 1 for text."""
    has_kernel = labels.size <= _KERNEL_CELLS and not (len(labels) > _KERNEL_ROWS and is_wide_and_sparse(X))
    unit = 2.0 ** np.round(np.log2(StandardScaler(with_mean=False).fit(X).var_.sum() or 1))
    costs = [float(C / unit) for C in ((0.25, 4) if has_kernel else (0.25, 1, 0.0625))]
    linear = {f"BinaryRelevance(C={C:.3g})": BinaryRelevance(C=C, **shared) for C in costs}
    return ({"LSDMPlus": LSDMPlus(**shared)} if has_kernel else {}) | linear


def _folds(labels: Array, groups: Array | None, seed: int) -> list[Array]:
    """The rows of each fold that is to be held out. Rows with no known label are in none."""
    rows = np.flatnonzero(~np.isnan(labels).all(axis=1))
    unit, count, name = units(len(rows), None if groups is None else groups[rows])
    if count < 3:
        raise ValueError(
            f"AutoClassifier needs three {name} with labels, to fit, to choose and to judge, but there are "
            f"{count}; name an algorithm such as lsdm_plus{', or give groups=false' * (groups is not None)}"
        )
    splits = KFold(min(count, 10, max(5, len(rows) // 4000)))(labels[rows], None, seed, unit)
    return [rows[test] for _, test in splits[: 5 if len(rows) <= 5000 else 3 if len(rows) <= 100_000 else 2]]
