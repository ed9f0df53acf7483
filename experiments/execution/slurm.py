"""A launch on Slurm: what to ask for, how many jobs fit in an array, and whether any is still queued."""

import getpass
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any

import yaml

from experiments.config.composing import CONF
from experiments.execution.launchers import Launch, Launcher

_ALTERNATIVES = {"mem_gb": ("mem_per_cpu", "mem_per_gpu"), "cpus_per_task": ("cpus_per_gpu",)}
"""Slurm refuses a job that has both a setting and one of its alternatives."""


def is_slurm(launcher: Launcher) -> bool:
    return "partition" in (launcher or {})


def largest_array() -> int:
    """The cluster's limit, or Slurm's default where the cluster does not tell."""
    config = _ask("scontrol", "show", "config").stdout
    limits = re.findall(r"(?:MaxArraySize|max_array_tasks)\s*=\s*(\d+)", config)
    return max(1, min(map(int, limits), default=1001))  # 0 forbids arrays, and a single job is none


def _ask(*words: str) -> subprocess.CompletedProcess[str]:
    # A user's SQUEUE_PARTITION or SCANCEL_STATE would hide our jobs.
    env = {key: value for key, value in os.environ.items() if not key.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        return subprocess.run(words, capture_output=True, text=True, check=False, env=env)
    except FileNotFoundError:
        raise OSError(f"{words[0]} was not found: run the Slurm launcher on a login node") from None


def _without_conflicts(launcher: dict[str, Any]) -> dict[str, Any]:
    """Our defaults give way to the alternatives that the user has set."""
    defaults = yaml.safe_load((CONF / "hydra" / "launcher" / "slurm.yaml").read_bytes())
    extra = {key.replace("-", "_"): value for key, value in launcher.get("additional_parameters", {}).items()}
    settled = dict(launcher)
    for key, alternatives in _ALTERNATIVES.items():
        given = [name for name in alternatives if extra.get(name, launcher.get(name)) is not None]
        if given and launcher.get(key) == defaults[key]:
            settled[key] = None
        if settled.get(key) is not None:
            given.append(key)
        if len(given) > 1:
            raise ValueError(f"Slurm takes only one of hydra.launcher's {' and '.join(given)}")
    return settled


class SlurmLaunch(Launch):
    """Asks the queue itself: submitit gives up at the first dead job, or without accounting never sees it."""

    local = False
    _ASK_EVERY = 3.0

    def __init__(self, launcher: dict[str, Any], folder: Path, jobs: list[int]) -> None:
        self.name, self.folder = f"mltoolkit-{folder.name}-{jobs[0]}", folder
        self.statuses = [folder / f"job-{number}.status" for number in jobs]
        self.asked = time.monotonic()
        self.submitted, self.queued = False, True
        wait = os.environ.get("MLTOOLKIT_SLURM_WAIT", "90")  # by default, NFS caches a folder for 60 s
        if not wait.isdecimal():
            raise ValueError(f"MLTOOLKIT_SLURM_WAIT must be a whole number of seconds, got '{wait}'")
        self.wait = int(wait)
        super().__init__({**_without_conflicts(launcher), "name": self.name}, folder, jobs)

    def _ours(self, *words: str) -> subprocess.CompletedProcess[str]:
        return _ask(*words, f"--name={self.name}", f"--user={getpass.getuser()}")

    def _queue(self, *options: str) -> subprocess.CompletedProcess[str]:
        return self._ours("squeue", "--all", "--noheader", "--format=%i", *options)  # hidden partitions too

    def running(self) -> bool:
        if self.queued and time.monotonic() - self.asked > self._ASK_EVERY:
            submitting = super().running()
            self.submitted = (
                self.submitted
                or any(path.exists() for path in self.statuses)
                or bool(self._queue("--states=all").stdout.strip())
            )
            if self.submitted:
                answer = self._queue()
                # A busy controller is not an empty queue.
                self.queued = answer.returncode != 0 or bool(answer.stdout.strip())
            else:
                self.queued = submitting
            self.asked = time.monotonic()
        return self.queued

    def may_still_report(self) -> bool:
        return self.submitted and time.monotonic() - self.asked < self.wait

    def death(self) -> str:
        return (
            f"Slurm ended the job (time limit, memory, a crash or scancel); see also {self.folder / 'hydra'}"
        )

    def stop(self) -> None:
        super().stop()
        if self.queued:
            self._ours("scancel")
