"""Ours against the baselines. Each case yields rows of the comparison."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import metrics as sk
from sklearn import model_selection

from experiments.bench import baselines
from experiments.bench.measure import Measurement, Work, alternating, fastest, warm
from mltoolkit import LDFM, LIFT, LSDM, BinaryRelevance, EnsembleOfChains, LSDMPlus, MLkNN, Tuned, metrics
from mltoolkit.core.types import Array
from mltoolkit.datasets import load
from mltoolkit.evaluation.protocol import Fold
from mltoolkit.evaluation.splits import Files, HoldOut, KFold
from mltoolkit.kernels.rows import dense, is_mostly_zero

LSDM_SETS = ("yeast", "scene", "medical", "enron", "slashdot")
WIDE = "wide_rcv1"
"""RCV1 with all its 47,236 columns."""


@dataclass
class Row:
    work: str
    data: str
    ours: Measurement
    theirs: Measurement
    precision: Callable[[Any], float]
    """From a side's result to its average precision."""


@dataclass
class Bench:
    threads: int
    repeats: int
    data_dir: str | None
    only: list[str] | None = None

    def folds(self, *names: str, own_split: bool = False) -> Iterator[tuple[str, Fold]]:
        """Each set's first of ten folds, or its own split."""
        for name in self.only or names:
            data = load(name, data_dir=self.data_dir)
            splitter = Files() if own_split and data.n_train else KFold()
            yield name, Fold.of(data, splitter(data.Y, data.n_train, 0)[0], "none", 0)

    def halves(self, *names: str) -> Iterator[tuple[str, Fold]]:
        """Each set's first half split. `WIDE` is left out if its file is missing."""
        for name in self.only or names:
            if name == WIDE and not self.wide_file.exists():
                print(
                    f"skipped: {WIDE} is not in the catalogue, and there is no {self.wide_file}",
                    file=sys.stderr,
                )
                continue
            data = load(self.wide_file) if name == WIDE else load(name, data_dir=self.data_dir)
            yield name, Fold.of(data, HoldOut(1)(data.Y, None, 0)[0], "none", 0)

    @property
    def wide_file(self) -> Path:
        return Path(self.data_dir or os.environ.get("MLTOOLKIT_DATA", ""), "rcv1s1", "rcv1subset1.arff.gz")

    def ours(self, model: Any, fold: Fold) -> Measurement:
        return warm(_fit_and_score(model, fold), self.repeats)

    def theirs(self, baseline: Callable[..., Array], fold: Fold, **ways: dict[str, Any]) -> Measurement:
        """The fastest way to run a baseline: each storage of X with each set of options in `ways`."""
        variants: dict[str, Work] = {
            f"{storage} {way}": partial(baseline, X, fold.Y_train, X_test, **options)
            for storage, (X, X_test) in baselines.storages(fold.X_train, fold.X_test).items()
            for way, options in (ways or {"": {}}).items()
        }
        return fastest(variants, self.repeats)


def _fit_and_score(model: Any, fold: Fold) -> Work:
    return lambda: model.fit(fold.X_train, fold.Y_train).decision_function(fold.X_test)


def _precision(fold: Fold) -> Callable[[Array], float]:
    return partial(metrics.average_precision, fold.Y_test)


def _lsdm(bench: Bench, fold: Fold) -> Measurement:
    return bench.ours(LSDM(random_state=0, n_jobs=bench.threads), fold)


def lsdm_textbook(bench: Bench) -> Iterator[Row]:
    for name, fold in bench.folds(*LSDM_SETS):
        arguments = dense(fold.X_train), fold.Y_train, dense(fold.X_test)
        work = partial(baselines.lsdm, *arguments, tuned=False, threads=bench.threads)
        yield Row("LSDM, textbook", name, _lsdm(bench, fold), fastest({"": work}, 1), _precision(fold))


