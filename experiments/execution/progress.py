"""How far a run has come."""

import time
from datetime import timedelta

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_LINES = 60.0


class Progress(progress.Progress):
    """A bar with the time left on a terminal; elsewhere, plain lines."""

    def __init__(self, out: Console, total: int, live: bool = True) -> None:
        """Without `live` there is never a bar, which would draw over a debugger's prompt."""
        text = progress.TextColumn("splits, {task.description}", markup=False)
        columns = progress.BarColumn(20), progress.MofNCompleteColumn(), text
        super().__init__(*columns, console=out, disable=not (live and out.is_terminal), transient=True)
        self.add_task("starting", total=total)
        self.splits, self.printed = self.tasks[0], time.monotonic()

    def _times(self) -> str:
        spent, share = self.splits.elapsed or 0, self.splits.percentage / 100
        left = f", about {timedelta(seconds=round(spent / share - spent))} left" if share else ""
        return f"{timedelta(seconds=round(spent))} spent{left}"

    def show(self, done: int, running: str) -> None:
        self.splits.completed, self.splits.description = done, f"{self._times()}  {running}"
        if time.monotonic() - self.printed > _SECONDS_BETWEEN_LINES:
            self.note(done, f"running {running}")

    def note(self, done: int, text: str) -> None:
        """`done` may lack the splits of running jobs that `show` has counted."""
        self.splits.completed = done = max(done, int(self.splits.completed))
        self.printed = time.monotonic()
        if self.disable:
            self.print(f"[{done}/{self.splits.total} splits, {self._times()}] {text}", soft_wrap=True)
