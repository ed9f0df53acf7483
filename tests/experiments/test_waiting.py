"""The shortcuts that a run takes must not change what it does."""

import sqlite3
from contextlib import closing

import pytest

from experiments.tracking.database import tracking_uri
from tests.lab import Lab

MINE = "algorithm=mine", "split.folds=2"


def test_a_new_store_is_whole_whatever_became_of_the_cached_one(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")

    def schema(name):
        (tmp_path / name).mkdir()
        tracking_uri(tmp_path / name)
        with closing(sqlite3.connect(tmp_path / name / "mlflow.db")) as connection:
            ((location,),) = connection.execute("SELECT artifact_location FROM experiments")
            assert location == (tmp_path / name / "mlartifacts" / "0").as_uri()
            return sorted(connection.execute("SELECT type, name FROM sqlite_master"))

    built = schema("built")
    (cached,) = (tmp_path / "cache").iterdir()
    whole = cached.read_bytes()
    assert schema("copied") == built
    assert cached.read_bytes() == whole
    cached.write_bytes(whole[:900] + bytes(range(200)) + whole[1100:])
    assert schema("rebuilt") == built


@pytest.mark.slow
def test_a_finished_sweep_opens_mlflow_only_if_the_store_has_changed(tmp_path):
    lab = Lab(tmp_path)
    lab.run(*MINE)
    lab.env = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "mlflow.tracking" not in lab.run(*MINE)
    (run,) = lab.runs()
    lab.client().delete_run(run.info.run_id)
    assert "mlflow.tracking" in lab.run(*MINE)
    assert len(lab.runs()) == 1
    assert lab.fits() == 2


@pytest.mark.slow
def test_a_worker_starts_with_the_variables_that_the_config_sets(tmp_path):
    lab = Lab(tmp_path)
    (tmp_path / "my_helper.py").write_text(
        "import os, sys\nSHIFT = 0\nif sys.argv[0].endswith('popen_loky_posix.py'):\n"
        "    open(os.environ['MINE'], 'w').close()\n"
    )
    lab.run(*MINE, "+hydra.job.env_set.MINE=checked")
    assert (tmp_path / "checked").exists()
