"""Evaluate algorithms on data sets: `python -m experiments.run +sweep=quickstart`."""

import sys
from contextlib import closing

from experiments.config.cli import absolute, as_typed, run_command
from experiments.config.compose import compose
from experiments.config.setting import Setting
from experiments.config.showing import asks_to_show, show_config


def main(arguments: list[str]) -> int:
    if asks_to_show(arguments):
        show_config(arguments)
        return 0
    try:
        settings = compose(arguments)
        from experiments.execution.executor import debugging  # it imports NumPy; see `run`

        with debugging(settings[0]["debug"]):
            return run(settings, as_typed("run", arguments))
    except KeyboardInterrupt:
        print("\nStopped. Finished splits are stored: run the same command again to go on.", file=sys.stderr)
        return 130


def run(settings: list[Setting], command: str = "") -> int:
    """Return the exit code: 1 if any job failed."""
    # --help does without the numerical stack, and hydra.job.env_set must come before it.
    from experiments.execution.choosing import executor_for
    from experiments.execution.monitor import Monitor
    from experiments.execution.summary import show, show_plan
    from experiments.execution.worker import run_job
    from experiments.planning.jobs import fill_caches, missing
    from experiments.store.frames import read
    from experiments.store.manifests import Store

    options = settings[0]  # all settings agree on how they are run
    store = Store(absolute(options["output_dir"]), options.sweep_name)

    jobs = missing(settings, store)
    for entry in store.entries:
        entry.command = command
    show_plan(store, jobs, in_full=options["dry_run"])
    if options["dry_run"]:
        return 0
    if not options["hydra.launcher"].slurm:  # there, the nodes have the cores and the GPUs
        fill_caches(jobs)
    monitor = Monitor(store, jobs)
    if jobs:
        executor = executor_for(options["hydra.launcher"], store.folder, store.sweep, options["debug"])
        with monitor.running(), closing(executor.map(run_job, jobs, monitor.watch)) as outcomes:
            for outcome in outcomes:
                monitor.note(outcome)
    frames = read(store.folder, store.entries, sweep=store.sweep)
    show(frames, monitor)
    return 1 if monitor.failed else 0


if __name__ == "__main__":
    run_command(main)
