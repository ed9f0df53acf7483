"""The steps of a protocol. Each checks its keys, and at their defaults leaves the fold as it is."""

import zlib
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_choice
from mltoolkit.evaluation._dense import Densifier, check_size
from mltoolkit.evaluation.fold import Fold, Step
from mltoolkit.kernels.threads import serial_blas

_WIDEST_SPARSE_PCA = 10_000


@dataclass
class MissingLabels(Step):
    """Corrupt the training labels; a larger `share` corrupts the same entries and more.

    "hide_positives" sets that share of the positive entries to 0, the usual meaning of missing labels.
    "read_as_positive" sets that share of all entries to 1, which is how the LDFM paper's Table 3 behaves.
    """

    share: float
    meaning: str

    def __post_init__(self) -> None:
        check_choice("protocol.meaning", self.meaning, ("hide_positives", "read_as_positive"))
        _check_share("protocol.missing", self.share, but=1)

    def __call__(self, fold: Fold) -> Fold:
        if not self.share:
            return fold
        Y, hide = fold.Y_train.copy(), self.meaning == "hide_positives"
        entries = np.random.default_rng(fold.seed).permutation(np.flatnonzero(Y) if hide else Y.size)
        Y.flat[entries[: round(self.share * len(entries))]] = 0 if hide else 1
        return replace(fold, Y_train=Y)


@dataclass
class LabelNoise(Step):
    """Flip this share of the training labels' entries; a larger `share` flips the same entries and more."""

    share: float

    def __post_init__(self) -> None:
        _check_share("protocol.noise", self.share, but=1)

    def __call__(self, fold: Fold) -> Fold:
        if not self.share:
            return fold
        Y = fold.Y_train.copy()
        entries = _drawn(self.share, Y.size, fold, "noise")
        Y.flat[entries] = Y.flat[entries] == 0
        return replace(fold, Y_train=Y)


@dataclass
class FewerRows(Step):
    """Keep this share of the training rows, or of their groups; a larger `share` keeps the same and more."""

    share: float

    def __post_init__(self) -> None:
        _check_share("protocol.train_share", self.share, but=0)

    def __call__(self, fold: Fold) -> Fold:
        if self.share == 1:
            return fold
        units = np.arange(len(fold.Y_train)) if fold.groups is None else fold.groups
        distinct = np.unique(units)
        rows = np.flatnonzero(np.isin(units, distinct[_drawn(self.share, len(distinct), fold, "rows")]))
        if len(rows) < 2:
            raise ValueError(
                f"protocol.train_share={self.share} leaves {len(rows)} of {len(units)} training rows"
            )
        return fold.trained_on(rows)


@dataclass
class DenseFeatures(Step):
    """Store sparse features as arrays. The numbers stay the same."""

    wanted: bool

    def __post_init__(self) -> None:
        if not isinstance(self.wanted, bool):
            raise ValueError(f"protocol.dense must be true or false, got {self.wanted!r}")

    def __call__(self, fold: Fold) -> Fold:
        if not self.wanted or not sparse.issparse(fold.X_train):
            return fold
        check_size(len(fold.Y_train) + len(fold.Y_test), fold.X_train.shape[1])
        return fold.transformed(Densifier())


@dataclass
class PrincipalComponents(Step):
    """Replace the features by the principal components that keep this `share` of the variance."""

    share: float | None
    keeps_features = False

    def __post_init__(self) -> None:
        if self.share is not None and not (isinstance(self.share, float) and 0 < self.share < 1):
            raise ValueError(
                f"protocol.pca must be null or a share of the variance such as 0.95, got {self.share!r}"
            )

    def may_be_cached(self, fold: Fold) -> bool:
        return self.share is not None

    def __call__(self, fold: Fold) -> Fold:
        if self.share is None:
            return fold
        d, is_sparse = fold.X_train.shape[1], sparse.issparse(fold.X_train)
        if is_sparse and d > _WIDEST_SPARSE_PCA:
            raise ValueError(f"PCA of this sparse set needs a {d} × {d} matrix; use protocol.pca=null")
        pca = PCA(self.share, svd_solver="covariance_eigh" if is_sparse else "full")
        with serial_blas():
            fold = fold.transformed(pca)
        names = [f"component_{j + 1}" for j in range(pca.n_components_)]
        return replace(fold, feature_names=names, image_shape=None, origin=None)


def _check_share(name: str, share: float, but: int) -> None:
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= share <= 1 or share == but:
        raise ValueError(f"{name} must be a share in {'[0, 1)' if but else '(0, 1]'}, got {share!r}")


def _drawn(share: float, count: int, fold: Fold, purpose: str) -> Array:
    """A share of `count` places. Each step and split has its own draw, which the spread then includes."""
    test_rows = np.asarray(fold.origin.split[1] if fold.origin else [], "<i8")
    entropy = [fold.seed, zlib.crc32(purpose.encode()), zlib.crc32(test_rows.tobytes())]
    return np.random.default_rng(entropy).permutation(count)[: round(share * count)]
