"""A sweep through Slurm. run.sh starts the daemons and calls this; the ordinary test run leaves it out."""

from tests.lab import Lab


def test_a_sweep_through_slurm_equals_the_serial_one_and_survives_a_killed_job(tmp_path):
    cluster, serial = Lab(tmp_path / "cluster"), Lab(tmp_path / "serial")
    sweep = ["algorithm=lift,mine", "split.folds=2", "split_jobs=true"]
    slurm = ["hydra/launcher=slurm", "hydra.launcher.cpus_per_task=1"]
    cluster.order("die", at_fit=1)
    failed = cluster.run(*sweep, *slurm, code=1)
    assert failed.count("FAILED mine on digits: Slurm ended the job") == 1
    assert len(list(cluster.out.glob("logs/*/*/hydra/.submitit/*/*_log.out"))) == 4
    cluster.order(None)
    assert "1 of 4 splits to compute" in cluster.run(*sweep, *slurm)
    serial.run(*sweep)
    assert cluster.scores() == serial.scores()
    assert cluster.states() == {"lift": ["FINISHED"], "mine": ["FINISHED"]}
