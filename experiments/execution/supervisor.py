"""Sees every job through to a result or a named failure, whatever happens to the workers."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from experiments.config.composing import Sweep
from experiments.execution import launchers, processes, slurm
from experiments.execution.jobs import Order, Status
from experiments.planning.plan import Planned
from experiments.store.manifests import folder_name
from experiments.store.settings import StoredSetting
from mltoolkit.core.files import check_writable

_POLL_SECONDS = 0.1


@dataclass
class Job:
    number: int
    setting: StoredSetting
    order: Order
    path: Path
    status: Status = field(default_factory=Status)

    @property
    def ended(self) -> bool:
        return self.status.state in ("done", "failed")

    @property
    def log(self) -> Path:
        return self.path.with_suffix(".log")

    def refresh(self, remote: bool) -> None:
        self.status = Status.read(self.path) or self.status
        # A shared file system can show the last status before the results that were written ahead of it.
        if remote and self.status.state == "done" and not all(Path(p).exists() for p in self.order.results):
            self.status = Status("running", self.status.done)


class Supervisor:
    def __init__(self, sweep: Sweep, planned: list[Planned], output_dir: Path) -> None:
        self.sweep, self.output_dir = sweep, output_dir
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.folder = output_dir / "logs" / folder_name(sweep.name) / stamp
        self.jobs: list[Job] = []
        for each in (each for each in planned if each.missing):
            config = each.setting.config
            paths = [str(output_dir / each.setting.results[split]) for split in each.missing]
            for part in [[path] for path in paths] if config.split_jobs else [paths]:
                number, order = len(self.jobs), Order(config, each.code, part, sweep.import_paths)
                self.jobs.append(Job(number, each.setting, order, self.folder / f"job-{number}.json"))

    def run(self, watch: Callable[[], None], early: processes.Process | None = None) -> None:
        """Run all jobs, calling `watch` a few times a second. The first launch may use the `early` child."""
        launcher = self.sweep.launcher
        at_once = slurm.largest_array() if slurm.is_slurm(launcher) else None
        while waiting := [job for job in self.jobs if not job.ended]:
            # One dead worker takes down a whole pool. Run alone, its jobs show whose fault it was.
            suspects = [job for job in waiting if job.status.state == "running"]
            self._launch(None if suspects else launcher, suspects or waiting[:at_once], watch, early)
            early = None
            watch()

    def _launch(
        self,
        launcher: launchers.Launcher,
        jobs: list[Job],
        watch: Callable[[], None],
        early: processes.Process | None,
    ) -> None:
        for job in jobs:
            if job.status.state == "running":
                job.status = Status("waiting", job.status.done)
                job.status.write(job.path)
            job.order.write(job.path)
        numbers = [job.number for job in jobs]
        launch = (
            slurm.SlurmLaunch(launcher or {}, self.folder, numbers)
            if slurm.is_slurm(launcher)
            else launchers.Launch(launcher, self.folder, numbers, early)
        )
        try:
            while True:
                running = launch.running() or launch.may_still_report()
                for job in jobs:
                    if not job.ended:
                        job.refresh(remote=not launch.local)
                        if launcher is None and job.status.state == "waiting":  # so do all after it
                            break
                if not running or all(job.ended for job in jobs):
                    break
                watch()
                time.sleep(_POLL_SECONDS)
        finally:
            launch.stop()
        if any(job.status.state != "done" for job in jobs):
            check_writable(self.output_dir / "results")
            self._blame(jobs, launch, alone=launcher is None)

    def _blame(self, jobs: list[Job], launch: launchers.Launch, alone: bool) -> None:
        if all(job.status.state == "waiting" for job in jobs):
            last = launch.log.read_text("utf-8", "replace").strip().splitlines()[-8:]
            raise OSError("\n".join([f"the launcher started no job; {launch.log} ends:", *last]))
        for job in jobs:
            if not job.ended and (not launch.local or (alone and job.status.state == "running")):
                job.status = Status("failed", job.status.done, launch.death())
                with job.log.open("a", encoding="utf-8") as log:
                    print(job.status.cause, file=log)
