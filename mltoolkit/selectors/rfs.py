"""RFS."""

import numpy as np
from scipy import sparse

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_memory, check_positive
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.learners.least_squares import Ridge, by_density, working_bytes
from mltoolkit.learners.trainers import with_columns
from mltoolkit.selectors.base import Selector, constant_last
from mltoolkit.selectors.reweighting import Rounds, row_weights, total_length, until_converged


class RFS(Selector):
    """Robust feature selection by joint ℓ₂,₁ norms.

    With 0/1 labels, a constant column appended to X, and ‖·‖₂,₁ the sum of the lengths of a matrix's rows,
    reweighted least squares minimises::

        ‖XW − Y‖₂,₁ + γ‖W‖₂,₁

    Nothing is scaled, so the ranking depends on the features' units.

    We have not seen the paper, which is about data with one class per row. The objective is that of two
    third-party programs; the coding of the labels, the intercept and the stopping rule are reconstruction.

    Parameters
    ----------
    n_features : int or None, default=100
        How many features ``transform`` keeps. It keeps all if this is None or there are fewer.
    gamma : float, default=1.0
        γ, the weight of the sparsity.
    max_iter : int, default=100
        The most rounds of reweighting.
    tol : float, default=1e-5
        The fit stops once a round lowers the objective by no more than this share.
    memory_mb : float, default=2048
        The budget in MB for a square system as large as the smaller side of X, and for the weights. A larger
        problem is refused.
    n_jobs : int or None, default=-1
        The number of threads; -1 means all cores. It never changes the result.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features_in_, n_labels)
        W, without the row of the constant.
    intercept_ : ndarray of shape (n_labels,)
        That row. It is penalised like the others.
    objective_ : ndarray of shape (n_iter_,)
        The objective after each round.
    n_iter_ : int
        The number of rounds run.
    scores_ : ndarray of shape (n_features_in_,)
        The lengths of W's rows. Constant features get a score below all others.
    order_ : ndarray of shape (n_features_in_,)
        The features, best first.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The features' names, if X had column names that are all strings.

    References
    ----------
    Nie, Huang, Cai and Ding (2010), "Efficient and robust feature selection via joint ℓ2,1-norms
    minimization".

    Examples
    --------
    Two of six features decide the labels here.

    >>> import numpy as np
    >>> from mltoolkit import RFS
    >>> X = np.random.RandomState(0).normal(size=(200, 6))
    >>> RFS(n_features=2).fit(X, X[:, [1, 4]] > 0).get_support(indices=True)
    array([1, 4])
    """

    def __init__(
        self,
        n_features: int | None = 100,
        *,
        gamma: float = 1.0,
        max_iter: int = 100,
        tol: float = 1e-5,
        memory_mb: float = MEMORY_MB,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_features = n_features
        self.gamma = gamma
        self.max_iter = max_iter
        self.tol = tol
        self.memory_mb = memory_mb
        self.n_jobs = n_jobs

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_positive("gamma", self.gamma)
        what = f"RFS on {X.shape[0]} rows, {X.shape[1]} features and {Y.shape[1]} labels"
        check_memory(what, working_bytes(X, Y.shape[1]), self.memory_mb, "drop rare features or labels first")
        design = with_columns(by_density(X), np.ones((len(Y), 1)))
        W, self.objective_ = until_converged(self._rounds(design, Y), self)
        self.coef_, self.intercept_, self.n_iter_ = W[:-1], W[-1], len(self.objective_)
        return constant_last(np.linalg.norm(self.coef_, axis=1), X)

    def _rounds(self, X: Matrix, Y: Array) -> Rounds:
        """Scaling the rows and the columns turns each weighted problem into a plain ridge regression."""
        rows, columns = np.ones((X.shape[0], 1)), np.ones(X.shape[1])
        while True:
            scaled = X * rows * columns
            scaled = sparse.csr_array(scaled) if sparse.issparse(X) else scaled
            W = columns[:, None] * Ridge(scaled, self.gamma, self.n_jobs).weights(rows * Y)
            residuals = X @ W - Y
            yield W, total_length(residuals) + self.gamma * total_length(W)
            rows, columns = row_weights(residuals)[:, None] ** 0.5, row_weights(W) ** -0.5

    def _declare(self, has: Shapes) -> None:
        has.floats(coef_="d q", intercept_="q")
