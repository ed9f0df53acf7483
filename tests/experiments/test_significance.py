"""What the report's tests count as a data set, and what it says of tuning."""

import numpy as np
import pytest

from experiments.reporting.grid import Grid, by_condition
from experiments.reporting.measures import measure
from experiments.reporting.sections import overview
from experiments.reporting.sections.significance import _too_few, friedman, on_each_data_set
from experiments.reporting.sections.times import accuracy_and_time
from experiments.reporting.sections.tuning import chosen_values
from experiments.reporting.verdicts import verdict, verdicts
from experiments.store.frames import read_sweeps
from experiments.tracking import content
from mltoolkit import stats
from tests.lab import compute
from tests.problems import make

AP = "average_precision"
MEASURE = measure(AP)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Adds to one sweep on the files a, b and `copy`, which is a again, and returns all its results."""
    monkeypatch.chdir(tmp_path)
    for name, seed in {"a": 0, "b": 1, "copy": 0}.items():
        X, Y = make(160, 4, 3, seed=seed)
        np.savez(f"{name}.npz", X=X, Y=Y)

    def run(words, files="a.npz", algorithms="br,mlknn", split="split=kfold split.folds=2"):
        for file in files.split(","):
            line = f"dataset=file dataset.path={file} algorithm={algorithms} {split} metrics=[{AP}] {words}"
            compute(tmp_path, line.split())
        return read_sweeps(tmp_path, ["s"])

    return run


def grids_of(found):
    return {condition: Grid.of(its) for condition, its in by_condition(found).items()}


def values(found, algorithm, seeds):
    table = found.values.join(found.settings[["dataset", "algorithm", "seed"]], on="setting")
    return table[(table["algorithm"] == algorithm) & (table["metric"] == AP) & table["seed"].isin(seeds)]


def test_shared_seeds_are_pooled_and_a_copy_counts_once(run):
    run("seed=2", algorithms="br")
    found = run("seed=1,0", "a.npz,b.npz,copy.npz")
    (grid,) = grids_of(found).values()
    assert (grid.datasets, grid.algorithms) == (["a", "b", "copy"], ["br", "mlknn"])
    assert grid.means(AP)[0, 0] == pytest.approx(
        values(found, "br", [0, 1]).query("dataset == 'a'").value.mean()
    )
    row = friedman(grid, {MEASURE: grid.independent_means(AP)}, "").rows[0]
    assert (row[1], row[-1]) == ("2", "copy")
    assert list(overview.pooling(grid)) == [
        "The splits of the seeds 0, 1 are pooled for a, b, copy.",
        "br on a leaves out 2 splits that not every algorithm has.",
    ]
    assert (
        "too few for Wilcoxon's test to find anything: its least possible p is 0.5."
        in _too_few(grid, [MEASURE])[1]
    )


def test_repeats_count_once(run):
    (grid,) = grids_of(run("split.repeats=1,2")).values()
    assert (grid.datasets, verdicts(grid, MEASURE, "br")["a", "mlknn"].test.n_splits) == (["a"], 4)


def test_without_a_shared_seed_nothing_is_compared(run):
    run("seed=0", algorithms="br")
    (grid,) = grids_of(run("seed=1", algorithms="mlknn")).values()
    assert (grid.datasets, verdicts(grid, MEASURE, "br")) == (["a (seed=0)", "a (seed=1)"], {})


def test_each_condition_has_its_own_comparison(run):
    grids = grids_of(run("protocol.train_share=0.5,1.0 dataset.scaling=none,minmax", "a.npz,b.npz"))
    assert [(grid.datasets, grid.algorithms) for grid in grids.values()] == [
        (["a", "b"], ["br", "mlknn"])
    ] * 4
    assert "(train_share=0.5, scaling=minmax)" in grids


def test_the_t_test_pairs_the_splits_and_counts_the_rows_that_were_used(run):
    run("seed=1,0 protocol.train_share=0.5", algorithms="br")
    found = run("seed=0,1 protocol.train_share=0.5", algorithms="mlknn")
    (grid,) = grids_of(found).values()
    paired = [values(found, name, [0, 1]).sort_values(["seed", "split"]).value for name in ("mlknn", "br")]
    expected = stats.corrected_resampled_t_test(*paired, n_train=40, n_test=80)
    assert verdicts(grid, MEASURE, "br")["a", "mlknn"].test.statistic == pytest.approx(expected.statistic)
    assert (
        f"({expected.difference:+.4f}, p {expected.p_value:.2g})"
        in on_each_data_set(grid, [MEASURE], "br", "")[0].rows[0][1]
    )


def test_one_split_gives_no_test(run):
    (grid,) = grids_of(run("", split="split=holdout split.repeats=1")).values()
    assert "One split gives no test" in on_each_data_set(grid, [MEASURE], "br", "")[0]


@pytest.mark.parametrize(
    ("p_value", "higher", "outcome"),
    [(0.01, True, "better"), (0.01, False, "worse"), (0.05, True, "tie"), (np.nan, True, None)],
)
def test_a_verdict_follows_the_metrics_direction(p_value, higher, outcome):
    assert verdict(stats.ResampledTest(3.0, 0.001, 0.1, 10), p_value, higher).outcome == outcome


def test_chosen_values_reach_the_report_and_mlflow(run):
    run("", algorithms="br")
    found = run("protocol=tuning", algorithms="mlknn")
    setting = found.settings.index[1]
    chosen = [details["tuned"]["k"] for details in found.details(setting)["details"]]
    (table,) = chosen_values(Grid.of(found))
    assert [row[table.header.index("k")] for row in table.rows] == [*map(str, chosen)]
    own = found.only([setting]).values.pivot(index="split", columns="metric", values="value")
    logged = set(content.points(found.only([setting])))
    assert {("split/tuned/k", k, split) for split, k in enumerate(chosen)} < logged
    (picture,) = accuracy_and_time(Grid.of(found), MEASURE, "")
    total = own[["tuning_seconds", "fit_seconds", "score_seconds"]].sum(axis=1).mean()
    assert picture.figure.axes[0].collections[1].get_offsets()[0, 0] == pytest.approx(total)
