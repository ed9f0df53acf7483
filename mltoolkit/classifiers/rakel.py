"""RAkEL."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import special

from mltoolkit.classifiers.base import draw_seeds, on_digits
from mltoolkit.classifiers.binary_relevance import OnOriginalFeatures
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_flag, check_memory, check_ratio
from mltoolkit.features.labels import label_sets
from mltoolkit.kernels.threads import MEMORY_MB, parallel_map
from mltoolkit.learners.models import Model, constant_signs, with_constants
from mltoolkit.learners.trainers import trainer_for

_AT_THE_THRESHOLD = 1e-9
"""The score of a share that equals the threshold, which counts as relevant."""


@dataclass
class Powerset:
    """Some labels, the patterns of them that occurred, and for each pattern its model against the rest."""

    labels: Array
    patterns: Array
    models: list[Model]

    def votes(self, X: Matrix) -> tuple[Array, Array]:
        """The best pattern, and the mean of all patterns weighted by the softmax of their scores."""
        scores = np.column_stack([model.score(X) for model in self.models])
        return self.patterns[scores.argmax(axis=1)], special.softmax(scores, axis=1) @ self.patterns

    def _declare(self, has: Shapes) -> None:
        has.indices("q", labels="k")
        has.lists(models="patterns")
        has.flags(patterns="patterns k")


@estimator_class(on_digits("RAkEL(random_state=0)", 0.85))
class RAkEL(OnOriginalFeatures):
    """Random k-labelsets: an ensemble of multi-class models, each for a few labels.

    Each model takes another random subset of k labels, and treats every pattern of them that occurs as one
    class. It votes on its labels by its best class. A label's score is its share of the votes minus the
    threshold, and a share equal to the threshold counts as relevant. A label that the draw misses takes a
    place of the label that was drawn most often, so every label is in a model.

    A label gets about six votes, so scores often tie, and the ranking metrics are poor. `soft_ranking` mends
    that, and is our addition.

    This follows the Mulan library; we have not seen the paper. The multi-class learner is our choice: the
    linear SVM of `BinaryRelevance`, with each class against the rest. A label with one class in training
    gets the constant score ±10⁶.

    Parameters
    ----------
    k : int, default=3
        The labels in a subset. If the data has no more, there is one model, for all of them.
    n_models : int, default=None
        The number of subsets. None means twice the labels, or all subsets if they are fewer. Too few to hold
        every label are refused.
    threshold : float, default=0.5
        The share of the votes that makes a label relevant; in (0, 1].
    soft_ranking : bool, default=False
        Whether the relevant labels, and the others, are ordered by soft votes, in which each class counts by
        the softmax of its score. The predictions stay the same.
    memory_mb : float, default=2048
        The budget in MB for the linear models and the rows scored at once. More models are refused.
    random_state : int, RandomState instance or None, default=None
        Seeds the subsets and the learner.

    Attributes
    ----------
    subsets_ : ndarray of shape (n_models, k)
        Each model's labels.

    References
    ----------
    Tsoumakas, Katakis and Vlahavas (2011), "Random k-labelsets for multilabel classification".
    """

    estimator: Any = None
    _: KW_ONLY
    k: int = 3
    n_models: int | None = None
    threshold: float = 0.5
    soft_ranking: bool = False
    C: float = 1.0
    tol: float = 1e-4
    solver: str = "auto"
    learner: str = "liblinear"
    memory_mb: float = MEMORY_MB
    random_state: Any = None
    n_jobs: int | None = -1

    class_weight = None  # its classes are patterns of labels

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None) -> None:
        check_ratio("threshold", self.threshold)
        check_flag("soft_ranking", self.soft_ranking)
        k, count = self._sizes(Y.shape[1])
        size = 8 * (X.shape[1] + 64) * count * min(2**k, len(label_sets(Y)[0]))
        check_memory(f"RAkEL with {count} subsets of {k} labels", size, self.memory_mb, "lower k or n_models")
        seeds = draw_seeds(self.random_state, count + 1)
        learner, X = self._prepare(X, groups)
        trainer = trainer_for(learner, X)

        def fit(job: tuple[Array, int]) -> Powerset:
            labels, seed = job
            patterns, classes = label_sets(Y[:, labels])
            return Powerset(labels, patterns, [trainer.fit(classes == c, seed) for c in range(len(patterns))])

        subsets = _subsets(Y.shape[1], k, count, seeds[-1])
        self._constants = constant_signs(Y)
        self._powersets = parallel_map(fit, zip(subsets, seeds, strict=False), self.n_jobs)
        self._soft, self._cut = bool(self.soft_ranking), float(self.threshold)

    def _sizes(self, q: int) -> tuple[int, int]:
        check_count("k", self.k)
        k = min(self.k, q)
        if self.n_models is None:
            return k, min(2 * q, math.comb(q, k))
        check_count("n_models", self.n_models)
        if self.n_models > math.comb(q, k):
            raise ValueError(
                f"n_models={self.n_models}, but {q} labels have only {math.comb(q, k)} subsets of {k}"
            )
        if self.n_models * k < q:
            raise ValueError(
                f"n_models={self.n_models} subsets of {k} cannot hold all {q} labels; "
                f"raise n_models to at least {math.ceil(q / k)}"
            )
        return k, self.n_models

    @property
    def subsets_(self) -> Array:
        return np.array([each.labels for each in self._powersets])

    def _score(self, X: Matrix) -> Array:
        X, votes = self._shifted(X), np.zeros((2, X.shape[0], self.n_labels_))
        for each in self._powersets:
            votes[:, :, each.labels] += each.votes(X)
        hard, soft = votes / np.maximum(np.bincount(self.subsets_.ravel(), minlength=self.n_labels_), 1)
        scores = hard - self._cut + _AT_THE_THRESHOLD
        if self._soft:
            scores = np.where(scores > 0, soft + _AT_THE_THRESHOLD, np.minimum(soft - 1, 0))
        return with_constants(scores, self._constants)

    def _row_bytes(self) -> float:
        return 8 * (8 * self.n_labels_ + 3 * max(len(each.models) for each in self._powersets))

    def _declare(self, has: Shapes) -> None:
        has.floats(_constants="q")
        has.lists(_powersets="subsets")


def _subsets(q: int, k: int, count: int, seed: int) -> Array:
    rng, found = np.random.default_rng(seed), dict[tuple[int, ...], None]()
    while len(found) < count:
        found[tuple(np.sort(rng.choice(q, k, replace=False)))] = None
    subsets = np.array(list(found))
    for missed in np.setdiff1d(np.arange(q), subsets):  # no other subset has it, so they stay distinct
        commonest = np.bincount(subsets.ravel()).argmax()
        subsets.flat[rng.choice(np.flatnonzero(subsets == commonest))] = missed
    return np.sort(subsets, axis=1)
