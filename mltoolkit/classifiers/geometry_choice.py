"""Deciding by leave-one-out whether wide sparse rows are text, or amounts whose size matters."""

import numpy as np
from sklearn.metrics import roc_auc_score

from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_choice
from mltoolkit.features.geometry import Geometry, is_wide_and_sparse
from mltoolkit.learners.ridge import RidgeProblem
from mltoolkit.learners.targets import labelled_rows

_ROWS, _WIDTHS, _PENALTIES = 600, (0.25, 1.0, 4.0), (0.03, 0.3, 3.0)
_LEAST_AUC_GAIN = 0.01


def choose_geometry(kind: str, X: Matrix, targets: Array, groups: Array | None) -> Geometry:
    """The geometry `kind`. For "auto" and wide sparse X, the better one by leave-one-out on a sample.

    Text is expected if X is non-negative. The other must lower the squared error by a standard error, and
    also rank better: on real text, "plain" often has a slightly lower error and yet a lower precision.
    """
    check_choice("geometry", kind, ("auto", "plain", "text"))
    if kind != "auto" or not is_wide_and_sparse(X):
        return Geometry.of(X, text=kind == "text")
    sample = np.sort(np.random.default_rng(0).permutation(labelled_rows(targets))[:_ROWS])
    part, signs, within = X[sample], targets[sample], None if groups is None else groups[sample]

    def held_out_scores(geometry: Geometry) -> Array:
        problem = RidgeProblem(geometry.rows(part), signs, "squared", None, np.float32, within)
        _, (_, scores) = problem.search(_WIDTHS, _PENALTIES)
        return scores

    text = bool(X.min() >= 0)
    expected, other = Geometry.of(X, text=text), Geometry.of(X, text=not text)
    first, second = held_out_scores(expected), held_out_scores(other)
    gains = np.nanmean((first - signs) ** 2 - (second - signs) ** 2, axis=1)
    if not gains.mean() > gains.std() / np.sqrt(len(gains)):
        return expected
    known = ~np.isnan(signs)
    before, after = (roc_auc_score(signs[known], scores[known]) for scores in (first, second))
    return other if after > before + _LEAST_AUC_GAIN else expected
