"""The part that LSDM and LIFT share: a feature space and a binary model for each label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mltoolkit.classifiers.base import draw_seeds, smaller_classes
from mltoolkit.classifiers.svm_based import SvmBased
from mltoolkit.core.declaring import documented
from mltoolkit.core.memory import check_machine_memory
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_positive, check_ratio
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.features.centres import Clusterer, Clustering, centres_per_class
from mltoolkit.features.mapping import LabelSpace, fit_mapping
from mltoolkit.kernels.rows import Frame, Rows, dense
from mltoolkit.kernels.threads import map_within, parallel_map
from mltoolkit.learners.binary import Learner
from mltoolkit.learners.models import Foreign, Model, Several, constant_model
from mltoolkit.learners.trainers import trainer_for
from mltoolkit.learners.trees import Forest


@dataclass
class Label:
    """One label that has both classes, and the steps that a method can take on its training rows."""

    y: Array
    rows: Rows
    clusterer: Clusterer
    learner: Learner
    sizes: list[int]
    """m, the number of centres in each class, for each β."""
    seed: int
    Cs: Sequence[float] = ()
    """While tuning, the values that replace the learner's C."""
    _groups: dict[int, Array] = field(default_factory=dict)
    _class_means: tuple[LabelSpace, Array] | None = None

    def cluster(self) -> Iterator[Clustering]:
        """Find m centres in each class, for each m. On a rare label, several β give the same."""
        sizes = sorted(set(self.sizes))
        # Every m seeds from the start of one stream, so a β gives the same centres in any grid.
        draws = np.random.default_rng(self.seed).random((sizes[-1], 2)) if sizes[-1] > 1 else np.empty(0)
        for clustering in self.clusterer.cluster(self.y, sizes, draws):
            self._groups[clustering.m] = clustering.groups
            yield clustering

    def map_features(self, clustering: Clustering, features: str, reg: float) -> Array:
        """The features × samples, quickly: from any products that k-means left, and in its precision."""
        if clustering.m == 1:  # most labels keep this one, and full precision costs it no more
            self._class_means = self.fit_space(1, features, reg)
            return self._class_means[1]
        rows, groups, products = self.clusterer.rows, clustering.groups, clustering.products
        if products is None:
            return LabelSpace.fit_apply(rows, groups, 2 * clustering.m, features, reg)[1]
        return fit_mapping(rows, groups, len(products), features, reg, products)[1]

    def fit_space(self, m: int, features: str, reg: float = 1e-3) -> tuple[LabelSpace, Array]:
        """The space of the m centres a class that `cluster` found, and its features in full precision."""
        if m == 1 and self._class_means:
            return self._class_means
        return LabelSpace.fit_apply(self.rows, self._groups[m], 2 * m, features, reg)

    def fit_svm(self, space: LabelSpace, mapped: Array) -> Model:
        """Fit the binary learner. A user's estimator gets the features as the paper prints them."""
        inputs = mapped.T if self.learner.estimator is None else space.mapping.as_printed(mapped)
        models = trainer_for(self.learner, inputs).fit_path(self.y, self.Cs or [self.learner.C], self.seed)
        return Several(models) if self.Cs else models[0]


@dataclass
class LabelModel:
    """One label's result. J is NaN where it was not computed. A label with one class has no space or β."""

    model: Model
    space: LabelSpace | None
    beta: float
    separability: Array

    def score(self, rows: Rows) -> Array:
        if self.space is None:
            return self.model.score(rows.X)
        mapped = self.space.apply(rows)
        printed = isinstance(self.model, Foreign | Forest)
        return self.model.score(self.space.mapping.as_printed(mapped) if printed else mapped.T)

    def _declare(self, has: Shapes) -> None:
        has.floats(separability="betas")
        if self.space is not None:
            sizes = has.part("space")
            features, k = self.space.mapping.features, sizes["k"]
            weights = k * (features != "distances") if isinstance(self.model, Forest) else sizes["r"]
            has.part("model", d=weights + k * (features != "weights"))


def _label_bytes(sizes: list[int], rows: Rows) -> float:
    """A label holds its features twice, their Hessian thrice, and copies of its centres and dense rows.

    Before that, it holds the products of all its clusterings, and the features of one.
    """
    centres = 2 * max(sizes)
    features = centres + min(centres, rows.d)
    held = max(2 * features, features + 2 * sum(set(sizes))) * rows.n
    return 8 * (held + 3 * features**2 + 2 * centres * rows.d + (0 if rows.parts else rows.X.size))


