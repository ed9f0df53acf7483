"""The shortcuts that a run takes must not change what it does."""

import io
import sqlite3
from contextlib import closing

import pytest
from rich.console import Console

from experiments.execution import last_run, progress
from experiments.tracking.database import tracking_uri
from tests.lab import Lab

MINE = "algorithm=mine", "split.folds=2"


def test_the_time_left_leaves_out_the_compiling(monkeypatch):
    now, text = [0.0], io.StringIO()
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    bar = progress.Progress(Console(file=text), 10)
    now[0] = 22
    bar.update(1, "a", compiling=20)
    bar.update(1, "a", compiling=20)
    bar.note("b")
    assert text.getvalue().count("Compiling kernels") == 1
    assert "0:00:22 spent, about 0:00:18 left" in text.getvalue()


def test_only_the_same_command_on_a_folder_that_is_still_there_counts_as_repeated(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    assert not last_run.is_repeated(["a=1"])
    last_run.remember(["a=1"], tmp_path / "out")
    assert not last_run.is_repeated(["a=1"])
    (tmp_path / "out").mkdir()
    assert last_run.is_repeated(["a=1"])
    assert not last_run.is_repeated(["a=2"])
    (tmp_path / "cache" / "last-run.json").write_text('["cut o')
    assert not last_run.is_repeated(["a=1"])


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
    cached.write_bytes(whole[:9000] + bytes(range(200)) + whole[9200:])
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
        "import os, sys\nSHIFT = 0\nif sys.argv[0].endswith('child.py'):\n"
        "    open(os.environ['MINE'], 'w').close()\n"
    )
    lab.run(*MINE, "+hydra.job.env_set.MINE=checked")
    assert (tmp_path / "checked").exists()


@pytest.mark.slow
def test_a_run_says_that_it_compiles_only_when_it_does(tmp_path):
    lab = Lab(tmp_path)
    lab.env = {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    assert "Compiling kernels" in lab.run(*MINE)
    assert "Compiling kernels" not in lab.run(*MINE, "force=true")
