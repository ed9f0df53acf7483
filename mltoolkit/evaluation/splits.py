"""Ways to divide rows into training and test parts. They see the data set and the seed, nothing else."""

import copy
import inspect
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from sklearn import model_selection
from sklearn.utils.metadata_routing import get_routing_for_object

from mltoolkit.core.groups import group_numbers
from mltoolkit.core.labels import dense_labels, true_labels
from mltoolkit.core.types import Array
from mltoolkit.core.validation import check_count
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation.copies import copies_of, groups_of

Split = tuple[Array, Array]
"""The training rows and the test rows."""

LARGE_FROM = 5000
_BY_CLASS = (
    model_selection.StratifiedKFold,
    model_selection.StratifiedGroupKFold,
    model_selection.RepeatedStratifiedKFold,
)


class Splitter(Protocol):
    """One that also has a parameter `groups` is given each row's group, if the data has groups."""

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]: ...


def splits_of(dataset: Any, splitter: Any, seed: int) -> list[Split]:
    """A data set's splits. Where `splitter` cannot keep copies together, the training ones are left out."""
    groups = groups_of(dataset) if _takes_groups(splitter) else getattr(dataset, "groups", None)
    if isinstance(splitter, Files) and isinstance(dataset, Dataset) and dataset._origin.groups_guessed:
        groups = None  # the user's split stands, and `load` has reported any overlap
    Y = true_labels(dataset)
    Y = np.empty((np.shape(Y)[0], 0)) if type(splitter) in (KFold, HoldOut, Files) else dense_labels(Y)
    splits, copies = divide(splitter, Y, dataset.n_train, seed, groups), copies_of(dataset)
    if copies is None:
        return splits
    rows = np.arange(len(copies))
    splits = [(rows[train][~np.isin(copies[train], copies[test])], test) for train, test in splits]
    if any(len(train) < 2 for train, _ in splits):
        raise ValueError(
            f"under {_name(splitter)}, the training rows of {dataset.name} are copies of its test rows; "
            "give other test rows or, to test on copies, set groups=false"
        )
    return splits


def split_notices(dataset: Any, splits: list[Split]) -> Iterator[str]:
    """What was decided in making a data set's `splits`."""
    if (copies := copies_of(dataset)) is not None:
        left_out = max(np.isin(copies, copies[test]).sum() - len(copies[test]) for _, test in splits)
        count = np.count_nonzero(copies != np.arange(len(copies)))
        yield (
            f"left out {left_out} training row(s) that are copies of test rows; groups=false keeps them."
            if left_out
            else f"{count} row(s) are copies of others, and stay on their side of every split."
        )
    if (groups := groups_of(dataset)) is not None and groups.max() + 1 == len(splits):
        yield f"has only {len(splits)} groups, so it gets {len(splits)} splits."


def _takes_groups(splitter: Any) -> bool:
    if isinstance(splitter, _ScikitLearn):
        return bool(get_routing_for_object(splitter.splitter).consumes("split", ["groups"]))
    return "groups" in inspect.signature(splitter).parameters


def divide(splitter: Any, Y: Array, n_train: int | None, seed: int, groups: Array | None) -> list[Split]:
    """The splits that `splitter` makes, refused if one has a group on both sides."""
    if groups is None:
        return list(splitter(Y, n_train, seed))
    numbers = group_numbers(groups, len(Y))
    given = {"groups": numbers} if "groups" in inspect.signature(splitter).parameters else {}
    splits = list(splitter(Y, n_train, seed, **given))
    for train, test in splits:
        if (shared := np.intersect1d(numbers[train], numbers[test])).size:
            first, second = (np.arange(len(Y))[rows][numbers[rows] == shared[0]][0] for rows in (train, test))
            raise ValueError(
                f"{_name(splitter)} puts {shared.size} group(s) on both sides, such as that of rows "
                f"{first + 1} and {second + 1}; use split=kfold, holdout or stratified, a splitter such as "
                "GroupKFold, or a function with a parameter `groups`. With groups=false, rows stand alone"
            )
    return splits


def _name(splitter: Any) -> str:
    if isinstance(splitter, Files):
        return "the files' own split"
    splitter = splitter.splitter if isinstance(splitter, _ScikitLearn) else splitter
    return f"the split {getattr(splitter, '__name__', type(splitter).__name__)}"


def units(n: int, groups: Array | None) -> tuple[Array, int, str]:
    """What a split deals out, rows or groups: the one that each row is in, their number and their name."""
    if groups is None:
        return np.arange(n), n, "rows"
    numbers = group_numbers(groups, n)
    return numbers, int(numbers.max(initial=-1)) + 1, "groups"


def repeat_generators(seed: int, repeats: int) -> list[np.random.RandomState]:
    """One for each repeat of a cross-validation. The first is that of a single one with this seed."""
    check_count("split.repeats", repeats)
    return [np.random.RandomState([seed, repeat] if repeat else seed) for repeat in range(repeats)]


def with_test_rows(tested: Array) -> Split:
    return np.flatnonzero(~tested), np.flatnonzero(tested)


