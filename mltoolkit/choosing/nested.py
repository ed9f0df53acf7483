"""Choosing and calibrating a classifier, and judging that choice, from one set of held-out scores."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import Any, Self

import numpy as np

from mltoolkit.choosing.calibrated import Calibrated
from mltoolkit.core.scores import label_scores
from mltoolkit.core.types import Array
from mltoolkit.diagnostics import Part
from mltoolkit.evaluation.fold import Fold
from mltoolkit.metrics import Metric
from mltoolkit.metrics._inputs import mean_of_defined

_RULES = ("micro_f1", "f1", "cardinality", "half")


def count_fits(folds: int) -> int:
    """How many `HeldOut.of` makes: one without each fold, and one without each pair."""
    return folds * (folds + 1) // 2


@dataclass
class HeldOut:
    """One candidate's scores for nested cross-validation."""

    labels: list[Array]
    """Those of each fold."""
    scores: dict[tuple[int, int], Array]
    """At (j, k), those of fold j from a fit without the folds j and k. That fit also serves (k, j)."""

    @classmethod
    def of(cls, estimator: Any, data: Fold, folds: list[Array], done: Callable[[], Any]) -> Self:
        scores = {}
        for j, k in combinations_with_replacement(range(len(folds)), 2):
            train = np.setdiff1d(np.arange(len(data.Y_train)), np.r_[folds[j], folds[k]])
            model = data.inner((train, folds[j])).fit(estimator)
            for pair in {(j, k), (k, j)}:
                scores[pair] = label_scores(model, data.X_train[folds[pair[0]]])
            done()
        return cls([data.Y_train[rows] for rows in folds], scores)

    def by_chance(self, labels: Array) -> Self:
        """The same for a classifier that gives every row each label's frequency."""
        shares = np.ma.masked_invalid(labels).mean(axis=0).filled(0)
        return replace(self, scores={key: np.broadcast_to(shares, s.shape) for key, s in self.scores.items()})

    def parts(self, without: int | None) -> list[Part]:
        """The scores and labels of each fold, in which the fold `without` has had no part."""
        folds = [j for j in range(len(self.labels)) if j != without]
        return [(self.scores[j, j if without is None else without], self.labels[j]) for j in folds]

    def joined(self, without: int | None = None) -> Part:
        scores, labels = map(np.vstack, zip(*self.parts(without), strict=True))
        return scores, labels

    def calibrated(self, metric: Metric, without: int | None) -> tuple[Calibrated, Array]:
        """The sigmoids and thresholds that suit the metric, and its value in each fold."""
        (scores, labels), shared = self.joined(without), Calibrated()
        shared._learn_sigmoids(scores, labels)
        needs_one = bool((labels > 0).any(axis=1).mean() > 0.95)
        rules = [*product(_RULES, [needs_one]), ("half", False)][: 1 if metric.takes_scores else None]
        models = [copy(shared).set_params(threshold=rule, at_least_one=one) for rule, one in rules]
        for model in models:
            model._learn_thresholds(scores, labels)
        values = np.array([[m._answer(s).measure(metric, Y) for s, Y in self.parts(without)] for m in models])
        best = _first_unless_beaten(values, metric)
        return models[best], values[best]


def choose(
    tried: dict[str, HeldOut], metric: Metric, without: int | None = None
) -> tuple[str, Calibrated, dict[str, float]]:
    """The winner's name and its calibration, and each candidate's mean value."""
    models, values = zip(*(each.calibrated(metric, without) for each in tried.values()), strict=True)
    place = _first_unless_beaten(np.array(values), metric)
    return list(tried)[place], models[place], dict(zip(tried, map(mean_of_defined, values), strict=True))


def estimate(tried: dict[str, HeldOut], metrics: list[Metric]) -> dict[str, float]:
    """Each metric's mean over the folds, under the choices that the first metric makes without the fold."""
    answers = []
    for k, Y in enumerate(next(iter(tried.values())).labels):
        name, model, _ = choose(tried, metrics[0], without=k)
        answers.append((model._answer(tried[name].scores[k, k]), Y))
    values = {metric.name: [answer.measure(metric, Y) for answer, Y in answers] for metric in metrics}
    return {name: mean_of_defined(np.array(each)) for name, each in values.items()}


def _first_unless_beaten(values: Array, metric: Metric) -> int:
    """The row with the greatest mean lead over the first, less the standard error of that lead."""
    leads = np.ma.masked_invalid((values - values[0]) * (1 if metric.higher_is_better else -1))
    errors = leads.std(axis=1) / np.sqrt(np.maximum(leads.count(axis=1) - 1, 1))
    return int((leads.mean(axis=1) - errors).argmax())
