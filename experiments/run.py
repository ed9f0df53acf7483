"""Evaluate algorithms on data sets: `python -m experiments.run +sweep=quickstart`."""

import os
import sys

from experiments.config.cli import run_command
from experiments.config.composing import compose_sweep
from experiments.config.showing import asks_to_show, show
from experiments.execution import last_run, processes


def _environment() -> dict[str, str]:
    """A config may set variables that libraries read as they load. scikit-learn sets the KMP ones itself."""
    return {name: value for name, value in os.environ.items() if not name.startswith("KMP_")}


def main(arguments: list[str]) -> int:
    if asks_to_show(arguments):
        show(arguments)
        return 0
    environment = _environment()
    early = None if last_run.is_repeated(arguments) else processes.start("child")  # it imports while we do
    try:
        sweep = compose_sweep(arguments)
        if sweep.launcher or _environment() != environment:  # then it would not be the worker that they need
            processes.stop(early)
        from experiments.execution.study import Study  # the numerical stack, which --help does without

        study = Study(sweep)
        if sweep.configs[0].dry_run:
            study.list_jobs()
            return 0
        if (code := study.run(early)) == 0:
            last_run.remember(arguments, study.output_dir)
        return code
    except KeyboardInterrupt:
        print("\nStopped. Finished splits are stored: run the same command again to go on.", file=sys.stderr)
        return 130
    finally:
        processes.stop(early)


if __name__ == "__main__":
    run_command(main)