@dataclass
class KFold:
    """Shuffled k-fold cross-validation. If the rows have groups, whole groups are dealt out.

    Parameters
    ----------
    folds : int, default=10
        The number of folds. Each row is tested in one of them.
    repeats : int, default=1
        How often the rows are shuffled and divided. More repeats add splits after the earlier ones.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit.evaluation import KFold
    >>> [len(test) for train, test in KFold(3)(np.zeros((9, 2)), n_train=None, seed=0)]
    [3, 3, 3]
    """

    folds: int = 10
    repeats: int = 1

    def __call__(self, Y: Array, n_train: int | None, seed: int, groups: Array | None = None) -> list[Split]:
        check_count("split.folds", self.folds, least=2)
        unit, count, name = units(len(Y), groups)
        if count < self.folds:
            remedy = "lower split.folds" if count > 1 else "with groups=false, every row stands alone"
            raise ValueError(f"{count} {name} are too few for {self.folds} folds; {remedy}")
        return [
            with_test_rows(np.isin(unit, test))
            for rng in repeat_generators(seed, self.repeats)
            for _, test in model_selection.KFold(self.folds, shuffle=True, random_state=rng).split(Y[:count])
        ]


@dataclass
class HoldOut:
    """Repeated random hold-out. More repeats add splits and leave the earlier ones as they were.

    Parameters
    ----------
    repeats : int, default=10
        The number of splits.
    train_share : float, default=0.5
        The share of the rows that each one trains on, or of the groups if the rows have any.

    Examples
    --------
    >>> import numpy as np
    >>> from mltoolkit.evaluation import HoldOut
    >>> [len(train) for train, test in HoldOut(2, 0.8)(np.zeros((10, 2)), n_train=None, seed=0)]
    [8, 8]
    """

    repeats: int = 10
    train_share: float = 0.5

    def __call__(self, Y: Array, n_train: int | None, seed: int, groups: Array | None = None) -> list[Split]:
        check_count("split.repeats", self.repeats)
        unit, count, name = units(len(Y), groups)
        size = round(self.train_share * count)
        if not 0 < size < count:
            raise ValueError(f"a training share of {self.train_share} of {count} {name} leaves a part empty")
        orders = [np.random.RandomState([seed, repeat]).permutation(count) for repeat in range(self.repeats)]
        return [with_test_rows(np.isin(unit, order[size:])) for order in orders]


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
    """The papers' choice: ten folds, or ten half splits from 5,000 rows on, or else the files' own split.

    The files' own is taken if the data came with a test file, and for a selector if there is one.

    Parameters
    ----------
    folds : int, optional
        Asks for this many folds, at any size. With fewer groups than folds, each group is a fold.
    repeats : int, optional
        The number of half splits of a large set, or how often the folds are repeated.

    Examples
    --------
    >>> from mltoolkit.evaluation import Auto
    >>> Auto().choose(20_000, own_split=False)
    HoldOut(repeats=10, train_share=0.5)
    """

    folds: int | None = None
    repeats: int | None = None

    def choose(self, n: int, own_split: bool, groups: int | None = None) -> Splitter:
        """The split for one data set.

        Parameters
        ----------
        n : int
            Its number of rows.
        own_split : bool
            Whether it has training and test files that are preferred.
        groups : int, optional
            Its number of groups, if it has any.

        Returns
        -------
        KFold, HoldOut or Files
            The split.
        """
        if own_split and self.folds is None and self.repeats in (None, 1):
            return Files()
        if n >= LARGE_FROM and self.folds is None:
            return HoldOut(10 if self.repeats is None else self.repeats)
        folds = 10 if self.folds is None else self.folds
        check_count("split.folds", folds, least=2)
        return KFold(min(folds, max(groups or n, 2)), 1 if self.repeats is None else self.repeats)


@dataclass
class _ScikitLearn:
    """A splitter with scikit-learn's interface. It gets the run's seed unless it has one."""

    splitter: Any

    def __call__(self, Y: Array, n_train: int | None, seed: int, groups: Array | None = None) -> list[Split]:
        splitter = copy.deepcopy(self.splitter)
        if getattr(splitter, "random_state", seed) is None and getattr(splitter, "shuffle", True):
            splitter.random_state = seed
        if isinstance(splitter, _BY_CLASS):  # these take one class per row, so each pattern of labels is one
            Y = np.unique(np.nan_to_num(Y, nan=2), axis=0, return_inverse=True)[1].ravel()
        if groups is None and _takes_groups(self):
            raise ValueError(f"{_name(self)} needs groups; name their column as dataset.groups")
        given = {} if groups is None else {"groups": groups}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # `divide` checks the result
            return list(splitter.split(np.zeros((len(Y), 1)), Y, **given))


def splitter_for(split: Any, dataset: Any, prefers_own: bool) -> Splitter:
    """What a user gave as the split, in the form that divides this data set."""
    split = Auto() if split is None else split
    if isinstance(split, Auto):
        groups, has_test_file = groups_of(dataset), isinstance(dataset, Dataset) and dataset._origin.test_file
        own_split = (prefers_own or has_test_file) and dataset.n_train is not None
        n_groups = None if groups is None else int(groups.max()) + 1
        chosen = split.choose(dataset.X.shape[0], own_split, n_groups)
        if own_split and has_test_file and not isinstance(chosen, Files):
            raise ValueError(
                f"{dataset.name} has a test file, which is the split, but split.folds or split.repeats is "
                "given; leave that out, or choose split=kfold to divide the rows of both files anew"
            )
        return chosen
    if isinstance(split, Integral):
        return KFold(int(split))
    if callable(split) and not isinstance(split, type):
        return split
    if hasattr(split, "get_n_splits") and not isinstance(split, type):
        return _ScikitLearn(split)
    raise ValueError(
        f"split must be a number of folds, a split such as KFold(5) or a splitter, got {split!r}"
    )
