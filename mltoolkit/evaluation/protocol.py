"""What a protocol is handed and what it gives back, and the plain protocol for classifiers."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from mltoolkit._scores import label_scores
from mltoolkit._types import Array, Matrix
from mltoolkit.evaluation.preprocessing import Preprocessor, count_missing
from mltoolkit.evaluation.splits import Split

Metrics = Mapping[str, Callable[[Array, Array], float]]
"""Functions of labels and scores, by name."""


@dataclass
class Fold:
    """One split of a data set, preprocessed."""

    X_train: Matrix
    Y_train: Array
    X_test: Matrix
    Y_test: Array
    feature_names: list[str]
    seed: int
    imputed: int = 0

    @classmethod
    def of(cls, dataset: Any, split: Split, scaling: str, seed: int) -> Self:
        X, Y, (train, test) = dataset.X, dataset.Y, split
        preprocessor = Preprocessor(scaling)
        X_train = preprocessor.fit_transform(X[train])
        X_test = preprocessor.transform(X[test])
        return cls(X_train, Y[train], X_test, Y[test], list(dataset.feature_names), seed, count_missing(X))


@dataclass
class Outcome:
    """The test scores, and whatever else a protocol measured."""

    scores: Array = field(default_factory=lambda: np.empty((0, 0)))
    values: dict[str, float] = field(default_factory=dict)
    curves: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.values[name] = self.values.get(name, 0.0) + time.perf_counter() - start

    def add_point(self, curve: str, step: int, value: float) -> None:
        points = self.curves.setdefault(curve, {"steps": [], "values": []})
        points["steps"].append(int(step))
        points["values"].append(float(value))


@dataclass
class Classification:
    """Fit on the training rows and score the test rows. `record` names fitted attributes to keep."""

    record: list[str] = field(default_factory=list)

    prefers_own_split: ClassVar[bool] = False
    metrics: ClassVar[tuple[str, ...]] = ()
    """The names of the metrics that `run` needs."""

    def accepts(self, estimator: Any) -> bool:
        return hasattr(estimator, "predict") or hasattr(estimator, "decision_function")

    def run(self, estimator: Any, fold: Fold, metrics: Metrics) -> Outcome:
        positives = fold.Y_train.sum(axis=0).tolist()
        outcome = Outcome(details={"training_rows": len(fold.Y_train), "training_positives": positives})
        with outcome.timing("fit_seconds"):
            model = clone(estimator, safe=False)
            model.fit(fold.X_train, fold.Y_train)
        with outcome.timing("score_seconds"):
            outcome.scores = label_scores(model, fold.X_test)
        for name in self.record:
            if hasattr(model, name):
                outcome.details[name.rstrip("_")] = np.asarray(getattr(model, name)).tolist()
        return outcome
