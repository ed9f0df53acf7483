"""Evaluate algorithms on data sets: `python -m experiments.run +sweep=quickstart`."""

import sys

from experiments.config.cli import run_command
from experiments.config.composing import compose_sweep
from experiments.config.showing import asks_to_show, show
from experiments.execution import processes
from experiments.tracking.receipt import Receipt


def main(arguments: list[str]) -> int:
    if asks_to_show(arguments):
        show(arguments)
        return 0
    early = None
    try:
        sweep = compose_sweep(arguments)
        first = sweep.configs[0]
        if not (first.dry_run or sweep.launcher) and (
            first.force or not Receipt(sweep).is_of_these_configs()
        ):
            early = processes.start("child")  # there will probably be jobs, so it imports while we do
        from experiments.execution.study import Study  # the numerical stack, which --help does without

        study = Study(sweep)
        if first.dry_run:
            study.list_jobs()
            return 0
        return study.run(early)
    except KeyboardInterrupt:
        print("\nStopped. Finished splits are stored: run the same command again to go on.", file=sys.stderr)
        return 130
    finally:
        processes.stop(early)


if __name__ == "__main__":
    run_command(main)
