"""Failures, signals and parallel runs, with real processes."""

import os
import resource
import signal
from pathlib import Path

import pytest

from experiments.run import main
from tests.lab import Lab, finish, wait_until

SWEEP = ["algorithm=mine,lift", "split.folds=3"]
FINISHED = {"mine": ["FINISHED"], "lift": ["FINISHED"]}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, store):
    lab = Lab(tmp_path_factory.mktemp("undisturbed"), store)
    lab.run(*SWEEP)
    assert len(lab.scores()) == 6
    return lab.scores()


def is_gone(pid):
    try:
        os.kill(pid, 0)
        return " Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


@pytest.mark.slow
def test_kills_at_several_moments_lose_and_repeat_nothing(tmp_path, undisturbed):
    lab = Lab(tmp_path)
    hanging = tmp_path / "hanging"
    for fit, sent, code in [(2, signal.SIGKILL, -9), (3, signal.SIGTERM, 130), (5, signal.SIGINT, 130)]:
        lab.order("hang", at_fit=fit)
        process = lab.start(*SWEEP, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        wait_until(lambda: hanging.exists() and hanging.read_text())
        process.send_signal(sent)
        assert ("run the same command again" in finish(process, code)) == (code == 130)
        wait_until(lambda: is_gone(int(hanging.read_text())), seconds=20)
        hanging.unlink()

    lab.run(*SWEEP)
    (lab.out / "mlflow.db").unlink()
    lab.env = {"TMPDIR": str(tmp_path)}  # a new store is built there
    for sent, code in [(signal.SIGTERM, 130), (signal.SIGKILL, -9)]:
        earlier = set(tmp_path.glob("tmp*/mlflow.db"))
        process = lab.start(*SWEEP)
        wait_until(lambda: set(tmp_path.glob("tmp*/mlflow.db")) - earlier)  # noqa: B023
        process.send_signal(sent)
        finish(process, code)
        assert not (lab.out / "mlflow.db").exists()

    lab.run(*SWEEP)
    assert lab.fits() == 3 + 3  # each split once, and the three fits that were cut off
    assert (lab.scores(), lab.states()) == (undisturbed, FINISHED)


@pytest.mark.slow
def test_a_kill_while_a_run_is_being_logged_leaves_nothing_running(lab):
    (lab.folder / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def hook(event, arguments):\n"
        "    if event == 'open' and 'mlartifacts' in str(arguments[0]):\n"
        "        os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(hook)\n"
    )
    lab.env = {"PYTHONPATH": os.pathsep.join([str(lab.folder), str(Path(__file__).parents[2])])}
    finish(lab.start(*SWEEP), code=-9)
    assert [run.info.status for run in lab.runs()] == ["RUNNING"]
    lab.env = {}
    lab.run(*SWEEP)
    assert lab.states() == FINISHED
    assert [run.info.status for run in lab.runs(deleted=True)] == ["KILLED"]


@pytest.mark.parametrize(
    ("action", "launcher", "cause"),
    [
        ("raise", "basic", "RuntimeError: no luck [bold]today"),
        ("die", "parallel", "the worker ended by SIGKILL"),
    ],
)
@pytest.mark.slow
def test_a_failing_job_does_not_stop_the_rest_and_is_retried(lab, undisturbed, action, launcher, cause):
    lab.order(action, at_fit=2, until=99)
    output = lab.run(*SWEEP, f"hydra/launcher={launcher}", code=1)
    assert f"FAILED mine on digits: {cause}" in output
    assert cause in Path(output.split("log: ")[1].splitlines()[0]).read_text()
    assert lab.states() == {"mine": ["FAILED"], "lift": ["FINISHED"]}
    lab.order(None)
    assert "2 of 6 splits to compute" in lab.run(*SWEEP, f"hydra/launcher={launcher}", "split_jobs=true")
    assert (lab.scores(), lab.states()) == (undisturbed, FINISHED)


@pytest.mark.slow
def test_two_sweeps_at_once_on_a_new_folder(tmp_path, undisturbed):
    lab = Lab(tmp_path)
    for process in [lab.start(*SWEEP), lab.start(*SWEEP)]:
        assert "MLflow was not updated" not in finish(process)
    assert (lab.scores(), lab.states()) == (undisturbed, FINISHED)


def test_a_folder_that_cannot_be_written_gets_a_clear_message(lab):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    before = {path: path.read_bytes() for path in lab.out.iterdir()}
    assert "cannot write to" in finish(lab.start(*SWEEP, preexec_fn=no_room), code=2)
    assert {path: path.read_bytes() for path in lab.out.iterdir()} == before
    with pytest.raises(OSError, match="cannot write to"):
        main(["algorithm=lift", f"output_dir={lab.folder}/orders/below a file"])
