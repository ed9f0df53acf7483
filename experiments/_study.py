"""Running a sweep from start to end: plan, compute what is missing, track, and sum up."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from rich.text import Text

from experiments import _terminal
from experiments._cli import absolute, command
from experiments._configs import Sweep
from experiments._manifest import Entry, update_manifest
from experiments._plan import plan
from experiments._summary import Summary
from experiments._supervisor import Job, Supervisor
from experiments._tracking import Tracker
from mltoolkit._files import check_writable


class Study:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.out = sweep, _terminal.console()
        self.output_dir: Path = absolute(sweep.jobs[0]["output_dir"])
        self.planned = plan(sweep.jobs, self.output_dir)
        self.entries = [each.entry for each in self.planned]
        self.names = _terminal.names(self.entries)
        self._all_entries = self.entries
        self._tracker: Tracker | None = None
        self._tracking_error: Exception | None = None

    def say(self, text: str) -> None:
        self.out.print(text, soft_wrap=True)

    def list_jobs(self) -> None:
        table = _terminal.table("Job", "Splits done", "State")
        for each in self.planned:
            total = len(each.entry.results)
            done = f"{total - len(each.missing)}/{total}"
            table.add_row(Text(self.names[each.entry.id]), done, "to do" if each.missing else "done")
        self.out.print(table)
        self.say(self._headline())

    def _headline(self) -> str:
        total, missing = sum(len(e.results) for e in self.entries), sum(len(p.missing) for p in self.planned)
        return f"{self.sweep.name}: {len(self.entries)} setting(s), {missing} of {total} splits to compute"

    def run(self) -> int:
        """Return the exit code: 1 if any job failed."""
        check_writable(self.output_dir)
        self._all_entries = update_manifest(self.output_dir, self.sweep.name, self.entries)
        self.say(self._headline())
        supervisor = Supervisor(self.sweep, self.planned, self.output_dir)
        if supervisor.jobs:
            self._compute(supervisor)
        summaries = [Summary.of(entry, self.output_dir) for entry in self.entries]
        self._track(summaries)
        self.out.print(_terminal.results_table(summaries))
        if self.sweep.jobs[0]["report"]:
            self._report()
        return self._conclude([job for job in supervisor.jobs if job.state == "failed"])

    def _report(self) -> None:
        from experiments._report.build import build_report  # Matplotlib is slow to import

        page = build_report(self.output_dir, [self.sweep.name])
        self._in_mlflow(lambda tracker: tracker.attach(page.parent, f"report of {self.sweep.name}"))
        self.say(f"Report: {page}")

    def _compute(self, supervisor: Supervisor) -> None:
        open_jobs: dict[str, list[Job]] = defaultdict(list)
        for job in supervisor.jobs:
            open_jobs[job.entry.id].append(job)

        def watch() -> None:
            running = [self.names[job.entry.id] for job in supervisor.jobs if job.state == "running"]
            done = sum(len(job.results) if job.ended else job.done for job in supervisor.jobs)
            progress.update(done, ", ".join(running[:2]))
            for key in [key for key, jobs in open_jobs.items() if all(job.ended for job in jobs)]:
                entry = self._close(open_jobs.pop(key))
                progress.note(f"{self.names[key]} {'FAILED' if entry.failure else 'finished'}")

        with _terminal.Progress(self.out, sum(len(job.results) for job in supervisor.jobs)) as progress:
            supervisor.run(watch)

    def _close(self, jobs: list[Job]) -> Entry:
        entry = jobs[0].entry
        if failed := [job for job in jobs if job.state == "failed"]:
            check_writable(self.output_dir / "results")  # a full disk is no failure of the job
            entry.failure = f"{failed[0].cause}\nlog: {failed[0].log}"
            update_manifest(self.output_dir, self.sweep.name, [entry])
        self._track([Summary.of(entry, self.output_dir)])
        return entry

    def _track(self, summaries: list[Summary]) -> None:
        self._in_mlflow(lambda tracker: tracker.sync(summaries, self._all_entries))

    def _in_mlflow(self, action: Callable[[Tracker], None]) -> None:
        if self._tracking_error is None:
            try:
                self._tracker = self._tracker or Tracker(self.output_dir, self.sweep.name)
                action(self._tracker)
            except Exception as error:  # MLflow is only a view, so nothing it raises may stop the work
                self._tracking_error = error

    def _conclude(self, failed: list[Job]) -> int:
        for job in failed:
            self.say(f"FAILED {self.names[job.entry.id]}: {job.cause}\n  log: {job.log}")
        if failed:
            self.say(f"{len(failed)} job(s) failed. The same command retries them, and only them.")
        if not self.sweep.jobs[0]["report"]:
            self.say(f"Tables and figures: {command('report', self.output_dir, f'sweep={self.sweep.name}')}")
        if self._tracking_error is None:
            self.say(f"Compare the runs in MLflow: {command('ui', self.output_dir)}")
        else:
            self.say(f"MLflow was not updated: {str(self._tracking_error)[:300]}")
            self.say(f"The results are stored. Add them later with: {command('sync', self.output_dir)}")
        return 1 if failed else 0
