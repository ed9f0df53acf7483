"""The run command and MLflow, with real processes."""

import json
import shutil

import numpy as np
import pytest
import yaml

from experiments.config.compose import compose
from mltoolkit import LSDM, metrics
from mltoolkit.datasets import load
from mltoolkit.evaluation.splits import KFold
from tests.lab import finish, free_port, is_up, plan, wait_until


@pytest.mark.slow
def test_the_quickstart_tracks_what_the_library_computes(lab):
    output = finish(lab.start("+sweep=quickstart", "split.folds=2"))
    data, values = load("digits"), []
    for train, test in KFold(2)(data.Y, None, 0):
        model = LSDM(random_state=0).fit(data.X[train], data.Y[train])
        values.append(metrics.average_precision(data.Y[test], model.decision_function(data.X[test])))
    assert f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}" in output
    assert "Average precision ↑" in output
    assert "-m experiments.ui" in output
    runs = {run.data.params["algorithm"]: run for run in lab.runs("quickstart") if run.data.params}
    (report,) = [run for run in lab.runs("quickstart") if not run.data.params]
    assert [file.path for file in lab.client().list_artifacts(report.info.run_id)] == [
        "figures",
        "index.html",
        "tables",
    ]
    files = {path.name for path in (lab.out / "reports/quickstart").rglob("*") if path.is_file()}
    assert {"effect_algorithm_k_coverage.pdf", "ranks_coverage.pdf", "all_metrics.tex"} < files
    assert len(files) < 60
    assert set(runs) == {"lsdm", "lift", "br", "ldfm", "lsdm_plus", "mlknn"}
    lsdm, client = runs["lsdm"].data, lab.client()
    key = runs["lsdm"].info.run_id
    assert lsdm.metrics["average_precision"] == pytest.approx(np.mean(values))
    assert [point.value for point in client.get_metric_history(key, "split/average_precision")] == values
    assert sum(
        value for name, value in lsdm.metrics.items() if name.startswith("beta_share")
    ) == pytest.approx(1)
    assert {"ranking_loss_std", "fit_seconds"} < set(lsdm.metrics)
    assert (lsdm.params["dataset"], lsdm.params["algorithm.C"]) == ("digits", "1.0")
    assert (lsdm.tags["data_checksum"], lsdm.tags["version.numpy"]) == (data.checksum, np.__version__)
    with open(client.download_artifacts(key, "config.yaml"), encoding="utf-8") as file:  # noqa: PTH123
        assert yaml.safe_load(file)["algorithm"]["betas"] == [0.01, 0.05, 0.1, 0.2]
    ldfm = runs["ldfm"]
    assert 0 < ldfm.data.metrics["reconstruction_predicted"] < ldfm.data.metrics["reconstruction_mean"]
    assert len(client.get_metric_history(ldfm.info.run_id, "objective")) == 10
    assert "ranked_features_0.txt" in [file.path for file in client.list_artifacts(ldfm.info.run_id)]


@pytest.mark.slow
def test_only_missing_and_damaged_splits_are_computed(lab):
    sweep = ["algorithm=mine", "split.folds=4"]
    assert "0/4" in lab.run(*sweep, "dry_run=true")
    assert lab.fits() == 0
    lab.run(*sweep)
    expected, files = lab.scores(), sorted(lab.out.glob("results/*/*/*.npz"))
    files[0].unlink()
    content = bytearray(files[1].read_bytes())
    content[len(content) // 2] ^= 1
    files[1].write_bytes(content)
    assert f"{files[1]} is damaged" in lab.run(*sweep)
    assert (lab.fits(), lab.scores(), lab.states()) == (6, expected, {"mine": ["FINISHED"]})

    lab.run(*sweep, "experiment=other/../one", "metrics=[coverage]")
    assert lab.fits() == 6
    manifests = [json.loads(path.read_text()) for path in lab.out.glob("sweeps/*.json")]
    assert manifests[0]["settings"][0]["results"] == manifests[1]["settings"][0]["results"]


@pytest.mark.slow
def test_changed_code_is_redone_unless_told_otherwise(lab):
    sweep = ["algorithm=mine", "split.folds=2"]
    lab.run(*sweep, "metrics=[coverage]")
    (lab.folder / "my_helper.py").write_text("SHIFT = -0.25\n")
    lab.run(*sweep, "reuse_stale=true")
    (old,) = lab.runs()
    assert lab.fits() == 2
    assert old.data.metrics["macro_auc"] > 0.7  # a metric that was not asked for at the time of the fit
    lab.run(*sweep)
    (new,) = lab.runs()
    assert (lab.fits(), len(lab.scores())) == (4, 4)
    assert new.data.metrics["hamming_loss"] != old.data.metrics["hamming_loss"]
    assert old.info.run_id in [run.info.run_id for run in lab.runs(deleted=True)]
    assert "2 of 2 splits to compute" in lab.run(*sweep, "force=true", "dry_run=true")


@pytest.mark.slow
def test_a_moved_folder_keeps_its_artifacts_and_the_store_can_be_rebuilt(lab):
    lab.run("algorithm=mine", "split.folds=2")
    (before,) = lab.runs()
    for name, rebuild in [("moved", False), ("moved again", True)]:
        lab.out = shutil.move(lab.out, lab.folder / name)
        if rebuild:
            (lab.out / "mlflow.db").write_bytes(b"ruined" * 999)
        lab.run(f"output_dir={name}", f"rebuild={rebuild}", command="sync")
        (run,) = lab.runs()
        assert (run.info.run_id != before.info.run_id) == rebuild
        assert (run.data.metrics, run.data.params) == (before.data.metrics, before.data.params)
        assert "config.yaml" in [file.path for file in lab.client().list_artifacts(run.info.run_id)]
    assert not (lab.folder / "outputs").exists()


@pytest.mark.slow
def test_a_server_that_is_down_is_synced_later(lab):
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    server = lab.start(f"port={port}", command="ui")
    try:
        lab.env = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port()}"}
        assert "experiments.sync" in lab.run("algorithm=mine", "split.folds=2", "output_dir=client")
        wait_until(lambda: is_up(address))
        lab.env = {"MLFLOW_TRACKING_URI": address}
        lab.run("output_dir=client", command="sync")
        assert lab.states(uri=address) == {"mine": ["FINISHED"]}
        assert not (lab.folder / "client" / "mlflow.db").exists()
    finally:
        server.terminate()
        server.communicate(timeout=60)


def test_a_mistake_is_one_line_and_exit_code_2(lab):
    assert finish(lab.start("dataset=sceen"), code=2).count("\n") == 1


def test_a_setting_keeps_what_was_decided_about_its_file(tmp_path):
    rows = "".join(f"{row},{row * row % 7}.5,{row % 2},{row // 2 % 2}\n" for row in range(1, 21))
    (tmp_path / "own.csv").write_text(f"id,x,a,b\n{rows}")
    settings = compose([f"dataset={tmp_path}/own.csv", "dataset.labels=[a,b]", "split.folds=2"])
    for _ in range(2):  # the second time, the file is not read again
        assert "'id'" in " ".join(plan(settings, tmp_path)[0].notices)


def test_a_selector_that_keeps_every_feature_is_pointed_out(tmp_path, caplog):
    plan(compose(["+sweep=quickstart", "algorithm=ldfm"]), tmp_path)
    assert "has only" not in caplog.text
    selector, classifier = plan(compose(["algorithm=random,mlknn"]), tmp_path)
    assert (len(selector.notices), classifier.notices) == (1, [])
    assert "digits: it has only 64 features" in caplog.text
