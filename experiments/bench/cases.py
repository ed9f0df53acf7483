"""Ours against the baselines. Each case yields rows of the comparison."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import metrics as sk
from sklearn.model_selection import GridSearchCV, KFold

from experiments.bench import baselines, works
from experiments.bench.measure import elsewhere, timed
from experiments.bench.runner import WIDE, Bench, Row, Sides, quality
from experiments.bench.works import Data
from mltoolkit import LDFM, LIFT, MLkNN, Tuned, metrics
from mltoolkit.core.types import Array, Matrix
from mltoolkit.kernels.rows import dense

LSDM_SETS = ("yeast", "scene", "medical", "enron", "slashdot")
MANY_LABELS = "delicious_xc"


def textbook(bench: Bench) -> Iterator[Row]:
    method = partial(baselines.lsdm, tuned=False, threads=bench.threads)
    for data in bench.sets(*LSDM_SETS):
        theirs = bench.timed(partial(method, dense(data.X), data.Y, dense(data.X_test)))
        yield Row("LSDM", data.name, bench.ours(data, "LSDM")(), {"textbook": theirs}, partial(quality, data))


def tuned(bench: Bench) -> Iterator[Row]:
    ways = {"": {"threads": 1}} | ({"by label": {"threads": bench.threads}} if bench.threads > 1 else {})
    for data in bench.sets(*LSDM_SETS):
        theirs = bench.theirs(data, partial(baselines.lsdm, tuned=True), ways)()
        yield bench.row("LSDM", data, bench.ours(data, "LSDM"), {"tuned scikit-learn": theirs})


def threads(bench: Bench) -> Iterator[Row]:
    count = max(2, bench.threads)
    for data in bench.sets(*LSDM_SETS):
        fits = [data.work(partial(works.ours, "LSDM", n_jobs=n)) for n in (count, 1)]
        ours, theirs = timed(fits, count, 3 * bench.repeats)  # so small a ratio needs more runs
        work = f"LSDM on {count} threads, wall clock"
        yield Row(work, data.name, ours, {"one thread": theirs}, partial(quality, data))


def plus(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(*LSDM_SETS, "cal500", "emotions", "genbase", "langlog", "image"):
        yield bench.row("LSDM", data, bench.ours(data, "LSDM"), {"LSDMPlus": bench.ours(data, "LSDMPlus")()})


def many_labels(name: str, stride: int, bench: Bench) -> Iterator[Row]:
    for data in bench.sets(MANY_LABELS, split="own", unit=True, stride=stride):
        yield bench.row(name, data, bench.ours(data, name))


def _solvers(bench: Bench, **more: float) -> dict[str, dict[str, Any]]:
    return {name: {"dual": name == "dual", "threads": bench.threads, **more} for name in ("primal", "dual")}


def _br(bench: Bench, work: str, data: Data, tol: float = 1e-4, peers: Sides | None = None) -> Row:
    # LIBLINEAR stores only the values that are not zero, so a dense copy could only add to its time.
    theirs = bench.theirs(data, baselines.binary_relevance, _solvers(bench, tol=tol), densify=False)()
    ours = bench.ours(data, "BinaryRelevance", tol=tol)
    return bench.row(work, data, ours, (peers or {}) | {"LinearSVC": theirs})


def binary_relevance(bench: Bench) -> Iterator[Row]:
    for data in bench.sets("yeast", "enron", "bibtex", "rcv1s1", WIDE, "corel5k", "tmc2007", split="half"):
        yield _br(bench, "BR", data)


def br_many(bench: Bench) -> Iterator[Row]:
    for data in bench.sets(MANY_LABELS, split="own", unit=True):
        rows, peers = replace(data, X=sparse.csr_matrix(data.X), X_test=sparse.csr_matrix(data.X_test)), {}
        for name, module, peer in [
            ("LibMultiLabel", "libmultilabel.linear", baselines.libmultilabel),
            ("napkinXC, five labels a row", "napkinxc.models", baselines.napkinxc),
        ]:
            forms = {way: (rows, partial(peer, **given)) for way, given in _solvers(bench, tol=0.1).items()}
            measure = partial(works.fastest, forms, bench.threads, bench.repeats)
            peers[name] = elsewhere(bench.peers, partial(works.if_installed, module, measure))
        yield _br(bench, "BR, tol=0.1", data, 0.1, peers)
    for data in bench.sets(MANY_LABELS, split="own", stride=4):
        yield _br(bench, "BR, defaults", data)


def chains(bench: Bench) -> Iterator[Row]:
    for data in bench.sets("enron", "yeast"):
        theirs = bench.theirs(data, baselines.ensemble_of_chains, _solvers(bench), densify=False)()
        yield bench.row("ECC", data, bench.ours(data, "EnsembleOfChains"), {"scikit-learn": theirs})


def mlknn(bench: Bench) -> Iterator[Row]:
    def cast(X: Matrix, Y: Array, X_test: Matrix, dtype: str) -> Array:
        return baselines.mlknn(X.astype(dtype, copy=False), Y, X_test.astype(dtype, copy=False))

    for data in bench.sets("scene", "bibtex", split="own"):
        theirs = bench.theirs(data, cast, {dtype: {"dtype": dtype} for dtype in ("float64", "float32")})()
        yield bench.row("ML-kNN", data, bench.ours(data, "MLkNN"), {"scikit-learn": theirs})


def ranking_metrics(bench: Bench) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    Y = (rng.random((20_000, 400)) < 0.01).astype(np.int64)
    Y[np.arange(len(Y)), rng.integers(400, size=len(Y))] = 1
    scores = rng.normal(size=Y.shape) + 2 * Y
    ours = (metrics.average_precision, metrics.coverage, metrics.ranking_loss, metrics.macro_auc)
    theirs = sk.label_ranking_average_precision_score, sk.coverage_error, sk.label_ranking_loss
    mine = bench.timed(lambda: [function(Y, scores) for function in ours])
    other = bench.timed(lambda: [function(Y, scores) for function in (*theirs, sk.roc_auc_score)])
    yield Row(
        "ranking metrics and AUC", "20,000 × 400", mine, {"scikit-learn": other}, lambda values: values[:1]
    )


def feature_curve(bench: Bench) -> Iterator[Row]:
    def row(data: Data) -> Row:
        order = LDFM().fit(data.X, data.Y).order_[:100]
        X, Y, X_test = dense(data.X[:, order]), data.Y, dense(data.X_test[:, order])
        ours = bench.timed(lambda: list(MLkNN(n_jobs=bench.threads).prefix_scores(X, Y, X_test))[-1])
        sizes = range(1, len(order) + 1)
        theirs = bench.timed(lambda: [baselines.mlknn(X[:, :d], Y, X_test[:, :d]) for d in sizes][-1])
        return Row(
            "100-point feature curve", data.name, ours, {"scikit-learn": theirs}, partial(quality, data)
        )

    return map(row, bench.sets("scene", "reference", split="own"))


def ldfm(bench: Bench) -> Iterator[Row]:
    def row(data: Data) -> Row:
        def judge(order: Array) -> tuple[float, float]:
            top = np.sort(order[:100])
            return quality(data, works.ours("MLkNN", X[:, top], data.Y, data.X_test[:, top]))

        X = dense(data.X)
        ours = bench.timed(lambda: LDFM(max_iter=100).fit(X, data.Y).order_)
        theirs = bench.timed(lambda: baselines.ldfm_ranking(X, data.Y, 100))
        return Row("LDFM, 100 iterations", data.name, ours, {"SciPy": theirs}, judge)

    return map(row, bench.sets("reference", split="own"))


def tuning(bench: Bench) -> Iterator[Row]:
    """The same estimator, grid, metric and three folds on both sides, and a last fit on all rows."""

    def scores(search: Any, data: Data) -> Array:
        return search.fit(data.X, data.Y).decision_function(data.X_test)

    searches: dict[str, tuple[Any, dict[str, Any]]] = {
        "LIFT, 4 β × 5 C": (LIFT(random_state=0), {"beta": [*baselines.BETAS], "C": [0.01, 0.1, 1, 10, 100]}),
        "ML-kNN, 10 k": (MLkNN(), {"k": list(range(2, 22, 2))}),
    }
    folds = KFold(3, shuffle=True, random_state=0)
    scorer = sk.make_scorer(metrics.average_precision, response_method="decision_function")
    for work, (model, grid) in searches.items():
        for data in bench.sets("emotions", "scene", "enron"):
            model.set_params(n_jobs=bench.threads)
            ours = bench.timed(partial(scores, Tuned(model, grid, split=folds, random_state=0), data))
            theirs = bench.timed(partial(scores, GridSearchCV(model, grid, scoring=scorer, cv=folds), data))
            yield Row(f"tuning {work}", data.name, ours, {"GridSearchCV": theirs}, partial(quality, data))
