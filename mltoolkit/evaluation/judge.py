"""The classifier by which a selector's features are judged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from mltoolkit.core.groups import fit_in_groups
from mltoolkit.core.scores import Answer, predicts_positives, scores_and_sets
from mltoolkit.core.types import Array
from mltoolkit.evaluation.fold import Fold

_MERIT_SIZES = (10, 20, 50, 100)


def is_selector(estimator: Any) -> bool:
    return hasattr(estimator, "get_support")


def ranking(selector: Any) -> Array:
    """Feature indices, best first. An outside selector may have only scores, or only a choice."""
    if hasattr(selector, "order_"):
        return np.asarray(selector.order_)
    if hasattr(selector, "scores_"):
        return np.argsort(-np.asarray(selector.scores_, np.float64), kind="stable")
    if not is_selector(selector):
        raise ValueError(
            f"{type(selector).__name__} is no selector: it needs get_support, and order_ or scores_"
        )
    return selector.get_support(indices=True)


@dataclass
class Judge:
    classifier: Any

    def answer(self, fold: Fold, columns: Array) -> Answer:
        """What the classifier says of the test rows, from these features."""
        columns = np.sort(columns)
        model = clone(self.classifier, safe=False)
        fit_in_groups(model, fold.X_train[:, columns], fold.Y_train, fold.groups)
        return scores_and_sets(model, fold.X_test[:, columns])

    def prefixes(self, fold: Fold, order: Array) -> Iterator[Answer]:
        """The answers from the first feature of `order`, from the first two, and so on."""
        if hasattr(self.classifier, "prefix_scores") and predicts_positives(self.classifier):
            parts = fold.X_train[:, order], fold.Y_train, fold.X_test[:, order]
            return map(Answer.of, self.classifier.prefix_scores(*parts))
        return (self.answer(fold, order[:size]) for size in range(1, len(order) + 1))

    def merit(self, fold: Fold, order: Array, metric: Callable[[Array, Array], float]) -> float:
        """The mean of `metric` over a few numbers of features.

        One number would not do: where there are at most 100 features, every ranking keeps them all.
        """
        sizes = sorted({min(size, len(order)) for size in _MERIT_SIZES})
        return float(
            np.mean([self.answer(fold, order[:size]).measure(metric, fold.Y_test) for size in sizes])
        )
