"""Ways to divide rows into training and test parts. They see the data set and the seed, nothing else."""

from dataclasses import dataclass
from typing import Protocol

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
    """Shuffled k-fold cross-validation."""

    folds: int = 10

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]:
        check_count("split.folds", self.folds, least=2)
        if len(Y) < self.folds:
            raise ValueError(f"{len(Y)} rows are too few for {self.folds} folds; lower split.folds")
        return list(model_selection.KFold(self.folds, shuffle=True, random_state=seed).split(Y))


@dataclass
class HoldOut:
    """Repeated random hold-out. More repeats add splits and leave the earlier ones as they were."""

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
    """The data set's own training and test files."""

    def __call__(self, Y: Array, n_train: int | None, seed: int) -> list[Split]:
        if n_train is None:
            raise ValueError("this data set has no training and test files of its own; use split=kfold")
        return [(np.arange(n_train), np.arange(n_train, len(Y)))]


@dataclass
class Auto:
    """The papers' choice: k-fold, or half splits from 5,000 rows on, unless the files' own is preferred."""

    folds: int = 10
    repeats: int = 10

    def choose(self, n: int, own_split: bool) -> Splitter:
        if own_split:
            return Files()
        return KFold(self.folds) if n < LARGE_FROM else HoldOut(self.repeats)