def lsdm_tuned(bench: Bench) -> Iterator[Row]:
    ways = {"inner": {"threads": 1}} | ({"by_label": {"threads": bench.threads}} if bench.threads > 1 else {})
    for name, fold in bench.folds(*LSDM_SETS):
        theirs = bench.theirs(partial(baselines.lsdm, tuned=True), fold, **ways)
        yield Row("LSDM, tuned", name, _lsdm(bench, fold), theirs, _precision(fold))


def lsdm_threads(bench: Bench) -> Iterator[Row]:
    for name, fold in bench.folds(*LSDM_SETS):
        works = [_fit_and_score(LSDM(random_state=0, n_jobs=n), fold) for n in (bench.threads, 1)]
        ours, theirs = alternating(works, 3 * bench.repeats)  # so small a ratio needs more runs
        yield Row("LSDM, against one thread", name, ours, theirs, _precision(fold))


def lsdm_plus(bench: Bench) -> Iterator[Row]:
    """LSDM is "ours" here, so that the ratio is LSDMPlus's cost."""
    for name, fold in bench.folds(*LSDM_SETS, "cal500", "emotions", "genbase", "langlog", "image"):
        plus = bench.ours(LSDMPlus(random_state=0, n_jobs=bench.threads), fold)
        yield Row("LSDM, against LSDMPlus", name, _lsdm(bench, fold), plus, _precision(fold))


def ranking_metrics(bench: Bench) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    Y = (rng.random((20_000, 400)) < 0.01).astype(np.int64)
    Y[np.arange(len(Y)), rng.integers(400, size=len(Y))] = 1
    scores = rng.normal(size=Y.shape) + 2 * Y
    ours = (metrics.average_precision, metrics.coverage, metrics.ranking_loss, metrics.macro_auc)
    theirs = (
        sk.label_ranking_average_precision_score,
        sk.coverage_error,
        sk.label_ranking_loss,
        sk.roc_auc_score,
    )
    mine = warm(lambda: [function(Y, scores) for function in ours], bench.repeats)
    other = fastest({"": lambda: [function(Y, scores) for function in theirs]}, bench.repeats)
    yield Row("ranking metrics and AUC", "20,000 × 400", mine, other, lambda values: values[0])


def mlknn(bench: Bench) -> Iterator[Row]:
    def single(X: Array, Y: Array, X_test: Array, dtype: Any) -> Array:
        return baselines.mlknn(X.astype(dtype, copy=False), Y, X_test.astype(dtype, copy=False))

    for name, fold in bench.folds("scene", "bibtex", own_split=True):
        theirs = bench.theirs(single, fold, float64={"dtype": np.float64}, float32={"dtype": np.float32})
        yield Row("ML-kNN", name, bench.ours(MLkNN(n_jobs=bench.threads), fold), theirs, _precision(fold))


def feature_curve(bench: Bench) -> Iterator[Row]:
    def row(name: str, fold: Fold) -> Row:
        order = LDFM().fit(fold.X_train, fold.Y_train).order_[:100]
        X, Y, X_test = dense(fold.X_train[:, order]), fold.Y_train, dense(fold.X_test[:, order])
        ours = warm(lambda: list(MLkNN(n_jobs=bench.threads).prefix_scores(X, Y, X_test)), bench.repeats)
        sizes = range(1, len(order) + 1)
        theirs = fastest(
            {"": lambda: [baselines.mlknn(X[:, :d], Y, X_test[:, :d]) for d in sizes]}, bench.repeats
        )
        return Row("100-point feature curve", name, ours, theirs, lambda curve: _precision(fold)(curve[-1]))

    return (row(*each) for each in bench.folds("scene", "reference", own_split=True))


