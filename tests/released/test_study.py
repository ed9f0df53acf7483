"""An output folder that 119f4da wrote, with its data: study.tar.xz. Never regenerate it.

`SWEEPS` has the commands that made it, in the folder /study; the last one was `experiments.train`.
"""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from experiments import load_results, sync
from experiments import run as command
from experiments.reporting.build import build_report
from experiments.store.manifests import read_manifest
from experiments.store.result_files import read_result
from experiments.tracking.database import import_mlflow, tracking_uri
from mltoolkit import MLkNN, compare, datasets, load_model, metrics
from tests.lab import compute

TUNING = "lambda_grid.lams=[0.5,2.0] lambda_grid.iterations=[1,5] metrics=[average_precision,hamming_loss]"
SWEEPS = {
    "classifiers": "algorithm=lsdm,mlknn,calibrated algorithm.k=3,5",
    "selectors": "algorithm=ldfm,random protocol=tuned_curve protocol.sizes=[1,3] "
    f"protocol.n_features=3 {TUNING}",
    "variations": "algorithm=ldfm protocol=sensitivity,missing_labels protocol.pca=0.9 "
    f"protocol.n_features=2 {TUNING}",
}


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    with tarfile.open(Path(__file__).with_name("study.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    for manifest in tmp_path.glob("outputs/sweeps/*.json"):  # a data file is known by its absolute path
        manifest.write_text(manifest.read_text().replace('"/study', json.dumps(str(tmp_path))[:-1]))
    return tmp_path / "outputs"


def arguments(sweep, *more):
    data = "dataset=file dataset.path=first.arff dataset.scaling=none"  # that release's default
    return [*f"{data} split.folds=2 experiment={sweep} {SWEEPS[sweep]}".split(), *more]


def runs(out):
    client = import_mlflow().MlflowClient(tracking_uri(out))
    found = client.search_runs([each.experiment_id for each in client.search_experiments()], run_view_type=3)
    return {run.info.run_id: run for run in found}


def state(out):
    stages = {key: run.info.lifecycle_stage for key, run in runs(out).items()}
    return stages, {path: path.read_bytes() for path in out.glob("results/*/*/*")}


def test_the_table_has_the_means_that_the_release_logged(out):
    logged = {run.data.tags["mltoolkit.setting"]: run.data.metrics for run in runs(out).values()}
    table = load_results("classifiers", out)
    means = table.groupby(["dataset", "algorithm", "algorithm.k", "metric"], dropna=False, sort=False)[
        "value"
    ].mean()
    expected = [logged[each.id]["coverage"] for each in read_manifest(out, "classifiers")]
    assert len(expected) == 8
    assert means.xs("coverage", level="metric").tolist() == pytest.approx(expected)


@pytest.mark.slow
def test_it_reports(out):
    def files(metric, *sweeps):  # each further metric would get the same figures
        return {path.stem for path in build_report(out, list(sweeps), [metric]).parent.glob("*/*")}

    assert {"average_precision", "friedman", "betas"} < files("average_precision", "classifiers")
    assert {"curves", "convergence", "reconstruction", "sensitivity", "missing_hamming_loss"} < files(
        "hamming_loss", "selectors", "variations"
    )


@pytest.mark.slow
def test_it_syncs_and_resumes_with_nothing_recomputed_or_doubled(out, capsys):
    before, tables = state(out), {sweep: load_results(sweep, out) for sweep in SWEEPS}
    sync.main([])
    for sweep, table in tables.items():
        assert command.main(arguments(sweep, "reuse_stale=true")) == 0
        assert load_results(sweep, out).equals(table)
    assert capsys.readouterr().out.count(" 0 of ") == len(SWEEPS)
    sync.main([])
    assert state(out) == before


def test_its_runs_gain_what_the_views_need_and_keep_what_they_had(out):
    before = {key: run for key, run in runs(out).items() if "mltoolkit.content" in run.data.tags}
    renamed = next(iter(before))
    import_mlflow().MlflowClient(tracking_uri(out)).update_run(renamed, name="my favourite")
    sync.main([])
    after = runs(out)
    for key, old in before.items():
        new = after[key].data
        assert old.data.params.items() < new.params.items()
        assert {name: new.metrics[name] for name in old.data.metrics} == old.data.metrics
        assert new.metrics["Mean/hamming_loss"] == pytest.approx(new.metrics["hamming_loss"])
        assert after[key].inputs.dataset_inputs[0].dataset.name == new.params["dataset"]
    assert after[renamed].info.run_name == "my favourite"


def test_a_rebuilt_store_has_the_metrics_and_params_that_it_had(out):
    copy = shutil.copytree(out, out.with_name("copy"))  # MLflow holds on to a store that it has opened
    of_settings = [run.data for run in runs(copy).values() if "mltoolkit.content" in run.data.tags]
    before = {data.tags["mltoolkit.setting"]: data for data in of_settings}
    sync.main(["rebuild=true"])
    after = {run.data.tags["mltoolkit.setting"]: run.data for run in runs(out).values()}
    assert after.keys() == before.keys()
    for key, old in before.items():
        assert {name: after[key].metrics[name] for name in old.metrics} == pytest.approx(old.metrics)
        assert all(
            after[key].params[name] == text for name, text in old.params.items() if name != "protocol.record"
        )


@pytest.mark.parametrize("sweep", SWEEPS)
def test_computing_it_again_gives_the_same_numbers(out, sweep):
    def values():
        table = load_results(sweep, out).query("dataset == 'first' and not metric.str.endswith('seconds')")
        table = table.query("algorithm != 'calibrated'")  # its sigmoids now keep the ranking
        return dict(table.groupby("metric")["value"].agg(list))

    before = values()
    assert compute(out, arguments(sweep), sweep=sweep) > 0
    after = values()
    for name, expected in before.items():
        assert after[name] == pytest.approx(expected, abs=1e-9)


def test_a_new_parameter_with_a_default_doubles_nothing(out, monkeypatch):
    init = MLkNN.__init__

    def with_flavour(self, k=10, *, flavour="plain", smoothing=1.0, memory_mb=MLkNN().memory_mb, n_jobs=-1):  # noqa: B008
        init(self, k, smoothing=smoothing, memory_mb=memory_mb, n_jobs=n_jobs)
        self.flavour = flavour

    monkeypatch.setattr(MLkNN, "__init__", with_flavour)
    before = load_results("classifiers", out)
    (out / "sweeps" / "selectors.json").unlink()  # results are found without their manifest too
    for sweep in ("classifiers", "selectors"):
        assert compute(out, arguments(sweep, "reuse_stale=true"), sweep=sweep) == 0
    assert load_results("classifiers", out).equals(before)

    other = arguments("classifiers", "reuse_stale=true", "algorithm=mlknn", "algorithm.flavour=spicy")
    assert compute(out, other, sweep="classifiers") == 4
    table = load_results("classifiers", out, reuse_stale=True).query("algorithm == 'mlknn'")
    assert table.groupby("dataset")["algorithm.flavour"].agg(set).to_dict() == {
        "first": {"plain", "spicy"},
        "second": {"plain"},
    }


def test_its_model_scores_prints_and_clones_also_from_the_store(out):
    model, mlflow = load_model("mlknn.model"), import_mlflow()
    assert "MLkNN()" in repr(model.pipeline)
    X = np.loadtxt("first.arff", delimiter=",", comments="@")
    scores = clone(model.pipeline).fit(X[:, :5], X[:, 5:]).decision_function(X[:, :5])
    np.testing.assert_allclose(model.decision_function("first.arff"), scores)
    (run,) = [run for run in runs(out).values() if run.info.run_name == "mlknn.model"]
    served = mlflow.pyfunc.load_model(f"{run.info.artifact_uri}/model")
    np.testing.assert_allclose(served.predict(X[:, :5]), scores)


def test_compare_gives_its_numbers(out):
    table = compare({"mlknn": MLkNN(3)}, ["first.arff"], split=2, metrics=["coverage"], scaling="none")
    stored = load_results("classifiers", out).query("dataset == 'first' and `algorithm.k` == 3")
    assert (
        table.query("metric == 'coverage'")["value"].tolist()
        == stored.query("metric == 'coverage'")["value"].tolist()
    )


def test_the_oldest_result_opens():
    folder = Path(__file__).parents[1] / "models" / "format-1"
    (setting,) = read_manifest(folder, "adhoc")
    result = read_result(folder / setting.results[0])
    stored = result.record.metrics["average_precision"]
    assert metrics.average_precision(result.labels, result.scores) == pytest.approx(stored)


def test_a_metric_that_needs_the_training_labels_can_be_added(out):
    Y = datasets.load("first.arff").Y
    entry = next(each for each in read_manifest(out, "classifiers") if each.dataset == "first")
    result = read_result(out / entry.results[0])
    metric = metrics.get("psp_at_1").fitted(np.delete(Y, result.test_rows, axis=0))
    assert result.metric("psp_at_1") == metric(Y[result.test_rows], result.scores)
    of_a_selector = read_result(out / read_manifest(out, "selectors")[0].results[0])
    assert np.isnan(of_a_selector.metric("psp_at_1"))  # it did not count the training labels
