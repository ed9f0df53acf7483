"""The part that LSDM and LIFT share: a feature space and a binary model for each label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_count, check_ratio
from mltoolkit.classifiers.base import MultiLabelClassifier, draw_seeds, map_labels, smaller_classes
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.features.centres import Clusterer, centres_per_class
from mltoolkit.features.mapping import LabelSpace, Mapping
from mltoolkit.features.slda import separability
from mltoolkit.kernels.rows import Frame, Rows, dense
from mltoolkit.kernels.threads import parallel_map, threads_within
from mltoolkit.learners.binary import Learner
from mltoolkit.learners.models import Foreign, Model, constant_model


@dataclass
class Recipe:
    """Which features to build. Without a `scatter` there is one β, and no J is computed."""

    betas: tuple[float, ...]
    features: str
    scatter: str | None = None
    reg: float = 1e-3


@dataclass
class LabelModel:
    """One label's result. A label with one class has no space, and NaN for β and J."""

    model: Model
    space: LabelSpace | None
    beta: float
    separability: Array

    def score(self, rows: Rows) -> Array:
        if self.space is None:
            return self.model.score(rows.X)
        mapped = self.space.apply(rows)
        printed = isinstance(self.model, Foreign)
        return self.model.score(self.space.mapping.as_printed(mapped) if printed else mapped.T)


class LabelSpecificClassifier(MultiLabelClassifier):
    estimator: Any
    C: float
    tol: float
    solver: str
    max_centres: int | None
    random_state: Any
    n_jobs: int | None

    def _fit_labels(self, X: Matrix, Y: Array, recipe: Recipe) -> None:
        learner = Learner(self.estimator, self.C, self.tol, self.solver)
        sizes = self._sizes(Y, recipe.betas)
        self._frame = Frame.of(X)
        rows = self._frame.rows(X)
        clusterer = Clusterer(rows, sum(len(set(m) - {0, 1}) for m in sizes), self._budget / 2, self.n_jobs)
        columns, seeds = np.ascontiguousarray(Y.T), draw_seeds(self.random_state, Y.shape[1])

        def fit(label: int) -> LabelModel:
            return _fit_label(rows, clusterer, learner, recipe, columns[label], sizes[label], seeds[label])

        widest = 2 * max(map(max, sizes))
        label_bytes = 8 * widest * (6 * rows.n + 2 * rows.d)
        threads = threads_within(self.n_jobs, self._budget - clusterer.nbytes, label_bytes)
        self._labels = map_labels(fit, Y, threads)
        self.n_centres_ = np.array(
            [each.space.centres.shape[0] if each.space else 0 for each in self._labels]
        )

    def _sizes(self, Y: Array, betas: tuple[float, ...]) -> list[list[int]]:
        """m for each label and β."""
        for beta in betas:
            check_ratio("beta (β)", beta)
        if self.max_centres is not None:
            check_count("max_centres", self.max_centres)
        smaller = smaller_classes(Y).tolist()
        return [[centres_per_class(beta, size, self.max_centres) for beta in betas] for size in smaller]

    def _score(self, X: Matrix) -> Array:
        rows = self._frame.rows(X)
        # Below this much work the threads would only queue for the GIL.
        n_jobs = self.n_jobs if rows.n * self.n_centres_.mean() > 20_000 else 1
        return np.column_stack(parallel_map(lambda label: label.score(rows), self._labels, n_jobs))

    def _row_bytes(self) -> float:
        return 8 * (self.n_labels_ + 16 * self.n_centres_.max())

    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """What a run records about this fit: the number of centres of each label."""
        check_is_fitted(self, "classes_")
        return Diagnostics(details={"n_centres": self.n_centres_})

    def label_features(self, X: Matrix, label: int) -> Array:
        """The paper's features of one label: the distances to its centres, then the weights."""
        X = self._checked(X)
        space = self._space(label)
        return space.mapping.as_printed(space.apply(self._frame.rows(X)))

    def label_centres(self, label: int) -> Array:
        """The 2m × d centres of one label, positive ones first."""
        return dense(self._space(label).centres) + self._frame.origin

    def _space(self, label: int) -> LabelSpace:
        space = self._labels[label].space
        if space is None:
            raise ValueError(f"label {label} had one class in training, so it has no centres")
        return space


def _fit_label(
    rows: Rows, clusterer: Clusterer, learner: Learner, recipe: Recipe, y: Array, sizes: list[int], seed: int
) -> LabelModel:
    """Algorithm 1 of Guo et al. 2019 for one label. `sizes` holds m for each β."""
    if constant := constant_model(y):
        return LabelModel(constant, None, np.nan, np.full(len(sizes), np.nan))
    # Every m seeds from the start of one stream, so a β gives the same centres in any grid.
    draws = np.random.default_rng(seed).random((max(sizes), 2))
    groups, J = {}, dict.fromkeys(sizes, np.nan)
    for m in J:
        clustering = clusterer.cluster(y, draws[:m])  # Eq. 1, 2
        groups[m] = clustering.groups
        if recipe.scatter:
            mapping = Mapping.of(clusterer.rows, clustering, recipe.features, recipe.reg)
            mapped = mapping.apply(clusterer.rows, clustering.products)  # Eq. 3 to 7
            J[m] = separability(mapped, y, recipe.scatter)  # Eq. 8 to 11
    beta, m = max(sorted(zip(recipe.betas, sizes, strict=True)), key=lambda pair: J[pair[1]])
    space, mapped = LabelSpace.fit_apply(rows, groups[m], recipe.features, recipe.reg)
    features = mapped.T if learner.estimator is None else space.mapping.as_printed(mapped)
    model = learner.on(features).fit(y, seed)  # Eq. 12
    return LabelModel(model, space, float(beta), np.array([J[m] for m in sizes]))
