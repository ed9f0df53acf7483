"""Classifier chains, alone and as an ensemble (Read, Pfahringer, Holmes and Frank 2011)."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from mltoolkit.classifiers.base import draw_seeds, on_digits
from mltoolkit.classifiers.binary_relevance import OnOriginalFeatures
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_ratio
from mltoolkit.kernels.jit import kernel
from mltoolkit.kernels.threads import parallel_map, thread_count
from mltoolkit.learners.binary import Learner
from mltoolkit.learners.models import CERTAIN, Constant, Linear, Model
from mltoolkit.learners.trainers import trainer_for, with_columns


@dataclass
class Chain:
    """Link j predicts label `order[j]` from the features and the hard predictions of the links before."""

    order: Array
    links: list[Model]

    def score(self, X: Matrix) -> Array:
        linear = all(isinstance(link, Linear | Constant) for link in self.links)
        scores = self._score_at_once(X) if linear else self._score_in_turn(X)
        return scores[:, np.argsort(self.order)]

    def _score_in_turn(self, X: Matrix) -> Array:
        scores = np.empty((X.shape[0], len(self.links)))
        for j, link in enumerate(self.links):
            scores[:, j] = link.score(with_columns(X, scores[:, :j] > 0))
        return scores

    def _score_at_once(self, X: Matrix) -> Array:
        """One product gives the features' part of every link."""
        d, q = X.shape[1], len(self.links)
        weights, intercepts = np.zeros((d + q, q)), np.zeros(q)
        low, high = np.full(q, 1 - CERTAIN), np.full(q, CERTAIN - 1)
        for j, link in enumerate(self.links):
            if isinstance(link, Linear):
                weights[: d + j, j], intercepts[j] = link.weights, link.intercept
            else:
                low[j] = high[j] = intercepts[j] = link.score(X[:1])[0]
        scores = X @ weights[:d] + intercepts
        _feed_forward(scores, weights[d:])
        return np.clip(scores, low, high)

    def _declare(self, has: Shapes) -> None:
        has.lists(links="q")
        has.indices("q", order="q")
        for j in range(len(self.links)):
            has.part("links", j, d=has.sizes["d"] + j)


@kernel
def _feed_forward(scores: Array, weights: Array) -> None:
    for row in scores:
        for j in range(len(row)):
            if row[j] > 0:
                for later in range(j + 1, len(row)):
                    row[later] += weights[j, later]


def fit_chain(learner: Learner, X: Matrix, Y: Array, order: Array, seed: int, threads: int) -> Chain:
    """Links train on true labels, so threads can take every other one. Each grows one problem in place."""

    def fit_share(share: int) -> dict[int, Model]:
        trainer, links = trainer_for(learner, X, spare=len(order)), {}
        for j, label in enumerate(order):
            if j % threads == share:
                links[j] = trainer.fit(Y[:, label], seed)
            trainer.append(Y[:, label])
        return links

    shares = parallel_map(fit_share, range(min(threads, len(order))), threads)
    return Chain(order, [shares[j % threads][j] for j in range(len(order))])


@estimator_class(on_digits("ClassifierChain()", 0.89))
class ClassifierChain(OnOriginalFeatures):
    """A chain of binary classifiers, each of which also sees the labels before it.

    Link j scores its label as fⱼ(x, y₁, …, yⱼ₋₁). The earlier labels are the true ones in training, and the
    chain's own 0/1 predictions afterwards. The default link is the linear SVM of `BinaryRelevance`.

    Parameters
    ----------
    order : sequence of int or "random", default=None
        A permutation of the label columns. None keeps their own order.
    random_state : int, RandomState instance or None, default=None
        Seeds a random order, the folds of "libsvm", and an `estimator` that has no seed.

    Attributes
    ----------
    order_ : ndarray of shape (n_labels,)
        The label columns in the order of the chain. Scores keep the order of the columns.

    See Also
    --------
    EnsembleOfChains : Averages many random chains.

    References
    ----------
    Read, Pfahringer, Holmes and Frank (2011), "Classifier chains for multi-label classification".
    """

    estimator: Any = None
    _: KW_ONLY
    order: Sequence[int] | str | None = None
    C: float = 1.0
    tol: float = 1e-4
    solver: str = "auto"
    class_weight: Any = None
    learner: str = "liblinear"
    random_state: Any = None
    n_jobs: int | None = -1

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None) -> None:
        self._check_weights_fit(X, Y.shape[1])
        seed = draw_seeds(self.random_state, 1)[0]
        self.order_ = self._order(Y.shape[1], seed)
        self._chain = fit_chain(*self._prepare(X, groups), Y, self.order_, seed, thread_count(self.n_jobs))

    def _order(self, q: int, seed: int) -> Array:
        if self.order is None:
            return np.arange(q)
        if isinstance(self.order, str) and self.order == "random":
            return np.random.default_rng(seed).permutation(q)
        if np.ndim(self.order) != 1 or sorted(self.order) != list(range(q)):
            raise ValueError(
                f"order must be None, 'random' or a permutation of 0 to {q - 1}, got {self.order!r}"
            )
        return np.array(self.order, np.int64)

    def _score(self, X: Matrix) -> Array:
        return self._chain.score(self._shifted(X))

    def _declare(self, has: Shapes) -> None:
        has.indices("q", order_="q")


@estimator_class(on_digits("EnsembleOfChains(n_chains=5, random_state=0)", 0.90))
class EnsembleOfChains(OnOriginalFeatures):
    """An ensemble of classifier chains, each with a random order of the labels and a sample of the rows.

    The score is the mean over the chains of tanh of their decision values. The tanh is our choice: it keeps
    a chain whose sample lacks a rare label, and whose link is therefore constant, from swamping the others.

    Parameters
    ----------
    n_chains : int, default=50
        The number of chains.
    subsample : float, default=0.5
        The share of the rows that each chain draws, without replacement; in (0, 1].
    random_state : int, RandomState instance or None, default=None
        Seeds the orders, the samples, the folds of "libsvm", and an `estimator` that has no seed.

    See Also
    --------
    ClassifierChain : One chain.

    References
    ----------
    Read, Pfahringer, Holmes and Frank (2011), "Classifier chains for multi-label classification".
    """

    estimator: Any = None
    _: KW_ONLY
    n_chains: int = 50
    subsample: float = 0.5
    C: float = 1.0
    tol: float = 1e-4
    solver: str = "auto"
    class_weight: Any = None
    learner: str = "liblinear"
    random_state: Any = None
    n_jobs: int | None = -1

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None) -> None:
        check_count("n_chains", self.n_chains)
        check_ratio("subsample", self.subsample)
        self._check_weights_fit(X, self.n_chains * Y.shape[1], "lower n_chains")
        learner, X = self._prepare(X, groups)
        size = math.ceil(self.subsample * len(Y) * (1 - 1e-12))

        def fit(seed: int) -> Chain:
            rng = np.random.default_rng(seed)
            rows = np.sort(rng.choice(len(Y), size, replace=False))
            return fit_chain(learner.on(rows), X[rows], Y[rows], rng.permutation(Y.shape[1]), seed, threads=1)

        self._chains = parallel_map(fit, draw_seeds(self.random_state, self.n_chains), self.n_jobs)

    def _score(self, X: Matrix) -> Array:
        X = self._shifted(X)
        return np.mean(parallel_map(lambda chain: np.tanh(chain.score(X)), self._chains, self.n_jobs), axis=0)

    def _row_bytes(self) -> float:
        return 16 * self.n_labels_ * len(self._chains)
