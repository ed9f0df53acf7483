"""How a fitted estimator comes to score the test rows: by itself, or for a selector through a judge."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from mltoolkit.core.scores import Answer, label_scores, predicts_positives, scores_and_sets
from mltoolkit.core.types import Array
from mltoolkit.core.unknown import has_unknown
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import HoldOut, KFold

Point = dict[str, Any]
"""A value for each parameter of a grid."""
Measure = Callable[[Array, Array], float]

_MERIT_SIZES = (10, 20, 50, 100)


def variant(estimator: Any, point: Point) -> Any:
    return clone(estimator).set_params(**clone(point, safe=False))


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


class Fit:
    """The fit of a classifier, which scores the test rows itself."""

    needs: tuple[str, ...] = ("predict", "decision_function")
    """An estimator must have one of these methods."""

    def prepared(self, estimator: Any, fold: Fold) -> tuple[Self, Any]:
        """This fit and the estimator, as they apply to `fold`."""
        return self, estimator

    def learners(self, estimator: Any) -> list[Any]:
        """The estimators that are handed the training labels as they are, with any unknown cells."""
        return [estimator]

    def answer(self, model: Any, fold: Fold) -> Answer:
        return scores_and_sets(model, fold.X_test)

    def answers(self, estimator: Any, points: list[Point], fold: Fold) -> Iterator[tuple[int, Answer]]:
        """Each point's place in `points` and the answer there, in any order.

        A class may name a `_path_parameter`, whose values its `_path_scores` fits with shared work, as along
        a regularisation path. The name is not inherited, as a subclass may fit in another way.
        """
        key, paths = vars(type(estimator)).get("_path_parameter", ""), defaultdict(list)
        for place, point in enumerate(points):
            if key in point and predicts_positives(estimator):
                paths[tuple((name, id(value)) for name, value in point.items() if name != key)].append(place)
            else:
                yield place, self.answer(fold.fit(variant(estimator, point)), fold)
        for places in paths.values():
            values, first = [points[place][key] for place in places], variant(estimator, points[places[0]])
            scores = first._path_scores(values, fold.X_train, fold.Y_train, fold.X_test, fold.groups)
            yield from zip(places, map(Answer.of, scores), strict=True)

    def merits(self, estimator: Any, points: list[Point], fold: Fold, metric: Measure) -> list[float]:
        """What tuning compares the points by."""
        answers = self.answers(estimator, points, fold)
        found = {place: fold.measure(metric, answer) for place, answer in answers}
        return [found[place] for place in range(len(points))]

    def inner_split(self, fold: Fold) -> Any:
        """How tuning divides the training rows by default."""
        return KFold(2 if fold.groups is not None and len(np.unique(fold.groups)) < 3 else 3)


@dataclass
class Judge(Fit):
    """The fit of a selector, whose best features go to a classifier."""

    classifier: Any
    n_features: int | None = None
    """How many it gets. None leaves that to the selector."""
    most_measured: int = 0
    """The most features that a measurement asks for."""
    needs = ("transform",)

    def prepared(self, estimator: Any, fold: Fold) -> tuple[Self, Any]:
        width = fold.X_train.shape[1]
        needed = min(max(self.n_features or 0, self.most_measured), width)
        if getattr(estimator, "_chosen_in_turn", needed) >= needed:
            return self, estimator
        # A greedy selector must choose every feature that is judged, and not stop at its own number.
        fixed = replace(self, n_features=self.n_features or estimator.n_features or width)
        return fixed, variant(estimator, {"n_features": needed})

    @property
    def _by_label(self) -> bool:
        """Whether a fit for each label alone is the same classifier. It can then skip the unknown cells."""
        return vars(type(self.classifier)).get("_fits_labels_apart", False)

    def learners(self, estimator: Any) -> list[Any]:
        return [estimator] if self._by_label else [estimator, self.classifier]

    def answer(self, model: Any, fold: Fold) -> Answer:
        if self.n_features is None:
            return self.on(fold, model.get_support(indices=True))
        return self.on(fold, ranking(model)[: self.n_features])

    def on(self, fold: Fold, columns: Array) -> Answer:
        """What the classifier says of the test rows, from these features."""
        columns = np.sort(columns)
        fold = replace(fold, X_train=fold.X_train[:, columns], X_test=fold.X_test[:, columns])
        if self._by_label and has_unknown(fold.Y_train):
            return Answer.of(np.column_stack([self._of_label(fold, y) for y in fold.Y_train.T]))
        return scores_and_sets(fold.fit(self.classifier), fold.X_test)

    def _of_label(self, fold: Fold, y: Array) -> Array:
        rows = np.flatnonzero(~np.isnan(y))
        if len(rows) < 2:
            return np.full(fold.X_test.shape[0], y[rows].sum() - 0.5)
        return label_scores(clone(self.classifier).fit(fold.X_train[rows], y[rows]), fold.X_test)

    def prefixes(self, fold: Fold, order: Array) -> Iterator[Answer]:
        """The answers from the first feature of `order`, from the first two, and so on."""
        is_quick = hasattr(self.classifier, "prefix_scores") and predicts_positives(self.classifier)
        if is_quick and not has_unknown(fold.Y_train):
            parts = fold.X_train[:, order], fold.Y_train, fold.X_test[:, order]
            return map(Answer.of, self.classifier.prefix_scores(*parts))
        return (self.on(fold, order[:size]) for size in range(1, len(order) + 1))

    def merits(self, estimator: Any, points: list[Point], fold: Fold, metric: Measure) -> list[float]:
        """Means over a few numbers of features. One would not do, since it may keep them all."""

        def merit(order: Array) -> float:
            sizes = sorted({min(size, len(order)) for size in _MERIT_SIZES})
            return float(np.mean([fold.measure(metric, self.on(fold, order[:n])) for n in sizes]))

        return [merit(ranking(fold.fit(variant(estimator, point)))) for point in points]

    def inner_split(self, fold: Fold) -> Any:
        return HoldOut(repeats=1, train_share=0.75)  # once, as the judge is costly
