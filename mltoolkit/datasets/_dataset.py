"""The loaded data set."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from mltoolkit.core.groups import group_numbers
from mltoolkit.core.labels import dense_labels
from mltoolkit.core.pictures import pictures
from mltoolkit.core.sparse import check_sparse
from mltoolkit.core.validation import coded_labels, label_array, labels_and_known, unmasked

DenseOrSparse: TypeAlias = np.ndarray | sparse.csr_array

_MOST_HASHED_CELLS = 2**28  # beyond it, the checksum reads only the labels that are not 0
_BLOCK_CELLS = 2**20


class Inputs(NamedTuple):
    """All that a model reads of some rows."""

    X: DenseOrSparse
    raw: dict[str, np.ndarray]  # the columns of text, and those of pictures


Role: TypeAlias = Literal["feature", "nominal", "text", "images", "label", "group", "left out"]
"""What a column becomes. A nominal feature is one 0/1 feature for each of its values."""


class Decision(NamedTuple):
    role: Role
    reason: str
    is_guess: bool = False


class Origin(NamedTuple):
    """How a data set's file was read."""

    options: dict[str, Any] | None = None  # those of `Reading` that were given, and of `Source` for new rows
    width: int | None = None  # the number of columns, if only their places tell them apart
    tags: str | None = None  # the column that the labels came from
    decisions: dict[str, Decision] | None = None  # for each column
    notices: tuple[str, ...] = ()
    in_catalogue: bool = False
    test_file: bool = False  # the user gave one, so its rows are the test part
    groups_guessed: bool = False  # then a split that the user's files state may cut through them


