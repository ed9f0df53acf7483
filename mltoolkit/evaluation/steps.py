"""Steps turn a fold into another. Each learns from the training rows alone."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from numbers import Real

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_choice
from mltoolkit.evaluation._dense import Densifier, check_size
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import HoldOut, Splitter, divide
from mltoolkit.kernels.threads import serial_blas

MEANINGS = ("hide_positives", "read_as_positive")
QUARTER = HoldOut(repeats=1, train_share=0.75)
_WIDEST_SPARSE_PCA = 10_000


def check_variations(pca: float | None, missing: float, meaning: str) -> None:
    check_choice("protocol.meaning", meaning, MEANINGS)
    _check_share("protocol.missing", missing, but=1)
    if pca is not None and not (isinstance(pca, float) and 0 < pca < 1):
        raise ValueError(f"protocol.pca must be null or a share of the variance such as 0.95, got {pca!r}")


def check_robustness(noise: float, train_share: float) -> None:
    _check_share("protocol.noise", noise, but=1)
    _check_share("protocol.train_share", train_share, but=0)


def _check_share(name: str, share: float, but: int) -> None:
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= share <= 1 or share == but:
        raise ValueError(f"{name} must be a share in {'[0, 1)' if but else '(0, 1]'}, got {share!r}")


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


def with_noise(fold: Fold, share: float) -> Fold:
    """Flip this share of the training labels' entries; a larger `share` flips the same entries and more."""
    if not share:
        return fold
    Y = fold.Y_train.copy()
    entries = _shuffled(Y.size, fold, "noise")[: round(share * Y.size)]
    Y.flat[entries] = Y.flat[entries] == 0
    return replace(fold, Y_train=Y)


def with_fewer_rows(fold: Fold, share: float) -> Fold:
    """Keep this share of the training rows, or of their groups; a larger `share` keeps the same and more."""
    if share == 1:
        return fold
    units = np.arange(len(fold.Y_train)) if fold.groups is None else fold.groups
    distinct = np.unique(units)
    kept = distinct[_shuffled(len(distinct), fold, "rows")[: round(share * len(distinct))]]
    rows = np.flatnonzero(np.isin(units, kept))
    if len(rows) < 2:
        raise ValueError(f"protocol.train_share={share} leaves {len(rows)} of {len(units)} training rows")
    return fold.trained_on(rows)


def _shuffled(count: int, fold: Fold, purpose: str) -> Array:
    """An order of its own for each step and split, so that the spread over splits includes this draw."""
    test_rows = np.asarray(fold.origin.split[1] if fold.origin else [], "<i8")
    entropy = [fold.seed, zlib.crc32(purpose.encode()), zlib.crc32(test_rows.tobytes())]
    return np.random.default_rng(entropy).permutation(count)


def with_dense(fold: Fold, wanted: bool) -> Fold:
    """Store sparse features as arrays. The numbers stay the same."""
    if not wanted or not sparse.issparse(fold.X_train):
        return fold
    check_size(len(fold.Y_train) + len(fold.Y_test), fold.X_train.shape[1])
    return fold.transformed(Densifier())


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
    return replace(fold, feature_names=names, image_shape=None, origin=None)


def inner_parts(fold: Fold, splitter: Splitter) -> Iterator[Fold]:
    """Folds made of the training rows alone."""
    return map(fold.inner, divide(splitter, fold.Y_train, None, fold.seed, fold.groups))


def validation_part(fold: Fold) -> Fold:
    """A fold made of the training rows alone, with a quarter of them as its test part."""
    return next(inner_parts(fold, QUARTER))
