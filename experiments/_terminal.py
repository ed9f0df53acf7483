"""What a run shows: the plan, the progress and the closing table."""

import time
from datetime import timedelta
from typing import Any, Self

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from experiments._manifest import Entry
from experiments._summary import Summary, algorithm_labels, dataset_labels, heading


def console() -> Console:
    """Users' names are never read as markup, and a log file is not wrapped at 80 columns."""
    return Console(markup=False, highlight=False, emoji=False, width=None if Console().is_terminal else 220)


def names(entries: list[Entry]) -> dict[str, str]:
    datasets, algorithms = dataset_labels(entries), algorithm_labels(entries)
    return {entry.id: f"{algorithms[entry.id]} on {datasets[entry.id]}" for entry in entries}


def table(*headings: str) -> Table:
    result = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for text in headings:
        result.add_column(Text(text), overflow="fold")
    return result


def results_table(summaries: list[Summary]) -> Table:
    entries = [summary.entry for summary in summaries]
    metrics = entries[0].config["metrics"]
    if len(summaries) == 1:
        only = summaries[0]
        result = table(
            names(entries)[only.entry.id], f"{len(only.records)} of {len(only.entry.results)} splits"
        )
        for metric in metrics:
            result.add_row(heading(metric), only.text(metric, 4))
        for name in [name for name in only.values if name not in metrics]:
            result.add_row(Text(name), only.text(name, 4))
        return result
    datasets, algorithms = dataset_labels(entries), algorithm_labels(entries)
    result = table("Data set", "Algorithm", *map(heading, metrics))
    for summary in summaries:
        key = summary.entry.id
        partial = "" if summary.complete else f" [{len(summary.records)}/{len(summary.entry.results)} splits]"
        result.add_row(Text(datasets[key]), Text(algorithms[key] + partial), *map(summary.text, metrics))
    return result


class Progress:
    """A bar with the time left on a terminal; elsewhere, plain lines."""

    _LINE_EVERY = 60.0

    def __init__(self, out: Console, total: int) -> None:
        self.out, self.total, self.done = out, total, 0
        self.started = self.printed = time.monotonic()
        self.bar = progress.Progress(
            progress.BarColumn(20),
            progress.MofNCompleteColumn(),
            progress.TextColumn("splits, {task.description}", markup=False),
            console=out,
            disable=not out.is_terminal,
            transient=True,
        )
        self.task = self.bar.add_task("starting", total=total)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *error: Any) -> None:
        if self.out.is_terminal:
            self.bar.stop()

    def _times(self) -> str:
        spent = time.monotonic() - self.started
        left = (
            f", about {timedelta(seconds=round(spent * (self.total / self.done - 1)))} left"
            if self.done
            else ""
        )
        return f"{timedelta(seconds=round(spent))} spent{left}"

    def update(self, done: int, running: str) -> None:
        self.done = done
        self.bar.update(self.task, completed=done, description=f"{self._times()}  {running}")
        if time.monotonic() - self.printed > self._LINE_EVERY:
            self.note(f"running {running}")

    def note(self, text: str) -> None:
        self.printed = time.monotonic()
        if not self.out.is_terminal:
            self.out.print(f"[{self.done}/{self.total} splits, {self._times()}] {text}", soft_wrap=True)