# Arrays have no single truth value, so data sets are compared by checksum, not with ==.
@dataclass(frozen=True, eq=False)
class Dataset:
    """The features and labels of a multi-label data set.

    `load` returns one, and you can build one from your own arrays. Each parameter is kept as a read-only
    attribute of the same name.

    Parameters
    ----------
    X : ndarray or scipy.sparse.csr_array of shape (n_samples, n_features)
        The features. `load` gives float64, as a C-contiguous array or, if the file is sparse, as a CSR
        array. NaN is a missing value.
    Y : ndarray of shape (n_samples, n_labels)
        1 where a row has a label, and 0 where it has not. `load` gives int64. NaN, `pd.NA` or a masked cell
        is unknown; if there is one, the attribute is float64, with NaN there. Sparse labels, such as
        those of `load`, become this array only when it is first asked for; `label_rows` never builds it.
    feature_names : list of str
        The names of the columns of `X`.
    label_names : list of str
        The names of the columns of `Y`.
    name : str
        The catalogue name, or the stem of the file.
    n_train : int or None, default=None
        How many leading rows are the files' own training part. It is None if there is no such split, or
        if this is only one part of it.
    _columns : list, optional
        For `load` alone: the features as the file declared them, before nominal ones were coded.
    scaling : {"auto", "none", "minmax", "standard"}, default="auto"
        How `compare` scales the features. A catalogue set brings its own; `X` itself is not scaled.
    image_shape : tuple of (int, int) or None, default=None
        The height and width, if each row is an image. Only then are example rows stored with results.
    groups : array-like of shape (n_samples,), False or None, default=None
        Each row's group, such as its patient. Every split keeps a group on one side, and copies of a row
        too. `load` gives text. False says that every row stands alone, even a copy; the attribute is None.
    text : dict of str to array-like of shape (n_samples,), optional
        Columns of raw text, by name. They are no part of `X`, which may then have no columns: their terms
        are learned from the training rows of each split, and joined to it there.
    images : dict of str to array-like of shape (n_samples,), optional
        Columns of pictures, by name, as paths or the bytes of files. They are checked at once, and become
        path-like objects that are equal if their content is. Like text, they are no part of `X`.
    weak_labels : ndarray of shape (n_samples, n_labels) or None, default=None
        Imperfect labels, such as candidates, in the form of `Y`. Training rows use them, and test rows `Y`.
    _origin : object, optional
        For `load` alone: how the file was read.
    _rows_stand_alone : bool, default=False
        Set by ``groups=False`` and by the catalogue: splits do not look for copies.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit.datasets import Dataset
    >>> X, Y = np.array([[70.0], [140.0]]), np.array([[1, 0], [0, 1]])
    >>> songs = Dataset(X, Y, ["tempo"], ["calm", "happy"], name="songs", scaling="minmax")
    >>> songs
    Dataset(name='songs', n_train=None, scaling='minmax', image_shape=None)
    >>> songs.checksum == Dataset(X, Y, ["tempo"], ["calm", "happy"], name="copy").checksum
    True
    """

    X: DenseOrSparse = field(repr=False)
    Y: np.ndarray = field(repr=False)
    feature_names: list[str] = field(repr=False)
    label_names: list[str] = field(repr=False)
    name: str
    n_train: int | None = None
    _columns: list[Any] = field(default_factory=list, repr=False)
    scaling: str = field(default="auto", kw_only=True)
    image_shape: tuple[int, int] | None = field(default=None, kw_only=True)
    groups: np.ndarray | None = field(default=None, kw_only=True, repr=False)
    text: dict[str, np.ndarray] = field(default_factory=dict, kw_only=True, repr=False)
    images: dict[str, np.ndarray] = field(default_factory=dict, kw_only=True, repr=False)
    weak_labels: np.ndarray | None = field(default=None, kw_only=True, repr=False)
    _origin: Origin = field(default=Origin(), kw_only=True, repr=False)
    _rows_stand_alone: bool = field(default=False, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        state = vars(self)  # the attributes themselves are read-only
        if sparse.issparse(self.Y):
            state["_sparse_Y"] = _marks(state.pop("Y"))
        elif pd.isna(label_array(unmasked(self.Y))).any():
            state["Y"] = coded_labels(*labels_and_known(self.Y))
        if self.weak_labels is not None:
            state["weak_labels"] = weak = coded_labels(*labels_and_known(self.weak_labels, "weak_labels"))
            if weak.shape != self.label_shape:
                raise ValueError(f"weak_labels has shape {weak.shape}, but Y has {self.label_shape}")
        state["X"] = unmasked(self.X)
        if isinstance(self.groups, bool) and not self.groups:
            state.update(groups=None, _rows_stand_alone=True)
        state["text"] = {name: np.array(each, object) for name, each in self.text.items()}
        for name, texts in self.text.items():
            if texts.shape != self.label_shape[:1] or not all(isinstance(each, str) for each in texts):
                raise ValueError(f"the text {name!r} must hold a string for each row; write none as ''")
        state["images"] = {name: pictures(each) for name, each in self.images.items()}
        for name, each in self.images.items():
            if each.shape != self.label_shape[:1] or name in self.text:
                raise ValueError(f"the images {name!r} must hold a picture for each row, and be no text too")
        if self.groups is not None:
            group_numbers(self.groups, self.label_shape[0])
            state["groups"] = np.asarray(self.groups)

    if not TYPE_CHECKING:  # or any misspelt attribute would pass

        def __getattr__(self, name: str) -> np.ndarray:
            if name != "Y" or (marks := vars(self).get("_sparse_Y")) is None:
                raise AttributeError(f"'Dataset' object has no attribute {name!r}")
            return vars(self).setdefault("Y", dense_labels(marks))

    @property
    def _stored_Y(self) -> Any:
        return vars(self).get("Y", vars(self).get("_sparse_Y"))

    @property
    def _raw(self) -> dict[str, np.ndarray]:
        return self.text | self.images

    def _with(self, **changes: Any) -> Self:
        """`dataclasses.replace`, which itself would build `Y`."""
        return replace(self, **{"Y": self._stored_Y, **changes})

    @property
    def label_shape(self) -> tuple[int, ...]:
        """The shape of `Y`, without building it."""
        return np.shape(self._stored_Y)

    def label_rows(self, rows: slice | np.ndarray = slice(None)) -> sparse.csr_array:
        """Some rows of `Y` as a sparse matrix, without building `Y`.

        Parameters
        ----------
        rows : slice or ndarray, default=slice(None)
            A slice, row numbers or a boolean mask.

        Returns
        -------
        labels : scipy.sparse.csr_array of shape (n_rows, n_labels)
            A float64 copy that stores 1 where a row has a label, NaN where that is unknown, and nothing else.
        """
        Y = self._stored_Y
        return _marks(Y[rows] if sparse.issparse(Y) else np.asarray(Y, np.float64)[rows])

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the content: X, all labels, the names, n_train, groups, text and pictures; no path."""
        X = self.X
        arrays = [X] if isinstance(X, np.ndarray) else [X.indptr, X.indices, X.data]
        layout = [len(arrays), X.shape, self.label_shape, self.feature_names, self.label_names, self.n_train]
        digest = hashlib.sha256(json.dumps(layout).encode())
        for array in chain(arrays, self._hashed_labels()):
            digest.update(np.ascontiguousarray(array, dtype="<f8").data)
        if self.groups is not None:
            digest.update(group_numbers(self.groups, len(self.groups)).astype("<i8").data)
        for name, texts in self.text.items():
            digest.update(json.dumps([name, texts.tolist()]).encode())
        for name, column in self.images.items():
            digest.update(json.dumps(["images", name, [each.digest for each in column]]).encode())
        if self.weak_labels is not None:
            digest.update(b"weak labels" + self.weak_labels.astype("<f8").tobytes())
        if self._rows_stand_alone and not self._origin.in_catalogue:  # it changes the splits
            digest.update(b"rows stand alone")
        return digest.hexdigest()

    def _hashed_labels(self) -> Iterator[np.ndarray]:
        Y, (n, *others) = self._stored_Y, self.label_shape
        if math.prod(self.label_shape) > _MOST_HASHED_CELLS:
            marks = self.label_rows()
            yield from (marks.indptr, marks.indices, marks.data)
        elif sparse.issparse(Y):
            step = _BLOCK_CELLS // max(others[0], 1) + 1
            yield from (Y[start : start + step].toarray() for start in range(0, n, step))
        else:
            yield Y


def _marks(Y: Any) -> sparse.csr_array:
    """Labels as a canonical CSR array of 1 and NaN."""
    marks = sparse.csr_array(check_sparse(Y, "Y") if sparse.issparse(Y) else Y, dtype=np.float64, copy=True)
    marks.sum_duplicates()
    marks.eliminate_zeros()
    if (marks.data[~np.isnan(marks.data)] != 1).any():  # such as ±1, or no labels at all
        return _marks(coded_labels(*labels_and_known(marks)))
    marks.data[marks.data != 1] = np.nan  # one bit pattern, for the checksum
    return marks
