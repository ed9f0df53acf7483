"""MLSF."""

import math
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import spatial
from sklearn.preprocessing import normalize

from mltoolkit.classifiers.base import draw_seeds, on_digits
from mltoolkit.classifiers.binary_relevance import OnOriginalFeatures
from mltoolkit.classifiers.chains import Chain, fit_chain
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_positive, check_problem_memory, check_share
from mltoolkit.features.labels import label_sets
from mltoolkit.kernels import kmeans_bounded
from mltoolkit.kernels.rows import Frame, Rows
from mltoolkit.kernels.threads import MEMORY_MB, parallel_map, thread_count
from mltoolkit.learners.least_squares import Ridge, by_density, soft_threshold, working_bytes

_ADMM_ROUNDS = 100


@estimator_class(on_digits("MLSF(random_state=0)", 0.88))
class MLSF(OnOriginalFeatures):
    """Classifier chains on meta-label-specific features.

    1. Spectral clustering puts the labels into ⌈n_labels / group_size⌉ groups. The affinity of two labels is
       α times their Jaccard index, plus (1 − α) · exp(−the distance between their mean positive rows).
    2. The sets of a group's labels that occur are numbered, which gives one target in [0, 1] for the group.
    3. A lasso on that target, by 100 rounds of ADMM, picks the group's features.
    4. A classifier chain in random order predicts the group's labels from those features.

    This follows the authors' program; we have not seen the paper. The program gives only 0/1 predictions, so
    scoring by the chains' decision values is our reconstruction. So are running all 100 rounds, letting
    k-means settle where they stop it after 20 steps, and giving all features to a group that keeps none.
    They use LIBSVM, for which there is `learner`. The result depends on the order of the labels.

    Parameters
    ----------
    group_size : int, default=10
        The mean number of labels in a group. The defaults are those of the authors' example.
    alpha : float, default=0.8
        α, the share of the Jaccard index in the affinity; in [0, 1].
    epsilon : float, default=0.01
        Affinities below this are 0.
    gamma : float, default=0.01
        γ, the lasso's penalty.
    memory_mb : float, default=2048
        The budget in MB for a square system as large as the smaller side of X, and for the labels' means and
        affinities. A larger problem is refused.
    random_state : int, RandomState instance or None, default=None
        Seeds the groups, the chains' orders and the learner.

    Attributes
    ----------
    groups_ : ndarray of shape (n_labels,)
        Each label's group.
    support_ : ndarray of shape (n_groups, n_features)
        Which features each group uses.

    References
    ----------
    Sun, Kudo and Kimura (2016), "Multi-label classification with meta-label-specific features".
    """

    estimator: Any = None
    _: KW_ONLY
    group_size: int = 10
    alpha: float = 0.8
    epsilon: float = 0.01
    gamma: float = 0.01
    C: float = 1.0
    tol: float = 1e-4
    solver: str = "auto"
    class_weight: Any = None
    learner: str = "liblinear"
    memory_mb: float = MEMORY_MB
    random_state: Any = None
    n_jobs: int | None = -1

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None) -> None:
        check_count("group_size", self.group_size)
        check_share("alpha", self.alpha)
        check_positive("epsilon", self.epsilon, or_zero=True)
        check_positive("gamma", self.gamma, or_zero=True)
        (n, d), q = X.shape, Y.shape[1]
        count = math.ceil(q / self.group_size)
        check_problem_memory(self, X, Y, working_bytes(X, count) + 8 * q * (n + 2 * d + 6 * q))
        learner, shifted = self._prepare(X, groups)
        seeds = draw_seeds(self.random_state, count + 1)
        self.groups_ = _spectral_groups(self._affinities(Frame.of(X).shift(X), Y), count, seeds[-1])
        self.support_ = self._select(by_density(X), [Y[:, self.groups_ == group] for group in range(count)])

        def fit(group: int) -> Chain:
            labels, threads = Y[:, self.groups_ == group], max(1, thread_count(self.n_jobs) // count)
            order = np.random.default_rng(seeds[group]).permutation(labels.shape[1])
            return fit_chain(learner, shifted[:, self.support_[group]], labels, order, seeds[group], threads)

        self._chains = parallel_map(fit, range(count), self.n_jobs)

    def _affinities(self, X: Matrix, Y: Array) -> Array:
        labels = Y.astype(np.float64)
        both, counts = labels.T @ labels, labels.sum(axis=0)
        with np.errstate(invalid="ignore"):  # a label without positives has no mean, and so no links
            jaccard, means = both / (counts[:, None] + counts - both), (X.T @ labels / counts).T
        nearness = np.exp(-spatial.distance.cdist(means, means))
        affinities = self.alpha * jaccard + (1 - self.alpha) * nearness
        np.fill_diagonal(affinities, 0)
        return np.where(affinities >= self.epsilon, affinities, 0)

    def _select(self, X: Matrix, groups: list[Array]) -> Array:
        numbers = np.column_stack([label_sets(labels)[1] for labels in groups])
        ridge = Ridge(X, 1.0, self.n_jobs)
        start = ridge.weights(numbers / np.maximum(numbers.max(axis=0), 1))
        V = multipliers = np.zeros_like(start)
        for _ in range(_ADMM_ROUNDS):
            pushed = start + ridge.solve(V - multipliers) + multipliers
            V = soft_threshold(pushed, self.gamma)
            multipliers = pushed - V
        return np.ascontiguousarray(((V != 0) | ~V.any(axis=0)).T)

    def _score(self, X: Matrix) -> Array:
        X, scores = self._shifted(X), np.empty((X.shape[0], self.n_labels_))
        for group, chain in enumerate(self._chains):
            scores[:, self.groups_ == group] = chain.score(X[:, self.support_[group]])
        return scores

    def _declare(self, has: Shapes) -> None:
        has.lists(_chains="groups")
        has.flags(support_="groups d")
        has.counts(groups_="q")
        has.that(self.groups_.max() < len(self._chains), "groups_ names a group that has no chain")
        for group, support in enumerate(self.support_):
            has.part("_chains", group, d=int(support.sum()), q=int((self.groups_ == group).sum()))


def _spectral_groups(affinities: Array, count: int, seed: int) -> Array:
    """No group is empty."""
    linked = affinities.sum(axis=1) > 0
    scales = np.where(linked, affinities.sum(axis=1), np.inf) ** -0.5
    values, vectors = np.linalg.eigh(affinities * np.outer(scales, scales))
    leading = vectors[:, np.argsort(-abs(values), kind="stable")[:count]]
    points = Rows(normalize(leading * linked[:, None]))
    (start,) = kmeans_bounded.seed(points, np.random.default_rng(seed).random(count), [count])
    return kmeans_bounded.lloyd(points, start, count)
