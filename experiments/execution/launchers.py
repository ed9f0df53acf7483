"""One start of a Hydra launcher, in a process group of its own."""

import getpass
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from mltoolkit._files import write_atomically

Launcher = dict[str, Any] | None
"""The config of one of Hydra's launchers; None for the basic one, which runs one job at a time."""


def start(launcher: Launcher, folder: Path, jobs: list[int]) -> "Launch":
    if launcher and "partition" in launcher:
        return SlurmLaunch(launcher, folder, jobs)
    return Launch(launcher, folder, jobs)


class Launch:
    local = True

    def __init__(self, launcher: Launcher, folder: Path, jobs: list[int]) -> None:
        settings = {
            "mode": "MULTIRUN",
            **({"launcher": launcher} if launcher else {}),
            "sweeper": {"params": {"job": ",".join(map(str, jobs))}},
            "sweep": {"dir": str(folder / "hydra").replace("${", r"\${"), "subdir": "."},
            "output_subdir": None,
        }
        group = None if launcher else "basic"
        defaults = ["_self_", {"override hydra/launcher": group}, {"override hydra/job_logging": "stdout"}]
        config = {"defaults": defaults, "job": None, "hydra": settings}
        write_atomically(folder / "launch.yaml", json.dumps(config, ensure_ascii=False).encode())
        self.log = folder / "launcher.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-X", "faulthandler", "-m", "experiments.execution.child", str(folder)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def running(self) -> bool:
        return self.process.poll() is None

    def death(self) -> str:
        code = self.process.returncode
        how = f"by {signal.Signals(-code).name}" if code < 0 else f"with exit code {code}"
        return f"the worker ended {how} (out of memory, a crash or a kill); see also {self.log}"

    def stop(self) -> None:
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.communicate()


class SlurmLaunch(Launch):
    """Asks the queue itself: submitit gives up at the first dead job, or without accounting never sees it."""

    local = False
    _ASK_EVERY = 3.0

    def __init__(self, launcher: dict[str, Any], folder: Path, jobs: list[int]) -> None:
        self.name, self.folder = f"mltoolkit-{folder.name}", folder
        self.asked, self.seen, self.queued = time.monotonic(), False, True
        super().__init__({**launcher, "name": self.name}, folder, jobs)

    def _slurm(self, *words: str) -> subprocess.CompletedProcess[str]:
        mine = [f"--name={self.name}", f"--user={getpass.getuser()}"]
        return subprocess.run([*words, *mine], capture_output=True, text=True, check=False)

    def running(self) -> bool:
        if time.monotonic() - self.asked > self._ASK_EVERY:
            self.seen |= any(self.folder.glob("job-*.status"))
            submitting = super().running() and not self.seen
            try:
                answer = self._slurm("squeue", "--noheader", "--format=%i")
            except FileNotFoundError:
                raise OSError("squeue was not found: run the Slurm launcher on a login node") from None
            self.seen |= bool(answer.stdout.strip())
            unanswered = answer.returncode != 0 and self.seen  # a busy controller is not an empty queue
            self.queued, self.asked = (
                submitting or unanswered or bool(answer.stdout.strip()),
                time.monotonic(),
            )
        return self.queued

    def death(self) -> str:
        return (
            f"Slurm ended the job (time limit, memory, a crash or scancel); see also {self.folder / 'hydra'}"
        )

    def stop(self) -> None:
        super().stop()
        if self.queued:
            with suppress(FileNotFoundError):
                self._slurm("scancel")
