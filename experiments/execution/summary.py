"""What a run prints before its jobs and after them."""

from collections import Counter

from rich.text import Text

from experiments.config.cli import command
from experiments.config.setting import UNNAMED
from experiments.execution.monitor import Monitor
from experiments.naming.names import Names
from experiments.planning.jobs import Job
from experiments.reporting import terminal
from experiments.store.frames import Frames, settings_frame
from experiments.store.manifests import Store


def _say(text: str) -> None:
    terminal.console().print(text, soft_wrap=True)


def show_plan(store: Store, jobs: list[Job], in_full: bool) -> None:
    left = Counter(job.entry.id for job in jobs for _ in job.missing)
    if in_full:
        table, names = terminal.table("Job", "Splits done", "State"), Names(settings_frame(store.entries))
        for entry in store.entries:
            done = f"{len(entry.results) - left[entry.id]}/{len(entry.results)}"
            table.add_row(Text(names.setting[entry.id]), done, "to do" if left[entry.id] else "done")
        terminal.console().print(table)
    total = sum(len(entry.results) for entry in store.entries)
    _say(f"{store.sweep}: {len(store.entries)} setting(s), {left.total()} of {total} splits to compute")


def show(frames: Frames, monitor: Monitor) -> None:
    """The results in the terminal, in the report and in MLflow; then the failures, and what to do next."""
    folder, sweep, page = monitor.store.folder, monitor.store.sweep, None
    only = [*frames.settings.index] if sweep == UNNAMED else None  # unnamed commands do not add up
    terminal.console().print(terminal.results_table(frames))
    for line in terminal.warning_lines(frames.settings, monitor.names):
        _say(line)
    if monitor.options["report"]:
        from experiments.reporting.build import build_report  # Matplotlib is slow to import

        stale, typed = monitor.options["reuse_stale"], monitor.store.entries[0].command
        page = build_report(folder, [sweep], reuse_stale=stale, only=only, command=typed)
    later = command("report", folder, *[] if only else [f"sweep={sweep}"])
    _say(f"Report: {page}" if page else f"Tables and figures: {later}")
    monitor.tracker.finish(frames, page.parent if page else None)
    for each in monitor.failed:
        _say(f"FAILED {monitor.names[each.job.entry.id]}: {each.failure}\n  log: {each.log}")
    if monitor.failed:
        _say(f"{len(monitor.failed)} job(s) failed. The same command retries them, and only them.")
        _say("With debug=true it runs them in this terminal, where a breakpoint() stops.")
    if monitor.tracker.error is None:
        _say(f"Compare the runs in MLflow: {command('ui', folder)}")
    else:
        _say(f"MLflow was not updated: {monitor.tracker.error}")
        _say(f"The results are stored. Add them later with: {command('sync', folder)}")
