"""The steps of a protocol. Each turns a fold into another, and learns from its training rows alone.

Where a step takes a share or a count, a larger one touches the same cells or rows, and more.
"""

import zlib
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from mltoolkit.core.types import Array
from mltoolkit.core.unknown import has_unknown
from mltoolkit.evaluation._dense import Densifier, check_size
from mltoolkit.evaluation.fold import Fold, cached
from mltoolkit.kernels.threads import serial_blas

_WIDEST_SPARSE_PCA = 10_000


def missing_labels(fold: Fold, share: float, meaning: str) -> Fold:
    """Corrupt the training labels.

    "hide_positives" sets that share of the positive entries to 0, the usual meaning of missing labels.
    "read_as_positive" sets that share of known entries to 1, which is how the LDFM paper's Table 3 behaves.
    """
    Y, hide = fold.Y_train.copy(), meaning == "hide_positives"
    entries = np.random.default_rng(fold.seed).permutation(np.flatnonzero(Y > 0 if hide else Y == Y))
    Y.flat[entries[: round(share * len(entries))]] = 0 if hide else 1
    return replace(fold, Y_train=Y)


def label_noise(fold: Fold, share: float) -> Fold:
    """Flip this share of the known training labels."""
    Y = fold.Y_train.copy()
    known = np.flatnonzero(Y == Y)
    entries = known[_drawn(share, len(known), fold, "noise")]
    Y.flat[entries] = Y.flat[entries] == 0
    return replace(fold, Y_train=Y)


def single_positive(fold: Fold, _: bool) -> Fold:
    """Keep one of each training row's labels, and read its others as 0."""
    Y = fold.Y_train.copy()
    Y[(Y > 0) & (_places(Y > 0, fold, "single positive") > 0)] = 0
    return replace(fold, Y_train=Y)


def candidates(fold: Fold, count: int) -> Fold:
    """Top each training row up to `count` labels with false ones."""
    Y = fold.Y_train.copy()
    lacking = count - (Y > 0).sum(axis=1, keepdims=True)
    Y[(Y <= 0) & (_places(Y <= 0, fold, "candidates") < lacking)] = 1
    return replace(fold, Y_train=Y)


def unknown_cells(fold: Fold, share: float) -> Fold:
    """Hide this share of all cells of the training labels."""
    Y = fold.Y_train.astype(np.float64)
    Y.flat[_drawn(share, Y.size, fold, "unknown")] = np.nan
    return replace(fold, Y_train=Y)


def unknown_as_negative(fold: Fold, _: str) -> Fold:
    """Read the unknown cells of the training labels as 0."""
    return replace(fold, Y_train=(fold.Y_train > 0).astype(np.int64)) if has_unknown(fold.Y_train) else fold


def fewer_rows(fold: Fold, share: float) -> Fold:
    """Keep this share of the training rows, or of their groups."""
    units = np.arange(len(fold.Y_train)) if fold.groups is None else fold.groups
    distinct = np.unique(units)
    rows = np.flatnonzero(np.isin(units, distinct[_drawn(share, len(distinct), fold, "rows")]))
    if len(rows) < 2:
        raise ValueError(f"protocol.train_share={share} leaves {len(rows)} of {len(units)} training rows")
    return fold.trained_on(rows)


def dense_features(fold: Fold, _: bool) -> Fold:
    """Store sparse features as arrays. The numbers stay the same."""
    if not sparse.issparse(fold.X_train):
        return fold
    check_size(len(fold.Y_train) + len(fold.Y_test), fold.X_train.shape[1])
    return fold.transformed(Densifier())


@cached
def principal_components(fold: Fold, share: float) -> Fold:
    """Replace the features by the principal components that keep this share of the variance."""
    d, is_sparse = fold.X_train.shape[1], sparse.issparse(fold.X_train)
    if is_sparse and d > _WIDEST_SPARSE_PCA:
        raise ValueError(f"PCA of this sparse set needs a {d} × {d} matrix; use protocol.pca=null")
    pca = PCA(share, svd_solver="covariance_eigh" if is_sparse else "full")
    with serial_blas():
        fold = fold.transformed(pca)
    names = [f"component_{j + 1}" for j in range(pca.n_components_)]
    return replace(fold, feature_names=names, image_shape=None, origin=None)


def _places(cells: Array, fold: Fold, purpose: str) -> Array:
    """Each cell's place in a random order of its row, in which the marked `cells` come first."""
    lots = _drawn(1, cells.size, fold, purpose).reshape(cells.shape)
    return np.where(cells, lots, cells.size).argsort(axis=1).argsort(axis=1)


def _drawn(share: float, count: int, fold: Fold, purpose: str) -> Array:
    """A share of `count` places. Each step and split has its own draw, which the spread then includes."""
    test_rows = np.asarray(fold.origin.split[1] if fold.origin else [], "<i8")
    entropy = [fold.seed, zlib.crc32(purpose.encode()), zlib.crc32(test_rows.tobytes())]
    return np.random.default_rng(entropy).permutation(count)[: round(share * count)]
