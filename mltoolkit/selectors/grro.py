"""GRRO."""

import warnings
from dataclasses import KW_ONLY

import numpy as np

from mltoolkit.core.declaring import estimator_class
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_count, check_memory, check_positive
from mltoolkit.features.labels import cosines
from mltoolkit.kernels import lapack
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.selectors.base import constant_last, on_six_features
from mltoolkit.selectors.information import CountingSelector


@estimator_class(on_six_features("GRRO(n_features=2)"))
class GRRO(CountingSelector):
    """Feature selection by global relevance and redundancy optimisation.

    C holds the mutual information of each feature with each label, G that of every two features, and R is
    one minus the cosine between labels. The weights Z solve, without iteration::

        (I + αG)Z + βZR = C

    Where the authors' program differs from their paper, this follows the program: G's diagonal is 1, the
    cosine is of 0/1 labels, and a feature's score is the signed sum of its weights. R is not positive
    semidefinite, so a large β makes Z a saddle point, which gives a warning. That warning, leaving two-valued
    features uncut, and putting constant ones last are our reconstruction.

    Parameters
    ----------
    alpha : float, default=100.0
        α, the weight of the features' redundancy. The defaults are those of the authors' example.
    beta : float, default=0.1
        β, the weight of the labels' correlation.
    per_label : int, default=None
        If given, each label keeps only so many of its largest weights, and ties with them. This is GRRO-LS.
    memory_mb : float, default=2048
        The budget in MB for the matrices of features × features and labels × labels. More is refused.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features_in_, n_labels)
        Z.
    scores_ : ndarray of shape (n_features_in_,)
        The sums of Z's rows. Constant features get a score below all others.
    n_labels_ : int
        The number of labels.

    References
    ----------
    Zhang, Lin, Jiang, Li, Tang and Tan (2020), "Multi-label feature selection via global relevance and
    redundancy optimization".
    """

    n_features: int | None = 100
    _: KW_ONLY
    alpha: float = 100.0
    beta: float = 0.1
    per_label: int | None = None
    n_bins: int = 2
    memory_mb: float = MEMORY_MB
    n_jobs: int | None = -1

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_positive("alpha", self.alpha, or_zero=True)
        check_positive("beta", self.beta, or_zero=True)
        if self.per_label is not None:
            check_count("per_label", self.per_label)
        d, q = X.shape[1], Y.shape[1]
        what, size = f"GRRO on {d} features and {q} labels", 24 * (d + q) ** 2 + 8 * Y.size
        check_memory(what, size, self.memory_mb, "drop rare features or labels first")
        tables = self._tables(X)
        redundancy = np.ascontiguousarray(tables.information(tables.features, d))
        np.fill_diagonal(redundancy, 1)
        Z = self._solve(redundancy, np.nan_to_num(1 - cosines(Y)), tables.information(Y.T.__getitem__, q).T)
        if self.per_label is not None:
            Z[np.sort(Z, axis=0)[-min(self.per_label, d)] > Z] = 0
        self.coef_, self.n_labels_ = Z, q
        return constant_last(Z.sum(axis=1), X)

    def _solve(self, G: Array, R: Array, C: Array) -> Array:
        (g, U), (r, V) = lapack.eigh(G), lapack.eigh(R)
        divisors = 1 + self.alpha * g[:, None] + self.beta * r
        if (divisors <= 0).any():
            message = "GRRO keeps its equation's solution, which at this alpha and beta is a saddle point"
            warnings.warn(message, stacklevel=2)
        return U @ (U.T @ C @ V / np.where(abs(divisors) > 1e-12, divisors, np.inf)) @ V.T

    def _declare(self, has: Shapes) -> None:
        has.floats(coef_="d q")
