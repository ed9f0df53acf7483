"""Steps turn a fold into another. Each learns from the training rows alone."""

from dataclasses import replace
from numbers import Real

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from mltoolkit._validation import check_choice
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import HoldOut
from mltoolkit.kernels.threads import serial_blas

MEANINGS = ("hide_positives", "read_as_positive")
_WIDEST_SPARSE_PCA = 10_000


def check_variations(pca: float | None, missing: float, meaning: str) -> None:
    check_choice("protocol.meaning", meaning, MEANINGS)
    if not isinstance(missing, Real) or not 0 <= missing < 1:
        raise ValueError(f"protocol.missing must be a share in [0, 1), got {missing!r}")
    if pca is not None and not (isinstance(pca, float) and 0 < pca < 1):
        raise ValueError(f"protocol.pca must be null or a share of the variance such as 0.95, got {pca!r}")


def with_missing(fold: Fold, share: float, meaning: str) -> Fold:
    """Corrupt the training labels; a larger `share` corrupts the same entries and more.

    "hide_positives" sets that share of the positive entries to 0, the usual meaning of missing labels.
    "read_as_positive" sets that share of all entries to 1, which is how the LDFM paper's Table 3 behaves.
    """
    if not share:
        return fold
    Y, hide = fold.Y_train.copy(), meaning == "hide_positives"
    entries = np.random.default_rng(fold.seed).permutation(np.flatnonzero(Y) if hide else Y.size)
    Y.flat[entries[: round(share * len(entries))]] = 0 if hide else 1
    return replace(fold, Y_train=Y)


def with_pca(fold: Fold, variance: float | None) -> Fold:
    """Replace the features by the principal components that keep this share of the `variance`."""
    if variance is None:
        return fold
    d, is_sparse = fold.X_train.shape[1], sparse.issparse(fold.X_train)
    if is_sparse and d > _WIDEST_SPARSE_PCA:
        raise ValueError(f"PCA of this sparse set needs a {d} × {d} matrix; use protocol.pca=null")
    pca = PCA(variance, svd_solver="covariance_eigh" if is_sparse else "full")
    with serial_blas():
        fold = fold.transformed(pca)
    names = [f"component_{j + 1}" for j in range(pca.n_components_)]
    return replace(fold, feature_names=names, image_shape=None)


def validation_part(fold: Fold) -> Fold:
    """A fold made of the training rows alone, with a quarter of them as its test part."""
    return fold.inner(HoldOut(repeats=1, train_share=0.75)(fold.Y_train, None, fold.seed)[0])
