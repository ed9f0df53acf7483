"""The steps of a protocol. Each checks its keys, and at their defaults leaves the fold as it is."""

import zlib
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from mltoolkit.core.types import Array
from mltoolkit.core.unknown import has_unknown
from mltoolkit.core.validation import check_choice, check_count, check_flag
from mltoolkit.evaluation._dense import Densifier, check_size
from mltoolkit.evaluation.fold import Fold, Step
from mltoolkit.kernels.threads import serial_blas

_WIDEST_SPARSE_PCA = 10_000


@dataclass
class MissingLabels(Step):
    """Corrupt the training labels; a larger `share` corrupts the same entries and more.

    "hide_positives" sets that share of the positive entries to 0, the usual meaning of missing labels.
    "read_as_positive" sets that share of known entries to 1, which is how the LDFM paper's Table 3 behaves.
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
        entries = np.random.default_rng(fold.seed).permutation(np.flatnonzero(Y > 0 if hide else Y == Y))
        Y.flat[entries[: round(self.share * len(entries))]] = 0 if hide else 1
        return replace(fold, Y_train=Y)


@dataclass
class LabelNoise(Step):
    """Flip this share of the known training labels; a larger `share` flips the same entries and more."""

    share: float

    def __post_init__(self) -> None:
        _check_share("protocol.noise", self.share, but=1)

    def __call__(self, fold: Fold) -> Fold:
        if not self.share:
            return fold
        Y = fold.Y_train.copy()
        known = np.flatnonzero(Y == Y)
        entries = known[_drawn(self.share, len(known), fold, "noise")]
        Y.flat[entries] = Y.flat[entries] == 0
        return replace(fold, Y_train=Y)


@dataclass
class SinglePositive(Step):
    """Keep one of each training row's labels, and read its others as 0."""

    wanted: bool

    def __post_init__(self) -> None:
        check_flag("protocol.single_positive", self.wanted)

    def __call__(self, fold: Fold) -> Fold:
        if not self.wanted:
            return fold
        Y = fold.Y_train.copy()
        Y[(Y > 0) & (_places(Y > 0, fold, "single positive") > 0)] = 0
        return replace(fold, Y_train=Y)


@dataclass
class Candidates(Step):
    """Top each training row up to `count` labels with false ones; a larger `count` adds the same and more."""

    count: int | None

    def __post_init__(self) -> None:
        if self.count is not None:
            check_count("protocol.candidates", self.count, least=0)

    def __call__(self, fold: Fold) -> Fold:
        if not self.count:
            return fold
        Y = fold.Y_train.copy()
        lacking = self.count - (Y > 0).sum(axis=1, keepdims=True)
        Y[(Y <= 0) & (_places(Y <= 0, fold, "candidates") < lacking)] = 1
        return replace(fold, Y_train=Y)


@dataclass
class UnknownCells(Step):
    """Hide this share of all cells of the training labels; a larger `share` hides the same and more.

    If `read_as` is "negative", they then become 0, as do those that were unknown in the data.
    """

    share: float
    read_as: str | None

    def __post_init__(self) -> None:
        _check_share("protocol.unknown", self.share, but=1)
        if self.read_as not in (None, "negative"):
            raise ValueError(f"protocol.unknown_as must be null or negative, got {self.read_as!r}")

    def __call__(self, fold: Fold) -> Fold:
        Y = fold.Y_train
        if self.share:
            Y = Y.astype(np.float64)
            Y.flat[_drawn(self.share, Y.size, fold, "unknown")] = np.nan
        if self.read_as and has_unknown(Y):
            Y = (Y > 0).astype(np.int64)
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
        check_flag("protocol.dense", self.wanted)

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


def _places(cells: Array, fold: Fold, purpose: str) -> Array:
    """Each cell's place in a random order of its row, in which the marked `cells` come first."""
    lots = _drawn(1, cells.size, fold, purpose).reshape(cells.shape)
    return np.where(cells, lots, cells.size).argsort(axis=1).argsort(axis=1)


def _drawn(share: float, count: int, fold: Fold, purpose: str) -> Array:
    """A share of `count` places. Each step and split has its own draw, which the spread then includes."""
    test_rows = np.asarray(fold.origin.split[1] if fold.origin else [], "<i8")
    entropy = [fold.seed, zlib.crc32(purpose.encode()), zlib.crc32(test_rows.tobytes())]
    return np.random.default_rng(entropy).permutation(count)[: round(share * count)]
