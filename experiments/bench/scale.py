"""Large data, growth with its size, and the kernels' rates."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from experiments.bench import works
from experiments.bench.measure import Work, timed
from experiments.bench.runner import WIDE, Bench, Row, Sides
from mltoolkit import LDFM
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.neighbours import nearest
from mltoolkit.kernels.rows import Rows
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


def _generated(bench: Bench, name: str, *shape: Any) -> works.Data:
    X, Y = generate(*shape)
    return works.Data(name, X[::2], Y[::2], X[1::2], Y[1::2]).every(bench.stride)


def large(bench: Bench) -> Iterator[Row]:
    for data in bench.sets("bibtex", "corel16k1", "tmc2007", split="half"):
        yield bench.row("LSDM, large", data, bench.ours(data, "LSDM"))
    shapes = {
        "mediamill": (43_907, 120, 101, 4.376, 0.77),
        "eurlex_dc": (19_348, 5000, 412, 1.292, 0.085, 240),
    }
    for name in () if bench.only else shapes:
        data = _generated(bench, f"shaped like {name}", *shapes[name])
        yield bench.row("LSDM, large", data, bench.ours(data, "LSDM"))


def wide(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(WIDE, split="half"):
        for name in ("LSDM", "MLkNN"):
            yield bench.row(name, data, bench.ours(data, name))
        yield Row("LDFM", data.name, bench.timed(partial(LDFM().fit, data.X, data.Y)))


def growth(bench: Bench) -> Iterator[Row]:
    """The baselines are the same method on more data, so a ratio is the growth of its time."""
    shapes = {
        "": (1500, 50, 10),
        "rows": (15_000, 50, 10),
        "features": (1500, 500, 10),
        "labels": (1500, 50, 100),
    }
    small, *larger = (
        _generated(bench, "1,500 × 50, 10 labels", 2 * n, d, q, q / 10, 0.15) for n, d, q in shapes.values()
    )
    models: list[tuple[str, dict[str, int]]] = [("LSDM", {}), ("LSDM", {"max_centres": 50})]
    for name, given in [*models, ("LSDMPlus", {}), ("BinaryRelevance", {}), ("MLkNN", {})]:
        first, *others = (bench.ours(data, name, **given)() for data in (small, *larger))
        theirs: Sides = {
            f"ten times the {axis}": each for axis, each in zip([*shapes][1:], others, strict=True)
        }
        yield Row(" ".join([name, *(f"{key}={given[key]}" for key in given)]), small.name, first, theirs)


def reading(bench: Bench) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(30_000, 100)).round(6)).add_prefix("x")
    numbers[[*"abcde"]] = rng.integers(2, size=(30_000, 5))
    tags = pd.DataFrame({"x": rng.random(22_000).round(3)})
    tags["tags"] = [f"t{i % 10_000};t{j}" for i, j in enumerate(rng.integers(10_000, size=22_000))]
    for name, table, labels in [("105 numbers", numbers, -5), ("10,000 tags", tags, ["tags"])]:
        with TemporaryDirectory() as folder:
            path = str(Path(folder, "table.csv"))
            table[:: bench.stride].to_csv(path, index=False)
            measure = partial(works.loading, path, labels, bench.threads, bench.repeats)
            theirs = {"pandas.read_csv": bench.timed(partial(pd.read_csv, path))} | bench.checkout(measure)
            yield Row("loading a CSV", f"{len(table[:: bench.stride]):,} rows, {name}", measure(), theirs)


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
        "Gram matrix (float32, one triangle)": (n * n * d, partial(single.gram, 1)),
        "neighbour search (float32)": (2 * n * n * d, partial(nearest, Rows(X), None, 10, 1e9, 1)),
        "sparse Gram matrix (float32)": (2 * n * counts.X.nnz, partial(counts.gram, 1)),
        "a Newton step (float32 Hessian)": (
            n * d * d,
            lambda: next(newton.Design(columns.T).solve(y, [1e-6], 1e-4, (1, 1))),
        ),
    }
    for what, (operations, function) in work.items():
        yield f"{what}: {operations / timed([function], 1, bench.repeats)[0].seconds / 1e9:.0f} GFLOP/s"
