"""The shortcuts that a run takes must not change what it does."""

import pytest

from tests.lab import Lab, finish

MINE = "algorithm=mine", "split.folds=2"


@pytest.mark.slow
def test_a_finished_sweep_opens_mlflow_only_if_the_store_has_changed(tmp_path):
    lab = Lab(tmp_path)
    lab.run(*MINE)
    lab.env = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "mlflow.tracking" not in finish(lab.start(*MINE))
    (run,) = lab.runs()
    lab.client().delete_run(run.info.run_id)
    assert "mlflow.tracking" in finish(lab.start(*MINE))
    assert len(lab.runs()) == 1
    assert lab.fits() == 2


@pytest.mark.slow
def test_a_worker_starts_with_the_variables_that_the_config_sets(tmp_path):
    lab = Lab(tmp_path)
    (tmp_path / "my_helper.py").write_text(
        "import multiprocessing, os\nSHIFT = 0\nif multiprocessing.current_process().name != 'MainProcess':\n"
        "    open(os.environ['MINE'], 'w').close()\n"
    )
    finish(lab.start(*MINE, "+hydra.job.env_set.MINE=checked"))
    assert (tmp_path / "checked").exists()
