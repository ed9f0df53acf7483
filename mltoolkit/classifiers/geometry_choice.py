"""Deciding by leave-one-out whether wide sparse rows are text, or amounts whose size matters."""

import numpy as np

from mltoolkit._types import Array, Matrix
from mltoolkit._validation import check_choice
from mltoolkit.features.geometry import Geometry, is_wide_and_sparse
from mltoolkit.learners.ridge import RidgeProblem

_ROWS, _WIDTHS, _PENALTIES = 1000, (0.25, 1.0, 4.0), (0.03, 0.3, 3.0)


def choose_geometry(kind: str, X: Matrix, targets: Array, groups: Array | None) -> Geometry:
    """The geometry `kind`. For "auto" and wide sparse X, that with the lower leave-one-out error.

    Text is expected if X is non-negative, and the other must win by a standard error: the trial is on a
    sample, and a near tie would otherwise fall differently in each fold.
    """
    check_choice("geometry", kind, ("auto", "plain", "text"))
    if kind != "auto" or not is_wide_and_sparse(X):
        return Geometry.of(X, text=kind == "text")
    sample = np.sort(np.random.default_rng(0).permutation(len(targets))[:_ROWS])
    within = None if groups is None else groups[sample]

    def row_errors(geometry: Geometry) -> Array:
        problem = RidgeProblem(geometry.rows(X[sample]), targets[sample], "squared", None, np.float32, within)
        _, (_, scores) = problem.search(_WIDTHS, _PENALTIES)
        return np.mean((scores - problem.targets) ** 2, axis=1)

    text = bool(X.min() >= 0)
    expected, other = Geometry.of(X, text=text), Geometry.of(X, text=not text)
    gains = row_errors(expected) - row_errors(other)
    return other if gains.mean() > gains.std() / np.sqrt(len(gains)) else expected
