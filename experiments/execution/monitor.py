"""Keeps the manifest, the progress bar and MLflow in step with the jobs as they end."""

import importlib
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from experiments.execution.executor import Outcome
from experiments.execution.progress import Progress
from experiments.naming.names import Names
from experiments.planning.jobs import Job
from experiments.reporting import terminal
from experiments.store.frames import read, settings_frame
from experiments.store.manifests import Store
from experiments.tracking.experiment import Experiment
from experiments.tracking.tracker import Tracker
from mltoolkit.core.files import check_writable


class Monitor:
    """Making one saves the store's entries, so that a run that is killed has left its plan behind."""

    def __init__(self, store: Store, jobs: list[Job]) -> None:
        self.store, self.options, self.failed = store, store.entries[0].setting, list[Outcome]()
        self.tracker = Tracker(store.folder, store.sweep, settings_frame(store.save()))
        self.names = Names(settings_frame(store.entries)).setting
        self._open, self._done = Counter(job.entry.id for job in jobs), 0
        total = sum(len(job.results) for job in jobs)
        self._progress = Progress(terminal.console(), total, live=not self.options["debug"])
        self._importing = threading.Thread(target=self._import, daemon=True)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._importing.start()
        try:
            with self._progress:
                yield
        finally:
            if self.failed:  # only now, as rewriting a large manifest for each would take long
                Store(self.store.folder, self.store.sweep, [each.job.entry for each in self.failed]).save()

    def watch(self, running: list[Job]) -> None:
        written = sum(len(job.missing) - len(job.remaining()) for job in running)
        self._progress.show(self._done + written, ", ".join(self.names[job.entry.id] for job in running[:2]))

    def note(self, outcome: Outcome) -> None:
        entry = outcome.job.entry
        self._done += len(outcome.job.results)
        if outcome.failure:
            check_writable(self.store.folder / "results")  # a full disk is no failure of the job
            entry.failure = f"{outcome.failure}\nlog: {outcome.log}"
            self.failed.append(outcome)
        self._open[entry.id] -= 1
        if not self._open[entry.id]:
            self._importing.join()
            self.tracker.update(read(self.store.folder, [entry]))
            state = "FAILED" if entry.failure else "finished"
            self._progress.note(self._done, f"{self.names[entry.id]} {state}")

    def _import(self) -> None:
        """Load what is needed after the jobs, while they run."""
        with suppress(Exception):  # the tracker meets it again, and reports it
            Experiment(self.store.folder, self.store.sweep)
        if self.options["report"]:
            importlib.import_module("experiments.reporting.build")
