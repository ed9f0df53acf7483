"""LSDMPlus, the toolkit's own classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from mltoolkit.classifiers.base import draw_seeds, on_digits
from mltoolkit.classifiers.geometry_choice import choose_geometry
from mltoolkit.classifiers.grouped import GroupedClassifier
from mltoolkit.classifiers.lift import LIFT
from mltoolkit.classifiers.shared_centres import SharedCentres
from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_choice, check_label_memory, coded_labels
from mltoolkit.features.geometry import Geometry, is_wide_and_sparse
from mltoolkit.kernels import lapack
from mltoolkit.kernels.rows import Rows
from mltoolkit.kernels.threads import MEMORY_MB, parallel_map, threads_within
from mltoolkit.learners.models import constant_signs, with_constants
from mltoolkit.learners.ridge import RidgeModel, RidgeProblem, choose_landmarks
from mltoolkit.learners.targets import filled, labelled_rows, signed

# Each search starts in the middle of its lists.
_WIDTHS, _TEXT_WIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0), (1.0,)
_PENALTIES, _CORRECTION_PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0), (16.0, 4.0)
_PENALTIES_WITH_GAPS = (*_PENALTIES, 10.0, 30.0)
_SEARCH_ROWS = 2000
_PAIR_BYTES = 12
_MANY_LABELS, _COMPONENTS, _CORRECTION_LANDMARKS = 400, 128, 1024
_CENTRES_SHARE = 0.4
_LEAST_FALSE_RATE = 0.05


@dataclass
class View:
    geometry: Geometry
    model: RidgeModel

    def _declare(self, has: Shapes) -> None:
        has.part("geometry")
        has.part("model")


@estimator_class(on_digits("LSDMPlus(random_state=0)", 0.91))
class LSDMPlus(GroupedClassifier):
    """Label-specific features built on leave-one-out scores. This method is ours, not a paper's.

    1. Kernel ridge on two views of X gives every training row a leave-one-out score for every label.
    2. A second kernel ridge learns, from a row's scores for all labels, what they get wrong.
    3. Each label gets centres and distance features, as in `LIFT`, in that space of scores.

    With the first step's scores s, the result is::

        0.6 · (s + correction(s)) + 0.4 · clip(LIFT(s), −1.5, 2)

    Widths and penalties follow the leave-one-out error on at most 2,000 training rows. If `fit` gets
    `groups`, every leave-one-out score and error leaves out whole groups. Only known cells are fitted,
    and the weight 0.4 is multiplied by their share. Above 400 labels, steps 2 and 3 take 128 principal
    components of the scores, step 2 has 1,024 landmark rows, and all labels share 200 centres.

    Parameters
    ----------
    supervision : {"exact", "candidates", "positive_only"}, default="exact"
        What the training labels mean. With "candidates", a 1 may be false: a second fit drops those that
        are more likely false than true, and the two fits are averaged. With "positive_only", a 0 may be a
        true label that nobody ticked: the ranking stays, and the scores are raised so that 0 divides them.
    second_view : bool, default=True
        Whether step 1 has its second view. That weights the columns of wide sparse data by their correlation
        with the labels, and otherwise takes the Manhattan distance on standardised columns.
    correction : bool, default=True
        Whether to take step 2.
    score_centres : bool, default=True
        Whether to take step 3.
    geometry : {"auto", "plain", "text"}, default="auto"
        "text" weights columns by the root of their inverse document frequency and scales rows to unit
        length, and "plain" does neither. "auto" chooses by leave-one-out if X is under 25% filled
        and at least 200 columns wide, and is "plain" otherwise.
    memory_mb : float, default=2048
        The budget in MB. Beyond it, which is about 13,000 rows at the default and fewer with over a
        thousand labels, the kernels are approximated on random landmark rows.
    random_state : int, RandomState instance or None, default=None
        Seeds k-means, the landmarks and the sample on which the widths are chosen.

    Attributes
    ----------
    geometry_ : {"plain", "text"}
        What X was taken for.
    false_rate_ : float
        With "candidates", the estimated chance that a false label is a candidate. It is 0 otherwise, and if
        the estimate is below 0.05, in which case there is no second fit.
    tick_rate_ : float
        With "positive_only", the estimated chance that a true label is ticked. It is 1 otherwise.

    See Also
    --------
    KernelRidgeClassifier : The control for this method.
    LSDM : The published method.
    """

    _: KW_ONLY
    supervision: str = "exact"
    second_view: bool = True
    correction: bool = True
    score_centres: bool = True
    geometry: str = "auto"
    memory_mb: float = MEMORY_MB
    random_state: Any = None
    n_jobs: int | None = -1

    takes_unknown_labels = True
    _cell_bytes = 96

    def _fit(self, X: Matrix, Y: Array, groups: Array | None = None, known: Array | None = None) -> None:
        check_choice("supervision", self.supervision, ("exact", "candidates", "positive_only"))
        check_label_memory(self, Y, self._cell_bytes)
        seed, targets = int(draw_seeds(self.random_state, 1)[0]), signed(Y, known)
        warn_of_scales(self, X, strays=False)
        self._constants = constant_signs(Y, known)
        self._views, scores = self._fit_views(X, targets, groups, seed)
        self.geometry_ = self._views[0].geometry.name
        self._correction = None
        self._on_scores: LIFT | SharedCentres | None = None
        self._axes = _principal_axes(scores) if (is_wide := Y.shape[1] > _MANY_LABELS) else None
        if self.correction:
            grid, misfit = ((1.0,), _CORRECTION_PENALTIES), targets - scores
            if known is not None:  # one fit for all labels, in which a seldom known one is corrected less
                shares = known.mean(axis=0)
                misfit = np.nan_to_num(misfit) / np.maximum(shares, shares.max() / 2)
            rows, most = Rows(self._space(scores)), _CORRECTION_LANDMARKS if is_wide else len(Y)
            self._correction = self._ridge(rows, misfit, groups, "euclidean", *grid, seed, most)[0]
        # Centres learn from a label's own rows alone, so they suffer most where few are known.
        self._centres_share = _CENTRES_SHARE * (1.0 if known is None else float(known.mean()))
        if self.score_centres and is_wide:
            self._on_scores = SharedCentres.fit(self._space(scores), targets, 0.1, seed, self.n_jobs)
        elif self.score_centres:
            shared: Any = {"memory_mb": self.memory_mb, "random_state": seed, "n_jobs": self.n_jobs}
            self._on_scores = LIFT(C=0.1, max_centres=30, **shared).fit(scores, coded_labels(Y, known))

        self.false_rate_, self.tick_rate_ = 0.0, 1.0
        self._refit: LSDMPlus | None = None
        if self.supervision == "positive_only" and Y.any():  # Elkan and Noto 2008
            self.tick_rate_ = float(np.clip((self._blend(scores)[Y].mean() + 1) / 2, 0, 1))
        if self.supervision == "candidates":
            chances = (scores + 1) / 2
            if _LEAST_FALSE_RATE <= (rate := _false_rate(Y, known, chances)) < 1:
                kept = coded_labels(_likely_true(Y, chances, rate), known)
                self.false_rate_ = rate
                self._refit = clone(self).set_params(supervision="exact").fit(X, kept, groups=groups)

    def _fit_views(
        self, X: Matrix, targets: Array, groups: Array | None, seed: int
    ) -> tuple[list[View], Array]:
        first = choose_geometry(self.geometry, X, targets, groups)
        rows, views = first.rows(X), [(first, "squared")]
        if self.second_view and (first.text or is_wide_and_sparse(X)):
            views.append((first.by_relevance(rows, filled(targets)), "squared"))
        elif self.second_view:  # this makes X dense
            views.append((first.standardised(rows), "manhattan"))

        widths = _TEXT_WIDTHS if first.text else _WIDTHS
        penalties = _PENALTIES_WITH_GAPS if np.isnan(targets).any() else _PENALTIES

        def fit(view: tuple[Geometry, str]) -> tuple[View, Array]:
            seen = view[0].rows(X)
            model, scores = self._ridge(seen, targets, groups, view[1], widths, penalties, seed, rows.n)
            return View(view[0], model), scores

        room = self._budget - self._cell_bytes * targets.size
        fitted = parallel_map(fit, views, threads_within(self.n_jobs, room, _PAIR_BYTES * rows.n**2))
        return [view for view, _ in fitted], np.asarray(sum(scores for _, scores in fitted)) / len(fitted)

    def _ridge(
        self,
        rows: Rows,
        targets: Array,
        groups: Array | None,
        metric: str,
        widths: tuple[float, ...],
        penalties: tuple[float, ...],
        seed: int,
        most_landmarks: int,
    ) -> tuple[RidgeModel, Array]:
        """Fit at the setting that a search on at most 2,000 rows finds."""

        def problem(part: Array | slice) -> RidgeProblem:
            n, room = len(targets[part]), self._budget - self._cell_bytes * targets.size
            # The last fit on an exact kernel holds one matrix, and a second for a label with unknown cells.
            is_exact = (8 if np.isnan(targets).any() else 4) * n * n <= room
            budget = self._budget if is_exact and _PAIR_BYTES * n * n <= self._budget else room
            landmarks = choose_landmarks(n, min(budget, _PAIR_BYTES * n * most_landmarks), _PAIR_BYTES, seed)
            within = None if groups is None else groups[part]
            return RidgeProblem(Rows(rows.X[part]), targets[part], metric, landmarks, np.float32, within)

        if rows.n <= _SEARCH_ROWS:
            return problem(slice(None)).search(widths, penalties)[1]
        pool = labelled_rows(targets)
        sample = np.sort(
            np.random.default_rng(seed).choice(pool, min(len(pool), _SEARCH_ROWS), replace=False)
        )
        setting = problem(sample).search(widths, penalties)[0]
        return problem(slice(None)).fit(*setting, last=True)

    def _score(self, X: Matrix) -> Array:
        scores = self._blend(self._first_scores(X)) + (1 - self.tick_rate_)
        if self._refit is not None:  # the first fit guards against true labels that were dropped
            second = self._refit._blend(self._refit._first_scores(X))
            scores = (second + (scores - self.false_rate_) / (1 - self.false_rate_)) / 2
        return with_constants(scores, self._constants)

    def _first_scores(self, X: Matrix) -> Array:
        each = parallel_map(lambda view: view.model.score(view.geometry.rows(X)), self._views, self.n_jobs)
        return np.mean(each, axis=0)

    def _space(self, scores: Array) -> Array:
        return scores if self._axes is None else scores @ self._axes

    def _blend(self, scores: Array) -> Array:
        """Steps 2 and 3, on the scores of step 1."""
        space = self._space(scores)
        blend = scores + self._correction.score(Rows(space)) if self._correction else scores
        if self._on_scores:
            specific = np.clip(self._on_scores.decision_function(space), -1.5, 2)
            blend = (1 - self._centres_share) * blend + self._centres_share * specific
        return blend

    def _row_bytes(self) -> float:
        return 16 * len(self._views[0].model.coefficients) + 64 * self.n_labels_

    def _declare(self, has: Shapes) -> None:
        has.floats(_constants="q")
        for name in ("false_rate_", "tick_rate_", "_centres_share"):
            share = vars(self).get(name)
            has.that(isinstance(share, float) and 0 <= share <= 1, f"{name} must lie in [0, 1]")
        has.that(self.false_rate_ < 1, "false_rate_ must be below 1")
        if self._refit is not None:
            has.part("_refit")
        if self._axes is not None:
            has.floats(_axes="q components")
        for name in ("_correction", "_on_scores"):  # their input is the scores
            if getattr(self, name) is not None:
                has.part(name, d=has.sizes.get("components", self.n_labels_))


def _principal_axes(scores: Array) -> Array:
    """From the smaller of the two Gram matrices, so that the cost follows the rows where they are fewer."""
    centred = scores - scores.mean(axis=0)
    if len(scores) >= scores.shape[1]:
        return lapack.eigh(centred.T @ centred)[1][:, -_COMPONENTS:].copy()
    return np.linalg.qr(centred.T @ lapack.eigh(centred @ centred.T)[1][:, -_COMPONENTS:])[0].copy()


def _false_rate(candidates: Array, known: Array | None, chances: Array) -> float:
    """ρ, as the share of candidates in the quarter of the known cells that look least like one."""
    cells = np.ones_like(candidates) if known is None else known
    return float(candidates[cells & (chances <= np.quantile(chances[cells], 0.25))].mean())


def _likely_true(candidates: Array, chances: Array, rate: float) -> Array:
    """Each row's best candidate, and those more likely true than false.

    A label that is true with probability t is a candidate with the chance t + (1 − t)ρ.
    """
    best = np.where(candidates, chances, -np.inf).max(axis=1, keepdims=True)
    return candidates & (chances >= np.minimum(best, 2 * rate / (1 + rate)))
