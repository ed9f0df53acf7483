"""Figures without a baseline: the largest sets, growth with n and the kernels' rates."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from experiments.bench.cases import Bench
from experiments.bench.measure import Work, once, warm
from experiments.bench.waiting import commands, settings, start
from mltoolkit import LDFM, LSDM, BinaryRelevance, MLkNN, metrics
from mltoolkit.core.types import Array, Matrix
from mltoolkit.datasets import load
from mltoolkit.evaluation.splits import HoldOut
from mltoolkit.kernels.neighbours import nearest
from mltoolkit.kernels.rows import Rows
from mltoolkit.kernels.threads import serial_blas
from mltoolkit.learners import newton


def generate(
    n: int, d: int, q: int, cardinality: float, top: float, words: int | None = None
) -> tuple[Matrix, Array]:
    """Labels whose frequencies fall by a power law from `top`, and features that depend on them.

    With `words`, X is sparse with about that many words a row, and common words far above rare ones.
    """
    rng = np.random.default_rng(0)
    laws = [top * np.arange(1, q + 1) ** -power for power in np.linspace(0.1, 3, 300)]
    Y = rng.random((n, q)) < min(laws, key=lambda law: abs(law.sum() - cardinality))
    if words is None:
        return (0.4 * Y @ rng.normal(size=(q, d)) + rng.normal(size=(n, d))) / np.sqrt(d), Y
    common = (d * rng.random((n, words)) ** 3).astype(int)
    rows, labels = Y.nonzero()
    topical = np.take_along_axis(
        rng.integers(d, size=(q, 60))[labels], rng.integers(60, size=(len(rows), 15)), 1
    )
    places = (
        np.r_[np.repeat(np.arange(n), words), np.repeat(rows, 15)],
        np.r_[common.ravel(), topical.ravel()],
    )
    return sparse.csr_array((rng.random(len(places[0])) / np.sqrt(words), places), shape=(n, d)), Y


def _half_split(what: str, model: Any, X: Matrix, Y: Array) -> tuple[str, float, float]:
    train, test = HoldOut(1)(Y, None, 0)[0]
    parts = X[train], Y[train], X[test]
    use = "transform" if hasattr(model, "transform") else "decision_function"
    run = once(lambda: getattr(model.fit(*parts[:2]), use)(parts[2]))
    quality = (
        ""
        if use == "transform"
        else f", average precision {metrics.average_precision(Y[test], run.result):.3f}"
    )
    return f"{what}: {run.seconds:.1f} s, {run.megabytes:,.0f} MB{quality}", run.seconds, run.megabytes


def large_sets(bench: Bench) -> Iterator[str]:
    model = partial(LSDM, random_state=0, n_jobs=bench.threads)
    for name in bench.only or ("bibtex", "corel16k1", "tmc2007"):
        data = load(name, data_dir=bench.data_dir)
        yield _half_split(f"LSDM, {name}", model(), data.X, data.Y)[0]
    yield _half_split("LSDM, shaped like mediamill", model(), *generate(43_907, 120, 101, 4.376, 0.77))[0]
    yield _half_split(
        "LSDM, shaped like eurlex_dc", model(), *generate(19_348, 5000, 412, 1.292, 0.085, 240)
    )[0]


def wide_set(bench: Bench) -> Iterator[str]:
    path = bench.wide_file
    if not path.exists():
        yield f"skipped: the 47,236-column RCV1 ARFF is not in the catalogue, and there is no {path}"
        return
    data, threads = load(path), bench.threads
    for model in (
        LSDM(random_state=0, n_jobs=threads),
        BinaryRelevance(n_jobs=threads),
        MLkNN(n_jobs=threads),
        LDFM(),
    ):
        yield _half_split(f"{type(model).__name__}, RCV1 with 47,236 columns", model, data.X, data.Y)[0]


def growth(bench: Bench) -> Iterator[str]:
    model, runs = partial(LSDM, max_centres=50, random_state=0, n_jobs=bench.threads), []
    model(memory_mb=0.01).fit(*generate(500, 50, 10, 2.0, 0.4))
    for n in (20_000, 200_000):
        runs.append(
            _half_split(
                f"LSDM(max_centres=50), {n:,} training rows", model(), *generate(2 * n, 50, 10, 2.0, 0.4)
            )
        )
        yield runs[-1][0]
    yield f"tenfold: {runs[1][1] / runs[0][1]:.1f}× the time, {runs[1][2] / runs[0][2]:.1f}× the memory"


def kernels(bench: Bench) -> Iterator[str]:
    """One thread each, on shapes like those of scene."""
    rng, n, d = np.random.default_rng(0), 2200, 300
    X, y = rng.normal(size=(n, d)), rng.random(n) < 0.3
    single = Rows(X.astype(np.float32))
    counts = Rows(sparse.csr_array(rng.random((n, 1000)) < 0.08, dtype=np.float32))
    columns = np.ascontiguousarray(X.T + y)
    work: dict[str, tuple[int, Work]] = {
        "float32 matrix product": (2 * n * n * d, partial(np.matmul, single.X, single.X.T.copy())),
        "float64 matrix product": (2 * n * n * d, partial(np.matmul, X, columns)),
        "Gram matrix (float32)": (2 * n * n * d, partial(single.gram, 1)),
        "neighbour search (float32)": (2 * n * n * d, partial(nearest, Rows(X), None, 10, 1e9, 1)),
        "sparse Gram matrix (float32)": (2 * n * counts.X.nnz, partial(counts.gram, 1)),
        "a Newton step (float64)": (
            n * d * d,
            lambda: next(newton.Design(columns.T).solve(y, [1e-6], 1e-4, np.ones(n))),
        ),
    }
    with serial_blas():
        for what, (operations, function) in work.items():
            yield f"{what}: {operations / warm(function, bench.repeats).seconds / 1e9:.0f} GFLOP/s"


FIGURES = {
    "commands": commands,
    "settings": settings,
    "start": start,
    "kernels": kernels,
    "large": large_sets,
    "wide": wide_set,
    "growth": growth,
}
