"""Running a sweep from start to end: plan, compute what is missing, track, and sum up."""

import importlib
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from rich.text import Text

from experiments.config.cli import absolute, command
from experiments.config.composing import Sweep
from experiments.execution.choosing import executor_for
from experiments.execution.executor import Outcome
from experiments.execution.jobs import Job, jobs_of
from experiments.execution.progress import Progress
from experiments.execution.worker import run_job
from experiments.naming.names import Names
from experiments.planning.plan import plan
from experiments.reporting import terminal
from experiments.store.frames import read, settings_frame
from experiments.store.manifests import update_manifest
from experiments.store.result_files import set_aside
from experiments.store.settings import StoredSetting
from experiments.tracking.database import import_mlflow
from experiments.tracking.tracker import Tracker
from mltoolkit.core.files import check_writable

_RECORDING_SHARE = 0.05
"""Of the run's time, about this much at most goes into rewriting the manifest for failed settings."""


class Study:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.out = sweep, terminal.console()
        self.output_dir = absolute(sweep.configs[0].output_dir)
        self.planned = plan(sweep.configs, self.output_dir)
        self.settings = [each.setting for each in self.planned]
        self._unrecorded, self._record_after = list[StoredSetting](), 0.0

    def say(self, text: str) -> None:
        self.out.print(text, soft_wrap=True)

    def list_jobs(self) -> None:
        table, names = (
            terminal.table("Job", "Splits done", "State"),
            Names(settings_frame(self.settings)).setting,
        )
        for each in self.planned:
            total = len(each.setting.results)
            done = f"{total - len(each.missing)}/{total}"
            table.add_row(Text(names[each.setting.id]), done, "to do" if each.missing else "done")
        self.out.print(table)
        self.say(self._headline())

    def _headline(self) -> str:
        total = sum(len(setting.results) for setting in self.settings)
        missing = sum(len(each.missing) for each in self.planned)
        return f"{self.sweep.name}: {len(self.settings)} setting(s), {missing} of {total} splits to compute"

    def run(self) -> int:
        """Return the exit code: 1 if any job failed."""
        check_writable(self.output_dir)
        for path in {path for each in self.planned for path in each.replaced}:
            set_aside(path)
        whole = update_manifest(self.output_dir, self.sweep.name, self.settings)
        self._tracker = Tracker(self.output_dir, self.sweep.name, settings_frame(whole))
        self._names = Names(settings_frame(self.settings)).setting
        self.say(self._headline())
        jobs = list(jobs_of(self.planned, self.output_dir))
        failed = self._compute(jobs) if jobs else []
        frames = read(self.output_dir, self.settings, sweep=self.sweep.name)
        self.out.print(terminal.results_table(frames))
        for line in terminal.warning_lines(frames.settings, self._names):
            self.say(line)
        report = self._report() if self.sweep.configs[0].report else None
        self._tracker.finish(frames, report)
        return self._conclude(failed)

    def _report(self) -> Path:
        from experiments.reporting.build import build_report  # Matplotlib is slow to import

        page = build_report(self.output_dir, [self.sweep.name], reuse_stale=self.sweep.configs[0].reuse_stale)
        self.say(f"Report: {page}")
        return page.parent

    def _compute(self, jobs: list[Job]) -> list[Outcome]:
        """Return the outcomes of the jobs that failed."""
        debug, settings = jobs[0].config.debug, {setting.id: setting for setting in self.settings}
        executor = executor_for(self.sweep.launcher, self.output_dir, self.sweep.name, debug)
        open_jobs, failed, done = Counter(job.setting_id for job in jobs), list[Outcome](), 0

        def watch(running: list[Job]) -> None:
            written = sum(len(job.missing) - len(job.remaining()) for job in running)
            progress.update(done + written, ", ".join(self._names[job.setting_id] for job in running[:2]))
            if time.monotonic() > self._record_after:
                self._record_failures()

        preparing = threading.Thread(target=self._prepare, daemon=True)
        preparing.start()
        try:
            with (
                Progress(self.out, sum(len(job.results) for job in jobs), live=not debug) as progress,
                closing(executor.map(run_job, jobs, watch)) as outcomes,
            ):
                for outcome in outcomes:
                    setting = settings[outcome.job.setting_id]
                    progress.done = done = done + len(outcome.job.results)
                    if outcome.failure:
                        check_writable(self.output_dir / "results")  # a full disk is no failure of the job
                        failed.append(outcome)
                        setting.failure = f"{outcome.failure}\nlog: {outcome.log}"
                        self._unrecorded.append(setting)
                    open_jobs[setting.id] -= 1
                    if not open_jobs[setting.id]:
                        preparing.join()
                        self._close(setting)
                        progress.note(
                            f"{self._names[setting.id]} {'FAILED' if setting.failure else 'finished'}"
                        )
        finally:
            self._record_failures()
        return failed

    def _prepare(self) -> None:
        """Load what is needed after the jobs, while they run."""
        import_mlflow()
        if self.sweep.configs[0].report:
            importlib.import_module("experiments.reporting.build")

    def _close(self, setting: StoredSetting) -> None:
        self._tracker.update(read(self.output_dir, [setting]))

    def _record_failures(self) -> None:
        if self._unrecorded:
            began, failed, self._unrecorded = time.monotonic(), self._unrecorded, []
            update_manifest(self.output_dir, self.sweep.name, failed)
            self._record_after = began + (time.monotonic() - began) / _RECORDING_SHARE

    def _conclude(self, failed: list[Outcome]) -> int:
        for each in failed:
            self.say(f"FAILED {self._names[each.job.setting_id]}: {each.failure}\n  log: {each.log}")
        if failed:
            self.say(f"{len(failed)} job(s) failed. The same command retries them, and only them.")
            self.say("With debug=true it runs them in this terminal, where a breakpoint() stops.")
        if not self.sweep.configs[0].report:
            self.say(f"Tables and figures: {command('report', self.output_dir, f'sweep={self.sweep.name}')}")
        if self._tracker.error is None:
            self.say(f"Compare the runs in MLflow: {command('ui', self.output_dir)}")
        else:
            self.say(f"MLflow was not updated: {self._tracker.error}")
            self.say(f"The results are stored. Add them later with: {command('sync', self.output_dir)}")
        return 1 if failed else 0
