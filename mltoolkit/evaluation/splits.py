"""Ways to divide rows into training and test parts. They see the data set and the seed, nothing else."""

import copy
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from sklearn import model_selection

from mltoolkit._types import Array
from mltoolkit._validation import check_count

Split = tuple[Array, Array]
"""The training rows and the test rows."""

LARGE_FROM = 5000


class Splitter(Protocol):
    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]: ...


@dataclass
class KFold:
    """Shuffled k-fold cross-validation.

    Parameters
    ----------
    folds : int, default=10
        The number of splits. Each row is tested in one of them.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit.evaluation import KFold
    >>> [len(test) for train, test in KFold(3)(np.zeros((9, 2)), n_train=None, seed=0)]
    [3, 3, 3]
    """

    folds: int = 10

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]:
        check_count("split.folds", self.folds, least=2)
        if len(Y) < self.folds:
            raise ValueError(f"{len(Y)} rows are too few for {self.folds} folds; lower split.folds")
        return list(model_selection.KFold(self.folds, shuffle=True, random_state=seed).split(Y))


@dataclass
class HoldOut:
    """Repeated random hold-out. More repeats add splits and leave the earlier ones as they were.

    Parameters
    ----------
    repeats : int, default=10
        The number of splits.
    train_share : float, default=0.5
        The share of the rows that each one trains on.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit.evaluation import HoldOut
    >>> [len(train) for train, test in HoldOut(2, 0.8)(np.zeros((10, 2)), n_train=None, seed=0)]
    [8, 8]
    """

    repeats: int = 10
    train_share: float = 0.5

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]:
        check_count("split.repeats", self.repeats)
        size = round(self.train_share * len(Y))
        if not 0 < size < len(Y):
            raise ValueError(f"a training share of {self.train_share} of {len(Y)} rows leaves a part empty")
        orders = [np.random.RandomState([seed, repeat]).permutation(len(Y)) for repeat in range(self.repeats)]
        return [(np.sort(order[:size]), np.sort(order[size:])) for order in orders]


@dataclass
class Files:
    """The data set's own training and test files.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit.evaluation import Files
    >>> Files()(np.zeros((4, 2)), n_train=3, seed=0)
    [(array([0, 1, 2]), array([3]))]
    """

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]:
        if n_train is None:
            raise ValueError("this data set has no training and test files of its own; use split=kfold")
        return [(np.arange(n_train), np.arange(n_train, len(Y)))]


@dataclass
class Auto:
    """The papers' choice: k-fold, or half splits from 5,000 rows on, unless the files' own is preferred.

    Parameters
    ----------
    folds : int, default=10
        The number of folds of a smaller set.
    repeats : int, default=10
        The number of half splits of a larger one.

    Examples
    --------
    >>> from mltoolkit.evaluation import Auto
    >>> Auto().choose(20_000, own_split=False)
    HoldOut(repeats=10, train_share=0.5)
    """

    folds: int = 10
    repeats: int = 10

    def choose(self, n: int, own_split: bool) -> Splitter:
        """The split for one data set.

        Parameters
        ----------
        n : int
            Its number of rows.
        own_split : bool
            Whether it has training and test files that are to be used.

        Returns
        -------
        KFold, HoldOut or Files
            The split.
        """
        if own_split:
            return Files()
        return KFold(self.folds) if n < LARGE_FROM else HoldOut(self.repeats)


@dataclass
class _ScikitLearn:
    """A splitter with scikit-learn's interface. It gets the run's seed unless it has one."""

    splitter: Any

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]:
        splitter = copy.deepcopy(self.splitter)
        if getattr(splitter, "random_state", seed) is None and getattr(splitter, "shuffle", True):
            splitter.random_state = seed
        return list(splitter.split(np.zeros((len(Y), 1)), Y))


def splitter_for(split: Any, dataset: Any, prefers_own: bool) -> Splitter:
    """What a user gave as the split, in the form that divides this data set."""
    split = Auto() if split is None else split
    if isinstance(split, Auto):
        return split.choose(len(dataset.Y), prefers_own and dataset.n_train is not None)
    if isinstance(split, Integral):
        return KFold(int(split))
    if callable(split) and not isinstance(split, type):
        return split
    if hasattr(split, "get_n_splits") and not isinstance(split, type):
        return _ScikitLearn(split)
    raise ValueError(
        f"split must be a number of folds, a split such as KFold(5) or a splitter, got {split!r}"
    )
