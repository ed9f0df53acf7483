"""Sees every job through to a result or a named failure, whatever happens to the workers."""

import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments import _launcher
from experiments._configs import Sweep
from experiments._manifest import Entry, folder_name
from experiments._plan import Planned
from mltoolkit._files import check_writable, write_atomically

_POLL_SECONDS = 0.2


@dataclass
class Job:
    number: int
    entry: Entry
    code: str
    results: list[str]
    path: Path
    state: str = "waiting"
    done: int = 0
    cause: str | None = None

    @property
    def ended(self) -> bool:
        return self.state in ("done", "failed")

    @property
    def log(self) -> Path:
        return self.path.with_suffix(".log")

    def refresh(self) -> None:
        try:
            status = json.loads(self.path.with_suffix(".status").read_bytes())
        except (OSError, ValueError):
            return
        self.state, self.done, self.cause = status["state"], status["done"], status["cause"]


class Supervisor:
    def __init__(self, sweep: Sweep, planned: list[Planned], output_dir: Path) -> None:
        self.sweep, self.output_dir = sweep, output_dir
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.folder = output_dir / "logs" / folder_name(sweep.name) / stamp
        self.jobs: list[Job] = []
        for each in planned:
            paths = [str(output_dir / each.entry.results[split]) for split in each.missing]
            for part in [[path] for path in paths] if each.entry.config["split_jobs"] else [paths]:
                if part:
                    number = len(self.jobs)
                    self.jobs.append(
                        Job(number, each.entry, each.code, part, self.folder / f"job-{number}.json")
                    )

    def run(self, watch: Callable[[], None]) -> None:
        """Run all jobs, calling `watch` a few times a second."""
        while waiting := [job for job in self.jobs if not job.ended]:
            # One dead worker takes down a whole pool. Run alone, its jobs show whose fault it was.
            suspects = [job for job in waiting if job.state == "running"]
            launcher = _launcher.SERIAL if suspects else self.sweep.launcher
            self._launch(launcher, suspects or waiting, watch)
            watch()

    def _launch(self, launcher: dict[str, Any], jobs: list[Job], watch: Callable[[], None]) -> None:
        for job in jobs:
            self._describe(job)
        launch = _launcher.start(launcher, self.folder, [job.number for job in jobs])
        try:
            while True:
                running = launch.running()
                for job in jobs:
                    if not job.ended:
                        job.refresh()
                if not running or all(job.ended for job in jobs):
                    break
                watch()
                time.sleep(_POLL_SECONDS)
        finally:
            launch.stop()
        if any(job.state != "done" for job in jobs):
            check_writable(self.output_dir / "results")
            self._blame(jobs, launch, alone=launcher == _launcher.SERIAL)

    def _describe(self, job: Job) -> None:
        job.state, job.done = "waiting", 0
        job.path.with_suffix(".status").unlink(missing_ok=True)
        content = {"config": job.entry.config, "code": job.code, "results": job.results}
        write_atomically(job.path, json.dumps({**content, "import_paths": self.sweep.import_paths}).encode())

    def _blame(self, jobs: list[Job], launch: _launcher.Launch, alone: bool) -> None:
        if all(job.state == "waiting" for job in jobs):
            last = launch.log.read_text("utf-8", "replace").strip().splitlines()[-8:]
            raise OSError("\n".join([f"the launcher started no job; {launch.log} ends:", *last]))
        for job in jobs:
            if not job.ended and (not launch.local or (alone and job.state == "running")):
                job.state, job.cause = "failed", launch.death()
                with job.log.open("a", encoding="utf-8") as log:
                    print(job.cause, file=log)