def ldfm(bench: Bench) -> Iterator[Row]:
    def row(name: str, fold: Fold) -> Row:
        X, Y = dense(fold.X_train), fold.Y_train

        def precision(order: Array) -> float:
            top = np.sort(order[:100])
            return _precision(fold)(MLkNN().fit(X[:, top], Y).decision_function(fold.X_test[:, top]))

        ours = warm(lambda: LDFM(max_iter=100).fit(X, Y).order_, bench.repeats)
        theirs = fastest({"": lambda: baselines.ldfm_ranking(X, Y, 100)}, 1)
        return Row("LDFM, 100 iterations", name, ours, theirs, precision)

    return (row(*each) for each in bench.folds("reference", own_split=True))


def _solvers(bench: Bench) -> dict[str, dict[str, Any]]:
    return {name: {"dual": name == "dual", "threads": bench.threads} for name in ("primal", "dual")}


def binary_relevance(bench: Bench) -> Iterator[Row]:
    for name, fold in bench.halves("yeast", "enron", "bibtex", "rcv1s1", WIDE, "corel5k", "tmc2007"):
        # LIBLINEAR stores only the values that are not zero, so a dense copy could only add to its time.
        X, X_test = (sparse.csr_matrix(part) for part in (fold.X_train, fold.X_test))
        parts = (X, fold.Y_train, X_test) if is_mostly_zero(X) else (fold.X_train, fold.Y_train, fold.X_test)
        work = partial(baselines.binary_relevance, *parts)
        theirs = fastest(
            {way: partial(work, **given) for way, given in _solvers(bench).items()}, bench.repeats
        )
        yield Row(
            "BR", name, bench.ours(BinaryRelevance(n_jobs=bench.threads), fold), theirs, _precision(fold)
        )


def ensemble_of_chains(bench: Bench) -> Iterator[Row]:
    for name, fold in bench.folds("enron", "yeast"):
        storages, solvers = baselines.storages(fold.X_train, fold.X_test), _solvers(bench)
        way = bench.theirs(partial(baselines.ensemble_of_chains, chains=2), fold, **solvers).variant
        (X, X_test), options = storages[way.split()[0]], solvers[way.split()[1]]
        work = partial(baselines.ensemble_of_chains, X, fold.Y_train, X_test, chains=50, **options)
        ours = bench.ours(EnsembleOfChains(random_state=0, n_jobs=bench.threads), fold)
        yield Row("ECC", name, ours, fastest({way: work}, bench.repeats), _precision(fold))


def tuning(bench: Bench) -> Iterator[Row]:
    """The same estimator, grid, metric and three folds on both sides, and a last fit on all rows."""
    searches: dict[str, tuple[Any, dict[str, list[Any]]]] = {
        "tuning LIFT, 4 β × 5 C": (
            LIFT(random_state=0),
            {"beta": [*baselines.BETAS], "C": [0.01, 0.1, 1, 10, 100]},
        ),
        "tuning ML-kNN, 10 k": (MLkNN(), {"k": list(range(2, 22, 2))}),
    }
    folds, scorer = (
        model_selection.KFold(3, shuffle=True, random_state=0),
        sk.make_scorer(metrics.average_precision, response_method="decision_function"),
    )
    for work, (model, grid) in searches.items():
        for name, fold in bench.folds("emotions", "scene", "enron"):
            model.set_params(n_jobs=bench.threads)
            ours = bench.ours(Tuned(model, grid, split=folds, random_state=0), fold)
            theirs = fastest(
                {
                    "": _fit_and_score(
                        model_selection.GridSearchCV(model, grid, scoring=scorer, cv=folds), fold
                    )
                },
                bench.repeats,
            )
            yield Row(work, name, ours, theirs, _precision(fold))


CASES = {
    "textbook": lsdm_textbook,
    "tuned": lsdm_tuned,
    "threads": lsdm_threads,
    "plus": lsdm_plus,
    "metrics": ranking_metrics,
    "mlknn": mlknn,
    "curve": feature_curve,
    "ldfm": ldfm,
    "br": binary_relevance,
    "ecc": ensemble_of_chains,
    "tuning": tuning,
}
