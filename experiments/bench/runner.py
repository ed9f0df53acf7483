"""The benchmark's data, and the ways to measure each side on it."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from experiments.bench import baselines, works  # noqa: F401  (`elsewhere` sends both along)
from experiments.bench.measure import Measurement, Work, elsewhere, timed
from experiments.bench.works import Data
from mltoolkit import metrics
from mltoolkit.core.types import Array
from mltoolkit.datasets import load
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import Files, HoldOut, KFold
from mltoolkit.kernels.rows import dense, is_mostly_zero

WIDE = "wide_rcv1"
"""RCV1 with all its 47,236 columns."""

Sides = dict[str, Measurement | str]
"""The baselines by name. A text says why one was not measured."""


@dataclass
class Row:
    work: str
    data: str
    ours: Measurement
    theirs: Sides = field(default_factory=dict)
    quality: Callable[[Any], tuple[float, ...]] = lambda _: ()
    """From a side's result to its average precision and P@1."""


def quality(data: Data, scores: Array) -> tuple[float, float]:
    first = data.Y_test[np.arange(len(scores)), scores.argmax(axis=1)]
    return metrics.average_precision(data.Y_test, scores), first.mean()


@dataclass
class Bench:
    threads: int
    repeats: int
    stride: int
    data_dir: str | None
    only: list[str] | None
    against: str | None
    peers: str | None

    def sets(self, *names: str, split: str = "fold", unit: bool = False, stride: int = 1) -> Iterator[Data]:
        """Each set's first of ten folds, its first "half" split, or its "own" split if it has one."""
        wide = Path(self.data_dir or os.environ.get("MLTOOLKIT_DATA", ""), "rcv1s1", "rcv1subset1.arff.gz")
        for name in self.only or names:
            if name == WIDE and not wide.exists():
                print(f"skipped: {WIDE} is not in the catalogue, and there is no {wide}", file=sys.stderr)
                continue
            given = load(wide) if name == WIDE else load(name, data_dir=self.data_dir)
            own = split == "own" and given.n_train
            splitter = Files() if own else HoldOut(1) if split == "half" else KFold()
            fold = Fold.of(given, splitter(given.Y, given.n_train, 0)[0], "none", 0)
            X, X_test = (normalize(part) if unit else part for part in (fold.X_train, fold.X_test))
            data = Data(name + ", unit rows" * unit, X, dense(fold.Y_train), X_test, dense(fold.Y_test))
            yield data.every(stride * self.stride)

    def timed(self, work: Work) -> Measurement:
        return timed([work], self.threads, self.repeats)[0]

    def ours(self, data: Data, name: str, **parameters: Any) -> Work:
        """What measures one of our classifiers."""
        method = partial(works.ours, name, n_jobs=self.threads, **parameters)
        return partial(data.timed, method, self.threads, self.repeats)

    def checkout(self, measure: Work) -> Sides:
        return {"the other checkout": elsewhere(self.against, measure)} if self.against else {}

    def row(self, work: str, data: Data, measure: Work, theirs: Sides | None = None) -> Row:
        return Row(
            work, data.name, measure(), (theirs or {}) | self.checkout(measure), partial(quality, data)
        )

    def theirs(self, data: Data, baseline: Any, ways: dict[str, Any], *, densify: bool = True) -> Work:
        """What measures a baseline in its fastest form: each storage of X with each set of options."""
        storages = {"CSR": sparse.csr_matrix} if is_mostly_zero(data.X) else {}
        storages |= {"dense": dense} if densify or not storages else {}
        forms = {
            f"{storage} {way}": (
                replace(data, X=store(data.X), X_test=store(data.X_test)),
                partial(baseline, **options),
            )
            for storage, store in storages.items()
            for way, options in ways.items()
        }
        return partial(works.fastest, forms, self.threads, self.repeats)
