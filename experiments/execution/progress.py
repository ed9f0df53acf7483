"""How far a run has come."""

import time
from datetime import timedelta
from typing import Any, Self

from rich import progress
from rich.console import Console


class Progress:
    """A bar with the time left on a terminal; elsewhere, plain lines."""

    _LINE_EVERY = 60.0

    def __init__(self, out: Console, total: int, live: bool = True) -> None:
        """Without `live` there is never a bar, which would draw over a debugger's prompt."""
        self.out, self.total, self.done, self.live = out, total, 0, live and out.is_terminal
        self.started = self.printed = time.monotonic()
        self.bar = progress.Progress(
            progress.BarColumn(20),
            progress.MofNCompleteColumn(),
            progress.TextColumn("splits, {task.description}", markup=False),
            console=out,
            disable=not self.live,
            transient=True,
        )
        self.task = self.bar.add_task("starting", total=total)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *error: Any) -> None:
        if self.live:
            self.bar.stop()

    def _times(self) -> str:
        spent = time.monotonic() - self.started
        seconds = spent * (self.total / max(self.done, 1) - 1)
        left = f", about {timedelta(seconds=round(seconds))} left" if self.done else ""
        return f"{timedelta(seconds=round(spent))} spent{left}"

    def update(self, done: int, running: str) -> None:
        self.done = done
        self.bar.update(self.task, completed=done, description=f"{self._times()}  {running}")
        if time.monotonic() - self.printed > self._LINE_EVERY:
            self.note(f"running {running}")

    def note(self, text: str) -> None:
        self.printed = time.monotonic()
        if not self.live:
            self.out.print(f"[{self.done}/{self.total} splits, {self._times()}] {text}", soft_wrap=True)
