"""Which settings and metrics the frames hold, as `load_results`, the terminal and the report show them."""

import csv

import pytest

from experiments import load_results, report
from experiments.reporting.build import build_report
from experiments.reporting.terminal import results_table
from experiments.store.frames import read_sweeps
from tests.experiments.test_staleness import METHOD, study  # noqa: F401
from tests.lab import compute

MINE = {"_target_": "method.Means", "a": 1}
EDITED = {"method.py": METHOD.replace("return X @ self.weights_", "return -X @ self.weights_")}


@pytest.fixture
def write(request):
    return request.getfixturevalue("study")


def shown(folder, **options):
    table = load_results("s", folder, **options)
    return set(table["algorithm"] + table["algorithm.a"].astype("string").fillna(""))


def rows(folder, name):
    return list(csv.reader((folder / "reports/s/tables" / f"{name}.csv").read_text("utf-8").splitlines()))


def test_settings_of_older_code_are_left_out_and_named(write, tmp_path, monkeypatch, undrawn):
    monkeypatch.setattr("experiments.tracking.uploads.attach_report", lambda *_: None)
    compute(tmp_path, [*write(MINE), "algorithm.a=1,2,3"])
    compute(tmp_path, ["algorithm=variance", "split.folds=2", "metrics=[coverage]"])
    arguments = write(MINE, EDITED)
    everything = {"mine1", "mine2", "mine3", "variance"}
    assert shown(tmp_path) == everything  # an edit alone outdates nothing
    compute(tmp_path, [*arguments, "algorithm.a=1,2"])
    with pytest.warns(UserWarning, match=r"newer code: mine \(a=3\) on digits\. .*reuse_stale=true"):
        assert shown(tmp_path) == everything - {"mine3"}
    assert shown(tmp_path, reuse_stale=True) == everything
    for option, kept in (("reuse_stale=false", False), ("reuse_stale=true", True)):
        report.main(["sweep=s", f"output_dir={tmp_path}", option])
        assert any(row[1] == "mine (a=3)" for row in rows(tmp_path, "means")) == kept
        assert ("newer code: mine (a=3)" in (tmp_path / "reports/s/index.html").read_text("utf-8")) != kept


def test_after_an_edit_is_taken_back_its_results_are_the_outdated_ones(write, tmp_path):
    compute(tmp_path, [*write(MINE), "algorithm.a=1,2,3"])
    compute(tmp_path, [*write(MINE, EDITED), "algorithm.a=1"])
    assert compute(tmp_path, [*write(MINE), "algorithm.a=2"]) == 0
    with pytest.warns(UserWarning, match=r"newer code: mine \(a=1\) on digits\."):
        assert shown(tmp_path) == {"mine2", "mine3"}


def test_reusing_stale_results_does_not_make_their_code_the_newest(write, tmp_path):
    compute(tmp_path, [*write(MINE), "algorithm.a=1,2,3"])
    arguments = write(MINE, EDITED)
    compute(tmp_path, [*arguments, "algorithm.a=1,2"])
    assert compute(tmp_path, [*arguments, "algorithm.a=3", "reuse_stale=true"]) == 0
    with pytest.warns(UserWarning, match=r"newer code: mine \(a=3\) on digits\."):
        assert shown(tmp_path) == {"mine1", "mine2"}


OWN = """
from mltoolkit import metrics

def hits(Y, scores):
    return ((scores > 0) == Y).mean()

cost = metrics.Metric(lambda Y, scores: 1 - hits(Y, scores), "Cost", higher_is_better=False)
"""


@pytest.mark.parametrize("later", ["", "raise ImportError('no GPU here')"])
def test_an_own_metric_keeps_its_values_and_direction_without_its_module(write, tmp_path, undrawn, later):
    sweep = [*write(MINE, {"own.py": OWN})[:2], "algorithm=mine,mlknn", "split.folds=2"]
    compute(tmp_path, sweep)
    assert compute(tmp_path, [*sweep, "metrics=[own.cost,own.hits,hamming_loss]"]) == 0
    write(MINE, {"own.py": later})
    if not later:
        (tmp_path / "own.py").unlink()
    table = load_results("s", tmp_path).pivot_table("value", "algorithm", "metric")
    assert table["own.cost"].tolist() == pytest.approx((1 - table["own.hits"]).tolist())
    assert table.loc["mlknn", "own.cost"] == pytest.approx(table.loc["mlknn", "hamming_loss"])
    headings = [str(column.header) for column in results_table(read_sweeps(tmp_path, ["s"])).columns]
    assert headings[2:4] == ["Cost ↓", "hits ↑"]
    build_report(tmp_path, ["s"], all_files=True)
    assert table["own.cost"].idxmin() == "mlknn"
    assert [row[:2] for row in rows(tmp_path, "findings")[1:3]] == [
        ["Cost ↓", "ML-kNN"],
        ["hits ↑", "ML-kNN"],
    ]
    with pytest.raises(ValueError, match=r"cannot import the metric own\.other"):
        load_results("s", tmp_path, metrics=["own.other"])


def test_a_setting_that_never_had_an_absent_metric_lacks_only_that(write, tmp_path):
    compute(tmp_path, [*write(MINE, {"own.py": OWN})[:-1], "metrics=[own.cost]"])
    compute(tmp_path, ["algorithm=mlknn", "split.folds=2", "metrics=[coverage]"])
    write(MINE, {"own.py": ""})
    counts = load_results("s", tmp_path).groupby(["metric", "algorithm"])["value"].count()
    assert counts["own.cost"].to_dict() == {"mine": 2, "mlknn": 0}
    assert counts["coverage"].to_dict() == {"mine": 2, "mlknn": 2}