class LabelSpecificClassifier(SvmBased):
    """Subclasses give `_fit_label`, and call `_fit_labels` with their ratios β.

    Parameters
    ----------
    max_centres : int, default=None
        A cap on m, which makes the cost of each k-means step linear in the number of rows. The paper has
        none. A fit that needs more memory than the machine has is refused at once.
    memory_mb : float, default=2048
        The budget in MB for the Gram matrix, the labels fitted at once and the rows scored at once.
    random_state : int, RandomState instance or None, default=None
        Seeds k-means, the folds of "libsvm", and an `estimator` that has no seed.

    Attributes
    ----------
    n_centres_ : ndarray of shape (n_labels,)
        Each label's number of centres, 2m; 0 for a label with one class in training.
    """

    takes_unknown_labels = True
    max_centres: int | None
    random_state: Any
    n_jobs: int | None
    _Cs: Sequence[float] = ()

    def _fit_label(self, label: Label) -> LabelModel:
        raise NotImplementedError

    def _fit_labels(
        self, X: Matrix, Y: Array, betas: tuple[float, ...], groups: Array | None, known: Array | None
    ) -> None:
        learner = self._learner(groups)
        sizes = self._sizes(smaller_classes(Y, known).tolist(), betas)
        self._frame = Frame.of(X)
        rows = self._frame.rows(X)
        gaps = {} if known is None else {j: each for j, each in enumerate(known.T) if not each.all()}
        needs = [_label_bytes(m, rows) + 20 * rows.X.size * (j in gaps) for j, m in enumerate(sizes)]
        check_machine_memory(
            f"{type(self).__name__} on {rows.n:,} rows, with up to {max(map(max, sizes)):,} centres a class,",
            max(needs),
            "cap the centres with max_centres, such as 50 (algorithm.max_centres in a run)",
        )
        warn_of_scales(self, X)
        runs = sum(len(set(m) - {0, 1}) for j, m in enumerate(sizes) if j not in gaps)
        clusterer = Clusterer(rows, runs, self._budget / 2, self.n_jobs)
        columns = np.ascontiguousarray(Y.T)
        seeds = draw_seeds(self.random_state, Y.shape[1])

        def fit(label: int) -> LabelModel:
            y = columns[label][gaps.get(label, slice(None))]
            if not sizes[label][0] and (constant := constant_model(y)):
                model = Several([constant] * len(self._Cs)) if self._Cs else constant
                return LabelModel(model, None, np.nan, np.full(len(betas), np.nan))
            own = rows, clusterer, learner
            if label in gaps:  # a Gram matrix does not pay for one label
                part = Rows(rows.X[gaps[label]])
                own = part, Clusterer(part, runs=1, budget=0, n_jobs=1), learner.on(gaps[label])
            return self._fit_label(Label(y, *own, sizes[label], seeds[label], self._Cs))

        self._labels = map_within(fit, needs, self._budget - clusterer.nbytes, self.n_jobs)
        self.n_centres_ = np.array(
            [each.space.centres.shape[0] if each.space else 0 for each in self._labels]
        )

    def _sizes(self, smaller: list[int], betas: tuple[float, ...]) -> list[list[int]]:
        """m for each label and β."""
        for beta in betas:
            check_ratio("beta (β)", beta)
        if self.max_centres is not None:
            check_count("max_centres", self.max_centres)
        return [[centres_per_class(beta, size, self.max_centres) for beta in betas] for size in smaller]

    def _score(self, X: Matrix) -> Array:
        rows = self._frame.rows(X)
        # Below this much work the threads would only queue for the GIL.
        n_jobs = self.n_jobs if rows.n * self.n_centres_.mean() > 20_000 else 1
        return np.column_stack(parallel_map(lambda label: label.score(rows), self._labels, n_jobs))

    def _path_scores(
        self, Cs: list[float], X: Matrix, Y: Matrix, X_test: Matrix, groups: Array | None = None
    ) -> list[Array]:
        """The features do not depend on C, and each SVM starts from the one before. It spoils this object."""
        for C in Cs:
            check_positive("C", C)
        if self.estimator is not None:
            return [self.fit(X, Y, groups=groups).decision_function(X_test)] * len(Cs)
        self._Cs = sorted(set(Cs))
        scores = self.fit(X, Y, groups=groups).decision_function(X_test)
        return [scores[:, self._Cs.index(C) :: len(self._Cs)] for C in Cs]

    def _row_bytes(self) -> float:
        return 8 * (self.n_labels_ * max(1, len(self._Cs)) + 16 * self.n_centres_.max())

    @documented()
    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """Say what a run should record about this fit.

        Returns
        -------
        Diagnostics
            Each label's number of centres.
        """
        check_is_fitted(self, "classes_")
        return Diagnostics(details={"n_centres": self.n_centres_})

    @documented()
    def label_features(self, X: Matrix, label: int) -> Array:
        """Map rows to the features of one label, as the paper defines them.

        Parameters
        ----------
        label : int
            The label's column. It must have had both classes in training.

        Returns
        -------
        ndarray of shape (n_samples, n_mapped)
            The distances to the label's 2m centres and then the 2m weights, or the one kind that is in use.
        """
        X = self._checked(X)
        space = self._space(label)
        return space.mapping.as_printed(space.apply(self._frame.rows(X)))

    def label_centres(self, label: int) -> Array:
        """Return the centres of one label.

        Parameters
        ----------
        label : int
            The label's column. It must have had both classes in training.

        Returns
        -------
        ndarray of shape (2 * m, n_features)
            The centres of the positive rows, and then those of the negative rows.
        """
        return dense(self._space(label).centres) + self._frame.origin

    def _space(self, label: int) -> LabelSpace:
        check_is_fitted(self, "classes_")
        space = self._labels[label].space
        if space is None:
            raise ValueError(f"label {label} had one class in training, so it has no centres")
        return space

    def _declare(self, has: Shapes) -> None:
        has.lists(_labels="q")
        has.counts(n_centres_="q")
