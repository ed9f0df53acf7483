"""LDFMPlus, the toolkit's own selector."""

from dataclasses import KW_ONLY

import numpy as np
from scipy import linalg
from sklearn.utils.validation import check_array, check_is_fitted

from mltoolkit.core.declaring import documented, estimator_class
from mltoolkit.core.scales import warn_of_scales
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.core.validation import check_features, check_positive
from mltoolkit.kernels.centred import Centred
from mltoolkit.kernels.rows import dense
from mltoolkit.learners.targets import filled, signed
from mltoolkit.selectors.base import Greedy, on_six_features

_FAR = 30


@estimator_class(on_six_features("LDFMPlus(n_features=2)"))
class LDFMPlus(Greedy):
    """Features chosen one by one for an encoder whose code must stay the labels. This method is ours.

    LDFM lets its numerical labels drift, and so forgets the real ones. Here the encoder may use only the
    chosen features S and is held to the labels. With X and Y centred, each step adds the feature that most
    lowers::

        min over W of ‖X_S W − Y‖² + λ‖W‖²

    A feature that repeats chosen ones adds little, so it waits. There are max(100, n_features) steps, or as
    many as X has columns, after which the rest follow by their last gain. No matrix of features × features
    is formed. Only the known cells of Y count, through one fit that all labels share.

    Parameters
    ----------
    lam : float, default=0.5
        λ, as a multiple of the mean squared length of a column. It favours features of large variance, which
        are the ones that distances notice.

    Attributes
    ----------
    mean_ : ndarray of shape (n_features_in_,)
        The mean of the training rows.
    objective_ : ndarray of shape (n_steps,)
        The loss after each step.
    scores_ : ndarray of shape (n_features_in_,)
        Numbers that only count down along ``order_``.

    See Also
    --------
    LDFM : The published method.

    Examples
    --------
    >>> selector.encode([[0, 2, 0, 0, -2, 0]]) > 0
    array([[ True, False]])
    """

    n_features: int | None = 100
    _: KW_ONLY
    lam: float = 0.5

    takes_unknown_labels = True

    def _rank(self, X: Matrix, Y: Array, known: Array | None = None) -> Array:
        check_positive("lam", self.lam)
        centred, d = Centred(X), X.shape[1]
        squares = centred.column_squares()
        ridge = self.lam * _typical(squares)
        if ridge > self.lam * _FAR * np.quantile(squares, 0.75, method="lower"):  # too many to hold back
            warn_of_scales(self, X)
        signs = filled(signed(Y, known))
        if known is None:
            targets = Y - Y.mean(axis=0)
        else:  # a label's gains count by its known rows, as they would in a fit on those alone
            targets = (signs - signs.mean(axis=0)) / 2 * np.sqrt(known.mean(axis=0))
        order, self.objective_ = _forward(centred, targets, ridge, min(d, self._chosen_in_turn))
        chosen = np.sort(order[: min(len(self.objective_), self.n_features or d)])
        self._fit_coder(X, centred, signs, chosen, ridge)
        return (d - np.argsort(order)).astype(np.float64)

    def _fit_coder(self, X: Matrix, centred: Centred, signs: Array, chosen: Array, ridge: float) -> None:
        inputs = dense(X[:, chosen]) - centred.mean[chosen]
        self.mean_, self._label_mean, self._chosen = centred.mean, signs.mean(axis=0), chosen
        self._encoder = np.linalg.solve(inputs.T @ inputs + ridge * np.eye(len(chosen)), inputs.T @ signs)
        self._decoder = centred.transposed_times(linalg.pinv(inputs @ self._encoder, rtol=1e-10).T).T

    @documented()
    def encode(self, X: Matrix) -> Array:
        """Turn the chosen features into numerical labels.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            The numerical labels, in which positive means relevant.
        """
        check_is_fitted(self)
        X = check_features(self, X, reset=False)
        return (dense(X[:, self._chosen]) - self.mean_[self._chosen]) @ self._encoder + self._label_mean

    @documented()
    def decode(self, Z: Matrix) -> Array:
        """Estimate all features from numerical labels.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The least-squares estimate.
        """
        check_is_fitted(self)
        Z = check_array(Z, dtype=np.float64, input_name="Z")
        if Z.shape[1] != len(self._decoder):
            raise ValueError(f"Z has {Z.shape[1]} columns, but there are {len(self._decoder)} labels")
        return (Z - self._label_mean) @ self._decoder + self.mean_

    def _declare(self, has: Shapes) -> None:
        has.floats(mean_="d", _label_mean="q", _encoder="k q", _decoder="q d")
        has.indices("d", _chosen="k")


def _typical(squares: Array) -> float:
    """Their mean, with each held to 30 times the ninth decile: one stray value must not set λ for all."""
    if not squares.any():
        return 1.0
    return float(np.minimum(squares, _FAR * np.quantile(squares[squares > 0], 0.9, method="lower")).mean())


def _forward(X: Centred, targets: Array, ridge: float, steps: int) -> tuple[Array, Array]:
    """A pivoted Cholesky factorisation of XᵀX + λI, whose pivot is the feature of the largest gain."""
    cross, lengths = X.transposed_times(targets), X.column_squares() + ridge
    factor, gained = np.zeros((steps, X.d)), []
    chosen: list[int] = []
    for step in range(steps + 1):
        gains = np.einsum("ij,ij->i", cross, cross) / lengths
        gains[chosen] = -1
        if step == steps:
            break
        best = int(gains.argmax())
        products = X.transposed_times(X.times(np.eye(1, X.d, best).T))[:, 0]
        factor[step] = (products - factor[:step, best] @ factor[:step]) / np.sqrt(lengths[best])
        cross -= np.outer(factor[step], cross[best] / np.sqrt(lengths[best]))
        lengths = np.maximum(lengths - factor[step] ** 2, ridge)
        chosen.append(best)
        gained.append(gains[best])
    rest = np.argsort(-gains, kind="stable")[: X.d - steps]
    return np.r_[chosen, rest], np.sum(targets**2) - np.cumsum(gained)
