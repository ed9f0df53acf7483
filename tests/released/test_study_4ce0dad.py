"""An output folder that 4ce0dad wrote, with its data: study-4ce0dad.tar.xz. Never regenerate it.

`SWEEPS` has the commands that made it, and expected.csv what that release's `load_results` gave. The folder's
own path was replaced by /study.
"""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from experiments import load_results, sync
from experiments.reporting.build import build_report
from tests.lab import compute
from tests.released.test_study import runs, state

COMMON = "dataset=file dataset.path=mine.csv dataset.labels=[red,green,blue] split.folds=2"
SWEEPS = {
    "classifiers": "algorithm=br,calibrated algorithm.estimator=br algorithm.threshold=half,f1",
    "selectors": "algorithm=ldfm protocol=feature_curve protocol.sizes=[1,3] protocol.n_features=3",
    "tuned": "algorithm=br protocol=tuning protocol.budget=2",
}
METRICS = ["average_precision", "macro_auc", "hamming_loss", "micro_f1", "macro_f1", "example_f1"]


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    with tarfile.open(Path(__file__).with_name("study-4ce0dad.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    for manifest in tmp_path.glob("outputs/sweeps/*.json"):  # a data file is known by its absolute path
        manifest.write_text(manifest.read_text().replace('"/study', json.dumps(str(tmp_path))[:-1]))
    return tmp_path / "outputs"


@pytest.mark.parametrize("sweep", SWEEPS)
def test_the_table_has_the_values_of_the_release(out, sweep):
    expected = pd.read_csv("expected.csv").query("sweep == @sweep")
    table, keys = load_results(sweep, out, metrics=METRICS), ["algorithm", "split", "metric"]
    assert table[keys].to_numpy().tolist() == expected[keys].to_numpy().tolist()
    assert table["value"].tolist() == pytest.approx(expected["value"].tolist())


def test_it_reports(out):
    files = {path.stem for path in build_report(out, list(SWEEPS), ["micro_f1"]).parent.glob("*/*")}
    assert any(name.endswith("curves") for name in files)
    assert any(name.endswith("micro_f1") for name in files)
    assert "effect_protocol_grid_C_micro_f1" in files


def test_it_syncs_and_resumes_with_nothing_recomputed_or_doubled(out):
    before, logged = state(out), {key: run.data.metrics for key, run in runs(out).items()}
    assert sum("micro_f1" in each for each in logged.values()) == 5
    for sweep, line in SWEEPS.items():
        table, arguments = load_results(sweep, out), f"{COMMON} {line} dataset.scaling=none reuse_stale=true"
        assert compute(out, arguments.split(), sweep=sweep) == 0
        assert load_results(sweep, out).equals(table)
    sync.main([])
    assert state(out) == before
    for key, run in runs(out).items():
        assert {name: run.data.metrics[name] for name in logged[key]} == pytest.approx(logged[key])


def test_a_rerun_outdates_only_the_other_settings_of_its_algorithm(out):
    def algorithms(**options):
        return load_results("classifiers", out, **options).groupby("algorithm")["split"].count().to_dict()

    before = algorithms()
    line = f"{COMMON} algorithm=calibrated algorithm.estimator=br algorithm.threshold=f1 dataset.scaling=none"
    assert compute(out, line.split(), sweep="classifiers") == 2
    with pytest.warns(UserWarning, match=r"newer code: calibrated \(threshold=half\) on mine\."):
        assert algorithms() == {"br": before["br"], "calibrated": before["calibrated"] // 2}
    assert algorithms(reuse_stale=True) == before
