"""Sweeps through Slurm. run.sh starts the daemons and calls this; the ordinary test run leaves it out."""

import subprocess
import time

import pytest

from experiments.execution.slurm import Slurm
from tests.lab import Lab, finish, wait_until

SLURM = ["hydra/launcher=slurm", "hydra.launcher.cpus_per_task=1"]


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


def queue(*options):
    return slurm("squeue", "--all", "--noheader", *options)


def test_a_sweep_larger_than_an_array_equals_the_serial_one_and_survives_a_killed_job(tmp_path):
    cluster, serial = Lab(tmp_path / "cluster"), Lab(tmp_path / "serial")
    cluster.env = {"MLTOOLKIT_SLURM_WAIT": "1", "SQUEUE_PARTITION": "another"}
    sweep = ["algorithm=lift,mine", "split.folds=2", "split_jobs=true"]  # 4 jobs, where an array holds 3
    sweep += ["experiment=v1.0 é"]
    cluster.order("die", at_fit=1)
    failed = cluster.run(*sweep, *SLURM, code=1)
    assert failed.count("FAILED mine on digits: Slurm ended the job") == 1
    assert len(list(cluster.out.glob("logs/*/*/slurm/*_log.out"))) == 4
    cluster.order(None)
    assert "1 of 4 splits to compute" in cluster.run(*sweep, *SLURM)
    serial.run(*sweep)
    assert cluster.scores() == serial.scores()
    assert cluster.states(experiment="v1.0 é") == {"lift": ["FINISHED"], "mine": ["FINISHED"]}


def test_a_requeued_job_resumes_at_the_split_that_was_cut_off(tmp_path):
    lab, hanging = Lab(tmp_path), tmp_path / "hanging"
    lab.order("hang", at_fit=2, until=3)
    keys = [
        "n_jobs=1",
        *(f"hydra.launcher.{key}" for key in ("cpus_per_task=${n_jobs}", "mem_per_cpu=1G", "name=my")),
    ]
    process = lab.start("algorithm=mine", "split.folds=3", *SLURM[:1], *keys)
    # Preemption kills the worker, or first warns it with a signal, on which submitit requeues and exits.
    for interruption in (["scontrol", "requeue"], ["scancel", "--signal=USR2"]):
        wait_until(lambda: hanging.exists() or process.poll() is not None)
        assert process.poll() is None, finish(process)
        hanging.unlink()
        job, *asked = queue("--states=RUNNING", "--format=%i %m %c %j").split()
        assert asked == ["1G", "1", "my"]
        slurm(*interruption, job)
        wait_until(lambda: queue("--format=%T") not in ("RUNNING", "COMPLETING"))
        slurm("scontrol", "update", f"JobId={job}", "StartTime=now+2")  # Slurm would wait for two minutes
    assert "FAILED" not in finish(process)
    assert (lab.fits(), len(lab.scores()), lab.states()) == (3 + 2, 3, {"mine": ["FINISHED"]})


def test_an_interruption_cancels_the_jobs_and_a_refusal_is_passed_on(tmp_path):
    def interrupt(running):
        if running:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(Slurm(tmp_path, {}).map(time.sleep, [200] * 3, interrupt))
    wait_until(lambda: not queue(), seconds=40)
    with pytest.raises(OSError, match=r"Slurm refused the jobs: .*invalid partition"):
        list(Slurm(tmp_path, {"partition": "none"}).map(time.sleep, [0]))
