"""LDFM."""

from dataclasses import KW_ONLY

import numpy as np
from scipy import linalg
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_array, check_is_fitted

from mltoolkit.core.declaring import documented, estimator_class
from mltoolkit.core.scales import excess_spreads, warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import (
    check_choice,
    check_count,
    check_features,
    check_labels,
    check_memory,
    check_positive,
    labels_and_known,
)
from mltoolkit.diagnostics import Diagnostics, Part
from mltoolkit.kernels.centred import Centred
from mltoolkit.kernels.rows import dense
from mltoolkit.kernels.threads import MEMORY_MB
from mltoolkit.selectors.base import ROUNDING, Selector
from mltoolkit.selectors.ldfm_solver import PrincipalAxes, alternate, label_step, times_jaccard

_CODINGS = ("signed", "binary")
_EXAMPLES = 8
_GRADED = 1e3
"""With a column this many times too wide, XᵀX keeps too few digits of the other directions."""
_CAPTIONS = {
    "reconstruction": "Mean squared error ↓ of the features, decoded from the training rows' own labels "
    "(logical), their numerical labels (predicted) and the test rows' labels (test), or set to their mean",
    "examples": "Test images, and what is decoded from their numerical labels",
}


@estimator_class()
class LDFM(Selector):
    """Discriminative features from the multi-label dual space.

    One matrix W encodes the features as numerical labels Z, and decodes them again. On centred X, LDFM
    minimises Eq. 3 over W and Z in turn::

        ‖X − ZW‖² + λ‖XWᵀ − Z‖²

    It starts from Z = YC, where C holds the labels' Jaccard indices (Eq. 1). A feature's score is the length
    of its column of W. Singular systems get the minimum-norm solution.

    The labels enter only through the start: with more iterations W tends to the leading principal axes.

    Parameters
    ----------
    lam : float, default=1.0
        λ, the weight of the encoder's error.
    max_iter : int, default=10
        The number of iterations. All are run.
    coding : {"signed", "binary"}, default="signed"
        Whether Y is ±1 or 0/1, in the start and in the logical errors. The default is a departure: the
        paper's text says 0/1, but only ±1 comes near its Table 2.
    memory_mb : float, default=2048
        The budget in MB for the one decomposition, of size min(n_samples, n_features), and for the numerical
        labels. A larger problem is refused.

    Attributes
    ----------
    components_ : ndarray of shape (n_labels, n_features_in_)
        W.
    mean_ : ndarray of shape (n_features_in_,)
        The mean of the training rows.
    objective_ : ndarray of shape (max_iter,)
        Eq. 3 after each iteration.
    n_iter_ : int
        The number of iterations run.
    scores_ : ndarray of shape (n_features_in_,)
        The lengths of the columns of W.

    See Also
    --------
    LDFMPlus : Holds the numerical labels to the real ones.
    ShuffledLabels : Shows how much a selector uses the labels.

    References
    ----------
    Braytee and Liu, "Learning Discriminative Features using Multi-label Dual Space".

    Examples
    --------
    >>> from mltoolkit import LDFM, datasets
    >>> data = datasets.load("digits")
    >>> selector = LDFM(n_features=20).fit(data.X, data.Y)
    >>> selector.transform(data.X[:5]).shape
    (5, 20)
    >>> selector.encode(data.X[:5]).shape
    (5, 10)
    >>> errors = selector.reconstruction_errors(data.X, data.Y)
    >>> print(f"{errors['predicted']:.2f}, against {errors['mean']:.2f} for the mean")
    0.02, against 0.06 for the mean
    """

    n_features: int | None = 100
    _: KW_ONLY
    lam: float = 1.0
    max_iter: int = 10
    coding: str = "signed"
    memory_mb: float = MEMORY_MB

    def _rank(self, X: Matrix, Y: Array) -> Array:
        check_positive("lam", self.lam)
        check_count("max_iter", self.max_iter)
        check_choice("coding", self.coding, _CODINGS)
        warn_of_scales(self, X)
        excess = excess_spreads(X)
        graded = excess.max() > _GRADED
        self._check_memory(len(Y), X.shape[1], Y.shape[1], graded)
        centred, start = Centred(X), times_jaccard(self._coded(Y), Y)
        axes = PrincipalAxes.of_graded(X, centred, excess) if graded else PrincipalAxes.of(centred)
        W, self.objective_ = alternate(start, axes, self.lam, self.max_iter)
        self.components_, self.mean_, self.n_iter_ = axes.to_features(W), centred.mean, self.max_iter
        lengths = np.linalg.norm(self.components_, axis=0)
        return np.where(lengths > ROUNDING * lengths.max(), lengths, 0)  # the rest is noise

    def _check_memory(self, n: int, d: int, q: int, graded: bool) -> None:
        size, rank = min(n, d), min(n, q)
        for_axes = 32 * size * (d if graded else size)
        for_labels = 32 * n * q + 48 * rank * (rank + size) + 8 * q * (size + d)
        what = f"LDFM's {size} × {size} decomposition with {q} labels"
        remedy = "scale the features" if graded and d > n else "use fewer rows or labels"
        check_memory(what, for_axes + for_labels, self.memory_mb, remedy)

    def _coded(self, Y: Array) -> Array:
        return np.where(Y, 1.0, -1.0 if self.coding == "signed" else 0.0)

    def _centred(self, X: Matrix) -> Centred:
        check_is_fitted(self)
        return Centred(check_features(self, X, reset=False), self.mean_)

    @documented()
    def encode(self, X: Matrix) -> Array:
        """Turn features into numerical labels.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            (X − mean) Wᵀ.
        """
        return self._centred(X).times(self.components_.T)

    @documented()
    def decode(self, Z: Matrix) -> Array:
        """Turn numerical labels back into features.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            ZW + mean.
        """
        check_is_fitted(self)
        Z = check_array(Z, dtype=np.float64, input_name="Z")
        if Z.shape[1] != len(self.components_):
            raise ValueError(f"Z has {Z.shape[1]} columns, but there are {len(self.components_)} labels")
        return Z @ self.components_ + self.mean_

    @documented()
    def reconstruction_errors(self, X: Matrix, Y: Matrix) -> dict[str, float]:
        """Measure how well the features are decoded, as the paper's Table 2 does.

        Parameters
        ----------
        Y : {array-like, sparse matrix} of shape (n_samples, n_labels)
            Their labels, as 0/1, ±1 or booleans. A vector is one label.

        Returns
        -------
        dict of str to float
            The mean squared error per entry of X when it is decoded from its own labels ("logical"), decoded
            from the numerical labels of Eq. 5 ("predicted"), or replaced by the training mean ("mean").
        """
        centred, W, Y = self._centred(X), self.components_, check_labels(Y)
        if Y.shape != (centred.n, len(W)):
            raise ValueError(f"Y has shape {Y.shape}, but {(centred.n, len(W))} was expected")
        encoded, total = centred.times(W.T), centred.column_squares().sum()
        basis = linalg.svd(W, full_matrices=False)[0]  # in it, no matrix is labels × labels if they are many
        encoded, W = encoded @ basis, basis.T @ W
        codes = {
            "logical": self._coded(Y) @ basis,
            "predicted": encoded @ label_step(W, self.lam),
            "mean": 0 * encoded,
        }
        errors = {name: total + np.sum(Z * (Z @ (W @ W.T) - 2 * encoded)) for name, Z in codes.items()}
        return {name: max(float(error), 0.0) / (centred.n * centred.d) for name, error in errors.items()}

    @documented()
    def diagnostics(self, train: Part, test: Part) -> Diagnostics:
        """Say what a run should record about this fit.

        Returns
        -------
        Diagnostics
            The objective, the reconstruction errors, and a few test rows with what is decoded from them.
        """
        errors, (Y, known) = self.reconstruction_errors(*train), labels_and_known(test[1])
        whole = np.arange(len(Y)) if known is None else np.flatnonzero(known.all(axis=1))
        if len(whole):  # a row is decoded from all its labels
            errors["test"] = self.reconstruction_errors(_safe_indexing(test[0], whole), Y[whole])["logical"]
        rows = test[0][:_EXAMPLES]
        return Diagnostics(
            curves={"objective": self.objective_},
            errors={f"reconstruction_{kind}": error for kind, error in errors.items()},
            examples={"original": dense(rows), "decoded": self.decode(self.encode(rows))},
            captions=dict(_CAPTIONS),
        )

    def _declare(self, has: Shapes) -> None:
        has.floats(components_="q d", mean_="d")
